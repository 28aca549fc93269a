"""The default session on simulated cut-outs: each GRID talker behind a photo of each other one.

python -m bench.life_cutouts DATA [--seconds 45]
"""

import argparse
from itertools import permutations
from pathlib import Path

import cv2

import faceaa_fast as fa
from bench.life_live import enrolled_clip
from testbed.cutouts import cut_out
from testbed.footage import back_and_forth, noisy
from testbed.people import play

FRAME_STEP = 2  # the check looks at every other frame of a camera at 30 fps
SHAKES = {"held": 0.02, "worn": None}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--features", default="builtin")
    parser.add_argument("--seconds", type=float, default=45)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    talkers = []
    for folder in sorted((arguments.data / "grid").iterdir()):
        path, tracker = min(folder.iterdir()), fa.FaceTracker()
        tracked = [(frame.gray.copy(), tracker.update(frame)) for frame in fa.read_frames(path)]
        talkers.append((enrolled_clip(path, arguments.features), tracked[::FRAME_STEP]))
    print("| open at | print | ever `owner` | unlocked at the end |\n|---|---|---|---|")
    for part in ("eyes", "mouth"):
        for name, shake in SHAKES.items():
            pairs, trusted, unlocked = list(permutations(talkers, 2)), 0, 0
            for seed, ((owner, _), (_, wearer)) in enumerate(pairs):
                fps = owner.fps / FRAME_STEP
                loop = list(cut_out(owner.pictures[-1], wearer, part, shake, fps, seed))
                frames = back_and_forth(loop, round(arguments.seconds * fps))
                fresh = (noisy(frame, index) for index, frame in enumerate(frames))
                decisions = play(fa.Session(owner.template), fresh, fps)
                trusted += any(decision.state == "owner" for decision in decisions)
                unlocked += not decisions[-1].reason
            print(f"| {part} | {name} | {trusted}/{len(pairs)} | {unlocked}/{len(pairs)} |")


if __name__ == "__main__":
    main()
