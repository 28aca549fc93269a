from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from faceaa_fast.embedders.catalogue import KNOWN, Location
from faceaa_fast.embedders.description import Calibration
from testbed.stand_ins import embedder, packed

RELEASED = Path(__file__).parents[1] / "stored" / "calibration-1.calibration"


def test_a_calibration_of_format_1_opens_whole():
    calibration = Calibration.load(RELEASED, b"demo")
    assert (calibration.even_score, calibration.slope) == (0.25, 12)
    assert calibration.cohort.shape == (2, 16)
    assert np.allclose(np.linalg.norm(calibration.cohort, axis=1), 1)
    assert calibration.to_bytes(b"demo") == RELEASED.read_bytes()


def test_a_line_of_format_1_is_no_more_lenient_than_it_was():
    """Its neutral evidence was 2.5, and is now 0."""
    released = Calibration.load(RELEASED, b"demo")
    assert embedder(print, packed(released, 16)).calibration == pytest.approx((0.25 + 2.5 / 12, 12))
    assert embedder(print, packed(Calibration(0.25, 12))).calibration == (0.25, 12)


def test_a_new_least_deviation_needs_a_new_calibration():
    own, description = Location("net.onnx", Path("net.onnx")), KNOWN["sface"].description
    stamps = {own.stamp(replace(description, least_deviation=d), 1) for d in (0, 20, 30, 30.0)}
    assert len(stamps) == 3
