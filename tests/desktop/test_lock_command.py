"""The lock command, with small scripts in the place of a screen locker."""

import os
import signal
import subprocess
import sys
import time

import pytest

from faceaa_fast.desktop import lock_command
from faceaa_fast.desktop.lock_command import Guard
from testbed.platforms import needs_posix, needs_signals, python_words
from testbed.samples import wait_until

GUARDING = """
import signal, sys
from faceaa_fast.desktop.lock_command import Guard
with Guard(sys.argv[2:], print) as guard:
    exec(sys.argv[1])
"""
LOCKER = """
import os, sys, time
with open(sys.argv[1], "a") as tries:
    print(os.environ["FACEAA_REASON"], file=tries)
{after}
sys.exit(len(open(sys.argv[1]).readlines()) < {works_from})
"""


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(lock_command, "FIRST_RETRY_SECONDS", 0.01)


@pytest.fixture
def tries(tmp_path):
    (tmp_path / "tries").touch()
    return lambda: (tmp_path / "tries").read_text().split()


@pytest.fixture
def locker(tmp_path, tries):
    """A command that notes its reason, and works from the given try on."""

    def words(works_from=1, after="pass"):
        return python_words(LOCKER.format(after=after, works_from=works_from), tmp_path / "tries")

    return words


def guarding(statements, words, **streams):
    return subprocess.Popen([sys.executable, "-c", GUARDING, statements, *words], **streams)


def test_a_command_that_fails_is_tried_until_it_works(locker, tries):
    said = []
    with Guard(locker(works_from=3), said.append) as guard:
        guard.lock("stranger")
        guard.lock("absent")
    assert tries() == ["stranger"] * 3
    assert len(said) == 2
    assert "status 1" in said[0]
    assert "now worked" in said[1]


def test_a_hung_command_gets_no_twin_but_is_tried_again_once_it_fails(locker, tries, monkeypatch):
    def hear(sentence):
        if "still running" in sentence:
            wait_until(lambda: len(tries()) > len(tries_when_hung))  # it may be slow to start
            tries_when_hung.append(len(tries()))

    monkeypatch.setattr(lock_command, "HUNG_SECONDS", 0.2)
    tries_when_hung = []
    with Guard(locker(works_from=2, after="time.sleep(0.5)"), hear) as guard:
        guard.lock("absent")
        wait_until(lambda: len(tries_when_hung) == 2)
    assert tries_when_hung == [1, 2]


def test_the_tries_stop_when_the_host_has_unlocked(locker, tries):
    with Guard(locker(works_from=999), print) as guard:
        guard.lock("absent")
        wait_until(lambda: len(tries()) > 1)
        guard.watching(60)
        count = len(tries())
        time.sleep(0.3)
    assert len(tries()) <= count + 1  # one may have been under way


def test_an_exit_is_not_held_up_for_ever(monkeypatch):
    monkeypatch.setattr(lock_command, "EXIT_SECONDS", 0.5)
    said = []
    with Guard(["/no/such/locker"], said.append) as guard:
        guard.lock("absent")
    assert "could not start" in said[0]
    assert "may still be unlocked" in said[-1]


def test_the_stand_by_tries_again_too(locker, tries):
    guarding("import os; os._exit(9)", locker(works_from=2)).wait()
    wait_until(lambda: tries() == ["error"] * 2)


def test_a_process_that_hangs_is_locked_for(locker, tries):
    hanging = "guard.watching(0); sys.stdin.read()"
    with guarding(hanging, locker(), stdin=subprocess.PIPE):
        wait_until(tries)
    assert tries() == ["error"]


@needs_signals
def test_a_suspended_process_is_locked_for(locker, tries):
    with guarding("guard.watching(0); signal.raise_signal(signal.SIGSTOP)", locker()) as process:
        try:
            wait_until(tries)
        finally:
            process.send_signal(signal.SIGCONT)
    assert tries() == ["error"]


def test_silence_while_locked_is_no_stall(locker, tries, monkeypatch):
    monkeypatch.setattr(lock_command, "HEARTBEAT_SECONDS", 0.1)
    with Guard(locker(), print) as guard:
        guard.watching(0)
        guard.lock("absent")
        time.sleep(0.6)
    assert tries() == ["absent"]


@needs_posix("SIGPIPE, and no way to tell that a pipe is full")
@pytest.mark.parametrize("reader", ["gone", "stalled"])
def test_a_talkative_command_locks_whatever_became_of_standard_error(locker, tries, reader):
    reading, writing = os.pipe()
    if reader == "gone":
        os.close(reading)
    else:
        os.set_blocking(writing, False)
        os.write(writing, bytes(1 << 22))
        os.set_blocking(writing, True)
    words = ["sh", "-c", 'echo locking; exec "$@"', "sh", *locker()]
    guarding("guard.lock('absent')", words, stderr=writing).wait()
    os.close(writing)
    if reader == "stalled":
        os.close(reading)
    assert tries() == ["absent"]
