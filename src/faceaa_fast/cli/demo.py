"""`faceaa demo`: the owner, a takeover and a photo, on rendered footage."""

import argparse
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from faceaa_fast import _core
from faceaa_fast._base.images import Pixels, as_gray
from faceaa_fast.demo.render import clip
from faceaa_fast.enrolment import Enrolment
from faceaa_fast.media import Frame, read_frames, write_video
from faceaa_fast.session import Session
from faceaa_fast.settings import DEFAULTS

OWNER, STRANGER = "collins", "hopper"
WIDTH, HEIGHT = SIZE = 640, 480
TAKEOVER_SECONDS = 2.0
MEANINGS = {
    "unsure": "waiting for the owner's face and a sign of life",
    "owner": "the owner's face, and it has blinked",
    "locked (stranger)": "someone else's face",
    "locked (spoof)": "the owner's face, but no sign of life",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exits 0 if every scene ends as it should, and 1 if not."


def through_a_file(footage: Iterable[tuple[Pixels, float]]) -> Iterator[tuple[Pixels, float]]:
    """The footage as it is read back from an H.264 file, the way that a user's video comes in."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "demo.mp4"
        write_video(path, (Frame(pixels, time) for pixels, time in footage))
        frames = list(read_frames(path))
    return ((frame.color, frame.time) for frame in frames)


def watch(
    session: Session, footage: Iterable[tuple[Pixels, float]], durations: list[float]
) -> list[str]:
    """Prints each change of state up to the lock, and returns those states."""
    session.reset()
    states: list[str] = []
    for frame, time in footage:
        gray = as_gray(frame)
        began = perf_counter()
        decision = session.update(gray, time)
        durations.append(perf_counter() - began)
        state = f"locked ({decision.reason})" if decision.reason else str(decision.state)
        if [state] != states[-1:]:
            states.append(state)
            waiting = state == "unsure" and len(states) > 1
            meaning = "in doubt" if waiting else MEANINGS.get(state, "")
            print(f"  {time:5.2f} s  {state:<18} {meaning}", flush=True)
        if decision.reason:
            break
    return states


def run(arguments: argparse.Namespace) -> int:
    print("This footage is rendered from two public-domain portraits, and so are its blinks.")
    print("No camera is used, and nothing is downloaded or kept.\n")
    enrolment = Enrolment()
    for frame, time in through_a_file(clip(OWNER, 2, fps=10, size=SIZE)):
        enrolment.add(frame, time)
    template = enrolment.finish()
    print(f"Enrolled the owner from a 2 s video file; views kept: {template.crop_count}.")

    takeover = chain(
        clip(OWNER, TAKEOVER_SECONDS, size=SIZE, seed=2),
        clip(STRANGER, 4, size=SIZE, seed=3, start=TAKEOVER_SECONDS),
    )
    photo = clip(OWNER, DEFAULTS["first_life_seconds"] + 1, size=SIZE, live=False, seed=4)
    owner = through_a_file(clip(OWNER, 4, size=SIZE, seed=1))
    scenes = [
        ("The owner holds the phone.", owner, True, "owner"),
        (f"A stranger takes it at {TAKEOVER_SECONDS:g} s.", takeover, True, "locked (stranger)"),
        ("Someone holds up a photo of the owner.", photo, False, "locked (spoof)"),
    ]
    session = Session(template, screen=False)  # every scene is made from a photo
    durations: list[float] = []
    failed = False
    for title, footage, shows_owner, ending in scenes:
        print(f"\n{title}")
        states = watch(session, footage, durations)
        if states[-1] != ending or ("owner" in states) != shows_owner:
            failed = True
            reached = "reach" if shows_owner else "never reach"
            print(f"  WRONG: it should {reached} owner, and end as {ending}")
    print(
        f"\nDecided {len(durations)} frames of {WIDTH}x{HEIGHT} at "
        f"{len(durations) / sum(durations):,.0f} frames per second "
        f"(one thread, {_core.instruction_set()}, rendering not counted)."
    )
    if not failed:
        print("Now with your own face:\n  faceaa enroll camera:0 -o me.faceaa")
        print("  faceaa watch me.faceaa camera:0")
    return int(failed)
