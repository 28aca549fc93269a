import json
from functools import cache
from time import sleep

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast.demo import render
from testbed.conditions import clip
from testbed.footage import looped, noisy
from testbed.people import clip_halves, gray_and_box, london, play
from tests.footage import (
    OWNER,
    STRANGER,
    empty,
    held,
    in_color,
    owner_template,
    portrait,
    side_by_side,
)


@pytest.fixture
def session():
    return fa.Session(owner_template(), liveness=False)


@cache
def rendered(name, live):
    frames = render.clip(name, 5, fps=15, size=(400, 300), live=live)
    return [cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame, _ in frames]


def live(name, seconds, live=True):
    """At 15 fps."""
    return list(looped(rendered(name, live), 15 * seconds))


def ending(decisions):
    return decisions[-1].state, decisions[-1].reason


def test_the_owner_stays_unlocked(session):
    decisions = play(session, held(OWNER, 150), 5)
    assert {decision.state for decision in decisions} == {"owner"}
    assert decisions[-1].deadline == pytest.approx(decisions[-1].time + 10, abs=0.7)
    assert decisions[-1].checked == ("identity",)


@pytest.mark.parametrize("rate", [5, 30, 60])
def test_a_takeover_locks_within_three_seconds(session, rate):
    play(session, held(OWNER, 2 * rate), rate)
    decisions = play(session, held(STRANGER, 5 * rate), rate, start=2)
    assert ending(decisions) == ("locked", "stranger")
    assert decisions[-1].time - 2 < 2.5
    assert "owner" not in {decision.state for decision in decisions}


def test_a_lock_holds_until_reset(session):
    play(session, held(STRANGER, 20), 5)
    assert {session.update(f, 5 + n).state for n, f in enumerate(held(OWNER, 3))} == {"locked"}
    session.reset()
    assert play(session, held(OWNER, 3), 5, start=3600)[-1].state == "owner"


@pytest.mark.parametrize("frames", [empty(70), [np.zeros((480, 640), np.uint8)] * 70])
def test_an_empty_or_covered_view_locks_when_the_clock_runs_out(session, frames):
    deadline = play(session, held(OWNER, 5), 5)[-1].deadline
    decisions = play(session, frames, 5, start=1)
    assert decisions[2].state == "absent"
    assert ending(decisions) == ("locked", "absent")
    assert deadline <= decisions[-1].time < deadline + 0.21


def test_a_camera_that_stops_locks_on_time(session):
    deadline = play(session, held(OWNER, 5), 5)[-1].deadline
    assert session.tick(deadline - 0.01).state == "unsure"
    assert ending([session.tick(deadline)]) == ("locked", "camera")


@pytest.mark.parametrize("buffers", [1, 2, 5, 32])
def test_a_frozen_camera_earns_no_trust(session, buffers):
    decisions = play(session, held(OWNER, buffers) * (70 // buffers + 2), 5)
    assert ending(decisions) == ("locked", "camera")
    assert 10 <= decisions[-1].time <= 10 + (buffers + 3) / 5


def test_a_frozen_infrared_camera_earns_none_either(session):
    lit = held(OWNER, 1)[0]
    assert ending(play(session, [lit, lit // 12] * 70, 5)) == ("locked", "camera")


def test_a_blink_left_in_a_dead_cameras_buffers_is_one_sign_at_most():
    frames = live(OWNER, 5)
    sign = next(n for n, d in enumerate(play(fa.Session(owner_template()), frames, 15)) if d.signs)
    footage = frames[:sign] + frames[sign - 3 : sign + 1] * 100
    decisions = play(fa.Session(owner_template()), footage, 15)
    assert sum(bool(decision.signs) for decision in decisions) <= 1
    assert ending(decisions) == ("locked", "camera")
    assert decisions[-1].time < sign / 15 + 11


def test_doubled_frames_are_not_a_frozen_camera(session):
    frames = [frame for frame in held(OWNER, 75) for _ in range(6)]
    assert ending(play(session, frames, 30)) == ("owner", None)


@pytest.mark.parametrize("time", [0.8, 0.1, -5, np.nan, np.inf])
def test_bad_timestamps_earn_nothing_and_lock_in_the_end(session, time):
    deadline = play(session, held(OWNER, 5), 5)[-1].deadline
    decisions = [session.update(frame, time) for frame in held(OWNER, 305)[5:]]
    assert max(decision.deadline for decision in decisions) == deadline
    assert ending(decisions) == ("locked", "camera")


def test_a_stranger_whose_timestamps_start_again_is_never_the_owner(session):
    play(session, held(OWNER, 100), 5)
    decisions = play(session, held(STRANGER, 60), 5)
    assert "owner" not in {decision.state for decision in decisions}
    assert ending(decisions) == ("locked", "camera")
    assert len(decisions) <= 51


@pytest.mark.parametrize("step", [1e-6, 2e-5, 1e-3 / 30])
def test_timestamps_that_only_creep_lock_in_the_end(session, step):
    play(session, held(OWNER, 5), 5)
    decisions = [session.update(f, 1 + n * step) for n, f in enumerate(held(STRANGER, 400))]
    assert ending(decisions) == ("locked", "camera")


def test_polling_the_newest_frame_changes_nothing():
    once, often = fa.Session(owner_template()), fa.Session(owner_template())
    for index, frame in enumerate(live(OWNER, 25)):
        expected = once.update(frame, index / 15).state
        assert {often.update(frame, index / 15).state for _ in range(4)} == {expected}
    assert expected == "owner"


def test_polling_takes_no_time_of_its_own(session):
    frames = held(OWNER, 5)
    last = play(session, frames, 5)[-1]
    assert {session.update(frames[-1], 0.8) for _ in range(3000)} == {last}


@pytest.mark.parametrize("creep", [0, 1e-6])
def test_polling_a_camera_that_has_hung_locks_by_the_live_clock(creep):
    session, frame = (
        fa.Session(owner_template(), liveness=False, absent_seconds=1),
        held(OWNER, 1)[0],
    )
    assert session.update(frame, 0).state == "owner"
    sleep(1.55)
    assert ending([session.update(frame, creep)]) == ("locked", "camera")


@pytest.mark.parametrize("frames", [empty(300), held(OWNER, 300)], ids=["empty", "owner"])
def test_frames_from_long_before_a_tick_earn_nothing(session, frames):
    session.tick(1000)
    decisions = [session.update(frame, index / 5) for index, frame in enumerate(frames * 2)]
    assert "owner" not in {decision.state for decision in decisions}
    assert ending(decisions) == ("locked", "camera")


def test_the_end_of_time_locks(session):
    play(session, held(OWNER, 5), 5)
    assert session.tick(np.inf).state == "locked"


def test_a_look_alike_inherits_nothing_across_a_cut(shared_data):
    owner, stranger = (p for p in london(shared_data) if p.probes[0].name[:3] in ("027", "090"))
    own, other = (clip(*gray_and_box(p.probes[0]), "normal", 8, 0)[0] for p in (owner, stranger))
    session = fa.Session(fa.enroll(owner.enrolled), liveness=False)
    assert play(session, looped(own, 25), 5)[-1].state == "owner"
    decisions = play(session, looped(other, 150), 5, start=5)
    assert {decision.state for decision in decisions if decision.time >= 6} <= {"unsure", "locked"}
    assert decisions[-1].state == "locked"


def test_a_hand_and_a_laugh_do_not_lock_a_real_owner(shared_data):
    template, frames, rate = clip_halves(shared_data / "clips" / "face" / "close-up-20s.mp4")
    decisions = play(fa.Session(template), looped(frames, int(45 * rate)), rate)
    assert "owner" in {decision.state for decision in decisions}
    assert decisions[-1].state != "locked"


def test_real_talkers_hold_their_own_session_and_no_other(shared_data):
    clips = [clip_halves(min(folder.iterdir())) for folder in (shared_data / "grid").iterdir()]
    for template, own, _ in clips:
        for _, frames, _ in clips:
            session = fa.Session(template, liveness=False)
            play(session, own[:25:5], 5)
            decisions = play(session, looped(frames[::5], 15), 5, start=1)
            expected = {"owner"} if frames is own else {"unsure", "locked"}
            assert {decision.state for decision in decisions} == expected


def test_a_sleep_earns_no_trust(session):
    play(session, held(OWNER, 5), 5)
    assert session.update(held(OWNER, 6)[5], 600).state == "locked"


def test_a_frame_stamped_just_before_a_tick_still_counts(session):
    for index, frame in enumerate(held(OWNER, 70)):
        session.tick(index / 5 + 0.05)
        decision = session.update(frame, index / 5)
    assert decision.state == "owner"


def test_the_owner_behind_does_not_vouch_for_a_stranger_in_front(session):
    decisions = play(session, side_by_side(STRANGER, 220, OWNER, 140, 20), 5)
    assert ending(decisions) == ("locked", "stranger")
    assert decisions[0].others == 1


def test_the_owner_far_behind_an_unseen_person_does_not_vouch(session):
    frames = [frame.copy() for frame in side_by_side(STRANGER, 260, OWNER, 70, 6)]
    for frame in frames:
        frame[120:380, 40:310] = 30  # the person in front shows no face
    decisions = play(session, looped(frames, 60), 5)
    assert decisions[0].face.box[0] > 340
    assert "owner" not in {decision.state for decision in decisions}
    assert ending(decisions) == ("locked", "unverified")


def test_a_poster_far_behind_does_not_accuse_an_owner_who_leans_away(session):
    frames = held(OWNER, 10) + held(STRANGER, 25, "small") + held(OWNER, 20)[10:]
    decisions = play(session, frames, 5)
    assert decisions[20].face
    assert ending(decisions) == ("owner", None)


def test_a_photo_that_is_rolled_off_a_stranger_passes_no_trust_to_them(session):
    def rolled(photo, stranger, time):
        edge = round(len(photo) * np.interp(time, [2, 4.5], [0, 1]))
        return np.vstack([stranger[:edge], photo[edge:]])

    steps = zip(held(OWNER, 90), held(STRANGER, 90), np.arange(90) / 10, strict=True)
    decisions = play(session, (rolled(*step) for step in steps), 10)
    assert decisions[-1].reason == "stranger"
    assert decisions[-1].time < 4.5 + 2


@pytest.mark.parametrize("lit", [0, 1])
def test_skipping_never_settles_on_an_infrared_cameras_unlit_frames(session, lit):
    threshold = session.update(held(OWNER, 1)[0], 0).evidence - 4  # which only lit frames pass
    session, wanted = fa.Session(owner_template(), liveness=False, threshold=threshold), 0
    for n, frame in enumerate(held(OWNER, 61 + lit)):
        if n / 30 >= wanted:
            decision = session.update(frame if n % 2 == lit else noisy(frame // 40, n), n / 30)
            wanted = decision.next_frame_time
    assert decision.state == "owner"


def test_pending_says_which_clock_is_running_out():
    session = fa.Session(owner_template(), first_life_seconds=12)
    assert session.update(empty(1)[0], 0).pending == "absent"
    assert session.update(held(STRANGER, 1, "small")[0], 1.2).pending == "unverified"
    assert session.tick(3).pending == "camera"
    assert play(session, held(OWNER, 3), 5, start=3.2)[-1].pending == "spoof"
    locked = session.tick(12)
    assert locked.pending is locked.reason is fa.Reason.SPOOF


@pytest.mark.parametrize("condition", ["rolled", "cut"])
def test_a_face_of_ordinary_size_vouches_however_near_it_was_enrolled(condition):
    session = fa.Session(fa.enroll(held(OWNER, 3, share=0.6)), liveness=False)
    assert ending(play(session, held(OWNER, 60, condition, 0.36), 5)) == ("owner", None)


def test_the_owner_may_back_away_under_the_smallest_window(session):
    shares = np.geomspace(0.45, 0.16, 10)
    backing = [clip(*portrait(OWNER), "normal", 1, 0, share)[0][0] for share in shares]
    assert ending(play(session, backing + held(OWNER, 70, "small"), 5)) == ("owner", None)


def test_unlit_infrared_frames_are_no_evidence(session):
    frames = [f if n % 2 == 0 else f // 12 for n, f in enumerate(held(OWNER, 200))]
    assert {decision.state for decision in play(session, frames, 15)} == {"owner"}


def test_the_live_owner_is_unsure_until_a_sign_of_life_and_then_stays():
    decisions = play(fa.Session(owner_template()), live(OWNER, 45), 15)
    assert decisions[0].state == "unsure"
    assert next(d for d in decisions if d.state == "owner").signs
    assert ending(decisions) == ("owner", None)
    assert decisions[-1].checked == ("identity", "life")


def test_a_photo_of_the_owner_is_never_the_owner():
    decisions = play(fa.Session(owner_template()), live(OWNER, 25, live=False), 15)
    assert "owner" not in {decision.state for decision in decisions}
    assert (decisions[-1].time, decisions[-1].reason) == (20, "spoof")


def test_a_photo_shown_now_and_then_runs_out_the_life_clock():
    photo, nothing = live(OWNER, 25, live=False), [frame[:300, :400] for frame in empty(2)]
    frames = [photo[n] if n % 135 < 15 else noisy(nothing[0], n) for n in range(15 * 25)]
    last = play(fa.Session(owner_template()), frames, 15)[-1]
    assert (last.time, last.reason) == (20, "spoof")


def test_a_strangers_life_does_not_count_for_a_photo_of_the_owner():
    session = fa.Session(owner_template())
    stranger, photo = live(STRANGER, 25), live(OWNER, 25, live=False)
    frames = [stranger[n] if n % 60 < 18 else photo[n] for n in range(15 * 25)]
    decisions = play(session, frames, 15)
    assert "owner" not in {decision.state for decision in decisions}
    assert ending(decisions) == ("locked", "spoof")


def test_skipping_frames_as_hinted_saves_most_and_changes_nothing():
    session, wanted, states = fa.Session(owner_template()), 0.0, []
    for index, frame in enumerate(live(OWNER, 45)):
        if index / 15 >= wanted:
            decision = session.update(frame, index / 15)
            wanted = decision.next_frame_time
            states.append(decision.state)
    assert states[-1] == "owner"
    assert len(states) < 0.8 * 15 * 45


def test_frames_color_and_awkward_arrays_decide_alike():
    def decisions(dress):
        session = fa.Session(owner_template(), liveness=False)
        return [d.as_dict() for d in play(session, map(dress, held(OWNER, 4)), 5)]

    expected = decisions(lambda gray: gray)
    assert json.loads(json.dumps(expected, allow_nan=False)) == expected
    for dress in (in_color, np.asfortranarray, fa.Frame, lambda g: g[::-1].copy()[::-1]):
        assert decisions(dress) == expected


@pytest.mark.parametrize(
    "setting",
    [
        {"absent_seconds": 0},
        {"life_seconds": 1e39},
        {"absent_seconds": np.inf},
        {"threshold": np.nan},
    ],
)
def test_settings_that_would_never_lock_are_refused(setting):
    with pytest.raises(fa.InputError, match=next(iter(setting))):
        fa.Session(owner_template(), **setting)


def learner(frames, **settings):
    """A session that only just vouches for the owner: its last decision, and its new looks."""
    probe = play(fa.Session(owner_template(), liveness=False), frames[:45], 15)
    threshold = np.median([decision.evidence for decision in probe]) - 5.5
    session = fa.Session(owner_template(), threshold=threshold, **settings)
    last = play(session, frames, 15)[-1]
    return last, session.learned_template().crop_count - owner_template().crop_count


def test_a_steady_live_look_is_learned_for_the_session_alone():
    stored = owner_template().to_bytes()
    assert learner(live(OWNER, 25))[1] > 0
    assert learner(live(OWNER, 25), learn=False)[1] == 0
    assert owner_template().to_bytes() == stored


def test_a_photo_is_never_learned():
    assert learner(live(OWNER, 25, live=False))[1] == 0


@pytest.mark.parametrize("seconds", [2, 30])
def test_a_cross_fade_is_never_learned(seconds):
    shares = np.clip((np.arange(15 * 50) / 15 - 5) / seconds, 0, 1)
    steps = zip(live(OWNER, 50), live(STRANGER, 50), shares, strict=True)
    session = fa.Session(owner_template())
    decisions = play(session, (cv2.addWeighted(a, 1 - s, b, s, 0) for a, b, s in steps), 15)
    assert decisions[-1].state == "locked"
    assert session.learned_template().crop_count == owner_template().crop_count


def test_people_who_share_a_device_are_told_apart():
    other = fa.enroll(held(STRANGER, 3))
    session = fa.Session([owner_template(), other], liveness=False)
    decisions = play(session, held(OWNER, 20) + held(STRANGER, 20), 5)
    assert [decision.person for decision in decisions] == [0] * 20 + [1] * 20
    assert session.learned_template(1).to_bytes() == other.to_bytes()
    with pytest.raises(fa.InputError, match="from 0 to 1"):
        session.learned_template(2)
    for count in (0, 9):
        with pytest.raises(fa.InputError, match="1 to 8"):
            fa.Session([other] * count)


def test_a_vouched_guest_is_trusted_until_the_next_reset_and_never_saved():
    session = fa.Session(owner_template())
    session.reset(vouched=True)
    last = play(session, live(STRANGER, 25), 15)[-1]
    assert (last.state, last.guest, last.person) == ("owner", True, None)
    assert play(session, live(OWNER, 1), 15, start=25)[-1].person == 0
    assert session.learned_template().to_bytes() == owner_template().to_bytes()
    session.reset()
    assert ending(play(session, live(STRANGER, 3), 15)) == ("locked", "stranger")
