"""There is no real camera in these tests: a fake device stands where OpenCV's capture does."""

import os
import subprocess
import sys
import threading
from contextlib import closing
from functools import partial
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast.media import cameras
from testbed.platforms import WINDOWS, needs_posix
from testbed.samples import picture, plug_in, wait_until

TRANSFORMS = "OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS"


def test_a_slow_reader_gets_the_newest_frame_and_the_rest_are_never_decoded(monkeypatch):
    device = plug_in(monkeypatch, lambda seconds: np.full((8, 8), int(seconds * 10), np.uint8))
    with closing(fa.read_frames("camera:0")) as frames:
        next(frames)
        wait_until(lambda: device.seconds() > 2)
        frame = next(frames)
    assert frame.time > 2
    assert frame.gray[0, 0] >= 19
    assert device.retrieve_count == 2
    assert not device.is_open


@pytest.mark.parametrize(
    ("source", "device"),
    [
        ("camera:2", (2, cv2.CAP_ANY)),
        pytest.param("/dev/video7", ("/dev/video7", cv2.CAP_V4L2), marks=needs_posix("V4L2")),
    ],
)
def test_a_camera_is_named_by_number_or_by_device(monkeypatch, source, device):
    fake = plug_in(monkeypatch, lambda _: picture())
    with closing(fa.read_frames(source)) as frames:
        assert np.array_equal(next(frames).color, picture())
    assert fake.device == device


@pytest.mark.parametrize(
    ("start", "fault", "cause"),
    [(0, "unplugged", "cannot be opened"), (1, "unplugged", "busy"), (1, "hung", "no frame for")],
)
def test_a_failed_camera_is_an_error_with_its_cause(monkeypatch, start, fault, cause):
    monkeypatch.setattr("faceaa_fast.media.cameras.RELEASE_SECONDS", 0.05)
    device = plug_in(monkeypatch, lambda seconds: picture() if seconds < start else fault)
    with pytest.raises(fa.InputError, match=f"camera:0: .*{cause}"):
        list(fa.read_frames("camera:0"))
    device.unhung.set()


@pytest.mark.parametrize("source", ["camera:", "camera:front", "camera:-1", "camera:200"])
def test_a_malformed_camera_name_is_refused(source):
    with pytest.raises(fa.InputError, match="as in camera:0"):
        next(fa.read_frames(source))


def test_opencv_keeps_to_the_threads_that_it_is_allowed(monkeypatch, request):
    request.addfinalizer(partial(cv2.setNumThreads, cv2.getNumThreads()))
    cv2.setNumThreads(2)
    monkeypatch.setenv("OPENCV_FOR_THREADS_NUM", "1")
    plug_in(monkeypatch, lambda _: picture())
    cameras.open_capture(0)
    assert cv2.getNumThreads() == 1


class Unanswered:
    """Behaves as OpenCV's source does on macOS: only the main thread can ask, and an opening fails
    until a person has answered."""

    def __init__(self, device, tries_to_answer):
        self.device, self.tries_to_answer, self.is_asked = device, tries_to_answer, False

    def __call__(self, *arguments):
        self.is_asked |= threading.current_thread() is threading.main_thread()
        self.tries_to_answer -= self.is_asked
        capture = self.device(*arguments)
        capture.is_open = self.tries_to_answer < 0
        return capture


@pytest.fixture
def macos(monkeypatch):
    def plug(tries_to_answer):
        camera = Unanswered(plug_in(monkeypatch, lambda _: picture()), tries_to_answer)
        monkeypatch.setattr(cv2, "VideoCapture", camera)
        monkeypatch.setattr(cameras, "sys", SimpleNamespace(platform="darwin"))
        monkeypatch.setattr(cameras, "PERMISSION_SECONDS", 0.2)
        return camera

    return plug


def test_on_macos_the_main_thread_asks_and_waits_for_the_answer(macos, caplog):
    macos(tries_to_answer=5)
    with closing(fa.read_frames("camera:0")) as frames:
        assert np.array_equal(next(frames).color, picture())
    assert "allow" in caplog.text


def test_on_macos_a_refusal_names_the_setting(macos):
    macos(tries_to_answer=999)
    with pytest.raises(fa.InputError, match="Privacy & Security > Camera"):
        next(fa.read_frames("camera:0"))


def test_on_macos_a_guard_asks_but_starts_its_clock_without_the_answer(macos):
    camera = macos(tries_to_answer=5)
    with closing(cameras.Camera("camera:0")) as live:
        assert camera.is_asked and camera.tries_to_answer > 0
        assert live.next_frame(0, 20)


@pytest.mark.skipif(not WINDOWS, reason="only Windows has Media Foundation")
def test_on_windows_slow_transforms_are_off_before_opencv_loads():
    check = (
        "import os, sys, faceaa_fast.media; assert 'cv2' not in sys.modules; "
        f"assert os.environ['{TRANSFORMS}'] == '0'"
    )
    environment = {name: value for name, value in os.environ.items() if name != TRANSFORMS}
    subprocess.run([sys.executable, "-c", check], env=environment, check=True)
