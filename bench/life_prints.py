"""The default session on simulated prints of the owner.

    python -m bench.life_prints DATA [--trials 42] [--kinds fingers]

The prints come from testbed/attacks.py, which shares nothing with the training scenes. Each trial
draws its own camera, frame rate and size of face.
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
from bench.life_live import enrolled_clip
from faceaa_fast._base.images import Pixels
from faceaa_fast.face.tracker import find_face
from faceaa_fast.settings import DEFAULTS
from testbed.attacks import HOLDS, Camera, Hold, creased, filmed, printed, troubled
from testbed.footage import back_and_forth
from testbed.people import caltech

KINDS = [
    *("fixed", "hand", "tilted", "bent", "twisted", "creased", "1 s in 9", "swapped"),
    *("fingers", "creased fingers", "shadows", "focus", "slid in"),
]
# Turned and bent until the tracker loses it now and then.
ALL_HOLDS = {**HOLDS, "twisted": Hold(0.015, 0.0008, 4, tilt_degrees=22, bend=0.12, speed=1.3)}
RATES = (5, 5, 10, 10, 15, 25)  # frames a second; at 30 the check looks at every other frame
FACE_PIXELS = (70, 130)  # the check averages larger faces down
SHEET_FACES = 1.8  # the sheet's side, in face boxes
LIVE_SECONDS, SLIDE_SECONDS = 3.0, 0.5  # before a print slides in, and while it does


@dataclass
class Owner:
    template: fa.Template
    pictures: list[Pixels]  # none of them enrolled
    clip_fps: float | None  # None where the pictures are separate photos


def owners(data: Path, features: str) -> list[Owner]:
    talkers = sorted((data / "grid").iterdir())
    clips = [enrolled_clip(min(folder.iterdir()), features) for folder in talkers]
    found = [Owner(clip.template, clip.pictures, clip.fps) for clip in clips]
    for person in caltech(data):
        photos = [cv2.imread(str(path), cv2.IMREAD_REDUCED_GRAYSCALE_2) for path in person.probes]
        found.append(Owner(fa.enroll(person.enrolled, features), photos, None))
    return found


def framed(picture: Pixels, box: tuple, face_pixels: float) -> Pixels:
    x, y, side, _ = box
    cut = cv2.getRectSubPix(picture, (round(SHEET_FACES * side),) * 2, (x + side / 2, y + side / 2))
    return cv2.resize(cut, (round(SHEET_FACES * face_pixels),) * 2, interpolation=cv2.INTER_AREA)


def sheets(owner: Owner, face_pixels: float, random: np.random.Generator) -> Iterator[tuple]:
    """The owner's pictures in a random order: each framed, its face, and its box before framing."""
    for index in random.permutation(len(owner.pictures)):
        if whole := find_face(owner.pictures[index]):
            sheet = framed(owner.pictures[index], whole.box, face_pixels)
            if face := find_face(sheet):
                yield sheet, face, whole.box


def attack(kind: str, owner: Owner, seconds: float, fps: float, seed: int) -> Iterator[Pixels]:
    random = np.random.default_rng(seed)
    face_pixels = random.uniform(*FACE_PIXELS)
    (picture, face, box), (other, *_) = islice(sheets(owner, face_pixels, random), 2)
    noise, blur, quality, gain = random.uniform((1, 0.4, 50, 0.5), (5, 1.1, 95, 1.2)).tolist()
    camera = Camera(fps, noise, blur, int(quality), gain=gain)
    hold = ALL_HOLDS.get(kind, HOLDS["hand"])
    frames = printed(picture, hold, seconds, camera, seed)
    if kind.startswith("creased"):
        frames = creased(picture, face.landmarks[9], seconds, camera, seed)
    if kind in (*ALL_HOLDS, "creased"):
        yield from frames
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
        live = [framed(picture, box, face_pixels) for picture in owner.pictures]
        loop = back_and_forth(live, round(2 * LIVE_SECONDS * owner.clip_fps))
        clip = [loop[int(i / fps * owner.clip_fps)] for i in range(round(1.5 * LIVE_SECONDS * fps))]
        for index, frame in enumerate(filmed(clip, LIVE_SECONDS + SLIDE_SECONDS, camera, seed)):
            covered = int((index / fps - LIVE_SECONDS) / SLIDE_SECONDS * frame.shape[1])
            if covered > 0:
                frame[:, :covered] = next(frames)[:, -covered:]
            yield frame
        yield from frames
    else:
        yield from troubled(kind.removeprefix("creased "), frames, face.box, fps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--features", default="builtin")
    parser.add_argument("--trials", type=int, default=42, help="of each kind")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--seed", type=int, default=0, help="of the first trial")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    everyone, trials = owners(arguments.data, arguments.features), arguments.trials
    print("| simulated print | people | locked in time | ever `owner` | reasons |")
    print("|---|---|---|---|---|")
    for kind in arguments.kinds:
        slid = kind == "slid in"
        people = [owner for owner in everyone if owner.clip_fps or not slid]
        limit = DEFAULTS["first_life_seconds"]
        if slid:
            limit = LIVE_SECONDS + SLIDE_SECONDS + DEFAULTS["life_seconds"]
        reasons, trusted = Counter(), 0
        for trial in range(arguments.seed, arguments.seed + trials):
            owner, fps, states = people[trial % len(people)], RATES[trial % len(RATES)], set()
            session = fa.Session(owner.template)
            frames = attack(kind, owner, limit + 1, fps, KINDS.index(kind) * 10_000 + trial)
            for index, frame in enumerate(islice(frames, int(limit * fps) + 2)):
                decision = session.update(frame, index / fps)
                states.add(decision.state)
                if decision.reason:
                    reasons[str(decision.reason)] += 1
                    break
            trusted += "owner" in states
        print(
            f"| {kind} | {min(len(people), trials)} | {reasons.total()}/{trials} | "
            f"{trusted}/{trials}{' (the live start)' * slid} | {dict(reasons)} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
