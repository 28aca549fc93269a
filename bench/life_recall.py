"""How many real blinks and glances the life check catches, and why it misses the others.

    python -m bench.life_recall DATA WORK [--model FILE]    # after training/label_clips.py

The movements are real and model-labelled. Every condition but the first is simulated over them.
The bundled model was trained on webcam/b; WORK/life-rendered.bin has seen no real clip.
A blink is caught if the eyes give a sign. A glance is caught if both eyes are seen to move, which
is half of a sign.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

import faceaa_fast as fa
from faceaa_fast import _core
from faceaa_fast._base.files import BUNDLED
from faceaa_fast._base.images import Pixels
from testbed.lighting import LIGHTINGS
from training.clip_labels import EYES, Clip, labelled_clips

FRAME_STEPS = {"10 fps": 2.5, "5 fps": 5}  # of a clip at about 25 fps
CONDITIONS = ["as recorded", "glasses", "back-lit", "side-lit", "dim", "moving", *FRAME_STEPS]
LEAD_FRAMES, TAIL_FRAMES = 8, 8
LARGEST_EYE_DISTANCE = 48  # in pixels; a larger face is scaled down to it
JPEG_QUALITY = 80
MOVED, SHUT = slice(0, 4), slice(4, 5)  # the network's outputs


@dataclass
class Episode:
    kind: str  # blink or glance
    person: str
    condition: str
    views: list[tuple[Pixels, fa.Face | None, float]]  # as the tracker saw them
    pairs: list[tuple[int, int]]  # the views between which the eyes differ most


def behind_glasses(gray: Pixels, eyes: np.ndarray, seed: int, time: float) -> Pixels:
    """Dark rims, and a lit screen in each lens that drifts as the head moves."""
    random, apart = np.random.default_rng(seed), float(np.linalg.norm(eyes[1] - eyes[0]))
    rims, shine = np.zeros_like(gray), np.zeros_like(gray)
    lens, screen = random.uniform(((0.7, 0.45), (0.15, 0.1)), ((0.9, 0.7), (0.4, 0.3))) * apart
    offset = random.normal(0, 0.1, 2) + 0.05 * np.sin(random.uniform(1, 4, 2) * time)
    for eye in eyes:
        cv2.ellipse(rims, (eye.tolist(), lens.tolist(), 0), 255, 2, cv2.LINE_AA)
        corner = eye + offset * apart - screen / 2
        cv2.rectangle(shine, *np.rint([16 * corner, 16 * (corner + screen)]).astype(int).tolist(),
                      255, -1, cv2.LINE_AA, 4)  # fmt: skip
    lit = gray + (255.0 - gray) * cv2.GaussianBlur(shine, (0, 0), 0.8) * random.uniform(1, 5) / 2550
    return (lit + (30 - lit) * (rims / 255)).astype(np.uint8)


def shaken(gray: Pixels, apart: float, seed: int, time: float) -> Pixels:
    """Swings at up to three eye distances a second, and rolls, through an exposure of 1/30 s."""
    phases, total = np.random.default_rng(seed).uniform(0, 7, 3), np.zeros(gray.shape, np.float32)
    for moment in time + np.linspace(0, 1 / 30, 4):
        x, y, roll = np.sin(np.array([9, 7, 5]) * moment + phases) * (0.3 * apart, 0.2 * apart, 8)
        matrix = cv2.getRotationMatrix2D((len(gray) / 2,) * 2, roll, 1)
        matrix[:, 2] += x, y
        total += cv2.warpAffine(gray, matrix, gray.shape, borderMode=cv2.BORDER_REPLICATE)
    return (total / 4).astype(np.uint8)


def filmed(clip: Clip, frames: list, marks: tuple[int, ...], condition: str) -> tuple[list, list]:
    """The tracked views around one movement, and which of them are nearest to its marks."""
    eyes = clip.meshes[:, EYES[:, :2], :2].mean(2)
    left, right = eyes[marks[0]]
    scale = min(LARGEST_EYE_DISTANCE / float(np.linalg.norm(right - left)), 1)
    apart = scale * float(np.linalg.norm(right - left))
    side, seed = round(4 * apart), marks[0]
    shift = side * np.array([0.5, 0.4]) - scale * (left + right) / 2
    box, random = np.rint(side * np.array([0.2, 0.2, 0.6, 0.6])), np.random.default_rng(seed)
    step = FRAME_STEPS.get(condition, 1)
    shown = np.arange(
        marks[0] - LEAD_FRAMES - random.random() * step, marks[-1] + TAIL_FRAMES, step
    )
    shown = [i for i in shown.astype(int) if 0 <= i < len(frames) and np.isfinite(eyes[i]).all()]
    tracker, views = fa.FaceTracker(), []
    for index in shown:
        gray, time = frames[index]
        placing = (1 / scale, 0, *(-np.rint(shift) / scale))
        gray = _core.sample_patch(gray, placing, side, side)
        if condition == "glasses":
            gray = behind_glasses(gray, scale * eyes[index] + np.rint(shift), seed, time)
        elif condition == "moving":
            gray = shaken(gray, apart, seed, time)
        elif condition in LIGHTINGS:
            # The lamp keeps its side, while the noise moves.
            lamp = np.random.default_rng(seed) if condition == "side-lit" else random
            gray = LIGHTINGS[condition](gray, box, lamp)
            gray = cv2.imencode(".jpg", gray, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1]
            gray = cv2.imdecode(gray, cv2.IMREAD_GRAYSCALE)
        views.append((gray, tracker.update(gray, time), time))
    return views, [int(abs(np.array(shown) - mark).argmin()) for mark in marks]


def episodes(data: Path, work: Path, conditions: list[str]) -> Iterator[Episode]:
    for clip in labelled_clips(work):
        events = [("blink", marks) for marks in clip.blinks()]
        events += [("glance", marks) for marks in clip.glances()]
        if not events:
            continue
        frames = [(frame.gray.copy(), frame.time) for frame in fa.read_frames(data / clip.name)]
        for kind, marks in events:
            for condition in conditions:
                if np.isfinite(clip.meshes[list(marks)]).all():
                    views, (first, second, *last) = filmed(clip, frames, marks, condition)
                    pairs = [(end, second) for end in (first, *last)]
                    yield Episode(kind, clip.person, condition, views, pairs)


def outcome(episode: Episode, model_bytes: bytes, model: _core.LifeModel) -> str:
    """`caught`, or the first stage at which the movement was lost."""
    is_blink, check = episode.kind == "blink", _core.LifeCheck(model)
    signs = (check.update(*view) for view in episode.views if is_blink and view[1])
    if any(sign & (_core.SIGN_BLINK | _core.SIGN_GAZE) for sign in signs):
        return "caught"
    thresholds = _core.read_pack(model_bytes, "life", 1)["thresholds"]
    for pair in episode.pairs:
        (before, earlier, _), (now, later, _) = (episode.views[index] for index in pair)
        if not earlier or not later or earlier.track != later.track:
            return "tracker"
        changes = [_core.life_change(before, earlier, now, later, eye) for eye in (0, 1)]
        if any(change is None for change in changes):
            return "gate"
        odds = [_core.run_network(model_bytes, "life", change) for change in changes]
        passed = np.min(odds, 0)[: len(thresholds)] > thresholds
        if not passed[SHUT if is_blink else MOVED].any():
            return "network"
    return "order in time" if is_blink else "caught"


def report(played: Iterator[Episode], model_bytes: bytes) -> None:
    model, counts = _core.LifeModel(model_bytes), defaultdict(Counter)
    for episode in played:
        result = outcome(episode, model_bytes, model)
        group = episode.person if episode.person.startswith("webcam") else "others"
        counts[episode.kind, "all", episode.condition][result] += 1
        counts[episode.kind, group, "all simulated" if episode.condition != CONDITIONS[0]
               else episode.condition][result] += 1  # fmt: skip
    print("| movement | people | condition | caught | lost at |\n|---|---|---|---|---|")
    for key, results in sorted(counts.items()):
        total, caught = results.total(), results.pop("caught", 0)
        lost = ", ".join(f"{stage} {count}" for stage, count in results.most_common())
        print(f"| {' | '.join(key)} | {caught}/{total} | {lost} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--model", type=Path, default=BUNDLED / "life.bin")
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=CONDITIONS)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    played = episodes(arguments.data, arguments.work, arguments.conditions)
    report(played, arguments.model.read_bytes())


if __name__ == "__main__":
    main()
