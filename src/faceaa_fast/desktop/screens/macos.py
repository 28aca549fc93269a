"""macOS: the call behind the Lock Screen menu item, the session's state, and its notifications."""

import ctypes
import math
import subprocess
import time
from contextlib import suppress
from typing import Any

from faceaa_fast._base.errors import InputError
from faceaa_fast.desktop.screens.base import TITLE, Screen, Showing

FRAMEWORK = "/System/Library/Frameworks/{0}.framework/{0}"
# There is no public call that locks. Sleeping the display does so only if a setting says so.
LOGIN = "/System/Library/PrivateFrameworks/login.framework/Versions/Current/login"
LOCKED_KEY = b"CGSSessionScreenIsLocked"
UTF8 = 0x08000100
REREAD_SECONDS = 0.25
# The text is an argument, so nothing in it is read as AppleScript.
NOTIFYING = f'on run texts\ndisplay notification (item 1 of texts) with title "{TITLE}"\nend run'


def function(library: str, name: str, result: Any, *arguments: Any) -> Any:
    try:
        found = getattr(ctypes.CDLL(library), name)
    except (OSError, AttributeError) as error:
        raise InputError(f"this macOS has no {name}, so its screen cannot be locked") from error
    found.restype, found.argtypes = result, arguments
    return found


class MacScreen(Screen):
    def __init__(self) -> None:
        core, pointer = FRAMEWORK.format("CoreFoundation"), ctypes.c_void_p
        self._lock = function(LOGIN, "SACLockScreenImmediate", ctypes.c_int)
        self._session = function(
            FRAMEWORK.format("CoreGraphics"), "CGSessionCopyCurrentDictionary", pointer
        )
        self._value = function(core, "CFDictionaryGetValue", pointer, pointer, pointer)
        self._is_true = function(core, "CFBooleanGetValue", ctypes.c_bool, pointer)
        self._release = function(core, "CFRelease", None, pointer)
        self._key = function(
            core, "CFStringCreateWithCString", pointer, pointer, ctypes.c_char_p, ctypes.c_uint32
        )(None, LOCKED_KEY, UTF8)
        self._showing, self._next_reading = self._read(), -math.inf
        if self._showing is Showing.NOTHING:
            raise InputError("no desktop was found: this is not a graphical session")

    def _read(self) -> Showing:
        if not (session := self._session()):
            return Showing.NOTHING
        value = self._value(session, self._key)  # it is there only while the screen is locked
        is_locked = value and self._is_true(value)
        self._release(session)
        return Showing.LOCK if is_locked else Showing.DESKTOP

    def locker(self) -> str:
        return "macOS's lock screen"

    def showing(self) -> Showing:
        if time.monotonic() >= self._next_reading:
            self._showing, self._next_reading = self._read(), time.monotonic() + REREAD_SECONDS
        return self._showing

    def lock(self, attempt: int) -> None:
        self._lock()

    def notify(self, text: str, seconds: float | None = None) -> None:
        with suppress(OSError):
            subprocess.Popen(["/usr/bin/osascript", "-e", NOTIFYING, "--", text])

    def withdraw(self) -> None:
        """Only a signed application can. A banner fades after about five seconds."""

    def close(self) -> None:
        self._release(self._key)
