"""Rendered footage of the two demo portraits, for tests that need a face."""

from functools import cache

import cv2
import numpy as np

import faceaa_fast as fa
from faceaa_fast._base.files import BUNDLED
from testbed.conditions import HEIGHT, WIDTH, clip, placed
from testbed.footage import looped
from testbed.people import gray_and_box

OWNER, STRANGER = "collins", "hopper"
PORTRAITS = {name: BUNDLED / "portraits" / f"{name}.jpg" for name in (OWNER, STRANGER)}


@cache
def portrait(name):
    return gray_and_box(PORTRAITS[name])


@cache
def _distinct(name, condition, share):
    return clip(*portrait(name), condition, 6, 1, share)


def held(name, count, condition="normal", share=None):
    """Grey frames of a hand-held still."""
    return list(looped(_distinct(name, condition, share)[0], count))


def true_box(name, condition="normal", share=None):
    return _distinct(name, condition, share)[1][0]


def empty(count):
    noise = np.random.default_rng(0).integers(100, 104, (2, HEIGHT, WIDTH), np.uint8)
    return list(looped(list(noise), count))


def side_by_side(left, left_side, right, right_side, count):
    """Two portraits, with face boxes of these sides in pixels."""
    frames = []
    for shake in range(6):
        frame = placed(*portrait(left), (170 + shake, 240), left_side, 0)[0]
        frame[:, 340:] = placed(*portrait(right), (490, 240 + shake), right_side, 0)[0][:, 340:]
        frames.append(frame)
    return list(looped(frames, count))


def in_color(gray):
    return cv2.cvtColor(gray, cv2.COLOR_GRAY2BGR)


@cache
def owner_template():
    return fa.enroll(held(OWNER, 3), "builtin")
