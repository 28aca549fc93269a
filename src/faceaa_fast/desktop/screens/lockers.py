"""Screen lockers that are plain programs: the screen is locked for as long as one runs."""

import math
import os
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from faceaa_fast.desktop.command_words import command_words
from faceaa_fast.desktop.lock_command import spawn
from faceaa_fast.desktop.screens.base import Showing

# By the variable that names their kind of display. Each stays in the foreground.
KNOWN = {
    "WAYLAND_DISPLAY": [["swaylock"], ["hyprlock"], ["gtklock"], ["waylock"]],
    "DISPLAY": [["xsecurelock"], ["i3lock", "--nofork"], ["slock"]],
}
SCAN_SECONDS = 1.0  # between looks through every process, for a locker that someone else started
OWN_SECONDS = 1.0  # a locker that succeeds sooner asked for no password
# The exit status of another's locker cannot be read, so it has to outlast a failure to start.
FOREIGN_SECONDS = 3.0
NAME_BYTES = 15  # the kernel keeps this much of a process's name


def installed() -> list[list[str]]:
    display = next((name for name in KNOWN if os.environ.get(name)), "")
    return [words for words in KNOWN.get(display, []) if shutil.which(words[0])]


def ending_of(arguments: list[str]) -> bytes:
    """As the kernel lists them."""
    return b"".join(os.fsencode(word) + b"\0" for word in arguments)


class Lockers:
    def __init__(self, command: str) -> None:
        own, known = [command_words(command, "locker")] if command else [], installed()
        self.words = next(iter(own + known), None)
        # By a process's name, how its command line must end. The user's program may be a shell.
        self._endings = {
            os.fsencode(Path(program).name)[:NAME_BYTES]: ending_of(rest)
            for program, *rest in own + [words[:1] for words in known]
        }
        self._own: subprocess.Popen[bytes] | None = None
        self._foreign: Path | None = None
        self._since = self._next_scan = -math.inf

    def lock(self) -> None:
        """Never starts a second one, which can leave a desktop impossible to unlock."""
        self._scan()
        if self.words and not (self._own or self._foreign):
            with suppress(OSError):
                self._own = spawn(self.words, "", subprocess.DEVNULL, subprocess.DEVNULL)
                self._since = time.monotonic()

    def showing(self) -> Showing:
        if self._own:
            if (status := self._own.poll()) is None:
                return Showing.LOCK
            is_unlock = status == 0 and time.monotonic() - self._since >= OWN_SECONDS
        elif self._foreign:
            if self._is_locker(self._foreign):
                return Showing.LOCK
            is_unlock = time.monotonic() - self._since >= FOREIGN_SECONDS
        else:
            if time.monotonic() >= self._next_scan:
                self._scan()
            return Showing.LOCK if self._foreign else Showing.DESKTOP
        self._own = self._foreign = None
        self._scan()  # it may have forked
        if self._foreign:
            return Showing.LOCK
        return Showing.DESKTOP if is_unlock else Showing.BROKEN_LOCK

    def _scan(self) -> None:
        self._next_scan = time.monotonic() + SCAN_SECONDS
        if self._endings and not (self._own or self._foreign):
            self._foreign = next(filter(self._is_locker, Path("/proc").glob("[0-9]*")), None)
            self._since = time.monotonic()

    def _is_locker(self, process: Path) -> bool:
        """Whether it is this user's, has a locker's name and arguments, and is no zombie."""
        with suppress(OSError):
            ending = self._endings.get((process / "comm").read_bytes().rstrip(b"\n"))
            if ending is not None and (process / "cmdline").read_bytes().endswith(ending):
                status = (process / "status").read_bytes()
                return b"\nUid:\t%d\t" % os.getuid() in status and b"\nState:\tZ" not in status
        return False
