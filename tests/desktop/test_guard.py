"""The guard's conduct, with a real session, a scripted camera and clock, and a plain screen."""

import math
from functools import partial

import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast.cli import why
from faceaa_fast.desktop import config, journal
from faceaa_fast.desktop.guard import DesktopGuard
from faceaa_fast.desktop.screens import Screen, Showing
from faceaa_fast.media import Frame
from testbed.footage import noisy
from testbed.platforms import full_disk
from testbed.samples import OWNER, STRANGER, picture
from tests.cli.running import owner_template, run

pytestmark = pytest.mark.usefixtures("home")
WALL, UNPLUGGED = "wall", "unplugged"


class Desk(Screen):
    """Is both the camera and the screen."""

    source, ended = "camera:0", False

    def __init__(self, settings="liveness = false", owners=None):
        self.view, self.seconds, self.period_seconds, self.is_open = OWNER, 0.0, 0.25, True
        self.shown, self.obeys, self.asked = Showing.DESKTOP, True, []
        self.notice, self.notices, self.said = None, [], []
        chosen, owners = config.parse(settings), owners or {"me": owner_template()}
        new_session = partial(fa.Session, list(owners.values()))
        self.guard = DesktopGuard(new_session, list(owners), self, self, chosen, self.said.append)

    @property
    def failure(self):
        return "camera:0: unplugged" if self.view == UNPLUGGED else None

    def now(self):
        return self.seconds

    def next_frame(self, not_before, timeout_seconds):
        self.seconds += self.period_seconds
        if not self.is_open or self.failure or self.seconds < not_before:
            return None
        image = np.full_like(picture(), 120) if self.view == WALL else picture(self.view)
        return Frame(noisy(image, round(4 * self.seconds)), self.seconds)

    def pause(self):
        self.is_open = False

    def resume(self):
        self.is_open = True

    close = pause

    def locker(self):
        return "a plain one"

    def showing(self):
        shown = self.shown
        self.shown = Showing.DESKTOP if shown is Showing.BROKEN_LOCK else shown
        return shown

    def lock(self, attempt):
        self.asked.append(attempt)
        self.shown = Showing.LOCK if self.obeys else self.shown

    def notify(self, text, seconds=None):
        self.notice = text
        self.notices.append(text)

    def withdraw(self):
        self.notice = None

    def watch(self, view, seconds):
        """Gives the seconds until the lock was first asked for, or infinity."""
        self.view, start, count, until = view, self.seconds, len(self.asked), math.inf
        while self.seconds < start + seconds:
            self.guard.step()
            until = min(until, self.seconds - start) if len(self.asked) > count else until
        return until

    def unlock(self):
        assert self.status["mode"] == "locked" and not self.is_open
        self.shown = Showing.DESKTOP

    def ask(self, request, **details):
        return self.guard.handle({"request": request, **details})

    @property
    def status(self):
        return self.ask("status")


def test_an_owner_stays_and_a_stranger_is_locked_out_with_no_warning():
    desk = Desk()
    assert desk.watch(OWNER, 15) == math.inf
    assert desk.status["summary"] == "guarding: me is there"
    assert desk.watch(STRANGER, 20) <= 3
    assert (desk.asked, desk.notices, desk.is_open) == ([0], [], False)
    assert not desk.status["guarding"]
    desk.unlock()
    assert desk.watch(OWNER, 15) == math.inf
    assert (desk.status["owner"], desk.notices) == ("me", [])


def test_each_owner_is_named():
    desk = Desk(owners={"me": owner_template(), "Eileen": fa.enroll([picture(STRANGER)])})
    for view, name in [(STRANGER, "Eileen"), (OWNER, "me")]:
        assert (desk.watch(view, 5), desk.status["owner"]) == (math.inf, name)


def test_a_lock_by_anyone_frees_the_camera_and_is_not_logged():
    desk = Desk()
    desk.shown = Showing.LOCK
    assert desk.watch(STRANGER, 30) == math.inf
    assert (desk.is_open, journal.read()) == (False, [])


def test_whoever_unlocks_is_trusted_and_told_once_but_only_until_the_next_lock():
    desk = Desk()
    desk.watch(STRANGER, 5)
    desk.unlock()
    desk.period_seconds = 1.25
    assert desk.watch(STRANGER, 600) == math.inf
    assert len(desk.notices) == 1 and "faceaa setup" in desk.notices[0]
    assert desk.status["guest"] and "verified" in desk.ask("pause", minutes=5)["refusal"]
    desk.period_seconds = 0.25
    desk.watch(WALL, 12)
    desk.unlock()
    desk.watch(OWNER, 6)
    assert desk.watch(STRANGER, 5) <= 3


@pytest.mark.parametrize("nothing", [WALL, UNPLUGGED])
def test_two_locks_with_no_face_end_in_waiting_for_one_that_must_be_verified(nothing):
    desk = Desk()
    desk.watch(OWNER, 1)
    for _ in range(3):  # a face was seen before the first
        assert 9 <= desk.watch(nothing, 12) <= 10.5
        desk.unlock()
    assert desk.watch(nothing, 35) == math.inf
    assert desk.notice.startswith("Not guarding: no face")
    assert (desk.status["guarding"], desk.status["mode"]) == (False, "waiting")
    assert desk.watch(STRANGER, 5) <= 3
    desk.unlock()
    assert desk.watch(nothing, 12) <= 10.5


def test_the_users_own_locks_never_end_the_guarding():
    desk = Desk()
    for _ in range(3):
        desk.shown = Showing.LOCK
        desk.watch(WALL, 1)
        desk.unlock()
        desk.watch(WALL, 1)
    assert desk.status["guarding"]


@pytest.mark.parametrize(
    ("view", "words"), [(WALL, "Look at the camera"), (UNPLUGGED, "reconnect the camera")]
)
def test_a_warning_comes_four_seconds_early_and_goes_when_answered(view, words):
    desk = Desk()
    desk.watch(OWNER, 1)
    desk.watch(view, 5)
    assert desk.notice is None
    desk.watch(view, 1.5)
    assert words in desk.notice
    assert desk.watch(OWNER, 5) == math.inf
    assert (desk.notice, len(desk.notices)) == (None, 1)


def test_a_still_face_is_asked_to_blink():
    desk = Desk("first_life_seconds = 9")
    assert desk.watch(OWNER, 10) == 9
    assert desk.notices == ["Blink or turn your head, or the screen will lock."]
    assert desk.notice is None


def test_a_stranger_who_comes_as_the_clock_runs_out_is_not_warned():
    desk = Desk()
    desk.watch(WALL, 5.5)
    assert desk.watch(STRANGER, 5) <= 3
    assert desk.notices == []


def test_a_pause_needs_an_owner_frees_the_camera_and_ends_by_itself():
    desk = Desk()
    desk.watch(WALL, 1)
    assert "verified" in desk.ask("pause", minutes=3)["refusal"]
    desk.watch(OWNER, 1)
    for minutes in (0, 481, math.nan, "3", None):
        assert "at most 480" in desk.ask("pause", minutes=minutes)["refusal"]
    assert desk.ask("pause", minutes=3)["pause_seconds"] == 180
    assert "already" in desk.ask("pause", minutes=60)["refusal"]
    assert desk.watch(STRANGER, 179) == math.inf
    assert not desk.is_open and "ends in a minute" in desk.notice
    assert desk.watch(STRANGER, 5) <= 4


def test_resume_vouches_for_nobody_and_undoes_no_lock():
    desk = Desk()
    desk.watch(OWNER, 1)
    desk.ask("pause", minutes=3)
    assert desk.ask("resume")["guarding"]
    assert desk.watch(STRANGER, 5) <= 3
    assert desk.ask("resume")["mode"] == "locked"


def test_a_lock_that_does_not_come_is_asked_for_until_it_does():
    desk = Desk()
    desk.obeys = False
    desk.watch(STRANGER, 15)
    assert len(desk.asked) > 8 and desk.asked == list(range(len(desk.asked)))
    assert "not seen to lock" in desk.notice and "not seen to lock" in desk.status["summary"]
    desk.obeys = True
    desk.watch(WALL, 12)
    desk.unlock()
    desk.watch(OWNER, 1)
    assert desk.status["guarding"]


@pytest.mark.parametrize("glimpses", [[], [Showing.LOCK, Showing.BROKEN_LOCK]])
def test_a_lock_that_cannot_be_seen_does_not_come_back_while_the_owner_is_there(glimpses):
    """The glimpses are those of a command that asks for the lock, and returns at once."""
    desk, shown = Desk(), []
    desk.lock = lambda attempt: (desk.asked.append(attempt), shown.extend(glimpses))
    desk.showing = lambda: shown.pop(0) if shown else Showing.DESKTOP
    desk.watch(WALL, 30)
    assert desk.watch(OWNER, 30) == math.inf
    assert (desk.status["guarding"], desk.status["mode"]) == (False, "failing")
    assert desk.watch(STRANGER, 4) <= 3 and len(desk.said) == 1


@pytest.mark.parametrize("first", [STRANGER, OWNER])
def test_a_locker_that_crashes_vouches_for_nobody(first):
    desk = Desk()
    desk.watch(first, 4)
    desk.shown = Showing.LOCK
    desk.watch(first, 1)
    desk.shown = Showing.BROKEN_LOCK
    assert desk.watch(STRANGER, 5) <= (0.25 if first == STRANGER else 3)


def test_a_screen_check_that_refuses_whoever_unlocks_is_turned_off(screen_model):
    desk = Desk("")
    for _ in range(2):
        assert desk.watch(OWNER, 5) < 5
        desk.unlock()
    assert desk.watch(OWNER, 5) == math.inf
    assert "does not suit this camera" in desk.notice
    assert [entry.reason for entry in journal.read()] == ["screen"] * 2
    assert "set screen = false" in why.sentence(journal.read()[0])
    assert desk.watch(STRANGER, 4) < 4


def test_it_ends_at_logout():
    desk = Desk()
    desk.shown = Showing.NOTHING
    desk.guard.step()
    assert (desk.status["mode"], desk.is_open, desk.asked) == ("stopped", False, [])


def test_with_its_logs_disk_full_it_locks_and_goes_on():
    desk = Desk()
    with full_disk(0):
        until_lock = desk.watch(STRANGER, 5)
    assert until_lock <= 3 and "not logged" in desk.said[0]
    desk.unlock()
    assert desk.watch(WALL, 12) <= 10.5


def test_why_explains_each_lock_and_draws_the_last(capsys):
    assert run(capsys, "why").out == "The guard has logged no lock.\n"
    desk = Desk()
    desk.watch(UNPLUGGED, 12)
    desk.unlock()
    desk.watch(OWNER, 6)
    desk.watch(STRANGER, 4)
    first, second, page = run(capsys, "why").out.splitlines()
    assert "(camera:0: unplugged)" in first and "faceaa pause" in first
    assert "not an owner's" in second and "faceaa setup" in second
    timeline = journal.log_file().with_name("timeline.html")
    assert page == f"Timeline: {timeline}"
    assert "s: stranger</h1>" in timeline.read_text("utf-8")
