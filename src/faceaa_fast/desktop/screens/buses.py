"""The three D-Bus services of a Linux desktop: logind, its screen saver and its notifications."""

import html
import math
import time
from contextlib import suppress
from typing import Any

from jeepney import DBusAddress, DBusErrorResponse, MatchRule, new_method_call
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

from faceaa_fast.desktop.screens.base import TITLE

CONNECT_SECONDS = 10.0  # at login, everything starts at once
REPLY_SECONDS = 0.5  # the most that a hung service may hold up the guard
REREAD_SECONDS = 3.0  # logind sends no signal when a session starts to close
SAVER_REREAD_SECONDS = 0.25
SAVER_SECONDS = 5.0  # a saver that starts later than this is not doing what we asked
NO_ANSWER = (DBusErrorResponse, TimeoutError)

LOGIND = "org.freedesktop.login1"
MANAGER = DBusAddress("/org/freedesktop/login1", LOGIND, f"{LOGIND}.Manager")
SESSION = f"{LOGIND}.Session"
PROPERTIES = "org.freedesktop.DBus.Properties"
NOTIFIER = "org.freedesktop.Notifications"
NOTIFICATIONS = DBusAddress("/org/freedesktop/Notifications", NOTIFIER, NOTIFIER)
NORMAL, CRITICAL = 1, 2  # only a critical notice shows over a full screen, or Do Not Disturb
# Not org.freedesktop.ScreenSaver, which is often owned by a program that only inhibits idling.
SAVERS = {
    "KDE": DBusAddress("/ScreenSaver", "org.kde.screensaver", "org.freedesktop.ScreenSaver"),
    **{
        desktop: DBusAddress(f"/org/{name}/ScreenSaver", *[f"org.{name}.ScreenSaver"] * 2)
        for desktop in ("Cinnamon", "MATE", "Xfce", "GNOME")
        for name in [desktop.lower()]
    },
}


class Bus:
    def __init__(self, kind: str) -> None:
        self.connection = open_dbus_connection(kind, auth_timeout=CONNECT_SECONDS)

    @classmethod
    def find(cls, kind: str) -> "Bus | None":
        with suppress(OSError, KeyError, ValueError, RuntimeError):  # no such bus, or no address
            return cls(kind)
        return None

    def send(self, message: Any, seconds: float | None = None) -> Any:
        reply = self.connection.send_and_get_reply(message, timeout=seconds or REPLY_SECONDS)
        return unwrap_msg(reply)

    def call(self, address: Any, method: str, signature: str | None = None, *body: Any) -> Any:
        return self.send(new_method_call(address, method, signature, body))


class LoginSession:
    """The caller's session in logind or, for a user's service, that user's graphical one."""

    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        (self._path,) = bus.send(
            new_method_call(MANAGER, "GetSession", "s", ("auto",)), CONNECT_SECONDS
        )
        changes = MatchRule(type="signal", interface=PROPERTIES, path=self._path)
        bus.send(message_bus.AddMatch(changes), CONNECT_SECONDS)
        self._signals = bus.connection.filter(changes).queue
        self._next_reading = -math.inf
        self.is_locked = self.has_ended = False

    def lock(self) -> None:
        with suppress(*NO_ANSWER):
            self._bus.call(DBusAddress(self._path, LOGIND, SESSION), "Lock")

    def refresh(self) -> None:
        """Anyone can send a signal, so one is only a reason to ask logind itself."""
        with suppress(TimeoutError):
            while True:
                self._bus.connection.recv_messages(timeout=0)
        if not self._signals and time.monotonic() < self._next_reading:
            return
        self._signals.clear()
        self._next_reading = time.monotonic() + REREAD_SECONDS
        try:
            (values,) = self._bus.call(
                DBusAddress(self._path, LOGIND, PROPERTIES), "GetAll", "s", SESSION
            )
        except NO_ANSWER as error:  # unless the session has gone, logind is busy or restarting
            self.has_ended = getattr(error, "name", "").endswith(".UnknownObject")
        else:
            self.is_locked = bool(values["LockedHint"][1])
            self.has_ended = values["State"][1] == "closing"


class Saver:
    """A desktop's screen saver. It may be active with no lock, unless we asked it for one."""

    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._asked: Any = None
        self._was_active = False
        self._next_reading = self._give_up = -math.inf

    def desktop(self) -> str | None:
        with suppress(*NO_ANSWER):
            (names,) = self._bus.send(message_bus.ListNames())
            return next((name for name in SAVERS if SAVERS[name].bus_name in names), None)
        return None

    def lock(self) -> None:
        if desktop := self.desktop():
            self._asked, self._give_up = SAVERS[desktop], time.monotonic() + SAVER_SECONDS
            try:
                self._bus.call(self._asked, "Lock", *["s", ""] * (desktop == "Cinnamon"))
            except DBusErrorResponse:
                self._asked = None
            except TimeoutError:  # some answer only once the lock is drawn, and some never
                pass

    def is_locked(self) -> bool:
        if self._asked and time.monotonic() >= self._next_reading:
            self._next_reading = time.monotonic() + SAVER_REREAD_SECONDS
            with suppress(*NO_ANSWER):
                (is_active,) = self._bus.call(self._asked, "GetActive")
                if not is_active and (self._was_active or time.monotonic() > self._give_up):
                    self._asked = None
                self._was_active = is_active
        return self._was_active


class Notices:
    def __init__(self, bus: Bus) -> None:
        self._bus, self._number = bus, 0

    def show(self, text: str, seconds: float | None) -> None:
        hints = {"urgency": ("y", NORMAL if seconds is None else CRITICAL)}
        body = TITLE, self._number, "camera-web", TITLE, html.escape(text, quote=False)
        with suppress(OSError, DBusErrorResponse):
            (self._number,) = self._bus.call(
                NOTIFICATIONS,
                "Notify",
                "susssasa{sv}i",
                *body,
                [],
                hints,
                round(1000 * (seconds or 0)),
            )

    def withdraw(self) -> None:
        number, self._number = self._number, 0
        if number:
            with suppress(OSError, DBusErrorResponse):
                self._bus.call(NOTIFICATIONS, "CloseNotification", "u", number)
