"""The invariants of docs/decision.md, each on the shipped C: by a replay, or by a session."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import faceaa_fast as fa
from faceaa_fast.record import Spoof, View
from faceaa_fast.verifier import record_of
from testbed.footage import noisy
from tests.footage import OWNER, held, owner_template

CLEAR = {"view": View.FACE, "likeness": 1, "quality": 1, "signs": 0, "spoof": Spoof.LIVE}
seeds = st.integers(0, 2**32 - 1)
thresholds = st.sampled_from([-2.0, 0.0, 3.0])
many = settings(max_examples=150)


def scripted(times, evidence, **fields):
    record = record_of(times, evidence)
    for name, values in fields.items():
        record.observations[name] = values
    return record


def anything(seed, count=300):
    """Stretches of owners, strangers, doubt and empty rooms, with every kind of mishap in them."""
    random = np.random.default_rng(seed)

    def mostly(usual, *others):
        share = random.choice([0.02, 0.3])
        return np.where(random.random(count) < share, random.choice(others, count), usual)

    levels = random.choice([12, 12, 12, 5, 2, 0, -2, -8], count // 10).repeat(10)
    record = scripted(
        np.cumsum(mostly(0.2, 0.01, 0.04, 1.2)),
        levels + random.normal(0, 1, count),
        view=mostly(View.FACE, *View),
        likeness=mostly(1, 0, 0.7),
        quality=mostly(1, 0, 0.2, 0.6),
        signs=mostly(0, 1, 2, 4),
        spoof=mostly(Spoof.LIVE, Spoof.UNDECIDED),
    )
    record.observations["vector"] = mostly(np.arange(count), -1)
    return record


def verifies(record, threshold):
    """Which observations could verify a face."""
    seen = record.observations
    excess = record.vectors[:, 0] - threshold
    is_sound = (seen["view"] == View.FACE) & (seen["vector"] >= 0) & (seen["spoof"] == Spoof.LIVE)
    return is_sound & (excess * seen["quality"] > 1)


@many
@given(seeds, thresholds)
def test_1_only_a_fresh_frame_of_a_verified_face_renews_identity(seed, threshold):
    record = anything(seed)
    times = record.observations["time"]
    last_verified = np.maximum.accumulate(np.where(verifies(record, threshold), times, times[0]))
    verdicts = record.verdicts(threshold=threshold, liveness=False)
    assert (verdicts["deadline"] <= last_verified + 10).all()
    assert verdicts["reason"][times >= last_verified + 10].all()


@many
@given(seeds, st.floats(-20, 1), st.sampled_from([2, 5, 30]))
def test_1_a_face_inherits_nothing_from_the_one_before(seed, best, rate):
    """However the owner's session went, and though the tracker notices no cut."""
    times = np.arange(15 * rate) / rate
    newcomer = scripted(times, best - np.random.default_rng(seed).exponential(1, times.size))
    cold = newcomer.replay(liveness=False)[-1]
    owner = scripted(np.arange(-1 - seed % 50, 0) / rate, np.full(1 + seed % 50, 12))
    decisions = owner.cut_to(newcomer).replay(liveness=False)
    assert cold.reason and decisions[-1].reason
    assert decisions[-1].deadline <= cold.deadline + 1
    assert all(decision.time < 1 for decision in decisions if decision.state == "owner")


@many
@given(seeds, thresholds)
def test_2_only_a_sign_inside_a_verified_face_renews_life(seed, threshold):
    record = anything(seed)
    seen, verified = record.observations, verifies(record, threshold)
    verdicts = record.verdicts(threshold=threshold, absent_seconds=1000)
    is_face = seen["view"] == View.FACE
    breaks = (is_face & (seen["likeness"] == 0)) | np.isin(seen["view"], [View.EMPTY, View.UNTIMED])
    life_deadline = seen["time"][0] + 20
    for place, verdict in enumerate(verdicts[verdicts["reason"] == 0]):
        if verdict["signs"]:
            assert verified[place]
            before = np.flatnonzero(verified[:place])[-1]
            since = slice(before + 1, place + 1)
            sign = before + 1 + np.flatnonzero(is_face[since] & (seen["signs"][since] > 0))[-1]
            assert not breaks[before + 1 : place + 1].any()
            life_deadline = seen["time"][sign] + 30
        assert verdict["deadline"] <= life_deadline


@many
@given(seeds, thresholds)
def test_3_owner_needs_identity_and_life(seed, threshold):
    record = anything(seed)
    verified, alive, known = verifies(record, threshold), False, False
    for seen, verifying, decision in zip(
        record.observations, verified, record.replay(threshold=threshold), strict=True
    ):
        is_new = seen["view"] == View.EMPTY or (seen["view"] == View.FACE and seen["likeness"] < 1)
        known = verifying or (known and not is_new)
        alive |= bool(decision.signs)
        assert decision.state != "owner" or (known and alive and decision.suspicion == 0)


@many
@given(seeds, st.floats(0, 0.33), thresholds)
def test_4_a_poor_view_never_accuses_and_leaves_the_clock_running(seed, quality, threshold):
    times = np.arange(100) / 5
    evidence = threshold + np.random.default_rng(seed).uniform(-100, 3, times.size)
    decisions = scripted(times, evidence, quality=quality).replay(threshold=threshold)
    assert {decision.suspicion for decision in decisions} == {0}
    assert (decisions[-1].deadline, decisions[-1].reason) == (10, "unverified")


@given(st.floats(0, 1))
def test_4_a_face_that_could_not_vouch_cannot_accuse(quality):
    def ending(evidence):
        record = scripted(np.arange(100) / 5, np.full(100, evidence), quality=quality)
        return record.replay(liveness=False)[-1].reason

    assert ending(3) is None or ending(-50) == "unverified"


@settings(max_examples=15)
@given(seeds, st.integers(1, 3600))
def test_5_a_frame_that_equals_any_of_the_last_minutes_is_not_fresh(seed, count):
    random = np.random.default_rng(seed)
    frames = random.integers(0, 256, (count, 8, 16), np.uint8)
    again = frames[random.integers(count, size=20)]
    session = fa.Session(owner_template(), liveness=False, absent_seconds=100, record=True)
    for index, frame in enumerate([*frames, *again]):
        session.update(frame, index / 60)
    assert session.record().observations["view"].tolist() == (
        [View.EMPTY] * count + [View.REPEATED] * 20
    )


def test_5_the_memory_holds_a_minute_at_240_fps_and_no_more():
    frames = np.random.default_rng(0).integers(0, 256, (240 * 70, 8, 16), np.uint8)
    session = fa.Session(owner_template(), liveness=False, absent_seconds=100, record=True)
    for index, frame in enumerate([*frames, frames[240 * 10 + 1], frames[-2], frames[240 * 9]]):
        session.update(frame, index / 240)
    views = session.record().observations["view"].tolist()
    assert views[-4:] == [View.EMPTY, View.REPEATED, View.REPEATED, View.EMPTY]


def scene(seed, rate):
    """Ten-second acts of a plain owner, each of which may have something else at its end."""
    random, times = np.random.default_rng(seed), np.arange(40 * rate) / rate
    evidence = np.full(times.size, 9.0)
    for start in (5, 15, 25):
        level, seconds = random.choice([(-9, 0.5), (-9, 4), (0, 4), (np.nan, 4), (np.nan, 13)])
        evidence[(times >= start) & (times < start + seconds)] = level
    return scripted(times, evidence, signs=(times % 4 < 0.25).astype(int))


@given(seeds, st.sampled_from([5, 15, 60, 240]))
def test_6_the_frame_rate_changes_no_outcome(seed, rate):
    usual, other = (scene(seed, each).replay()[-1] for each in (30, rate))
    assert other.reason == usual.reason
    assert not usual.reason or other.deadline == pytest.approx(usual.deadline, abs=0.65)


@many
@given(seeds)
def test_6_ticks_and_polls_change_no_decision(seed):
    record = anything(seed)
    calls = np.random.default_rng(seed).integers(1, 5, len(record))
    busy, firsts = record[np.arange(len(record)).repeat(calls)], np.cumsum(calls) - calls
    extra = np.delete(np.arange(len(busy)), firsts)
    busy.observations["view"][extra] = View.NOTHING
    busy.observations["view"][extra[busy.observations["view"][extra - 1] == View.FACE]] = (
        View.REPEATED
    )
    assert busy.verdicts()[firsts].tobytes() == record.verdicts().tobytes()


@many
@given(seeds, st.sampled_from([0, 1e-6, 2e-5, 3e-4, -1e-3, -0.2, np.nan]), st.integers(1, 50))
def test_6_timestamps_that_stall_creep_or_run_backwards_lock(seed, step, sound):
    steps = np.r_[np.full(sound, 0.2), step * np.random.default_rng(seed).uniform(0.5, 1.5, 600)]
    decisions = scripted(np.cumsum(steps), np.full(steps.size, 12)).replay(liveness=False)
    assert decisions[-1].reason == "camera"


@settings(max_examples=20)
@given(seeds, st.sampled_from([15, 30, 60]))
def test_7_skipping_frames_as_allowed_changes_no_outcome(seed, rate):
    whole = scene(seed, rate)
    times, taken = whole.observations["time"], [0]
    while not (last := whole[taken].verdicts()[-1])["reason"]:
        following = max(times.searchsorted(last["next_frame_time"]), taken[-1] + 1)
        if following == times.size:
            break
        taken.append(following)
    usual, skipping = whole.replay()[-1], whole[taken].replay()[-1]
    assert len(taken) < (times <= skipping.time).sum()
    assert skipping.reason == usual.reason
    assert not usual.reason or skipping.deadline == pytest.approx(usual.deadline, abs=0.65)


@many
@given(seeds, thresholds)
def test_8_a_lock_holds(seed, threshold):
    perfect = scripted(1000 + np.arange(50) / 5, np.full(50, 20), signs=1)
    decisions = anything(seed).cut_to(perfect).replay(threshold=threshold)
    first = next(place for place, decision in enumerate(decisions) if decision.reason)
    lock = decisions[first]
    assert all(decision.time < decision.deadline for decision in decisions[:first])
    assert {(d.state, d.reason, d.deadline) for d in decisions[first:]} == {
        ("locked", lock.reason, lock.deadline)
    }


@settings(max_examples=15)
@given(st.integers(1, 12), st.floats(-1e6, 1e9), st.floats(0, 1e6))
def test_8_a_hung_camera_locks_by_tick_until_reset(count, start, later):
    session, frames = fa.Session(owner_template(), liveness=False), held(OWNER, count)
    deadline = [session.update(f, start + n / 5) for n, f in enumerate(frames)][-1].deadline
    assert session.tick(deadline - 0.01).state == "unsure"
    assert session.tick(deadline + later).reason == "camera"
    assert session.update(noisy(frames[0], 99), deadline + later + 1).state == "locked"
    session.reset()
    assert session.update(frames[0], deadline + later + 2).state == "owner"
