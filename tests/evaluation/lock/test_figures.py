from itertools import permutations

import numpy as np
import pytest

from faceaa_fast.evaluation.lock import figures as lock
from faceaa_fast.evaluation.lock.runs import Runs

THRESHOLDS = (-1.0, 0.0, 1.0)


def replays(people, false_locks, seconds):
    """The two are functions that give a figure for each of THRESHOLDS."""
    return Runs.of(
        THRESHOLDS,
        [(owner, True, 0.5, false_locks(owner)) for owner in range(people)],
        [(a, True, b, seconds(a, b)) for a, b in permutations(range(people), 2)],
    )


def suggest(people, false_locks, seconds):
    return lock.suggest(replays(people, false_locks, seconds), list(map(str, range(people))))


def test_a_threshold_that_nobody_would_put_up_with_comes_last():
    found = suggest(6, lambda _: [0, 0, 9], lambda a, b: [5, 5, 2])
    assert (found.threshold, found.meets_aims) == (0, False)


def test_strangers_who_are_never_locked_out_count_in_the_centiles():
    found = lock.figures(replays(4, lambda _: [0, 2, 4], lambda a, b: [2 if a else np.inf] * 3), 0)
    assert (found.false_locks, found.false_locks_per_hour.value) == (8, 4)
    assert (found.median_seconds.value, found.centile_95_seconds.value) == (2, np.inf)
    assert found.never_locked.value == 0.25


def test_locking_strangers_out_comes_before_a_few_false_locks():
    found = suggest(6, lambda _: [0, 0, 1], lambda a, b: [np.inf, np.inf, 2])
    assert (found.threshold, found.meets_aims) == (1, True)
    assert not suggest(6, lambda _: [0, 0, 1], lambda a, b: [np.inf, 9, 8]).meets_aims


@pytest.mark.parametrize(("people", "threshold"), [(34, 0), (36, -1)])
def test_a_small_study_never_loosens_the_lock(people, threshold):
    assert suggest(people, lambda _: [0, 1, 2], lambda a, b: [2, 2, 2]).threshold == threshold


def test_the_people_reported_on_have_no_say_in_the_threshold():
    first = suggest(8, lambda _: [0, 0, 0], lambda a, b: [2, 2, 2])
    held = set(map(int, first.reported_on))
    assert len(held) == 4
    assert (
        suggest(8, lambda _: [0, 0, 0], lambda a, b: [np.inf if held & {a, b} else 2] * 2 + [2])
        == first
    )
    assert suggest(3, lambda _: [0, 0, 0], lambda a, b: [2, 2, 2]) is None
