"""Learned looks and the vouched guest, on made-up vectors whose evidence is known."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faceaa_fast.face.features import describer
from faceaa_fast.record import Enrolled
from faceaa_fast.verifier import Verifier, record_of

AXES = np.eye(describer().dimension, dtype=np.float32)
OWNER = [Enrolled(AXES[:1], 0.4)]
RATE = 5


@cache
def arc(towards):
    angles = np.linspace(0, np.pi / 2, 500)[:, None]
    vectors = np.cos(angles) * AXES[0] + np.sin(angles) * AXES[towards]
    return vectors, Verifier(AXES[0]).evidence(vectors)


def face(evidence, towards=1):
    """A vector with this evidence for the owner. Those towards one axis resemble each other."""
    vectors, evidences = arc(towards)
    return vectors[np.abs(evidences - evidence).argmin()]


def watched(*acts, alive=True, **options):
    """The decisions on acts of (vector or None, seconds), with a sign of life twice a second."""
    vectors = [vector for vector, seconds in acts for _ in range(round(seconds * RATE))]
    found = [np.nan if vector is None else 0 for vector in vectors]
    record = record_of(np.arange(len(vectors)) / RATE, found)
    record.observations["signs"][::3] = alive
    rows = np.float32([AXES[0] if vector is None else vector for vector in vectors])
    return replace(record, vectors=rows, features="builtin").replay(OWNER, **options)


def stays(*acts, **options):
    return watched(*acts, **options)[-1].state == "owner"


def test_a_learned_look_verifies_a_face_that_the_template_doubts():
    acts = (face(4), 12), (face(0), 12)
    assert stays(*acts)
    assert not stays(*acts, learn=False)
    assert not stays(*acts, liveness=False)
    assert not stays((face(4), 12), (face(0, towards=2), 12))


@settings(max_examples=10)
@given(st.floats(1.2, 2.8))
def test_3_nothing_is_learned_on_a_thin_margin(evidence):
    assert stays((face(evidence), 15))
    assert not stays((face(evidence), 15), (face(0), 12))


@pytest.mark.parametrize("between", [None, face(0), face(-5)], ids=["nobody", "doubt", "against"])
def test_a_look_must_pass_its_probation(between):
    assert not stays((face(4), 6), (between, 0.8), (face(4), 6), (face(0), 12))


def test_a_face_that_slides_is_not_learned():
    sliding = [(face(evidence), 2) for evidence in np.linspace(7, 3.5, 6)]
    assert not stays(*sliding, (face(0), 12))


def test_a_look_never_helps_a_face_that_the_template_rules_out():
    assert watched((face(4), 12), (face(-3.2), 3))[-1].reason == "stranger"


def test_only_the_first_face_after_an_unlock_is_vouched_for():
    guest, third = AXES[1], AXES[2]
    assert stays((None, 2), (guest, 40), (AXES[0], 2), (guest, 2), vouched=True)
    assert not stays((guest, 4))
    for acts in ([(guest, 1)], [(guest, 30)], [(AXES[0], 1)], [(None, 5.2)]):
        last = watched(*acts, (third, 3), vouched=True)[-1]
        assert last.reason == "stranger"


def test_a_guest_must_be_alive():
    assert watched((AXES[1], 21), vouched=True, alive=False)[-1].reason == "spoof"


def test_a_picture_in_view_at_the_unlock_does_not_vouch_for_its_subject_later():
    acts = (AXES[1], 0.4), (AXES[0], 25), (AXES[1], 3)
    assert watched(*acts, vouched=True)[-1].reason == "stranger"
