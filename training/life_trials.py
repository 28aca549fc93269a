"""Play rendered scenes through the whole check, at thresholds around the model's own.

python -m training.life_trials DATA WORK

The people are the training people that the network was not fitted on. Each cell counts the scenes
with a sign: 20 s of a print, or 3 s of a live face.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from faceaa_fast import _core
from faceaa_fast._base.files import BUNDLED
from faceaa_fast.demo.render import BLINK_CLOSURES, BLINK_TIMES
from training.life_faces import Expression
from training.life_pairs import OUTPUTS, Studio, split_photos
from training.life_scenes import Scene

FPS = 15
OFFSETS = (-2, -1, 0, 1, 2)  # added to the threshold of every movement
KINDS = ("print", "harsh print", "blink", "half blink", "reading", "speech")
SIGNS = {_core.SIGN_BLINK: "b", _core.SIGN_GAZE: "g", _core.SIGN_MOUTH: "m", _core.SIGN_TURN: "t"}


def script(kind: str, random: np.random.Generator) -> Iterator[Expression]:
    phase = random.random()
    for time in np.arange(0, 20 if "print" in kind else 3, 1 / FPS).tolist():
        if "blink" in kind:
            closure = float(np.interp((time - 1 - phase) * 1.3, BLINK_TIMES, BLINK_CLOSURES))
            yield Expression(closure * (0.6 if "half" in kind else 1))
        elif kind == "reading":  # a line in 2 s and six jumps, over about 20 degrees
            yield Expression(gaze=0.028 * (int(3 * time + 6 * phase) % 6 - 2.5))
        elif kind == "speech":
            yield Expression(jaw=0.12 * abs(float(np.sin(9 * time) * np.sin(2 * time + phase))))
        else:
            yield Expression()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--scenes", type=int, default=100, help="of each kind")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--model", type=Path, default=BUNDLED / "life.bin")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    arrays = _core.read_pack(arguments.model.read_bytes(), "life", 1)
    moves = np.float32([name != "lent" for name in OUTPUTS])
    variants = [{**arrays, "thresholds": arrays["thresholds"] + step * moves} for step in OFFSETS]
    models = [_core.LifeModel(_core.write_pack("life", 1, variant)) for variant in variants]
    photos = split_photos(arguments.data, arguments.work)[1]

    print(
        f"of {arguments.scenes}, by first sign:", *(f"{offset:+}" for offset in OFFSETS), sep=" | "
    )
    for kind in arguments.kinds:
        studio, counts = Studio(photos, KINDS.index(kind)), [Counter() for _ in models]
        for _ in range(arguments.scenes):
            actor, steadiness = studio.actor(photos)[0], studio.random.uniform(0.85, 0.99)
            scene = Scene(
                studio.random, actor.landmarks, studio.codecs, "harsh" in kind, steadiness
            )
            watching = dict(enumerate(map(_core.LifeCheck, models)))
            for index, expression in enumerate(script(kind, studio.random)):
                frame, face = scene.film(*actor.show(expression))
                for place, check in list(watching.items()):
                    if sign := check.update(frame, face, index / FPS):
                        counts[place][SIGNS[sign]] += 1
                        del watching[place]
                if not watching:
                    break
        cells = (f"{c.total()} ({' '.join(f'{c[s]}{s}' for s in sorted(c))})" for c in counts)
        print(kind, *cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
