"""The program that locks the screen for a guard that has failed, been killed or hung."""

import sys
from contextlib import closing, suppress

from faceaa_fast.desktop.screens import Showing, lock_and_confirm, open_screen

NOTICE = "The guard stopped or hung, so the screen was locked. To guard again, run: faceaa resume"


def words(locker: str) -> list[str]:
    return [sys.executable, "-P", "-m", "faceaa_fast.desktop.rescue", locker]


def main(locker: str) -> int:
    with closing(open_screen(locker)) as screen:
        if screen.showing() is Showing.NOTHING:
            return 0
        if not lock_and_confirm(screen):
            return 1
        screen.notify(NOTICE)
    with suppress(OSError, ValueError, ImportError):  # whatever broke the guard may break this
        from faceaa_fast.desktop import journal

        journal.note(journal.ERROR)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
