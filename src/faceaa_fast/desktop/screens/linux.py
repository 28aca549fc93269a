"""Linux: logind first, then the desktop's screen saver, then a locker program."""

from contextlib import suppress
from pathlib import Path

from faceaa_fast._base.errors import InputError
from faceaa_fast.desktop.screens.base import Screen, Showing
from faceaa_fast.desktop.screens.buses import NO_ANSWER, Bus, LoginSession, Notices, Saver
from faceaa_fast.desktop.screens.lockers import Lockers


class LinuxScreen(Screen):
    def __init__(self, locker: str) -> None:
        self._lockers = Lockers(locker)
        self._buses = system, session = Bus.find("SYSTEM"), Bus.find("SESSION")
        self._login: LoginSession | None = None
        with suppress(*NO_ANSWER):
            self._login = LoginSession(system) if system else None
        self._saver = Saver(session) if session else None
        self._notices = Notices(session) if session else None
        if not (self._login or self.locker()):
            self.close()
            raise InputError("no desktop was found: there is no logind session, and no locker")
        self._has_own_locker = bool(locker)
        self._first = self._last = 0

    def _desktop(self) -> str | None:
        return self._saver.desktop() if self._saver else None

    def locker(self) -> str | None:
        if desktop := self._desktop():
            return f"{desktop}'s lock screen"
        return Path(self._lockers.words[0]).name if self._lockers.words else None

    def showing(self) -> Showing:
        if self._login:
            self._login.refresh()
            if self._login.has_ended:
                return Showing.NOTHING
        program = self._lockers.showing()
        is_saved = self._saver and self._saver.is_locked()
        if is_saved or (self._login and self._login.is_locked):
            return Showing.LOCK
        return program

    def lock(self, attempt: int) -> None:
        if attempt == 0:  # the way that was tried last is the one that worked
            self._first = self._last
        if ways := self._ways():
            self._last = (self._first + attempt) % len(ways)
            ways[self._last].lock()

    def _ways(self) -> list[LoginSession | Saver | Lockers]:
        """A desktop's lock may only be slow, so no locker is started beside it unasked."""
        own = self._lockers if self._has_own_locker else None
        found = self._lockers if self._lockers.words and not own else None
        return list(filter(None, [own, self._login, self._saver if self._desktop() else found]))

    def notify(self, text: str, seconds: float | None = None) -> None:
        if self._notices:
            self._notices.show(text, seconds)

    def withdraw(self) -> None:
        if self._notices:
            self._notices.withdraw()

    def close(self) -> None:
        for bus in filter(None, self._buses):
            bus.connection.close()
