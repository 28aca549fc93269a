"""The scores of a spoof evaluation as CSV, from which every rate can be computed again."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from faceaa_fast.evaluation.spoof.measuring import Measured
from faceaa_fast.evaluation.spoof.presets import Method
from faceaa_fast.evaluation.spoof.scoring import Outcome, judged
from faceaa_fast.evaluation.spoof.takes import Take
from faceaa_fast.reports.tables import write_csv

LABELS = ["subject", "split", "kind"]


def _labels(take: Take) -> list[str]:
    return [take.person, take.split, take.kind]


def _label(take: Take) -> str:
    return "live" if take.live else "attack"


def _take_rows(outcome: Outcome) -> Iterator[list[Any]]:
    for take, scores in zip(outcome.takes, outcome.frame_scores, strict=True):
        mean = float(scores.mean()) if scores.size else None
        yield [outcome.method.name, str(take), *_labels(take), scores.size, mean, _label(take)]


def _frame_rows(outcome: Outcome, measured: Sequence[Measured]) -> Iterator[list[Any]]:
    method, name = outcome.method, outcome.method.name
    for each, scores in zip(judged(method, measured), outcome.frame_scores, strict=True):
        take, numbers = each.take, method.features.frame_numbers(each.arrays).tolist()
        for number, score in zip(numbers, scores.tolist(), strict=True):
            file = take.files[number if take.still else 0]
            yield [name, str(file), number, *_labels(take), score, _label(take)]


def write_scores(
    folder: Path,
    outcomes: Mapping[Method, Outcome],
    by_frame: Sequence[Method],
    measured: Sequence[Measured],
) -> None:
    """Each take's score for every method, and each frame's for the methods `by_frame`."""
    write_csv(
        folder / "video-scores.csv",
        ["method", "path", *LABELS, "frames_scored", "score", "label"],
        (row for outcome in outcomes.values() for row in _take_rows(outcome)),
    )
    write_csv(
        folder / "frame-scores.csv",
        ["method", "path", "frame", *LABELS, "score", "label"],
        (row for method in by_frame for row in _frame_rows(outcomes[method], measured)),
    )
