"""The head here is a few model landmarks turned in three dimensions, not a filmed one."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import faceaa_fast as fa
from faceaa_fast.desktop.guide import TURNS, guide
from faceaa_fast.enrolment import Enrolment
from testbed.samples import gray, picture
from testbed.stand_ins import greened

# Millimetres to the picture's right, down, and towards the camera.
HEAD = {
    "left_eye_outer": (-45, 0, -5), "left_eye_inner": (-17, 0, 3),
    "right_eye_outer": (45, 0, -5), "right_eye_inner": (17, 0, 3),
    "nose_tip": (0, 38, 28), "mouth_left": (-25, 68, 4), "mouth_right": (25, 68, 4),
}  # fmt: skip
DEGREES = {"left": (0, 18), "right": (0, -18), "up": (15, 0), "down": (-15, 0)}


def guided(move, flat=False, fps=10):
    """`move(word)` gives the pitch and yaw with which the sitter answers a request."""
    said = []

    def add(frame, time, where):
        points = np.array([HEAD.get(name, (0, 0, 0)) for name in fa.LANDMARK_NAMES], float)
        points[:, 2] *= not flat
        angles = move(said[-1].rstrip(".").split()[-1]) if len(said) > 1 else (0, 0)
        turned = Rotation.from_euler("xyz", [*angles, 10], degrees=True).apply(points)
        return fa.Face((200, 200, 200, 200), 2 * turned[:, :2] + 300)

    frames = (SimpleNamespace(time=index / fps, source="") for index in range(100 * fps))
    return guide(frames, SimpleNamespace(add=add), said.append), said, next(frames).time


@pytest.mark.parametrize("fps", [5, 10, 120])
def test_each_pose_is_asked_for_in_turn_and_seen(fps):
    advice, said, seconds = guided(DEGREES.get, fps=fps)
    assert [line.rstrip(".").split()[-1] for line in said[1:]] == list(DEGREES)
    assert not advice
    assert seconds < 6


def test_a_pose_that_never_comes_is_named():
    (advice,), _, _ = guided(lambda word: DEGREES["down" if word == "up" else word])
    assert "up" in advice


@pytest.mark.parametrize(
    ("camera", "words"),
    [(greened, None), (np.copy, "in 2 of 2 frames"), (gray, "too little colour")],
)
def test_it_says_if_the_screen_check_does_not_suit_the_camera(screen_model, camera, words):
    said = []
    guide((fa.Frame(camera(picture()), time) for time in (0, 1)), Enrolment(), said.append)
    assert [words in line for line in said if "does not suit" in line] == [True] * bool(words)


@pytest.mark.parametrize("face", [None, fa.Face((0, 0, 9, 9), np.zeros((25, 2)))])
def test_with_no_face_to_measure_it_gives_up_after_the_first_request(face):
    said, frames = [], (SimpleNamespace(time=second, source="") for second in range(100))
    assert guide(frames, SimpleNamespace(add=lambda *_: face), said.append) == []
    assert len(said) == 1 and next(frames).time == 10


def test_turning_a_flat_picture_is_no_pose():
    assert len(guided(DEGREES.get, flat=True)[0]) == len(TURNS)
