"""`faceaa setup` and the guard that it starts, as real processes with a fake camera."""

import io
import os
import select
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import faceaa_fast as fa
import testbed
from faceaa_fast.cli import setup
from faceaa_fast.cli.setup import owners
from faceaa_fast.desktop import config, control, journal, launch, places, screens
from faceaa_fast.media import Frame
from testbed.platforms import needs_wine
from testbed.samples import OWNER, STRANGER, picture, plug_in, wait_until
from tests.cli.running import owner_template, run

PATIENCE_SECONDS = 90
# Portraits do not blink, and no clock may run out just because the machine is busy.
SETTINGS = "liveness = false\nabsent_seconds = 900\n"


class Webcam:
    def __init__(self, folder):
        self.folder = folder
        self.film(OWNER)

    def film(self, name):
        np.save(self.folder / "picture.npy", picture(name))

    @property
    def is_open(self):
        return (self.folder / "open").exists()


@pytest.fixture
def webcam(home, tmp_path, monkeypatch):
    monkeypatch.setenv("FAKE_WEBCAM", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(Path(testbed.__file__).with_name("webcam")), os.pathsep)
    monkeypatch.setattr(control, "ANSWER_SECONDS", PATIENCE_SECONDS)
    places.made(places.settings_file()).write_text(SETTINGS)
    yield Webcam(tmp_path)
    launch.stop()


class Terminal:
    """A command on a pseudo-terminal, and the screen that its user would see."""

    def __init__(self, *words):
        import pyte

        self.screen = pyte.Screen(100, 50)
        self._stream = pyte.ByteStream(self.screen)
        self._keyboard, far = os.openpty()
        sizes = {"COLUMNS": "100", "LINES": "50", "PYTHONUTF8": "1"}
        self.process = subprocess.Popen(
            [sys.executable, "-m", "faceaa_fast", *words],
            **dict.fromkeys(("stdin", "stdout", "stderr"), far),
            env=os.environ | sizes,
        )
        os.close(far)
        self._unseen, self.pictures = b"", []

    def answer(self, question, text=None):
        while question.encode() not in self._unseen:
            assert select.select([self._keyboard], [], [], PATIENCE_SECONDS)[0], self._unseen
            self._unseen += os.read(self._keyboard, 1 << 16)
        *drawings, rest = self._unseen.split(b"\x1b[18A")
        for drawing in drawings:
            self._stream.feed(drawing + b"\x1b[18A")
            self.pictures.append(self.text)
        self._stream.feed(rest)
        self._unseen = b""
        if text is not None:
            os.write(self._keyboard, f"{text}\n".encode())

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display).strip()

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._keyboard)


def reaches(**wanted):
    wait_until(lambda: wanted.items() <= control.ask("status").items(), PATIENCE_SECONDS)


def enrolled():
    owner_template().save(places.made(places.template_file("me")))


def typing(monkeypatch, *answers):
    monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{text}\n" for text in answers)))


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file() or "faceaa" in path.name]


def test_from_setup_in_a_terminal_to_removal(desktop, webcam, home, capsys, monkeypatch):
    from testbed.desktop import ANOTHERS

    config.save_camera("camera:7")  # one that has since been unplugged
    with closing(Terminal("setup")) as terminal:
        terminal.answer("Which camera? [1] ", "2")
        terminal.answer("GitHub? [Y/n] ", "n")
        terminal.answer("Press Enter to start. ", "")
        terminal.answer("What next? [1] ", "")
        terminal.answer("Unlock it as usual. [Y/n] ", "")
        terminal.answer("The screen is locked.")
        desktop.set_hint(False)
        terminal.answer(")? [Y/n] ", "y")
        terminal.answer("--remove")
        assert terminal.process.wait(PATIENCE_SECONDS) == 0
    assert any("▀\nLook straight at the camera." in shown for shown in terminal.pictures)
    assert {shown.count("▀") for shown in terminal.pictures} == {30 * 18}
    assert "▀" not in terminal.text and not terminal.screen.cursor.hidden
    assert "It recognised me, and would have left the screen unlocked." in terminal.text
    assert launch.starts_at_login() and config.load().camera == "camera:1"

    reaches(owner="me")
    assert run(capsys, "status") == (0, "guarding: me is there\n", "")
    assert run(capsys, "pause", "5").status == 0
    wait_until(lambda: not webcam.is_open)
    assert run(capsys, "status", "--json").lines[0]["mode"] == "paused"
    assert run(capsys, "resume").status == 0
    reaches(owner="me")
    assert journal.read() == []

    webcam.film(STRANGER)
    reaches(mode="locked")
    wait_until(lambda: not webcam.is_open)
    desktop.set_hint(False, ANOTHERS)
    assert [run(capsys, *words).status for words in (["status"], ["pause", "5"])] == [1, 1]
    assert desktop.is_locked and not webcam.is_open
    webcam.film(OWNER)
    desktop.set_hint(False)
    reaches(owner="me")
    assert [entry.reason for entry in journal.read()] == ["stranger"]

    typing(monkeypatch, "y")
    assert run(capsys, "setup", "--remove").status == 0
    assert files_in(home) == []
    assert not (webcam.is_open or desktop.is_locked)


def test_a_guard_that_is_killed_locks_and_says_so(desktop, webcam):
    enrolled()
    os.kill(launch.start()["pid"], signal.SIGKILL)
    wait_until(journal.read, PATIENCE_SECONDS)
    wait_until(lambda: desktop.is_locked and "faceaa resume" in str(desktop.notices))
    assert control.ask("status") is control.STOPPED


@needs_wine
def test_on_windows_it_locks_rests_and_resumes(webcam, capsys):
    """Wine's LockWorkStation does nothing, so the test sends what Windows would send."""
    import ctypes

    from faceaa_fast.desktop.screens import windows

    def announce(event):
        find = windows.user32.FindWindowExW
        find.restype = ctypes.c_void_p
        window = ctypes.c_void_p(find(windows.HWND_MESSAGE, None, "STATIC", "faceaa"))
        assert windows.user32.PostMessageW(window, windows.WM_WTSSESSION_CHANGE, event, 0)

    enrolled()
    assert run(capsys, "resume").status == 0
    reaches(owner="me")
    webcam.film(STRANGER)
    reaches(mode="locking")
    announce(windows.WTS_SESSION_LOCK)
    reaches(mode="locked")
    wait_until(lambda: not webcam.is_open)
    assert run(capsys, "status").status == 1
    webcam.film(OWNER)
    announce(windows.WTS_SESSION_UNLOCK)
    reaches(owner="me")
    assert run(capsys, "pause", "5").status == 0


def test_a_dry_run_prints_the_plan_and_touches_nothing(home, capsys, monkeypatch):
    device = plug_in(monkeypatch, lambda _: picture())
    outcome = run(capsys, "setup", "--dry-run")
    assert outcome.status == 0 and len(outcome.out.splitlines()) == 6
    assert all(f"then download {name}" in outcome.out for name in ("mobilefacenet", "minifasnet"))
    status = run(capsys, "status")
    assert status.status == 1 and "not set up" in status.out
    assert run(capsys, "resume").is_refusal("not set up")
    assert run(capsys, "pause", "0").is_refusal("above 0")
    assert (list(home.iterdir()), device.open_count) == ([], 0)


@pytest.mark.parametrize("answers", [[""], []])
def test_a_template_is_deleted_only_on_a_yes(home, capsys, monkeypatch, answers):
    enrolled()
    config.save_camera("camera:0")
    monkeypatch.setattr(launch, "NAME", "faceaa-test")  # Windows has one registry
    assert "ask, then delete" in run(capsys, "setup", "--remove", "--dry-run").out
    assert places.settings_file().exists()
    typing(monkeypatch, *answers)
    run(capsys, "setup", "--remove")
    assert places.template_file("me").exists() and not places.settings_file().exists()


def test_run_again_it_repairs_and_adds_a_look_and_an_owner(home, monkeypatch):
    monkeypatch.setattr("faceaa_fast.desktop.guide.PATIENCE_SECONDS", 0.1)
    views = iter([OWNER, STRANGER])
    monkeypatch.setattr(
        owners.media,
        "read_frames",
        lambda *_, **__: (Frame(picture(name), 0.0) for name in [next(views)]),
    )
    fa.enroll([picture()[:, ::-1].copy()]).save(places.made(places.template_file("me")))
    places.template_file("broken").write_bytes(b"half")
    typing(monkeypatch, "y", "2", "9", "3", "../x", "ME", "Eileen", "")
    owners.enrol_owners(config.Config(), "builtin")
    counts = {path.stem: fa.Template.load(path).crop_count for path in places.template_files()}
    assert counts == {"me": 2, "Eileen": 1}


def test_the_model_is_downloaded_only_on_a_yes_and_a_failure_is_survived(capsys, monkeypatch):
    def pull_model(name):
        pulled.append(name)
        if len(pulled) == 1:
            raise fa.InputError("no network")

    pulled = []
    monkeypatch.setattr("faceaa_fast.embedders.install.pull_model", pull_model)
    typing(monkeypatch, "no", "what?", "y", "")
    assert [owners.offer_model() for _ in range(3)] == ["builtin", "builtin", "mobilefacenet"]
    assert pulled == ["mobilefacenet"] * 2 and "no network" in capsys.readouterr().err


def test_the_screen_check_is_offered_if_it_is_missing_or_damaged(screen_model, monkeypatch):
    pulled = []
    monkeypatch.setattr("faceaa_fast.embedders.install.pull_model", pulled.append)
    typing(monkeypatch, "y", "n")
    for mishap in (lambda: None, lambda: screen_model.write_bytes(b"half"), screen_model.unlink):
        mishap()
        owners.offer_screen_check()
    assert pulled == ["minifasnet"]


def test_a_lock_that_is_not_seen_stops_the_setup(desktop, home, monkeypatch):
    monkeypatch.setattr(screens, "CONFIRM_SECONDS", 0)
    desktop.listens = False
    with pytest.raises(fa.InputError, match="not seen to lock"):
        setup.try_lock("")


def test_a_setup_that_is_broken_off_starts_the_guard_again(desktop, home, capsys, monkeypatch):
    enrolled()
    plug_in(monkeypatch, lambda _: "unplugged")
    monkeypatch.setattr(control, "is_running", lambda: True)
    monkeypatch.setattr(launch, "stop", lambda: None)
    monkeypatch.setattr(launch, "start", lambda: {"summary": "started"})
    outcome = run(capsys, "setup", "--camera", "camera:0")
    assert (outcome.status, outcome.out) == (2, "started\n")
    assert "no camera works" in outcome.err


def test_closing_the_terminal_of_a_setup_starts_the_guard_again(desktop, webcam):
    enrolled()
    first = launch.start()["pid"]
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
    with closing(Terminal("setup")) as terminal:
        signal.signal(signal.SIGHUP, before)
        terminal.answer("GitHub? [Y/n] ")
        terminal.process.send_signal(signal.SIGHUP)
        terminal.process.wait(PATIENCE_SECONDS)
    assert control.ask("status").get("pid", first) != first


@pytest.mark.parametrize("name", ["locker", "on_warn"])
def test_a_misspelt_command_does_not_cost_the_running_guard(home, capsys, monkeypatch, name):
    places.made(places.settings_file()).write_text(f'{name} = "no-such-program"', "utf-8")
    monkeypatch.setattr(launch, "stop", lambda: pytest.fail("it was stopped"))
    assert run(capsys, "resume", "--restart").is_refusal(f"{name}: no-such-program")
