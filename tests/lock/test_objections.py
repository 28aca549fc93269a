"""The screen check's evidence over time, and what a session says when a spoof check objects."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import faceaa_fast as fa
from faceaa_fast._base.images import as_gray
from faceaa_fast.demo.render import clip
from faceaa_fast.liveness import LDA, LBPTop
from faceaa_fast.liveness.spoof import make_spoof_model
from faceaa_fast.media import write_video
from faceaa_fast.record import View
from testbed.people import play
from testbed.stand_ins import greened
from tests.cli.running import run
from tests.lock.test_invariants import anything, scripted

LIVE, ATTACK, COLORFUL, FAINT = 5, -5, 8, 2
TIMES = np.arange(200) / 5


def lively(times=TIMES, **fields):
    """A plain owner, who gives a sign of life on every frame."""
    usual = {"signs": 1, "color_levels": COLORFUL, "screen_score": LIVE}
    return scripted(times, np.full(times.size, 12), **usual | fields)


def ending(record, **settings):
    last = record.replay(until_lock=True, **settings)[-1]
    return last.reason, last.objection, last.reason and pytest.approx(last.deadline, abs=0.5)


@pytest.mark.parametrize("rate", [2, 5, 30])
def test_a_screen_locks_in_three_seconds_or_in_four_after_a_live_face(rate):
    times = np.arange(20 * rate) / rate
    replayed = lively(times, screen_score=ATTACK)
    assert ending(replayed) == ("spoof", "screen", 3)
    assert "owner" not in {decision.state for decision in replayed.replay()}
    swapped = lively(times, screen_score=np.where(times <= 10, LIVE, ATTACK))
    assert ending(swapped) == ("spoof", "screen", 14)


@pytest.mark.parametrize("rate", [1, 5, 30])
def test_one_bad_frame_never_locks(rate):
    times = np.arange(15 * rate) / rate
    for bad in (0, 1, 5 * rate):
        record = lively(times, screen_score=np.where(times == times[bad], -1e9, LIVE))
        assert {decision.state for decision in record.replay()[4 * rate :]} == {"owner"}


def test_hiding_the_face_clears_no_suspicion():
    record = lively(screen_score=ATTACK, view=np.where(TIMES % 1 < 0.5, View.FACE, View.EMPTY))
    assert ending(record)[:2] == ("spoof", "screen")


def test_a_face_that_could_not_vouch_is_not_accused():
    assert ending(lively(screen_score=ATTACK, quality=0)) == ("unverified", None, 10)


def test_frames_without_colour_are_not_judged():
    last = lively(color_levels=1.4, screen_score=ATTACK).replay()[-1]
    assert (last.state, last.checked) == ("owner", ("identity", "life"))


def test_losing_colour_gains_nothing():
    assert ending(lively(color_levels=COLORFUL * (TIMES < 5))) == ("unverified", "no_color", 15)
    suspected = lively(color_levels=FAINT * (TIMES < 1), screen_score=ATTACK)
    assert ending(suspected) == ("unverified", "no_color", 10)
    glimpses = lively(
        color_levels=COLORFUL * ((TIMES < 5) | (TIMES % 4 == 0)),
        screen_score=np.where(TIMES < 5, LIVE, ATTACK),
    )
    assert ending(glimpses)[2] == 15


def test_a_room_that_never_had_much_colour_may_lose_it():
    assert lively(color_levels=FAINT * (TIMES < 5)).replay()[-1].state == "owner"
    assert (
        lively(color_levels=FAINT * (TIMES == 1), screen_score=ATTACK).replay()[-1].state == "owner"
    )


def test_it_is_no_sign_of_life():
    assert ending(lively(signs=0)) == ("spoof", None, 20)


@given(st.integers(0, 2**32 - 1))
def test_it_never_verifies_a_face_that_would_not_be_without_it(seed):
    record, random = anything(seed), np.random.default_rng(seed)
    record.observations["color_levels"] = random.choice([0, FAINT, COLORFUL], len(record))
    record.observations["screen_score"] = random.normal(3, 4, len(record))
    record.observations["signs"] = 1  # so that both check every face
    on, off = (record.verdicts(screen=screen) for screen in (True, False))
    running = (on["reason"] == 0) & (off["reason"] == 0)
    assert (on["deadline"] <= off["deadline"])[running].all()


@cache
def footage(fps=10, seconds=4, size=(256, 192)):
    return [frame for frame, _ in clip(seconds=seconds, fps=fps, size=size)]


@cache
def owner():
    return fa.enroll([footage()[0], greened(footage()[0])], "builtin")


@pytest.mark.parametrize(
    ("camera", "state", "is_checked"),
    [(np.copy, "locked", True), (greened, "owner", True), (as_gray, "owner", False)],
)
def test_once_installed_a_session_uses_it_and_replays_alike(
    screen_model, camera, state, is_checked
):
    session = fa.Session(owner(), record=True)
    decisions = play(session, map(camera, footage()), 10)
    assert (decisions[-1].state, "screen" in decisions[-1].checked) == (state, is_checked)
    assert session.record().replay(owner()) == [replace(d, face=None, others=0) for d in decisions]
    session.reset()
    assert "screen" not in session.update(as_gray(footage()[0]), 9).checked


def test_a_damaged_network_is_refused_unless_the_check_is_off(screen_model):
    screen_model.write_bytes(b"half")
    with pytest.raises(fa.InputError, match="faceaa models pull minifasnet"):
        fa.Session(owner())
    for off in ("screen", "liveness"):
        assert "screen" not in fa.Session(owner(), **{off: False}).update(footage()[0], 0).checked


def trusting(frame_rate):
    """A spoof model that finds every window live."""
    setting = LBPTop()
    model = LDA().fit(np.random.default_rng(0).random((4, setting.dimension)), [0, 1, 0, 1])
    return make_spoof_model(model, setting, frame_rate, -1e9, [0], [-2e9])


@pytest.mark.parametrize(
    ("frame_rate", "size", "expected"),
    [
        (10, (256, 192), (None, None)),
        (30, (256, 192), ("camera", "frame_rate")),
        (10, (128, 96), ("spoof", "spoof_model")),
    ],
    ids=["suited", "slow", "small"],
)
def test_a_spoof_model_without_a_verdict_says_why(frame_rate, size, expected):
    session = fa.Session(owner(), False, trusting(frame_rate), absent_seconds=3, record=True)
    decisions = play(session, footage(size=size), 10)
    replayed = session.record().replay(owner(), liveness=False, absent_seconds=3)
    assert {(last.reason, last.objection) for last in (decisions[-1], replayed[-1])} == {expected}
    assert decisions[15].objection == expected[1]  # in time for a warning


def test_watch_says_it_in_words(capsys, caplog, tmp_path):
    files = [tmp_path / name for name in ("me.faceaa", "slow.mp4", "desk.spoof")]
    owner().save(files[0])
    write_video(files[1], (fa.Frame(frame, n / 10) for n, frame in enumerate(footage()[:15])))
    fa.save_model(trusting(30), files[2])
    outcome = run(capsys, "watch", *files[:2], "--spoof-model", files[2], "--absent-seconds", "1")
    assert "locked: camera" in outcome.out and "too few frames a second" in caplog.text
