"""The Linux back end, on a private bus, with a small script for a locker."""

import os
import signal
import subprocess
from contextlib import ExitStack, closing

import pytest

from faceaa_fast import InputError
from faceaa_fast.desktop.screens import Showing, open_screen
from testbed.samples import wait_until

# The kernel names a script's process after the script, and not after its interpreter.
LOCKER = '#!/bin/sh\necho $$ >>"$0.pids"\nread status <"$0.password"\nexit $status\n'


@pytest.fixture
def opened(desktop, monkeypatch):
    monkeypatch.setattr("faceaa_fast.desktop.screens.buses.REPLY_SECONDS", 20)
    with ExitStack() as stack:
        yield lambda locker="": stack.enter_context(closing(open_screen(locker)))


@pytest.fixture
def locker(desktop, tmp_path, monkeypatch):
    """A known locker is installed. Gives its path."""
    from faceaa_fast.desktop.screens import lockers

    path = tmp_path / f"lock{os.getpid()}"
    path.write_text(LOCKER)
    path.chmod(0o700)
    os.mkfifo(f"{path}.password")
    path.with_suffix(".pids").touch()
    monkeypatch.setenv("DISPLAY", ":9")
    monkeypatch.setitem(lockers.KNOWN, "DISPLAY", [[str(path)]])
    for name in ("SCAN_SECONDS", "OWN_SECONDS", "FOREIGN_SECONDS"):
        monkeypatch.setattr(lockers, name, 0)
    return path


def started(locker, count=1):
    wait_until(lambda: len(locker.with_suffix(".pids").read_text().split()) == count)
    return int(locker.with_suffix(".pids").read_text().split()[-1])


def after_lock(screen):
    seen = []
    wait_until(lambda: seen.append(screen.showing()) or seen[-1] is not Showing.LOCK)
    return seen[-1]


def test_it_follows_this_session_alone_and_believes_only_logind(desktop, opened):
    from testbed.desktop import ANOTHERS, OURS

    screen = opened()
    assert screen.showing() is Showing.DESKTOP
    screen.lock(0)
    assert (desktop.locks, screen.showing()) == ([OURS], Showing.LOCK)
    desktop.set_hint(False, ANOTHERS)
    count = desktop.reading_count
    desktop.announce(False)
    wait_until(lambda: screen.showing() is not Showing.LOCK or desktop.reading_count > count)
    assert screen.showing() is Showing.LOCK
    desktop.set_hint(False)
    assert after_lock(screen) is Showing.DESKTOP


@pytest.mark.parametrize("state", ["closing", "gone"])
def test_it_sees_the_logout(desktop, opened, state):
    screen, desktop.state = opened(), state
    assert screen.showing() is Showing.NOTHING


def test_a_screen_saver_is_asked_next_and_counts_as_a_lock_only_then(desktop, opened, monkeypatch):
    monkeypatch.setattr("faceaa_fast.desktop.screens.buses.SAVER_REREAD_SECONDS", 0)
    desktop.own("org.mate.ScreenSaver")
    screen, desktop.listens, desktop.saver_is_active = opened(), False, True
    screen.lock(0)
    assert screen.showing() is Showing.DESKTOP
    screen.lock(1)
    assert screen.showing() is Showing.LOCK
    desktop.saver_is_active = False
    assert screen.showing() is Showing.DESKTOP
    screen.lock(0)
    assert desktop.locks[1:] == ["/org/mate/ScreenSaver"] * 2


def test_a_locker_is_run_once_where_nothing_listens_and_its_crash_is_no_unlock(
    desktop, opened, locker
):
    screen, desktop.listens = opened(), False
    assert screen.locker() == locker.name
    for attempt in range(4):
        screen.lock(attempt)
    assert screen.showing() is Showing.LOCK
    os.kill(started(locker), signal.SIGKILL)
    assert (after_lock(screen), screen.showing()) == (Showing.BROKEN_LOCK, Showing.DESKTOP)
    screen.lock(0)
    started(locker, 2)
    locker.with_suffix(".password").write_text("0\n")
    assert after_lock(screen) is Showing.DESKTOP


@pytest.mark.parametrize(("seconds", "then"), [(0, Showing.DESKTOP), (999, Showing.BROKEN_LOCK)])
def test_a_locker_that_another_started_is_followed(opened, locker, monkeypatch, seconds, then):
    monkeypatch.setattr("faceaa_fast.desktop.screens.lockers.FOREIGN_SECONDS", seconds)
    screen = opened()
    with subprocess.Popen([locker]):
        started(locker)
        shown = screen.showing()
        locker.with_suffix(".password").write_text("0\n")
        assert (shown, after_lock(screen)) == (Showing.LOCK, then)


def test_a_command_that_returns_at_once_is_no_unlock(desktop, opened, monkeypatch):
    monkeypatch.setattr("faceaa_fast.desktop.screens.lockers.OWN_SECONDS", 999)
    screen = opened("true")
    screen.lock(0)
    assert (after_lock(screen), desktop.locks) == (Showing.BROKEN_LOCK, [])


def test_a_shell_is_the_users_locker_only_with_the_same_arguments(opened, locker):
    script = f"echo {os.getpid()}; read password"
    screen = opened(f"sh -c '{script}'")
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    for text, shown in [("echo; read line", Showing.DESKTOP), (script, Showing.LOCK)]:
        with subprocess.Popen(["sh", "-c", text], **pipes) as shell:
            shell.stdout.readline()
            assert screen.showing() is shown


def test_a_notice_is_text_and_is_replaced_and_withdrawn(desktop, opened):
    screen = opened()
    screen.notify("first", 5)
    screen.notify("<b>second</b>")
    assert list(desktop.notices.values()) == ["&lt;b&gt;second&lt;/b&gt;"]
    screen.withdraw()
    assert desktop.notices == {}


def test_with_no_desktop_it_says_so(opened, monkeypatch, tmp_path):
    monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", f"unix:path={tmp_path}/none")
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS")
    with pytest.raises(InputError, match="no desktop"):
        opened()
