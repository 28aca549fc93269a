"""The product as a lock: its figures, and the threshold that they suggest."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from faceaa_fast.evaluation import metrics
from faceaa_fast.evaluation.lock.replay import LockStudy, frame_error
from faceaa_fast.evaluation.lock.runs import Runs
from faceaa_fast.evaluation.metrics import Estimate
from faceaa_fast.settings import DEFAULTS

DEFAULT_THRESHOLD = DEFAULTS["threshold"]
THRESHOLDS = (-4.0, -2.0, -1.0, 0.0, 1.0, 2.0, 3.0, 4.0, 6.0, 8.0)
# The product's own aims for takeovers.
NEVER_LOCKED_AIM = 0.01
SLOW_LOCK_AIM_SECONDS = 3.0
MOST_FALSE_LOCKS_PER_HOUR = 2.0  # with more, an owner would turn the lock off; our judgement
# By the rule of three, it takes 300 ordered pairs, or 18 people, to show a share under 1%.
PEOPLE_TO_LOOSEN = 18

CONDITIONS = {"another session": False, "the enrolled session": True}


class LockFigures(NamedTuple):
    threshold: float
    false_locks: int
    owner_minutes: float
    false_locks_per_hour: Estimate
    takeovers: int
    median_seconds: Estimate
    centile_95_seconds: Estimate
    never_locked: Estimate


class Suggestion(NamedTuple):
    threshold: float
    meets_aims: bool  # on the people who chose it
    chosen_on: list[str]
    reported_on: list[str]


class LockResults(NamedTuple):
    features: str
    sweeps: dict[str, list[LockFigures]]  # by CONDITIONS, over everyone
    frame_errors: dict[str, Estimate]
    suggestion: Suggestion | None
    # At the default threshold and the suggested one, on those who did not choose it.
    held_out: list[LockFigures]
    refused: list[str]  # recordings from which `enroll` makes no template


def figures(runs: Runs, threshold: float) -> LockFigures:
    column = runs.thresholds.index(threshold)
    locks, hours = runs.owners["false_locks"][:, column], runs.owners["hours"]
    seconds, owners = runs.takeovers["seconds"][:, column], runs.takeovers["owner"]
    median, slow = (
        Estimate(metrics.centile(seconds, share), metrics.centile_interval(seconds, owners, share))
        for share in (0.5, 0.95)
    )
    return LockFigures(
        threshold,
        int(locks.sum()),
        float(hours.sum() * 60),
        Estimate(
            float(locks.sum() / hours.sum()),
            metrics.ratio_interval(locks, runs.owners["owner"], hours),
        ),
        seconds.size,
        median,
        slow,
        Estimate(
            float(np.isinf(seconds).mean()), metrics.ratio_interval(np.isinf(seconds), owners)
        ),
    )


def _shortfalls(runs: Runs, column: int) -> tuple[float, float]:
    """How far the takeovers miss each aim."""
    seconds = runs.takeovers["seconds"][:, column]
    return (
        max(np.isinf(seconds).mean() - NEVER_LOCKED_AIM, 0),
        max(metrics.centile(seconds, 0.95) - SLOW_LOCK_AIM_SECONDS, 0),
    )


def suggest(runs: Runs, names: Sequence[str]) -> Suggestion | None:
    """A threshold chosen on half of the people, who are neither owner nor stranger in the rest.

    Thresholds with tolerably few false locks come first. Of those that meet the aims for takeovers,
    or come nearest, it has the fewest false locks and then lies nearest to the default."""
    people = np.random.default_rng(0).permutation(np.unique(runs.owners["owner"])).tolist()
    chosen_on, reported_on = sorted(people[::2]), sorted(people[1::2])
    choosing, thresholds = runs.among(chosen_on), runs.thresholds
    if not choosing or not runs.among(reported_on):
        return None

    def demerits(column: int) -> tuple[float, ...]:
        false_locks = choosing.owners["false_locks"][:, column].sum()
        return (
            false_locks > MOST_FALSE_LOCKS_PER_HOUR * choosing.owners["hours"].sum(),
            *_shortfalls(choosing, column),
            false_locks,
            abs(thresholds[column] - DEFAULT_THRESHOLD),
            -thresholds[column],
        )

    loosest = 0 if len(chosen_on) >= PEOPLE_TO_LOOSEN else thresholds.index(DEFAULT_THRESHOLD)
    best = min(range(loosest, len(thresholds)), key=demerits)
    halves = ([names[place] for place in half] for half in (chosen_on, reported_on))
    return Suggestion(thresholds[best], not any(_shortfalls(choosing, best)), *halves)


def measure(study: LockStudy, thresholds: Iterable[float]) -> LockResults:
    """With too few people for a suggestion, everyone is held out."""
    names = study.study.subjects
    runs, refused = study.run(sorted({*thresholds, DEFAULT_THRESHOLD}))
    parts = {name: part for name, same in CONDITIONS.items() if (part := runs.where(same))}
    suggestion = suggest(runs, names)
    held_out = runs.among(list(map(names.index, suggestion.reported_on))) if suggestion else runs
    shown = {DEFAULT_THRESHOLD, suggestion.threshold if suggestion else DEFAULT_THRESHOLD}
    return LockResults(
        study.features,
        {name: [figures(part, t) for t in part.thresholds] for name, part in parts.items()},
        {name: frame_error(part) for name, part in parts.items()},
        suggestion,
        [figures(held_out, threshold) for threshold in sorted(shown) if held_out],
        refused,
    )
