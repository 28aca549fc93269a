"""`faceaa watch` on a fake camera, whose clock runs fast, and on a pipe."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import faceaa_fast as fa
from testbed.footage import noisy
from testbed.platforms import WINDOWS, needs_fifos, needs_signals
from testbed.samples import OWNER, STRANGER, footage, plug_in, save_video, unlit, wait_until
from tests.cli.running import noting_reason, run, saved_template

OWNERS, STRANGERS = footage(OWNER, 61), footage(STRANGER, 61)
SIGHUP, SIGUSR1 = (getattr(signal, name, None) for name in ("SIGHUP", "SIGUSR1"))
HANG_UP = pytest.param(SIGHUP, 129, ["error"], marks=needs_signals)


def playing(frames, seconds):
    index = round(seconds * 20)
    return noisy(frames[index % len(frames)], index)


def send(number):
    signal.raise_signal(number) if WINDOWS else os.kill(os.getpid(), number)


@pytest.fixture(autouse=True)
def ordinary_signals():
    """A run in the background, or under nohup, starts with these two ignored."""
    ordinary = {signal.SIGINT: signal.default_int_handler}
    ordinary |= {} if WINDOWS else {SIGHUP: signal.SIG_DFL}
    before = {number: signal.signal(number, handler) for number, handler in ordinary.items()}
    yield
    for number, handler in before.items():
        signal.signal(number, handler)


@pytest.fixture
def locks(tmp_path):
    (tmp_path / "locks").touch()
    return lambda: (tmp_path / "locks").read_text().split()


@pytest.fixture
def watch(tmp_path, capsys, monkeypatch, locks):
    """`meanwhile` runs on another thread, and `ending_with` is sent when it is done."""
    monkeypatch.setattr("faceaa_fast.desktop.watcher.TICK_SECONDS", 0.005)
    monkeypatch.setattr("faceaa_fast.media.cameras.RELEASE_SECONDS", 0.2)
    settings = "--json", "--no-liveness", "--on-lock", noting_reason(tmp_path / "locks")
    template = saved_template(tmp_path)

    def start(*words, meanwhile=None, ending_with=signal.SIGTERM):
        def host():
            try:
                meanwhile()
            finally:
                if signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
                    send(ending_with)

        with ThreadPoolExecutor(1) as pool:
            hosting = pool.submit(host) if meanwhile else None
            outcome = run(capsys, "watch", template, *words, *settings)
        if hosting:
            hosting.result()
        return outcome

    return start


@pytest.mark.parametrize(
    ("number", "status", "reasons"),
    [(signal.SIGTERM, 0, []), (signal.SIGINT, 130, []), HANG_UP],
)
def test_a_signal_stops_it_and_releases_the_camera(
    watch, locks, monkeypatch, number, status, reasons
):
    device = plug_in(monkeypatch, lambda seconds: playing(OWNERS, seconds))
    watching = lambda: wait_until(lambda: device.retrieve_count > 20)  # noqa: E731
    outcome = watch("camera:0", meanwhile=watching, ending_with=number)
    assert outcome.ending == (status, "owner", None)
    assert locks() == reasons
    assert not device.is_open


def test_it_asks_for_few_frames_while_it_is_sure(watch, monkeypatch):
    device = plug_in(monkeypatch, lambda seconds: playing(OWNERS, seconds))
    outcome = watch("camera:0", meanwhile=lambda: wait_until(lambda: device.seconds() > 15))
    assert outcome.ending == (0, "owner", None)
    assert device.retrieve_count < 0.7 * device.grab_count


@needs_signals
def test_it_rests_while_locked_and_resumes_on_a_signal(watch, locks, monkeypatch):
    def host():
        wait_until(lambda: locks() and not device.is_open)
        grabbed, locked_at = device.grab_count, device.seconds()
        wait_until(lambda: device.seconds() > locked_at + 12)
        assert device.grab_count == grabbed
        in_view[0], seen = OWNERS, device.retrieve_count
        send(SIGUSR1)
        wait_until(lambda: device.retrieve_count > seen + 20)

    in_view = [STRANGERS]
    device = plug_in(monkeypatch, lambda seconds: playing(in_view[0], seconds))
    assert watch("camera:0", meanwhile=host).ending == (0, "owner", None)
    assert locks() == ["stranger"]


@pytest.mark.skipif(not WINDOWS, reason="elsewhere it waits for SIGUSR1")
def test_with_no_signal_to_resume_it_exits_at_the_lock(watch, locks, monkeypatch):
    plug_in(monkeypatch, lambda seconds: playing(STRANGERS, seconds))
    assert watch("camera:0").ending == (1, "locked", "stranger")
    assert locks() == ["stranger"]


@needs_signals
def test_it_says_how_to_resume_and_locks_if_it_cannot(watch, locks, monkeypatch, caplog):
    def host():
        wait_until(lambda: locks() and not device.is_open)
        monkeypatch.setattr("faceaa_fast.media.cameras.Camera.resume", lambda _: os.close(-1))
        send(SIGUSR1)
        wait_until(lambda: signal.getsignal(signal.SIGTERM) == signal.SIG_DFL)

    device = plug_in(monkeypatch, lambda seconds: playing(STRANGERS, seconds))
    assert watch("camera:0", meanwhile=host).status == 2
    assert locks() == ["stranger", "error"]
    assert f"kill -USR1 {os.getpid()}" in caplog.text


@pytest.mark.parametrize(
    ("number", "status", "reasons"),
    [
        pytest.param(SIGUSR1, 1, ["stranger"], marks=needs_signals),
        HANG_UP,
        (signal.SIGTERM, 130, []),
    ],
)
def test_a_signal_during_start_up_is_obeyed(watch, locks, monkeypatch, number, status, reasons):
    load = fa.Template.load
    monkeypatch.setattr(fa.Template, "load", lambda path: send(number) or load(path))
    plug_in(monkeypatch, lambda seconds: playing(STRANGERS, seconds))
    assert watch("camera:0", "--once").status == status
    assert locks() == reasons


@needs_signals
def test_the_resume_signal_buys_no_time_before_a_lock(watch, locks, monkeypatch):
    def scene(seconds):
        if 1 < seconds < 8:
            send(SIGUSR1)
        return np.full_like(OWNERS[0], round(seconds * 20) % 200)

    device = plug_in(monkeypatch, scene)
    outcome = watch("camera:0", meanwhile=lambda: wait_until(lambda: device.seconds() > 30))
    assert outcome.ending == (1, "locked", "absent")
    assert outcome.lines[-1]["deadline"] < 11
    assert locks() == ["absent"]


@pytest.mark.parametrize(
    ("fault", "reasons"),
    [("unplugged", ["camera"]), ("hung", ["camera"]), ("frozen", ["camera"]),
     ("covered", ["absent"])],
)  # fmt: skip
def test_trust_runs_out_on_a_camera_fault(watch, locks, monkeypatch, fault, reasons):
    def scene(seconds):
        if seconds < 2:
            return playing(OWNERS, seconds)
        if fault == "covered":
            return unlit(round(seconds * 20))
        return OWNERS[0] if fault == "frozen" else fault

    device = plug_in(monkeypatch, scene)
    outcome = watch("camera:0", "--once")
    device.unhung.set()
    assert "owner" in [line["state"] for line in outcome.lines]
    assert outcome.status == 1
    assert locks() == reasons
    assert 10 < outcome.lines[-1]["deadline"] < 12.6


def test_a_replugged_camera_is_opened_again(watch, locks, monkeypatch, caplog):
    device = plug_in(monkeypatch, lambda at: "unplugged" if 2 < at < 4 else playing(OWNERS, at))
    outcome = watch("camera:0", meanwhile=lambda: wait_until(lambda: device.seconds() > 14))
    assert outcome.ending == (0, "owner", None)
    assert device.open_count > 1
    assert not locks()
    assert "works again" in caplog.text


def test_a_camera_that_was_never_there_locks_and_is_bad_input(watch, locks, monkeypatch):
    plug_in(monkeypatch, lambda _: "unplugged")
    outcome = watch("camera:3")
    assert outcome.ending == (2, "locked", "camera")
    assert "camera:3: the camera cannot be opened" in outcome.err
    assert locks() == ["camera"]


def test_waking_from_sleep_locks(watch, monkeypatch):
    def scene(seconds):
        if 2 < seconds < 3:
            device.sleep(600)
        return playing(OWNERS, seconds)

    device = plug_in(monkeypatch, scene)
    assert watch("camera:0", "--once").ending == (1, "locked", "camera")


@pytest.mark.parametrize("unlit_parity", [0, 1])
def test_an_infrared_camera_is_not_locked_by_its_dark_frames(
    watch, locks, monkeypatch, unlit_parity
):
    def scene(seconds):
        if device.grab_count % 2 == unlit_parity:
            return unlit(device.grab_count)
        return playing(OWNERS, seconds)

    device = plug_in(monkeypatch, scene)
    outcome = watch("camera:0", meanwhile=lambda: wait_until(lambda: device.seconds() > 13))
    assert "owner" in [line["state"] for line in outcome.lines]
    assert not locks()


@needs_fifos
@pytest.mark.parametrize("stalls", [True, False], ids=["stalls", "ends"])
def test_a_pipe_that_stalls_or_ends_locks(watch, locks, tmp_path, stalls):
    def writer():
        with (tmp_path / "pipe").open("wb", buffering=0) as pipe:
            pipe.write(recording)
            if stalls:
                wait_until(locks)

    recording = save_video(tmp_path / "a.nut", OWNERS[:20], codec="rawvideo").read_bytes()
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=writer, daemon=True).start()
    outcome = watch(tmp_path / "pipe", "--absent-seconds", "1")
    assert "owner" in [line["state"] for line in outcome.lines]
    assert outcome.ending == (1, "locked", "camera")
    assert locks() == ["camera"]


def test_a_reader_who_stops_reading_does_not_hold_up_the_lock(watch, locks, monkeypatch):
    def full_pipe(*_, **__):
        wait_until(locks)

    monkeypatch.setattr("faceaa_fast.cli.watch.print", full_pipe, raising=False)
    plug_in(monkeypatch, lambda seconds: playing(STRANGERS, seconds))
    assert watch("camera:0", "--once").status == 1
    assert locks() == ["stranger"]


def test_it_locks_even_if_it_is_killed(locks, tmp_path):
    words = "watch", saved_template(tmp_path), "-", "--on-lock", noting_reason(tmp_path / "locks")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-m", "faceaa_fast", *words], **pipes) as process:
        assert b"unsure" in process.stdout.readline()
        process.kill()
    wait_until(locks)
    assert locks() == ["error"]


@pytest.mark.parametrize(("min_window", "frugal"), [("0.25", True), ("0.1", False), ("300", False)])
def test_a_small_window_or_one_in_pixels_keeps_the_cameras_size(
    watch, monkeypatch, min_window, frugal
):
    asked = []

    def camera(*_, frugal):
        asked.append(frugal)
        raise fa.InputError("no camera")

    monkeypatch.setattr("faceaa_fast.media.cameras.Camera", camera)
    watch("camera:0", "--min-window", min_window)
    assert asked == [frugal]
