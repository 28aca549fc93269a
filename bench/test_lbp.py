"""LBP-TOP on 64x64 faces against scikit-image doing the same planes, and the spoof check's cost."""

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from bench.clock import goal, seconds
from faceaa_fast import _core
from faceaa_fast._base.files import BUNDLED
from faceaa_fast.evaluation.spoof.features import Multiscale
from faceaa_fast.evaluation.spoof.presets import TABLE_1
from faceaa_fast.liveness import LDA, LBPTop
from faceaa_fast.liveness.spoof import make_spoof_model, spoof_check
from testbed.attacks import printed

local_binary_pattern = pytest.importorskip("skimage.feature").local_binary_pattern

METHODS = {"plain": "default", "u2": "nri_uniform", "riu2": "uniform", "ri": "ror"}
SETTINGS = {
    "u2, Rt 1": (LBPTop(), 50),
    "u2, Rt 1-4": (LBPTop((1, 2, 3, 4)), 50),
    **{
        f"Table 1, {name}": (TABLE_1[name][0].features.setting, 20)
        for name in ("still", "riu2", "ri", "p4", "plain", "p16")
    },
}
PEER_FRAMES = 48


@pytest.fixture(scope="module")
def volume():
    portrait = cv2.imread(str(BUNDLED / "portraits" / "hopper.jpg"), cv2.IMREAD_GRAYSCALE)
    x, y, width, height = fa.HaarDetector().detect(portrait)[0]
    face = cv2.resize(
        portrait[y : y + height, x : x + width], (64, 64), interpolation=cv2.INTER_AREA
    )
    return np.stack(list(printed(face, seconds=10)))


def skimage_histograms(images, points, radius, mapping, by_row=False):
    """One call on the images side by side, which is its quickest way; a histogram for each frame.

    It has one radius for both axes, so in time it takes Rt along space too: the same work."""
    codes = local_binary_pattern(np.hstack(images), points, radius, METHODS[mapping]).astype(
        np.intp
    )
    return [np.bincount(part.ravel()) for part in np.split(codes, PEER_FRAMES, int(not by_row))]


def skimage_lbp_top(volume, setting):
    frames = volume[:PEER_FRAMES]
    skimage_histograms(frames, setting.points[0], 1, setting.mapping[0])
    for radius in setting.radii_t:
        # Only the pixels inside the margin, as ours. The frames that a clip loses at its ends
        # are counted as done.
        inner = frames[:, radius:-radius, radius:-radius]
        for axis in (1, 2):
            planes = np.moveaxis(inner, axis, 0)
            skimage_histograms(planes, setting.points[axis], radius, setting.mapping[axis], True)


@pytest.mark.parametrize("name", SETTINGS)
def test_per_frame(name, volume, compare):
    setting, target = SETTINGS[name]
    compare(
        f"LBP-TOP 64x64, {name}",
        lambda: setting.describe(volume),
        "scikit-image",
        lambda: skimage_lbp_top(volume, setting),
        target,
        items=len(volume) - 2 * setting.reach,
        peer_items=PEER_FRAMES,
        rounds=5,
    )


def test_multiscale_baseline(volume, compare):
    def ours():
        for block in Multiscale.blocks:
            block.setting.describe(
                volume[:, block.top :, block.left :][:, : block.side, : block.side]
            )

    def peer():
        for points, radius in ((8, 2), (16, 2), (8, 1)):
            skimage_histograms(volume[:PEER_FRAMES], points, radius, "u2")

    compare(
        "LBP 64x64, Table 1, multiscale", ours, "scikit-image", peer, 20, len(volume), PEER_FRAMES
    )


@pytest.mark.parametrize("radius", [1, 4])
def test_spoof_check_at_720p(radius, volume, record):
    setting = LBPTop(range(1, radius + 1))
    samples = setting.describe(volume)
    model = LDA().fit(samples, np.arange(len(samples)) % 2)
    # The threshold passes everything, as a check that has locked does no more work.
    check = spoof_check(make_spoof_model(model, setting, 30, -1e30, [0], [-2e30]))
    frames = [cv2.resize(frame, (1280, 720)) for frame in volume[:90]]
    face = _core.Face((440, 160, 400, 400), np.zeros((_core.LANDMARK_COUNT, 2)))

    def play():
        check.reset()
        return [check.update(frame, face, index / 30) for index, frame in enumerate(frames)]

    assert play()[-1] == "live"
    microseconds = np.median([seconds(play) for _ in range(9)]) / len(frames) * 1e6
    record(
        f"Spoof check, LDA, Rt 1-{radius}, 720p at 30 fps",
        f"{microseconds:.0f} µs a frame",
        "",
        "",
        goal("250 µs", microseconds < 250),
    )
    assert microseconds < 250
