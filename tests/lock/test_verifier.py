import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast.verifier import Verifier, replay
from tests.footage import OWNER, STRANGER, held, owner_template


def steady(evidence, rate=5, seconds=60, **settings):
    times = np.arange(rate * seconds) / rate
    return replay(times, np.resize(evidence, len(times)), **settings)


def test_evidence_is_for_the_owner_and_against_a_stranger():
    probes = [fa.describe(held(name, 1, "dim")[0]) for name in (OWNER, STRANGER)]
    owner, stranger = Verifier(owner_template().vectors).evidence(probes)
    assert owner > 0 > stranger


def test_vectors_of_other_features_are_refused():
    with pytest.raises(fa.InputError, match="vectors of"):
        Verifier(owner_template().vectors).evidence(np.ones((1, 3)))


@pytest.mark.parametrize("rate", [2, 5, 25, 60])
def test_every_frame_rate_locks_on_a_stranger_alike(rate):
    decision = steady(-8, rate)
    assert (decision.state, decision.reason) == ("locked", "stranger")
    assert 1.6 <= decision.time <= 2.01


def test_one_wild_frame_does_not_lock():
    assert steady([9] * 20 + [-1000] + [9] * 279).state == "owner"


def test_a_doubtful_face_runs_out_of_time():
    decision = steady(0.5)
    assert (decision.time, decision.reason) == (10, "unverified")


def test_a_stranger_who_sometimes_passes_is_still_locked_out():
    assert steady([-5, -5, -5, 1000]).reason == "stranger"


def test_a_higher_threshold_is_stricter():
    assert steady(5).state == "owner"
    assert steady(5, threshold=4.5).state == "locked"


@pytest.mark.parametrize(("times", "evidence"), [([], []), ([0, 1], [5]), ([[0]], [[5]])])
def test_a_record_of_the_wrong_shape_is_refused(times, evidence):
    with pytest.raises(fa.InputError, match="at least one time"):
        replay(times, evidence)
