"""A replay gives the decisions that a session gave."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast._base.images import as_gray
from faceaa_fast.demo.render import clip
from faceaa_fast.record import Enrolled, observe, scored
from tests.footage import OWNER, STRANGER, empty, held, owner_template


@cache
def footage():
    """The owner blinks, the camera sticks, time runs back, the room empties, a stranger comes."""

    def rendered(name, seconds, start):
        return [(as_gray(f), t) for f, t in clip(name, seconds, 15, (320, 240), start=start)]

    owner, later = rendered(OWNER, 3, 0), rendered(STRANGER, 2.5, 4.5)
    stuck = [(owner[n - 3][0], 3 + n / 15) for n in range(3)]
    room = [(frame[:240, :320], 3.5 + n / 10) for n, frame in enumerate(empty(5))]
    return [*owner, owner[-1], *stuck, (later[0][0] // 2, 1.0), *room, *later]


def ruled(decisions):
    return [replace(decision, face=None, others=0) for decision in decisions]


@pytest.mark.parametrize(
    "options", [{}, {"threshold": 4}, {"liveness": False, "absent_seconds": 1}]
)
def test_a_sessions_own_record_replays_to_its_decisions(options):
    session, decisions = fa.Session(owner_template(), record=True, **options), []
    for frame, time in footage():
        decisions += [session.update(frame, time), session.tick(time + 0.01)]
    assert {"owner", "locked"} <= {decision.state for decision in decisions}
    assert session.record().replay(owner_template(), **options) == ruled(decisions)
    session.reset()
    assert len(session.record()) == 0


def test_one_record_replays_to_a_sessions_decisions_at_any_threshold():
    record, endings = observe(footage()), set()
    owner = Enrolled.of(owner_template(), "builtin")
    for threshold in (-100, -2, 0, 4, 8, 12, 100):
        session = fa.Session(owner_template(), liveness=False, threshold=threshold)
        decisions = [session.update(frame, time) for frame, time in footage()]
        replayed = record.replay(owner_template(), liveness=False, threshold=threshold)
        bare = scored([record], [owner])[0][0]
        assert bare.replay([owner], liveness=False, threshold=threshold) == replayed
        count = sum(not decision.reason for decision in decisions) + 1
        assert replayed[:count] == ruled(decisions[:count])
        endings.add(decisions[-1].deadline)
    assert len(endings) >= 3


def test_bare_evidence_is_the_same_for_any_owner_and_still_ignores_the_background():
    records = [
        observe(footage()[:9]),
        observe((f, n / 5) for n, f in enumerate(held(OWNER, 9, "small"))),
    ]
    owners = [Enrolled.of(t, "builtin") for t in (fa.enroll(held(STRANGER, 2)), owner_template())]
    for owner, row in zip(owners, scored(records, owners), strict=True):
        for record, bare in zip(records, row, strict=True):
            assert bare.replay([owner], liveness=False) == record.replay([owner], liveness=False)
        assert bare.replay([owner], liveness=False)[-1].pending == "unverified"


def test_a_record_that_does_not_fit_is_refused():
    record = observe(footage()[:5])
    for broken, cause in [
        (replace(record, vectors=record.vectors[:1]), "names a vector"),
        (replace(record, vectors=np.zeros((9, 3), np.float32)), "need vectors of"),
    ]:
        with pytest.raises(fa.InputError, match=cause):
            broken.replay(owner_template())
    with pytest.raises(fa.InputError, match="needs a template"):
        record.replay()
    with pytest.raises(TypeError, match="'treshold' is not a setting"):
        record.replay(owner_template(), treshold=1)
    with pytest.raises(fa.InputError, match="record=True"):
        fa.Session(owner_template()).record()


def test_footage_with_no_face_makes_a_record_too():
    record = observe((frame, float(n)) for n, frame in enumerate(empty(12)))
    assert record.replay(owner_template())[-1].reason == "absent"
