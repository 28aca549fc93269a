import pytest

from faceaa_fast.evaluation.lock.advice import advice, suggestion
from faceaa_fast.evaluation.lock.figures import LockFigures, LockResults, Suggestion
from faceaa_fast.evaluation.metrics import Estimate


def row(threshold, per_hour, never_locked):
    rate, seconds, never = (Estimate(value, (0, 0)) for value in (per_hour, 1, never_locked))
    return LockFigures(threshold, per_hour, 60, rate, 100, seconds, seconds, never)


def results(held_out, sweep):
    chosen = Suggestion(2, True, ["a", "b"], ["c", "d"])
    return LockResults("builtin", {"another session": sweep}, {}, chosen, held_out, [])


def test_a_threshold_within_the_limits_is_suggested():
    found = results([row(0, 0, 0.2), row(2, 1, 0)], [row(0, 0, 0.2), row(2, 2, 0.01)])
    assert suggestion(found).threshold == 2
    assert "--threshold 2" in advice(found)


@pytest.mark.parametrize(
    ("held_out", "everyone"), [((450, 0), (0, 0)), ((0, 0), (450, 0)), ((0, 0.3), (0, 0))]
)
def test_no_threshold_is_suggested_that_a_table_shows_to_be_unusable(held_out, everyone):
    found = results([row(0, 0, 0.2), row(2, *held_out)], [row(0, 0, 0.2), row(2, *everyone)])
    assert suggestion(found) is None
    assert advice(found).startswith("No threshold is usable")
    assert "--threshold" not in advice(found)


def test_it_is_not_said_that_none_is_usable_when_another_is():
    found = results([row(0, 0, 0), row(2, 450, 0)], [row(0, 0, 0), row(2, 0, 0)])
    assert advice(found).startswith("No threshold is suggested: the one that half")
