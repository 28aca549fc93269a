"""The default session on every live clip: as recorded, and then to and fro for up to a minute.

    python -m bench.life_live DATA [--fps 5]

Each clip is enrolled on its first second, which is played only if little else is left.
A gap includes the rest that the session takes after each sign.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

import faceaa_fast as fa
from faceaa_fast._base.images import Pixels
from faceaa_fast.enrolment import Enrolment
from testbed.footage import back_and_forth, noisy

PATTERNS = ("webcam/*/*.mp4", "grid/*/*", "clips/face/*", "signers/*/*")
LOOPED_SECONDS, SHORTEST_SECONDS = 60, 1.5
SMALL_WINDOW = 0.1  # for the signers


@dataclass
class Clip:
    template: fa.Template
    pictures: list[Pixels]
    fps: float


def enrolled_clip(path: Path, features: str, min_window: float = 0.25) -> Clip:
    frames = [(frame.gray.copy(), frame.time) for frame in fa.read_frames(path)]
    start, duration = frames[0][1], frames[-1][1] - frames[0][1]
    enrolment = Enrolment(features, min_window=min_window)
    for gray, time in frames:
        if time - start < 1:
            enrolment.add(gray, time)
    rest = [gray for gray, time in frames if time - start >= 1 or duration < SHORTEST_SECONDS]
    return Clip(enrolment.finish(), rest, (len(frames) - 1) / duration)


def played(clip: Clip, min_window: float, fps: float, seconds: float) -> list[fa.Decision]:
    session, decisions = fa.Session(clip.template, min_window=min_window), []
    loop = back_and_forth(clip.pictures, round(seconds * clip.fps) + 1)
    for time in np.arange(0, seconds, 1 / fps).tolist():
        index = round(time * clip.fps)
        frame = loop[index] if index < len(clip.pictures) else noisy(loop[index], index)
        decisions.append(session.update(frame, time))
        if decisions[-1].reason:
            break
    return decisions


def first_owner(decisions: list[fa.Decision]) -> float:
    return next((decision.time for decision in decisions if decision.state == "owner"), np.inf)


def cells(decisions: list[fa.Decision]) -> str:
    last, first = decisions[-1], first_owner(decisions)
    gap = np.diff([0, *(decision.time for decision in decisions if decision.signs), last.time])
    owner = f"{first:.1f} s" if first < np.inf else "never"
    return f"{owner} | {gap.max():.1f} s | {last.reason or last.state}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--features", default="builtin")
    parser.add_argument("--fps", type=float, help="default: each clip's own")
    parser.add_argument("--clips", nargs="+", default=PATTERNS, help="patterns under DATA")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    print("| clip | length | first `owner` | longest gap | end | looped: `owner` | gap | end |")
    print("|---" * 8 + "|")
    recordings = []
    for path in (path for glob in arguments.clips for path in sorted(arguments.data.glob(glob))):
        name = path.relative_to(arguments.data).as_posix()
        window = SMALL_WINDOW if name.startswith("signers") else 0.25
        try:
            clip = enrolled_clip(path, arguments.features, window)
        except fa.InputError as error:
            print(f"| {name} | not enrolled: {error} |")
            continue
        length = (len(clip.pictures) - 1) / clip.fps
        decisions = played(clip, window, arguments.fps or clip.fps, max(length, LOOPED_SECONDS))
        recordings.append([decision for decision in decisions if decision.time <= length])
        print(f"| {name} | {length:.1f} s | {cells(recordings[-1])} | {cells(decisions)} |")
    firsts = np.array([first_owner(decisions) for decisions in recordings])
    reached = firsts[firsts < np.inf]
    print(
        f"\nAs recorded, {sum(bool(decisions[-1].reason) for decisions in recordings)} of "
        f"{len(firsts)} clips lock. {len(reached)} reach `owner`, at a median of "
        f"{np.median(reached):.1f} s; with the others counted as never, {np.median(firsts):.1f} s."
    )


if __name__ == "__main__":
    main()
