"""Guided enrolment from a camera: straight on, then left, right, up and down."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from faceaa_fast.desktop.screen_trial import ScreenTrial
from faceaa_fast.enrolment import Enrolment
from faceaa_fast.face.landmarks import LANDMARK_NAMES
from faceaa_fast.media import Frame

STRAIGHT_SECONDS = 2.0  # time to settle, and for the camera to find its exposure
HOLD_SECONDS = 0.5  # a pose must last this long, so that a jitter of the landmarks is not one
PATIENCE_SECONDS = 8.0  # for each step
# The nose tip stands about 25 mm out from eyes and mouth, which are about 65 mm apart either way.
TURN = 0.08  # so this is about 12 degrees
NOD = 0.06  # and this about 9


class Step(NamedTuple):
    request: str
    axis: int  # of `head_pose`
    change: float  # from the straight pose


STEPS = [
    Step("turn your head a little to your left", 0, TURN),
    Step("turn your head a little to your right", 0, -TURN),
    Step("tilt your head a little up", 1, -NOD),
    Step("tilt your head a little down", 1, NOD),
]


def head_pose(landmarks: NDArray[np.float32]) -> NDArray[np.floating]:
    """Where the nose tip lies across the eyes and down from them to the mouth, as shares.

    Moving, rolling or tilting anything flat leaves both as they are."""

    def middle(*names: str) -> NDArray[np.floating]:
        return landmarks[[LANDMARK_NAMES.index(name) for name in names]].mean(0, np.float64)

    left = middle("left_eye_outer", "left_eye_inner")
    right = middle("right_eye_outer", "right_eye_inner")
    origin = (left + right) / 2
    axes = np.column_stack([right - left, middle("mouth_left", "mouth_right") - origin])
    return np.linalg.lstsq(axes, middle("nose_tip") - origin, rcond=None)[0]


def guide(frames: Iterator[Frame], enrolment: Enrolment, say: Callable[[str], None]) -> list[str]:
    """Asks for each pose in turn while enrolling, and returns advice on any that never came.

    It also says if the screen check is installed and does not suit this camera."""
    trial = ScreenTrial()

    def poses() -> Iterator[tuple[float, NDArray[np.floating]]]:
        start = None
        for frame in frames:
            start = frame.time if start is None else start
            if face := enrolment.add(frame, frame.time, frame.source):
                trial.add(frame, face)
                yield frame.time, head_pose(face.landmarks)
            if frame.time - start > PATIENCE_SECONDS:
                return

    say("Look straight at the camera.")
    seen = []
    for time, pose in poses():
        seen.append((time, pose))
        if time - seen[0][0] >= STRAIGHT_SECONDS:
            break
    if not seen:
        return []
    straight = np.median([pose for _, pose in seen], axis=0)

    advice = []
    for step in STEPS:
        say(f"Now {step.request}.")
        since = None
        for time, pose in poses():
            reached = (pose - straight)[step.axis] / step.change >= 1
            since = None if not reached else time if since is None else since
            if since is not None and time - since >= HOLD_SECONDS:
                break
        else:
            advice.append(f"You were not seen to {step.request}; try again with --add.")
    if finding := trial.finding():
        say(finding)
    return advice
