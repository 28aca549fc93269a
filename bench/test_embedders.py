"""The converted ResNet against dlib's own."""

import cv2
import numpy as np
import pytest

from faceaa_fast import embedders
from faceaa_fast.embedders.install import import_model
from testbed.stand_ins import dlib_source, portrait

CALLS = 10


def test_dlib_network(compare, tmp_path, monkeypatch):
    recogniser = pytest.importorskip("dlib").face_recognition_model_v1(str(dlib_source()))
    monkeypatch.setenv("FACEAA_MODELS", str(tmp_path))
    import_model("dlib", dlib_source())
    model, photo = embedders.load("dlib"), portrait()
    chip = np.ascontiguousarray(cv2.resize(photo[2], (150, 150))[..., ::-1])
    compare(
        "dlib features, alignment included",
        lambda: [model.describe(*photo) for _ in range(CALLS)],
        "dlib, on a ready chip",
        lambda: recogniser.compute_face_descriptor(chip),
        target=10,
        items=CALLS,
        peer_items=1,
        rounds=15,
    )
