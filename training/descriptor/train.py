"""Train the student on the labelled shards: python -m training.descriptor.train WORK --minutes 100

It saves WORK/student.npz every few minutes, and goes on from there if it is started again.
"""

import argparse
import time
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training.descriptor.conditions import worsened
from training.descriptor.geometry import Array, standardised
from training.descriptor.label import HINT_CHANNELS, HINT_LEVELS_PER_DEVIATION, HINTS
from training.descriptor.network import DIMENSION, STAGES, Recogniser

BATCH, RATE, LEVEL_SHARE, WARM_STEPS, DECAY = 64, 0.003, 0.25, 60, 0.03
CHECKPOINT_SECONDS = 180
RESTING_SHARDS = 30
HEAD_BATCHES, RIDGE = 64, 0.02
REMEMBERED_FACES, LOOK_ALIKES, LOOK_ALIKE_WEIGHT = 8192, 8, 2


class Lesson(nn.Module):
    """The student, with the layers that translate its maps into the teacher's for the hints."""

    def __init__(self) -> None:
        super().__init__()
        self.student = Recogniser()
        self.fine = nn.Linear(STAGES[1][0], HINT_CHANNELS)
        # Each of the teacher's seven columns lies between two of the student's six.
        self.coarse = nn.Linear(2 * STAGES[2][0], HINT_CHANNELS)
        self.recent = torch.zeros(2, REMEMBERED_FACES, DIMENSION)  # own vectors, and the teacher's

    def false_likeness(self, vector: Tensor, target: Tensor) -> Tensor:
        """How much more alike than the teacher the student finds each face and its look-alikes.

        A student learns first what people share, such as age and pose. A lock must ignore that."""
        own, taught = functional.normalize(vector), functional.normalize(target)
        likeness, nearest = (own @ self.recent[0].T).topk(LOOK_ALIKES)
        truth = (taught[:, None] * self.recent[1][nearest]).sum(2)
        newest = torch.stack([own.detach(), taught])
        self.recent = torch.cat([self.recent[:, len(own) :], newest], 1)
        return (likeness - truth).relu().square().mean()

    def heads(self) -> tuple[nn.Linear, ...]:
        return self.student.output, self.fine, self.coarse

    def features(self, chips: Tensor) -> tuple[Tensor, ...]:
        """What each of the heads reads."""
        pooled, (_, fine, coarse) = self.student.features(chips.bfloat16())
        padded = functional.pad(coarse, (0, 0, 1, 1))
        return pooled, fine, torch.cat([padded[:, :, 1:], padded[:, :, :-1]], 3)

    @torch.no_grad()
    def fit_heads(self, feed: Iterator[tuple[Tensor, ...]]) -> None:
        """By least squares, since an earlier run had other axes, and perhaps another teacher."""
        seen = [(*self.features(chips), *wanted) for chips, *wanted in islice(feed, HEAD_BATCHES)]
        columns = [torch.cat(part).flatten(0, -2) for part in zip(*seen, strict=True)]
        for head, own, wanted in zip(self.heads(), columns[:3], columns[3:], strict=True):
            own = functional.pad(own.float(), (0, 1), value=1)
            gram = own.T @ own + RIDGE * len(own) * own.var() * torch.eye(own.shape[1])
            solution = torch.linalg.solve(gram, own.T @ wanted)
            head.weight.data, head.bias.data = solution[:-1].T.contiguous(), solution[-1].clone()

    def forward(self, chips: Tensor, target: Tensor, fine: Tensor, coarse: Tensor) -> Tensor:
        """Squared errors of the vector, the two hints and the look-alikes, and the vector's cosine.

        Under squared error the best vector is the mean of all that the chip could stand for. So
        it shrinks where the face is hard to see, and its length says how far to believe it."""
        pooled, own_fine, own_coarse = self.features(chips)
        vector = self.student.output(pooled)
        errors = [(vector - target).square().mean()]
        for layer, own, hint in ((self.fine, own_fine, fine), (self.coarse, own_coarse, coarse)):
            guess = functional.linear(own, layer.weight.bfloat16()).float() + layer.bias
            errors.append((guess - hint).square().mean())
        errors.append(self.false_likeness(vector, target))
        return torch.stack([*errors, functional.cosine_similarity(vector.detach(), target).mean()])


def principal_axes(folder: Path) -> tuple[Array, Array]:
    """The mean of the teacher's vectors, and the axes that the student learns."""
    vectors = np.vstack([np.load(path)["vector"] for path in sorted(folder.glob("*.npy"))[:3]])
    mean = vectors.mean(0, dtype=np.float32)
    return mean, np.linalg.svd(vectors - mean, full_matrices=False)[2][:DIMENSION].T


def batches(folder: Path, rng: np.random.Generator) -> Iterator[tuple[Tensor, ...]]:
    """From the shards that have been used least, but not from one that was used just now."""
    mean, axes = principal_axes(folder)
    uses: dict[Path, int] = {}
    recent: deque[Path] = deque(maxlen=RESTING_SHARDS)
    while True:
        uses = dict.fromkeys(folder.glob("*.npy"), 0) | uses
        path = min(uses, key=lambda each: (recent.count(each), uses[each] + rng.random()))
        uses[path] += 1
        recent.append(path)
        shard = np.load(path)
        for rows in rng.permutation(len(shard)).reshape(-1, BATCH):
            samples = shard[rows]
            chips = [worsened(s["chip"], s["landmarks"], s["height"], rng) for s in samples]
            target = (samples["vector"] - mean) @ axes
            target *= DIMENSION**0.5 / np.linalg.norm(target, axis=1, keepdims=True)
            hints = (samples[name] / np.float32(HINT_LEVELS_PER_DEVIATION) for name in HINTS)
            parts = standardised(np.array(chips)), target, *hints
            yield tuple(torch.from_numpy(np.ascontiguousarray(part)) for part in parts)


def optimisers(lesson: Lesson) -> list[torch.optim.Optimizer]:
    """Muon for the matrices that mix channels, and Adam for the rest."""
    matrices = [p for p in lesson.parameters() if p.ndim == 2 and min(p.shape) >= STAGES[0][0]]
    rest = [p for p in lesson.parameters() if all(p is not matrix for matrix in matrices)]
    return [
        torch.optim.Muon(matrices, RATE, DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, RATE, (0.9, 0.98), weight_decay=0, fused=True),
    ]


def load(lesson: Lesson, path: Path) -> tuple[float, int]:
    """Gives the share of the run that is done, and the steps taken."""
    saved = np.load(path)
    lesson.load_state_dict({name: torch.from_numpy(saved[name]) for name in lesson.state_dict()})
    return float(saved["progress"]), int(saved["steps"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--minutes", type=float, default=100, help="until the rate reaches 0")
    parser.add_argument("--start", type=Path, help="an earlier run's student.npz, to train on")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    lesson, checkpoint = Lesson(), arguments.work / "student.npz"
    if arguments.start and not checkpoint.exists():
        load(lesson, arguments.start)
        lesson.fit_heads(batches(arguments.work / "shards", np.random.default_rng(0)))
    resumed, steps = load(lesson, checkpoint) if checkpoint.exists() else (0.0, 0)
    steppers, history = optimisers(lesson), []
    start = saved = time.monotonic()
    feed = batches(arguments.work / "shards", np.random.default_rng(steps))
    for count, batch in enumerate(feed, 1):
        elapsed = (time.monotonic() - start) / 60 / arguments.minutes
        progress = min(resumed + (1 - resumed) * elapsed, 1)
        losses = lesson(*batch)
        vector_weight, hint_weight = 0.5 + 1.5 * progress, 1 - 0.7 * progress
        weights = [vector_weight, hint_weight, hint_weight, vector_weight * LOOK_ALIKE_WEIGHT, 0]
        (losses @ torch.tensor(weights)).backward()
        for stepper in steppers:
            share = min((steps + count) / WARM_STEPS, 1, (1 - progress) / (1 - LEVEL_SHARE))
            stepper.param_groups[0]["lr"] = RATE * share
            stepper.step()
            stepper.zero_grad()
        history.append(losses.detach().numpy())
        if progress == 1 or time.monotonic() - saved > CHECKPOINT_SECONDS:
            saved = time.monotonic()
            arrays = {name: value.numpy() for name, value in lesson.state_dict().items()}
            np.savez(checkpoint.with_stem("part"), progress=progress, steps=steps + count, **arrays)
            checkpoint.with_stem("part").replace(checkpoint)
            print(f"{progress:.0%}, {(steps + count) * BATCH} samples:", np.mean(history[-100:], 0))
        if progress == 1:
            break


if __name__ == "__main__":
    main()
