"""Starting the guard, now and at each login, and stopping it."""

import os
import plistlib
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import platformdirs

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import write_atomically
from faceaa_fast.desktop import control, places

START_SECONDS = 60.0  # to load every model from a cold, slow disk
STOP_SECONDS = 15.0
POLL_SECONDS = 0.1
NAME = "faceaa"
RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"


def guard_words() -> list[str]:
    python = Path(sys.executable)
    windowless = python.with_name("pythonw.exe")
    return [str(windowless if windowless.exists() else python), "-P", "-m", "faceaa_fast", "guard"]


def desktop_entry(words: list[str]) -> bytes:
    """An Exec line is quoted as for a shell, and then escaped as a value."""
    quoted = " ".join('"' + re.sub(r'(["`$\\])', r"\\\1", word) + '"' for word in words)
    line = quoted.replace("\\", "\\\\").replace("%", "%%").replace("\n", "\\n")
    return os.fsencode(
        f"[Desktop Entry]\nType=Application\nName={NAME}\n"
        f"Comment=Lock the screen when its owner is gone\nExec={line}\n"
    )


def launch_agent(words: list[str]) -> bytes:
    """The stand-by has to outlive a guard that is killed."""
    agent = {"Label": NAME, "ProgramArguments": words, "RunAtLoad": True}
    return plistlib.dumps(agent | {"LimitLoadToSessionType": "Aqua", "AbandonProcessGroup": True})


if sys.platform == "win32":
    import winreg

    def login_place() -> str:
        return rf"HKEY_CURRENT_USER\{RUN_KEY}\{NAME}"

    def starts_at_login() -> bool:
        with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, RUN_KEY) as key:
            return bool(winreg.QueryValueEx(key, NAME))
        return False

    def add_to_login() -> None:
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, RUN_KEY) as key:
            winreg.SetValueEx(key, NAME, 0, winreg.REG_SZ, subprocess.list2cmdline(guard_words()))

    def remove_from_login() -> None:
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, RUN_KEY) as key:
            winreg.DeleteValue(key, NAME)

else:

    def login_place() -> str:
        if sys.platform == "darwin":
            return str(Path.home() / "Library" / "LaunchAgents" / f"{NAME}.plist")
        return str(platformdirs.user_config_path() / "autostart" / f"{NAME}.desktop")

    def starts_at_login() -> bool:
        return Path(login_place()).exists()

    def add_to_login() -> None:
        content = (launch_agent if sys.platform == "darwin" else desktop_entry)(guard_words())
        write_atomically(places.made(Path(login_place())), content)

    def remove_from_login() -> None:
        Path(login_place()).unlink()
        with suppress(OSError):
            Path(login_place()).parent.rmdir()


def start() -> control.Message:
    """Starts a guard that outlives this terminal, and gives its first status."""
    errors = places.made(places.state_folder() / "errors.txt")
    with errors.open("wb") as file:
        process = subprocess.Popen(
            guard_words(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=file,
            cwd=Path.home(),
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    give_up = time.monotonic() + START_SECONDS
    while "pid" not in (status := control.ask("status")):
        if process.poll() is not None or time.monotonic() > give_up:
            said = errors.read_text("utf-8", "replace").strip().splitlines() or ["it said nothing"]
            raise InputError(f"the guard did not start: {said[-1].removeprefix('faceaa: ')}")
        time.sleep(POLL_SECONDS)
    return status


def stop() -> None:
    """Waits until it has gone. One that does not answer is killed, and its stand-by then locks."""
    if control.ask("stop") is control.SILENT and (pid := control.process_id()):
        with suppress(OSError):
            os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM))
    give_up = time.monotonic() + STOP_SECONDS
    while control.is_running():
        if time.monotonic() > give_up:
            raise InputError("the guard does not stop; end the process `faceaa_fast guard`")
        time.sleep(POLL_SECONDS)
        control.ask("stop")  # it may have been starting
