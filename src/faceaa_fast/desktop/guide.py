"""Guided enrolment from a camera: straight on, then left, right, up and down."""

from collections.abc import Callable, Iterator

from faceaa_fast import _core
from faceaa_fast.desktop.screen_trial import ScreenTrial
from faceaa_fast.enrolment import Enrolment
from faceaa_fast.media import Frame

PATIENCE_SECONDS = _core.GUIDE_PATIENCE_SECONDS  # for each pose
STRAIGHT, *TURNS = _core.POSE_TEXTS


def guide(frames: Iterator[Frame], enrolment: Enrolment, say: Callable[[str], None]) -> list[str]:
    """Asks for each pose in turn while enrolling, and returns advice on any that never came.

    It also says if the screen check is installed and does not suit this camera."""
    trial, poses = ScreenTrial(), _core.Guide(PATIENCE_SECONDS)
    asked = seen = 0
    say(f"{STRAIGHT}.")
    for frame in frames:
        if face := enrolment.add(frame, frame.time, frame.source):
            trial.add(frame, face)
        wanted, seen = poses.update(face, frame.time)
        if wanted > len(TURNS):
            break
        if wanted != asked:
            asked = wanted
            say(f"Now {TURNS[asked - 1].lower()}.")
    if not seen:
        return []
    if finding := trial.finding():
        say(finding)
    missed = (turn.lower() for pose, turn in enumerate(TURNS, 1) if not seen >> pose & 1)
    return [f"You were not seen to {turn}; try again with --add." for turn in missed]
