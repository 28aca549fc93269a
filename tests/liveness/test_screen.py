"""The screen check's reading of one frame. tests/lock/test_objections.py has its rule."""

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast._base.files import BUNDLED
from faceaa_fast._core import ScreenCheck, screen_crop
from faceaa_fast.embedders.quantise import engine_pack
from testbed.stand_ins import screen_network
from tests.base.test_engine import random_network

NOISE = np.random.default_rng(0).integers(0, 256, (200, 240, 3), np.uint8)
PORTRAIT, FACE = cv2.imread(str(BUNDLED / "portraits" / "hopper.jpg")), (155, 105, 220, 220)


def color_levels(crop):
    """The specification: what a cubic in the brightness leaves of the colours of 5x5 blocks."""
    blocks = crop.reshape(16, 5, 16, 5, 3).mean((1, 3)).reshape(-1, 3)
    tints = np.vander(blocks.mean(1) / 255, 4)
    return np.std(blocks - tints @ np.linalg.lstsq(tints, blocks, rcond=None)[0])


@pytest.mark.parametrize(
    ("box", "corners"),
    [
        ((100, 100, 20, 20), (83, 83, 137, 137)),
        ((0, 170, 20, 20), (0, 145, 54, 199)),  # slid back inside
        ((2**31 - 1, -(2**31), 20, 20), (185, 0, 239, 54)),
        ((70, 50, 100, 100), (20, 0, 219, 199)),  # grown only as far as the frame allows
    ],
)
def test_the_crop_is_the_grown_box(box, corners):
    left, top, right, bottom = corners
    expected = cv2.resize(NOISE[top : bottom + 1, left : right + 1], (80, 80))
    np.testing.assert_allclose(screen_crop(NOISE, box), expected, atol=1)


def test_grey_tinted_and_flat_frames_are_never_judged():
    flat = np.dstack([cv2.cvtColor(PORTRAIT, cv2.COLOR_BGR2GRAY)] * 3)
    noise = np.random.default_rng(0).normal(0, 6, flat.shape)
    for frame in (flat, flat * [1.2, 0.8, 1.1], flat + noise, 0 * flat, NOISE[:1, :1]):
        assert screen_crop(np.uint8(frame.clip(0, 255)), FACE) is None
    assert screen_crop(None, FACE) is None


def test_a_fading_frame_is_judged_down_to_one_and_a_half_levels():
    crop = screen_crop(PORTRAIT, FACE).copy()
    gray = crop.mean(2, keepdims=True)
    faded = [np.uint8(gray + share * (crop - gray)) for share in np.linspace(0, 0.3, 40)]
    judged = [screen_crop(frame, (0, 0, 80, 80)) is not None for frame in faded]
    assert judged == [color_levels(frame) >= 1.5 for frame in faded]
    assert 5 < sum(judged) < 35


def test_the_score_is_the_log_odds_of_the_middle_class():
    score = ScreenCheck(screen_network(0, np.log([0.1, 0.6, 0.3]) + 500)).score(PORTRAIT, FACE)
    assert score == pytest.approx(np.log(0.6 / 0.4), abs=1e-3)


def test_another_network_and_an_empty_box_are_refused():
    with pytest.raises(fa.InputError, match="not made for each other"):
        ScreenCheck(engine_pack(random_network(0)[0]))
    with pytest.raises(fa.InputError, match="damaged"):
        ScreenCheck(screen_network()[:-1])
    with pytest.raises(fa.InputError):
        screen_crop(PORTRAIT, (5, 5, 0, 0))
