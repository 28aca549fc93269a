"""Where a face lies in the teacher's chip and in the student's, and how a chip is standardised."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from faceaa_fast.embedders.description import ANCHOR_LANDMARKS, ARCFACE_ANCHORS

Array = NDArray[Any]

SIDE = 96
LEFT, TOP = 8, 16  # the student sees this part of ArcFace's chip, with little hair and no room
WINDOW = np.s_[TOP : TOP + SIDE, LEFT : LEFT + SIDE]
MIDDLE = np.s_[..., SIDE // 4 : -SIDE // 4, SIDE // 4 : -SIDE // 4]
ADDED_DEVIATION = 2  # grey levels, so that a flat chip's noise is not blown up
LEVELS_PER_DEVIATION = 32  # of the network's 8-bit input
ANCHORS = np.array(list(ARCFACE_ANCHORS.values())) @ (1, 1j)


def alignment(landmarks: Array) -> tuple[complex, complex]:
    """a and b, so that a * z + b takes landmarks, as x + iy, into ArcFace's chip."""
    found = np.array([landmarks[list(ANCHOR_LANDMARKS[name])].mean() for name in ARCFACE_ANCHORS])
    centred = found - found.mean()
    turn = np.vdot(centred, ANCHORS) / np.vdot(centred, centred).real
    return turn, ANCHORS.mean() - turn * found.mean()


def as_matrix(turn: complex, shift: complex) -> Array:
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def standardised(chips: Array) -> Array:
    """(n, SIDE, SIDE) grey levels as the network reads them: about 0, in deviations."""
    levels = chips.astype(np.float32)
    mean = levels[MIDDLE].mean((1, 2), keepdims=True)
    deviation = levels[MIDDLE].std((1, 2), keepdims=True) + ADDED_DEVIATION
    return ((levels - mean) / deviation).clip(-4, 127 / LEVELS_PER_DEVIATION)


def as_levels(chips: Array) -> Array:
    """Standardised chips as the 8-bit network reads them, with one channel."""
    return np.rint(chips * LEVELS_PER_DEVIATION + 128).astype(np.uint8)[..., None]


def smooth_noise(rng: np.random.Generator, cells: int, side: int) -> Array:
    """A (side, side) field of deviation about 1, which changes `cells` times across."""
    noise = rng.standard_normal((cells, cells), np.float32)
    return cv2.resize(noise, (side, side), interpolation=cv2.INTER_CUBIC)
