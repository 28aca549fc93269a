"""The desktop's own lock and notifications: one back end for each operating system."""

import sys
import time
from itertools import count

from faceaa_fast.desktop.screens.base import Screen, Showing

CONFIRM_SECONDS = 1.0  # a desktop that listens has locked by then; if not, the next way is tried
POLL_SECONDS = 0.1
FAILED_ATTEMPTS = 6  # by then every way has been tried twice

__all__ = ["Screen", "Showing", "lock_and_confirm", "open_screen"]


def open_screen(locker: str = "") -> Screen:
    """`locker` is the user's own command, on Linux. Raises InputError if there is no desktop."""
    if sys.platform == "win32":
        from faceaa_fast.desktop.screens.windows import WindowsScreen

        return WindowsScreen()
    elif sys.platform == "darwin":
        from faceaa_fast.desktop.screens.macos import MacScreen

        return MacScreen()
    else:
        from faceaa_fast.desktop.screens.linux import LinuxScreen

        return LinuxScreen(locker)


def lock_and_confirm(screen: Screen) -> bool:
    """Whether the screen is locked, and was at the look before: a locker may fail as it starts."""
    was_locked, attempts = False, count()
    while True:
        is_locked = screen.showing() is Showing.LOCK
        if is_locked and was_locked:
            return True
        if not is_locked:
            if (attempt := next(attempts)) == FAILED_ATTEMPTS:
                return False
            screen.lock(attempt)
        was_locked = is_locked
        time.sleep(CONFIRM_SECONDS)
