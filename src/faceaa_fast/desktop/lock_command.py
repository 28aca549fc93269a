"""The host's command that locks the screen, run until it works.

This file is also the stand-by process's whole program, so it imports only the standard library."""

import math
import os
import queue
import select
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self

HUNG_SECONDS = 5.0  # loginctl and its like return in milliseconds
FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 0.25, 5.0  # the wait doubles from one to the other
EXIT_SECONDS = 5.5  # how long a lock may hold up an exit: enough to report a hang
ORPHAN_SECONDS = 60.0  # how long the stand-by goes on trying, with nobody left to call it off
START_UP_SECONDS = 30.0  # to load every model from a cold, slow disk
HEARTBEAT_SECONDS = 1.0
LONGEST_SILENCE_SECONDS = min(1e8, threading.TIMEOUT_MAX - 1)  # weeks, at the least
DISMISSED = b"dismissed"
STANDARD_INPUT, STANDARD_ERROR = 0, 2


def command_output() -> int:
    """Standard error, since our output may be JSON, unless a write to it would stall the lock."""
    with suppress(OSError):  # Windows cannot tell
        if not select.select([], [STANDARD_ERROR], [], 0)[1]:
            return subprocess.DEVNULL
    return STANDARD_ERROR


def spawn(words: list[str], reason: str, stdin: int, output: int) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        words,
        bufsize=0,
        stdin=stdin,  # never ours, which may be the video
        stdout=output,
        stderr=output,
        env={**os.environ, "FACEAA_REASON": reason},
        # Neither Ctrl-C here nor SIGPIPE, from a reader who has gone, may end a screen locker.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        restore_signals=False,
    )


class Lock:
    """One lock: runs the command on another thread, and again after each failure."""

    def __init__(self, words: list[str], reason: str, warn: Callable[[str], None]) -> None:
        self._words, self._reason, self._warn = words, reason, warn
        self._began = time.monotonic()
        self._settled, self._called_off = threading.Event(), threading.Event()
        threading.Thread(target=self._insist, daemon=True).start()

    def call_off(self) -> None:
        self._called_off.set()

    def finish(self, seconds: float) -> None:
        """Waits until it has worked or seems to be the locker, or is `seconds` old."""
        if not self._settled.wait(self._began + seconds - time.monotonic()):
            self._say("has not worked, so the screen may still be unlocked")
        self.call_off()

    def _insist(self) -> None:
        if failure := self._try(command_output()):
            self._say(f"{failure}; trying again until it works")
            pause = FIRST_RETRY_SECONDS
            while not self._called_off.wait(pause) and self._try(subprocess.DEVNULL):
                pause = min(2 * pause, LONGEST_RETRY_SECONDS)
            self._say("has now worked")
        self._settled.set()

    def _try(self, output: int) -> str | None:
        """What went wrong, once the command has ended."""
        try:
            process = spawn(self._words, self._reason, subprocess.DEVNULL, output)
        except OSError as error:
            return f"could not start: {error.strerror}"
        try:
            process.wait(HUNG_SECONDS)
        except subprocess.TimeoutExpired:
            # It may be the screen locker itself. To end that is to unlock, and a second one
            # beside it can leave some desktops impossible to unlock.
            self._say(f"is still running after {HUNG_SECONDS:g} s")
            self._settled.set()
        if status := process.wait():
            self._settled.clear()
            return f"failed with status {status}"
        return None

    def _say(self, news: str) -> None:
        if not self._called_off.is_set():
            self._warn(f"the lock command {self._words[0]} {news}")


class Guard:
    """Locks when told to, and if its `with` block ends in an error.

    A stand-by process locks if this one crashes, is killed or stalls, and so cannot."""

    def __init__(self, words: list[str], warn: Callable[[str], None]) -> None:
        self._words, self._warn = words, warn
        self._lock: Lock | None = None
        self._stand_by: subprocess.Popen[bytes] | None = None
        self._next_heartbeat = -math.inf

    def __enter__(self) -> Self:
        program = [sys.executable, "-I", "-S", __file__, *self._words]
        self._stand_by = spawn(program, "error", subprocess.PIPE, STANDARD_ERROR)
        assert self._stand_by.stdin
        if os.name == "posix":
            os.set_blocking(self._stand_by.stdin.fileno(), False)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind not in (None, KeyboardInterrupt):
            self.lock("error")
        if self._lock:
            self._lock.finish(EXIT_SECONDS)
        if self._stand_by:  # last, so that it still locks if anything above is cut short
            self._stand_by.communicate(DISMISSED)

    def lock(self, reason: str) -> None:
        """Returns at once. It does nothing more until `watching` says that the lock is over."""
        if not self._lock:
            self._lock = Lock(self._words, reason, self._warn)
            self.rest()

    def watching(self, silence_seconds: float) -> None:
        """All is well, and unless this is said again within `silence_seconds` it has stalled."""
        if self._lock:
            self._lock.call_off()
            self._lock = None
        if time.monotonic() >= self._next_heartbeat:
            self._next_heartbeat = time.monotonic() + HEARTBEAT_SECONDS
            self._tell_stand_by(silence_seconds + 2 * HEARTBEAT_SECONDS)

    def rest(self) -> None:
        """Silence from now on is no stall."""
        self._next_heartbeat = -math.inf
        self._tell_stand_by(math.inf)

    def _tell_stand_by(self, silence_seconds: float) -> None:
        if self._stand_by and self._stand_by.stdin:
            with suppress(OSError):  # it was killed, which is no reason to stop watching
                self._stand_by.stdin.write(b"%f\n" % min(silence_seconds, LONGEST_SILENCE_SECONDS))


def stand_by(words: list[str]) -> None:
    """Each line of input gives the seconds to the next. Locks if that is late, or never comes."""

    def warn(sentence: str) -> None:
        with suppress(OSError):
            if command_output() == STANDARD_ERROR:
                os.write(STANDARD_ERROR, os.fsencode(f"{sentence}\n"))

    def listen() -> None:
        """On a thread, since Windows cannot wait for a pipe with a time limit."""
        while (lines := os.read(STANDARD_INPUT, 1 << 20).split()) and lines[-1] != DISMISSED:
            heard.put(lines)
        heard.put(lines)

    heard: queue.SimpleQueue[list[bytes]] = queue.SimpleQueue()
    threading.Thread(target=listen, daemon=True).start()
    guard, silence_seconds = Guard(words, warn), START_UP_SECONDS
    while True:
        try:
            lines = heard.get(timeout=silence_seconds)
        except queue.Empty:
            guard.lock("error")
            warn("faceaa has stalled or been suspended, so the lock command was run")
            silence_seconds = LONGEST_SILENCE_SECONDS
            continue
        if not lines:
            Lock(words, "error", warn).finish(ORPHAN_SECONDS)
            return
        elif lines[-1] == DISMISSED:
            return
        else:
            silence_seconds = float(lines[-1])
            guard.watching(silence_seconds)


if __name__ == "__main__":
    stand_by(sys.argv[1:])
