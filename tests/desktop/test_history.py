from itertools import pairwise
from types import SimpleNamespace

from faceaa_fast.desktop.history import MAX_DECISIONS, History


def history_of(states):
    history = History()
    for index, state in enumerate(states):
        history.add(SimpleNamespace(time=index / 30, state=state))
    return history.decisions


def test_a_long_watch_is_thinned_evenly_and_keeps_each_change():
    states = ["owner"] * 100_000
    states[777] = "unsure"
    kept = history_of(states)
    times = [decision.time for decision in kept]
    assert MAX_DECISIONS / 4 < len(kept) <= MAX_DECISIONS
    assert {0, 777 / 30, 778 / 30, 99_999 / 30} <= set(times)
    assert max(later - earlier for earlier, later in pairwise(times)) < 5


def test_endless_changes_are_bounded_too():
    assert len(history_of(["owner", "unsure"] * 10_000)) <= MAX_DECISIONS
