"""The comparison of two frames, against a slow NumPy version."""

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast import _core
from faceaa_fast._base.images import as_gray
from faceaa_fast.demo.render import clip
from faceaa_fast.face.tracker import find_face

CORNERS = [[0, 2], [4, 6], [13, 15]]


@pytest.fixture(scope="module")
def blink():
    frames = [as_gray(frame) for frame, _ in clip(seconds=1, fps=4, size=(333, 251))]
    return [(frame, find_face(frame)) for frame in frames[2:]]


def planes(patch):
    p = patch.astype(int)
    y, x = 2 * np.indices((30, 30)) - 29
    value, across, down = p[1:-1, 1:-1], p[1:-1, 2:] - p[1:-1, :-2], p[2:, 1:-1] - p[:-2, 1:-1]
    terms = [across, down, value - 128, 0 * x + 64, x, y]
    terms += [plane * place >> 3 for plane in terms[:3] for place in (x, y)]
    terms += [np.diff(p[1:-1], 2, 1), np.diff(p[:, 1:-1], 2, 0)]
    terms += [p[:-2, :-2] + p[2:, 2:] - p[:-2, 2:] - p[2:, :-2]]
    return np.reshape(terms, (15, -1)).astype(float)


def sampled(gray, face, part, shift=0):
    centres = (face.landmarks @ [1, 1j])[CORNERS].mean(1)
    turn = (centres[1] - centres[0]) / (24 if part == 2 else 36)
    corner = centres[part] + turn * (shift - 15.5 - 15.5j)
    return _core.sample_patch(gray, (turn.real, turn.imag, corner.real, corner.imag), 32, 32)


def expected_change(earlier, later, part):
    before, shift = sampled(*earlier, part), 0
    basis = planes(before)
    gram = basis @ basis.T
    gram += np.diag(1e-4 * gram.diagonal() + 1024)
    for _ in range(3):
        now = sampled(*later, part, shift)
        target = now[1:-1, 1:-1].ravel() - 128.0
        weights = np.linalg.solve(gram, basis @ target)
        step = complex(*np.clip(-2 * weights[:2] / np.clip(weights[2], 0.7, 4), -2, 2))
        if abs(step) < 0.35:
            break
        shift += step
    residual = np.pad(np.trunc(8 * (target - weights @ basis)).reshape(30, 30), 1) / 8
    size = np.sqrt(np.mean(residual[11:21, 8:24] ** 2)) + 0.05 * (before[8:24, 8:24].std() + 1)
    looks = [(p - p[8:24, 8:24].mean()) / np.sqrt(p[8:24, 8:24].var() + 1) for p in (before, now)]
    return np.dstack([*looks, residual / size]).clip(-4, 4)


@pytest.mark.parametrize("part", [0, 1])
def test_the_change_matches_numpy(instruction_set, blink, part):
    change = _core.life_change(*blink[0], *blink[1], part)
    np.testing.assert_allclose(change / 1024, expected_change(*blink, part), atol=0.05)


def test_every_instruction_set_gives_the_same_bits(instruction_set, blink):
    change = _core.life_change(*blink[0], *blink[1], 0)
    _core.use_instruction_set("plain")
    assert np.array_equal(change, _core.life_change(*blink[0], *blink[1], 0))


@pytest.mark.parametrize("part", range(3))
def test_light_and_misplaced_landmarks_are_no_change(blink, part):
    gray, face = blink[0]
    gray = cv2.GaussianBlur(gray, (0, 0), 1.2)
    misplaced = fa.Face(face.box, face.landmarks + np.array([1.4, -1.1]))
    dimmer = cv2.convertScaleAbs(gray, alpha=0.8, beta=20)
    assert _core.life_change(gray, face, dimmer, misplaced, part) is None


def test_extreme_patches_stay_within_the_networks_range(instruction_set, blink):
    gray, face = blink[0]
    speckle = np.random.default_rng(0).integers(0, 2, gray.shape, np.uint8) * 255
    spot = cv2.circle(0 * gray, face.landmarks[1].astype(int).tolist(), 4, 255, -1)
    pictures = [0 * gray, 0 * gray + 255, speckle, spot]
    changes = [_core.life_change(a, face, b, face, 0) for a in pictures for b in pictures]
    assert 1000 < max(abs(change).max() for change in changes if change is not None) <= 4095
