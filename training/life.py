"""Train the signs-of-life network on the LFW training people and write data/life.bin.

python -m training.life DATA WORK

Rendered pairs are kept in WORK, and used again. training/life_trials.py tries the thresholds.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from faceaa_fast import _core
from faceaa_fast._base.files import BUNDLED
from training import network
from training.life_pairs import OUTPUTS, STORED_UNIT, UNSURE, Studio, split_photos
from training.meshes import Photo

LAYERS = [
    *((4, 4, 2, 16), (3, 3, 2, 32), (3, 3, 1, 32), (3, 3, 1, 48), (3, 3, 1, 64)),
    (1, 1, 1, len(OUTPUTS)),
]
# Log-odds. In life_trials, no harsh print of 120 gave a sign at these, nor an eye sign at 1.5 less.
THRESHOLDS = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 3.5]
MIRRORED_OUTPUTS = [0, 1, 3, 2, 4, 5, 6]
BATCH = 128
NUDGE_PIXELS = 1
SHARD_TAKES = 1000


def shard(photos: list[Photo], seed: int, work: Path) -> tuple[NDArray, NDArray]:
    path = work / f"life-pairs-{seed}.npz"
    if not path.exists():
        np.savez(path, *Studio(photos, seed).pairs(SHARD_TAKES))
    inputs, targets = np.load(path).values()
    return inputs, targets


def tensor(inputs: NDArray) -> torch.Tensor:
    values = (torch.from_numpy(inputs).float() + 0.5) * (STORED_UNIT / network.INPUT_UNIT)
    return values.permute(0, 3, 1, 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--shards", type=int, default=11)
    parser.add_argument("--steps", type=int, default=7000)
    parser.add_argument("-o", "--output", type=Path, default=BUNDLED / "life.bin")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    cv2.setNumThreads(1)
    random = np.random.default_rng(0)

    fitted, monitored = split_photos(arguments.data, arguments.work)
    check, truth = (values[::3] for values in shard(monitored, 0, arguments.work))
    shards = [shard(fitted, 1 + index, arguments.work) for index in range(arguments.shards)]
    inputs, targets = (np.concatenate(arrays) for arrays in zip(*shards, strict=True))
    del shards
    print(f"{len(inputs)} pairs from {len({photo.person for photo in fitted})} people")
    model = network.build(inputs.shape[-1], LAYERS)

    def batch_loss() -> torch.Tensor:
        rows = random.integers(len(inputs), size=BATCH)
        values, wanted = inputs[rows], targets[rows]
        values[::2], wanted[::2] = values[::2, :, ::-1], wanted[::2, MIRRORED_OUTPUTS]
        # Each pair is seen several times, so it is nudged and its contrast varied.
        top, left = random.integers(2 * NUDGE_PIXELS + 1, size=2)
        padded = np.pad(values, [(0,), (NUDGE_PIXELS,), (NUDGE_PIXELS,), (0,)], "edge")
        values = padded[:, top:, left:][:, : values.shape[1], : values.shape[2]]
        gains = (0.12 * torch.randn(BATCH, 2, 1, 1)).exp()[:, [0, 0, 1]]
        labels = torch.from_numpy(wanted).float()
        losses = torch.nn.functional.binary_cross_entropy_with_logits(
            model(tensor(values) * gains),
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

    network.fit(model, batch_loss, arguments.steps, report)
    arrays = network.packed(model, tensor(check))
    arrays["thresholds"] = np.array(THRESHOLDS, np.float32)
    arguments.output.write_bytes(_core.write_pack("life", 1, arrays))


if __name__ == "__main__":
    main()
