"""Train the signs-of-life network and write data/life.bin.

python -m training.life DATA WORK    # after label_meshes.py and label_clips.py

The first stage sees only movements drawn on photos, and leaves WORK/life-rendered.bin, for which
every real clip is unseen. The second adds one real clip, and the third level fingers.
The pairs are kept in WORK, and used again. training/life_trials.py tries the thresholds.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from faceaa_fast import _core
from faceaa_fast._base.files import BUNDLED
from training import network
from training.clip_labels import labelled_clips
from training.life_pairs import OUTPUTS, STORED_UNIT, UNSURE, Studio, gathered, split_photos
from training.life_recordings import Recording
from training.meshes import Photo

LAYERS = [
    *((4, 4, 2, 16), (3, 3, 2, 32), (3, 3, 1, 32), (3, 3, 1, 48), (3, 3, 1, 64)),
    (1, 1, 1, len(OUTPUTS)),
]
# Log-odds: even, but for the lips, which have no second part to agree with them.
THRESHOLDS = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 3.5, 0.0]
MIRRORED_OUTPUTS = [0, 1, 3, 2, 4, 5, 6, 7]
BATCH = 128
NUDGE_PIXELS = 1
SHARD_TAKES, RECORDED_TAKES, SWEPT_TAKES = 1000, 1200, 600
RECORDED_CLIP = "webcam/b/conversation.mp4"
RECORDED_ROWS, SWEPT_ROWS = 26, 20  # of each batch, in the stages that have them

Pairs = tuple[NDArray, NDArray]


def cached(path: Path, render: Callable[[], Pairs]) -> Pairs:
    if not path.exists():
        np.savez(path, *render())
    inputs, targets = np.load(path).values()
    return inputs, targets


def shard(photos: list[Photo], seed: int, work: Path) -> Pairs:
    return cached(
        work / f"life-pairs-{seed}.npz", lambda: gathered(Studio(photos, seed).take, SHARD_TAKES)
    )


def recorded_shard(data: Path, work: Path) -> Pairs:
    (clip,) = (clip for clip in labelled_clips(work) if clip.name == RECORDED_CLIP)
    return cached(
        work / "life-pairs-recorded.npz",
        lambda: gathered(
            partial(Studio([], 0).recorded_take, Recording(data, clip)), RECORDED_TAKES
        ),
    )


def swept_shard(photos: list[Photo], work: Path) -> Pairs:
    take = Studio(photos, 0).swept_take
    return cached(work / "life-pairs-swept.npz", lambda: gathered(take, SWEPT_TAKES))


def tensor(inputs: NDArray) -> torch.Tensor:
    values = (torch.from_numpy(inputs).float() + 0.5) * (STORED_UNIT / network.INPUT_UNIT)
    return values.permute(0, 3, 1, 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--shards", type=int, default=12)
    parser.add_argument("--steps", type=int, default=11000)
    parser.add_argument("-o", "--output", type=Path, default=BUNDLED / "life.bin")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    cv2.setNumThreads(1)
    random = np.random.default_rng(0)

    fitted, monitored = split_photos(arguments.data, arguments.work)
    check, truth = (values[::3] for values in shard(monitored, 0, arguments.work))
    shards = [shard(fitted, 1 + index, arguments.work) for index in range(arguments.shards)]
    rendered = sum(len(targets) for _, targets in shards)
    shards.append(recorded_shard(arguments.data, arguments.work))
    unswept = sum(len(targets) for _, targets in shards)
    shards.append(swept_shard(fitted, arguments.work))
    inputs, targets = (np.concatenate(arrays) for arrays in zip(*shards, strict=True))
    del shards
    people = len({photo.person for photo in fitted})
    print(f"{rendered} pairs from photos of {people} people, {unswept - rendered} from a clip")
    model = network.build(inputs.shape[-1], LAYERS)

    def batch_loss(recorded: int = 0, swept: int = 0) -> torch.Tensor:
        rows = random.integers(rendered, size=BATCH)
        rows[:recorded] = random.integers(rendered, unswept, size=recorded)
        rows[recorded : recorded + swept] = random.integers(unswept, len(inputs), size=swept)
        values, wanted = inputs[rows], targets[rows]
        values[::2], wanted[::2] = values[::2, :, ::-1], wanted[::2, MIRRORED_OUTPUTS]
        # Each pair is seen several times, so it is nudged and its contrast varied.
        top, left = random.integers(2 * NUDGE_PIXELS + 1, size=2)
        padded = np.pad(values, [(0,), (NUDGE_PIXELS,), (NUDGE_PIXELS,), (0,)], "edge")
        values = padded[:, top:, left:][:, : values.shape[1], : values.shape[2]]
        gains = (0.12 * torch.randn(BATCH, 2, 1, 1)).exp()[:, [0, 0, 1]]
        labels = torch.from_numpy(wanted).float()
        with torch.autocast("cpu", torch.bfloat16):
            odds = model(tensor(values) * gains)
        losses = torch.nn.functional.binary_cross_entropy_with_logits(
            odds.float(),
            labels.clamp(min=0),
            (labels != UNSURE).float(),
            reduction="sum",
        )
        return losses / BATCH

    def report() -> str:
        odds, still = model(tensor(check)).numpy(), (truth == 0).all(1)
        passed = odds > THRESHOLDS
        return "; ".join(
            f"{name} {passed[truth[:, i] == 1, i].mean():.0%} / {passed[still, i].mean():.2%}"
            for i, name in enumerate(OUTPUTS)
        )

    def write(path: Path) -> None:
        arrays = network.packed(model, tensor(check))
        arrays["thresholds"] = np.array(THRESHOLDS, np.float32)
        path.write_bytes(_core.write_pack("life", 1, arrays))

    network.fit(model, batch_loss, arguments.steps, report)
    write(arguments.work / "life-rendered.bin")
    network.fit(model, partial(batch_loss, RECORDED_ROWS), arguments.steps // 3, report, 0.008)
    swept = partial(batch_loss, RECORDED_ROWS, SWEPT_ROWS)
    network.fit(model, swept, arguments.steps // 9, report, 0.005)
    write(arguments.output)


if __name__ == "__main__":
    main()
