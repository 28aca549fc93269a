"""The default session on simulated prints of the owner, and on every live clip.

    python -m bench.life prints DATA [--trials 20] [--fps 30]
    python -m bench.life live DATA [--fps 5] [--whole]

The prints come from testbed/attacks.py, which shares nothing with the training scenes.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

import faceaa_fast as fa
from faceaa_fast._base.images import Pixels
from faceaa_fast.enrolment import Enrolment
from faceaa_fast.face.tracker import find_face
from faceaa_fast.settings import DEFAULTS
from testbed.attacks import HOLDS, Camera, creased, filmed, printed, troubled
from testbed.footage import back_and_forth, noisy
from testbed.people import caltech

KINDS = [
    *("fixed", "hand", "tilted", "bent", "1 s in 9", "slid in"),
    *("fingers", "shadows", "focus", "swapped", "creased"),
]
LIVE_SECONDS, SLIDE_SECONDS = 3.0, 0.5  # before a print slides in, and while it does
PLAYED_SECONDS = 60
SMALL_WINDOW = 0.1  # for the signers


@dataclass
class Owner:
    template: fa.Template
    pictures: list[Pixels]  # none of them enrolled
    clip_fps: float | None  # None where the pictures are separate photos


def enrolled_clip(
    path: Path, features: str, min_window: float = 0.25, whole: bool = False
) -> Owner:
    """Enrols on the first second and keeps the rest, or all of it if asked or under 1.5 s."""
    frames = [(frame.gray.copy(), frame.time) for frame in fa.read_frames(path)]
    start, duration = frames[0][1], frames[-1][1] - frames[0][1]
    enrolment = Enrolment(features, min_window=min_window)
    for gray, time in frames:
        if time - start < 1:
            enrolment.add(gray, time)
    rest = [gray for gray, time in frames if time - start >= 1 or whole or duration < 1.5]
    return Owner(enrolment.finish(), rest, (len(frames) - 1) / duration)


def owners(data: Path, features: str) -> list[Owner]:
    found = [
        enrolled_clip(min(folder.iterdir()), features)
        for folder in sorted((data / "grid").iterdir())
    ]
    for person in caltech(data):
        photos = [cv2.imread(str(path), cv2.IMREAD_REDUCED_GRAYSCALE_2) for path in person.probes]
        found.append(Owner(fa.enroll(person.enrolled, features), photos, None))
    return found


def attack(kind: str, owner: Owner, seconds: float, fps: float, seed: int) -> Iterator[Pixels]:
    random = np.random.default_rng(seed)
    picture, other = (owner.pictures[i] for i in random.permutation(len(owner.pictures))[:2])
    noise, blur, quality, gain = random.uniform((1, 0.4, 50, 0.5), (5, 1.1, 95, 1.2)).tolist()
    camera = Camera(fps, noise, blur, int(quality), gain=gain)
    hold = HOLDS.get(kind, HOLDS["hand"])
    frames = printed(picture, hold, seconds, camera, seed)
    if kind in HOLDS:
        yield from frames
    elif kind == "creased":
        yield from creased(picture, find_face(picture).landmarks[9], seconds, camera, seed)
    elif kind == "1 s in 9":
        room = filmed([cv2.blur(picture[::-1], (61, 61))], seconds, camera, seed)
        for index in range(round(seconds * fps)):
            yield next(frames if index / fps % 9 < 1 else room)
    elif kind == "swapped":
        for index, pair in enumerate(
            zip(frames, printed(other, hold, seconds, camera, seed), strict=True)
        ):
            yield pair[int(index / fps / 1.5) % 2]
    elif kind == "slid in":
        loop = back_and_forth(owner.pictures, round(2 * LIVE_SECONDS * owner.clip_fps))
        clip = [loop[int(i / fps * owner.clip_fps)] for i in range(round(1.5 * LIVE_SECONDS * fps))]
        for index, frame in enumerate(filmed(clip, LIVE_SECONDS + SLIDE_SECONDS, camera, seed)):
            covered = int((index / fps - LIVE_SECONDS) / SLIDE_SECONDS * frame.shape[1])
            if covered > 0:
                frame[:, :covered] = next(frames)[:, -covered:]
            yield frame
        yield from frames
    else:
        yield from troubled(kind, frames, find_face(picture).box, fps)


def prints(data: Path, features: str, trials: int, fps: float, kinds: list[str]) -> None:
    everyone = owners(data, features)
    print("| simulated print | people | locked in time | ever `owner` | reasons |")
    print("|---|---|---|---|---|")
    for kind in kinds:
        slid = kind == "slid in"
        people = [owner for owner in everyone if owner.clip_fps or not slid]
        limit = DEFAULTS["first_life_seconds"]
        if slid:
            limit = LIVE_SECONDS + SLIDE_SECONDS + DEFAULTS["life_seconds"]
        reasons, trusted = Counter(), 0
        for trial in range(trials):
            owner, states = people[trial % len(people)], set()
            session = fa.Session(owner.template)
            frames = attack(kind, owner, limit + 1, fps, KINDS.index(kind) * 10_000 + trial)
            for index, frame in enumerate(islice(frames, int(limit * fps) + 2)):
                decision = session.update(frame, index / fps)
                states.add(decision.state)
                if decision.reason:
                    reasons[decision.reason] += 1
                    break
            trusted += "owner" in states
        print(
            f"| {kind} | {min(len(people), trials)} | {reasons.total()}/{trials} | "
            f"{trusted}/{trials}{' (the live start)' * slid} | {dict(reasons)} |",
            flush=True,
        )


def live(data: Path, features: str, fps: float | None, whole: bool) -> None:
    """A gap includes the 3 s for which the session rests after each sign."""
    print(
        "| clip | played | first `owner` | longest gap | signs | end |\n|---|---|---|---|---|---|"
    )
    for pattern in ("webcam/*/*.mp4", "grid/*/*", "clips/face/*", "signers/*/*"):
        for path in sorted(data.glob(pattern)):
            name, window = path.relative_to(data), SMALL_WINDOW if "signers" in pattern else 0.25
            try:
                owner = enrolled_clip(path, features, window, whole)
            except fa.InputError as error:
                print(f"| {name} | | | | | {error} |")
                continue
            session = fa.Session(owner.template, min_window=window)
            loop = back_and_forth(owner.pictures, round(PLAYED_SECONDS * owner.clip_fps) + 1)
            rate, first, times, signs = fps or owner.clip_fps, "never", [0.0], Counter()
            for index, time in enumerate(np.arange(0, PLAYED_SECONDS, 1 / rate)):
                decision = session.update(noisy(loop[round(time * owner.clip_fps)], index), time)
                if decision.state == "owner" and first == "never":
                    first = f"{time:.1f} s"
                if decision.signs:
                    times.append(time)
                    signs.update(decision.signs)
                if decision.reason:
                    break
            print(
                f"| {name} | {len(owner.pictures) / owner.clip_fps:.1f} s | {first} | "
                f"{np.diff([*times, time]).max():.1f} s | {dict(signs)} | "
                f"{decision.reason or decision.state} |",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["prints", "live"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--features", default="builtin")
    parser.add_argument("--trials", type=int, default=20, help="of each kind of print")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--fps", type=float, help="default: 30 for prints, and a clip's own")
    parser.add_argument("--whole", action="store_true", help="play the enrolled second too")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    if arguments.part == "prints":
        prints(
            arguments.data,
            arguments.features,
            arguments.trials,
            arguments.fps or 30,
            arguments.kinds,
        )
    else:
        live(arguments.data, arguments.features, arguments.fps, arguments.whole)


if __name__ == "__main__":
    main()
