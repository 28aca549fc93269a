"""Windows: LockWorkStation, and a hidden window for session notifications and balloons."""

import ctypes
import sys
from ctypes import wintypes as types

from faceaa_fast._base.errors import InputError
from faceaa_fast.desktop.screens.base import TITLE, Screen, Showing

assert sys.platform == "win32"

WM_ENDSESSION, WM_WTSSESSION_CHANGE = 0x16, 0x2B1
WTS_SESSION_LOCK, WTS_SESSION_UNLOCK = 7, 8
WTS_CURRENT_SESSION, WTS_SESSION_INFO_EX, WTS_SESSIONSTATE_LOCK = -1, 25, 0
NOTIFY_FOR_THIS_SESSION, PM_REMOVE, GWLP_WNDPROC, IDI_WARNING = 0, 1, -4, 32515
NIM_ADD, NIM_DELETE = 0, 2
NIF_ICON, NIF_TIP, NIF_INFO = 0x2, 0x4, 0x10
HWND_MESSAGE = types.HWND(-3)
MESSAGE = (types.HWND, types.UINT, types.WPARAM, types.LPARAM)
Procedure = ctypes.WINFUNCTYPE(types.LPARAM, *MESSAGE)

user32, shell32, wtsapi32 = map(ctypes.WinDLL, ("user32", "shell32", "wtsapi32"))
user32.CreateWindowExW.restype = user32.LoadIconW.restype = types.HANDLE
user32.DefWindowProcW.argtypes, user32.DefWindowProcW.restype = MESSAGE, types.LPARAM


class Balloon(ctypes.Structure):
    """NOTIFYICONDATAW."""

    _fields_ = (
        ("size", types.DWORD),
        ("window", types.HWND),
        *((name, types.UINT) for name in ("number", "flags", "message")),
        ("icon", types.HICON),
        ("tip", types.WCHAR * 128),
        ("state", types.DWORD * 2),
        ("text", types.WCHAR * 256),
        ("version", types.UINT),
        ("title", types.WCHAR * 64),
        ("text_flags", types.DWORD),
        ("guid", types.DWORD * 4),
        ("balloon_icon", types.HICON),
    )


def is_locked_now() -> bool:
    """WTSINFOEXW has the session's flags as its fifth 32-bit word."""
    words, size = ctypes.POINTER(types.LONG)(), types.DWORD()
    if not wtsapi32.WTSQuerySessionInformationW(
        None, WTS_CURRENT_SESSION, WTS_SESSION_INFO_EX, ctypes.byref(words), ctypes.byref(size)
    ):
        return False
    flags = words[4]
    wtsapi32.WTSFreeMemory(words)
    return bool(flags == WTS_SESSIONSTATE_LOCK)


def hidden_window(parent: types.HWND | None) -> types.HWND:
    return types.HWND(user32.CreateWindowExW(0, "STATIC", TITLE, *[0] * 5, parent, *[None] * 3))


class WindowsScreen(Screen):
    def __init__(self) -> None:
        # One for messages alone is not told of a logout, but can be made with no display.
        self.window = hidden_window(None) or hidden_window(HWND_MESSAGE)
        if not self.window:
            raise InputError("no desktop was found: Windows gives no window to this session")
        self._procedure = Procedure(self._receive)  # kept, since Windows holds only its address
        user32.SetWindowLongPtrW(self.window, GWLP_WNDPROC, self._procedure)
        self._is_registered = False
        self._showing = Showing.DESKTOP

    def _receive(self, window: int, message: int, event: int, detail: int) -> int:
        if message == WM_WTSSESSION_CHANGE and event == WTS_SESSION_LOCK:
            self._showing = Showing.LOCK
        elif message == WM_WTSSESSION_CHANGE and event == WTS_SESSION_UNLOCK:
            self._showing = Showing.DESKTOP
        elif message == WM_ENDSESSION and event:
            self._showing = Showing.NOTHING
        return int(user32.DefWindowProcW(window, message, event, detail))

    def locker(self) -> str:
        return "Windows' lock screen"

    def showing(self) -> Showing:
        if not self._is_registered:  # it fails just after login, until its service has started
            self._is_registered = wtsapi32.WTSRegisterSessionNotification(
                self.window, NOTIFY_FOR_THIS_SESSION
            )
            self._showing = Showing.LOCK if is_locked_now() else Showing.DESKTOP
        message = ctypes.byref(types.MSG())
        while user32.PeekMessageW(message, self.window, 0, 0, PM_REMOVE):
            user32.DispatchMessageW(message)
        return self._showing

    def lock(self, attempt: int) -> None:
        user32.LockWorkStation()

    def notify(self, text: str, seconds: float | None = None) -> None:
        self.withdraw()
        balloon = Balloon(ctypes.sizeof(Balloon), self.window, flags=NIF_ICON | NIF_TIP | NIF_INFO)
        balloon.icon = user32.LoadIconW(None, ctypes.c_void_p(IDI_WARNING))
        # The balloon fades by itself. The icon stays, with the text as its tip.
        balloon.title, balloon.text, balloon.tip = TITLE, text[:200], text[:100]
        shell32.Shell_NotifyIconW(NIM_ADD, ctypes.byref(balloon))

    def withdraw(self) -> None:
        balloon = Balloon(ctypes.sizeof(Balloon), self.window)
        shell32.Shell_NotifyIconW(NIM_DELETE, ctypes.byref(balloon))

    def close(self) -> None:
        wtsapi32.WTSUnRegisterSessionNotification(self.window)
        user32.DestroyWindow(self.window)
