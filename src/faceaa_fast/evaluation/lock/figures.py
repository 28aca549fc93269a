"""The product as a lock: its figures, and the threshold that they suggest.

A quick replay tries every threshold. It is kinder to the lock than a session, which gives a face
that once passed the benefit of the doubt. So real sessions settle and report the suggested one."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from faceaa_fast.evaluation import metrics
from faceaa_fast.evaluation.lock.replay import frame_error, replay_study
from faceaa_fast.evaluation.lock.runs import Runs
from faceaa_fast.evaluation.lock.sessions import RealSessions
from faceaa_fast.evaluation.metrics import Estimate

DEFAULT_THRESHOLD = 0.0
THRESHOLDS = (-4.0, -2.0, -1.0, 0.0, 1.0, 2.0, 3.0, 4.0, 6.0, 8.0)
# The product's own aims for takeovers.
NEVER_LOCKED_AIM = 0.01
SLOW_LOCK_AIM_SECONDS = 3.0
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
    meets_aims: bool  # in real sessions, on the people who chose it
    chosen_on: list[str]
    reported_on: list[str]


class LockResults(NamedTuple):
    features: str
    sweeps: dict[str, list[LockFigures]]  # replayed: by CONDITIONS, over everyone
    frame_errors: dict[str, Estimate]
    suggestion: Suggestion | None
    # Real sessions at the default threshold and the suggested one, on those who did not choose it.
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


def suggest(
    replays: Runs, names: Sequence[str], really: Callable[[list[int], Sequence[float]], Runs]
) -> Suggestion | None:
    """A threshold chosen on half of the people, who are neither owner nor stranger in the rest.

    Of those whose replay meets the aims for takeovers, or comes nearest, it has the fewest false
    locks and then lies nearest to the default. Where the takeovers that `really` runs leave too
    many strangers unlocked, it gives way to the first stricter one that leaves fewest."""
    people = np.random.default_rng(0).permutation(np.unique(replays.owners["owner"])).tolist()
    chosen_on, reported_on = sorted(people[::2]), sorted(people[1::2])
    choosing, thresholds = replays.among(chosen_on), replays.thresholds
    if not choosing or not replays.among(reported_on):
        return None

    def demerits(column: int) -> tuple[float, ...]:
        return (
            *_shortfalls(choosing, column),
            choosing.owners["false_locks"][:, column].sum(),
            abs(thresholds[column] - DEFAULT_THRESHOLD),
            -thresholds[column],
        )

    loosest = 0 if len(chosen_on) >= PEOPLE_TO_LOOSEN else thresholds.index(DEFAULT_THRESHOLD)
    best = min(range(loosest, len(thresholds)), key=demerits)
    runs = really(chosen_on, thresholds[best : best + 1])
    if not runs.takeovers.size:
        return None
    if _shortfalls(runs, 0)[0]:
        runs = really(chosen_on, thresholds[best:])
    column = min(range(len(runs.thresholds)), key=lambda column: _shortfalls(runs, column)[0])
    halves = ([names[place] for place in half] for half in (chosen_on, reported_on))
    return Suggestion(runs.thresholds[column], not any(_shortfalls(runs, column)), *halves)


def measure(real: RealSessions, thresholds: Iterable[float]) -> LockResults:
    """With too few people for a suggestion, everyone is held out."""
    names, tried = real.study.subjects, sorted({*thresholds, DEFAULT_THRESHOLD})
    replays = replay_study(real.study, real.features, tried, real.workers)
    parts = {name: part for name, same in CONDITIONS.items() if (part := replays.where(same))}
    suggestion = suggest(replays, names, partial(real.run, own=False))
    others = set(suggestion.reported_on if suggestion else names if parts else ())
    runs = real.run(
        {place for place, name in enumerate(names) if name in others},
        sorted({DEFAULT_THRESHOLD, suggestion.threshold if suggestion else DEFAULT_THRESHOLD}),
    )
    return LockResults(
        real.features,
        {name: [figures(part, t) for t in part.thresholds] for name, part in parts.items()},
        {name: frame_error(part) for name, part in parts.items()},
        suggestion if runs else None,
        [figures(runs, t) for t in runs.thresholds if runs],
        sorted(real.refused),
    )
