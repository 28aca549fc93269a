"""Sessions among threads, signal handlers and processes; and values that travel between them."""

import copy
import os
import pickle
import signal
import threading

import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast.liveness import ChiSquare, LBPTop
from faceaa_fast.liveness.spoof import make_spoof_model
from testbed.people import play
from testbed.platforms import needs_signals
from tests.footage import OWNER, held, owner_template


@pytest.fixture
def session():
    return fa.Session(owner_template(), liveness=False)


def interrupted(action):
    """A session that calls `action(session)` once, from a model in the middle of a frame."""
    setting, waiting = LBPTop(), [action]
    model = ChiSquare().fit(np.random.default_rng(0).random((4, setting.dimension)), [0, 1, 0, 1])
    model = make_spoof_model(model, setting, 10, 0, [1], [-1])

    def score(_):
        if waiting:
            waiting.pop()(session)
        return [1.0]

    model.decision_function = score
    session = fa.Session(owner_template(), liveness=False, spoof_model=model)
    return session


def test_a_timer_may_tick_from_another_thread(session):
    ticker = threading.Thread(target=lambda: [session.tick(0) for _ in range(5000)])
    ticker.start()
    decisions = play(session, held(OWNER, 30), 5)
    ticker.join()
    assert decisions[-1].state == "owner"


@needs_signals
def test_a_signal_handler_may_tick(session):
    ticks = []
    before = signal.signal(signal.SIGVTALRM, lambda *_: ticks.append(session.tick(0)))
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.002, 0.002)
    try:
        decisions = play(session, held(OWNER, 150), 5)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    assert ticks and decisions[-1].state == "owner"


@pytest.mark.parametrize(
    "call",
    [lambda s: s.tick(100), lambda s: s.update(held(OWNER, 1)[0], 100)],
    ids=["tick", "update"],
)
def test_a_lock_in_the_middle_of_a_frame_holds(call):
    inner = []
    session = interrupted(lambda session: inner.append(call(session)))
    last = play(session, held(OWNER, 20), 10)[-1]
    assert inner[0].state == last.state == "locked"


def test_a_reset_in_the_middle_of_a_frame_takes_effect_after_it():
    resets = []
    session = interrupted(lambda session: resets.append(session.reset()))
    for index, frame in enumerate(held(OWNER, 20)):
        if not resets:
            session.update(frame, index / 10)
    assert resets and session.tick(500).deadline == 510


def tick_in_a_child(session):
    """0 if it works there, and 1 if it raises. A child that hangs dies of the alarm."""
    if not (child := os.fork()):
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(20)
        status = 2
        try:
            status = 0 if session.tick(100).state == "locked" else 2
        except RuntimeError:
            status = 1
        finally:
            os._exit(status)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


@needs_signals
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_after_a_fork_it_works_or_raises():
    inside, forked = threading.Event(), threading.Event()
    session = interrupted(lambda _: (inside.set(), forked.wait(30)))
    player = threading.Thread(target=play, args=(session, held(OWNER, 20), 10))
    player.start()
    assert inside.wait(30)
    status = tick_in_a_child(session)
    forked.set()
    player.join()
    assert status == 1
    assert tick_in_a_child(session) == 0


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_a_session_refuses_to_be_copied(session, duplicate):
    with pytest.raises(TypeError, match="cannot be copied"):
        duplicate(session)


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda v: pickle.loads(pickle.dumps(v))]
)
def test_values_can_be_copied_and_sent_to_a_worker(session, duplicate):
    decision = session.update(held(OWNER, 1)[0], 0)
    assert duplicate(decision) == decision
    assert duplicate(decision).state is fa.State.OWNER
    assert (duplicate(decision.face).landmarks == decision.face.landmarks).all()
    assert duplicate(owner_template()).to_bytes() == owner_template().to_bytes()
