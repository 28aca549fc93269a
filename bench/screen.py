"""The screen check, with the installed minifasnet: live clips, live photos and its makers' attacks.

    python -m bench.screen DATA SAMPLES

SAMPLES is the folder of the makers' three photos. Each photo is held before the session as
simulated footage, with new noise on each frame. Every face counts as the owner's and the life clock
is held off.
"""

import sys
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np

import faceaa_fast as fa
from faceaa_fast.liveness.screen import installed_check
from testbed.footage import noisy

ANYBODY = {"threshold": -1000, "first_life_seconds": 1e6, "life_seconds": 1e6, "learn": False}
PHOTO_FPS, PHOTO_SECONDS = 2, 12
LOOPED_SECONDS, CHECK_SECONDS = 60, 0.2  # most clips are too short to lock as they are
SMALL_WINDOW = 0.1  # for the signers


def watched(owner: fa.Template, frames: Iterable[fa.Frame], **settings: float) -> tuple[str, str]:
    """How it ended, and what the check saw."""
    session = fa.Session(owner, record=True, **ANYBODY, **settings)
    decisions, next_time = [], -np.inf
    for frame in frames:
        if frame.time >= next_time:
            decisions.append(last := session.update(frame))
            next_time = last.next_frame_time
            if last.reason:
                break
    record = session.record()
    seen = record.observations
    read = seen[seen["vector"] >= 0]
    if not read.size:
        return "no face", ""
    ending = "not judged" if "screen" not in last.checked else "open"
    if last.reason:
        ending = f"{last.reason} ({last.objection})"
    looped = record.looped(last.time + CHECK_SECONDS, LOOPED_SECONDS)
    again = looped.replay(owner, until_lock=True, **ANYBODY)[-1]
    return ending, (
        f"{last.time:5.1f} s, {read.size} checks, {(read['screen_score'] < 0).sum()} under 0, "
        f"least colour {read['color_levels'].min():.1f}, "
        f"most suspicion {max(decision.suspicion for decision in decisions):.2f}; "
        f"looped to {LOOPED_SECONDS} s: {again.reason or 'open'}"
    )


def held(path: Path, fps: float) -> Iterable[fa.Frame]:
    photo = next(fa.read_frames(path)).color
    return (fa.Frame(noisy(photo, n), n / fps) for n in range(round(PHOTO_SECONDS * fps)))


def main(data: Path, samples: Path) -> None:
    if not installed_check():
        sys.exit("run `faceaa models pull minifasnet` first")
    photos = sorted((data / "caltech").glob("*/*.jpg"))
    # The smallest face that was enrolled sets which faces are in the background.
    owner = fa.enroll([min((data / "signers").glob("*/*"))], "builtin", min_window=SMALL_WINDOW)
    for path in sorted(samples.glob("*.jpg")):
        print(path.name, *watched(owner, held(path, 15)), sep="\t")
    folders = ("clips/face/*", "webcam/*/*.mp4", "grid/*/*", "signers/*/*")
    for path in chain.from_iterable(sorted(data.glob(folder)) for folder in folders):
        settings = {"min_window": SMALL_WINDOW} if "signers" in path.parts else {}
        ending = watched(owner, fa.read_frames(path), **settings)
        print(path.relative_to(data), *ending, sep="\t", flush=True)
    endings = [watched(owner, held(path, PHOTO_FPS))[0] for path in photos]
    for ending in sorted(set(endings)):
        print(f"Caltech: {ending}, {endings.count(ending)} of {len(endings)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
