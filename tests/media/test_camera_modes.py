"""What a camera is asked for, and what becomes of each answer. The camera is simulated."""

from contextlib import closing

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast.media import cameras
from faceaa_fast.media.cameras import Camera
from testbed import uvc
from testbed.samples import picture

FORMATS = ["YUYV", "UYVY", "YU12", "YV12", "NV12", "NV21"]


def scene(size):
    return cv2.resize(picture(), size)


def webcam(fourcc="YUYV", **modes):
    return uvc.Webcam(lambda _, size: uvc.encoded(scene(size), fourcc), fourcc=fourcc, **modes)


@pytest.fixture
def first_frame(monkeypatch):
    def take(device, **options):
        monkeypatch.setattr(cv2, "VideoCapture", device)
        with closing(Camera("camera:0", **options)) as camera:
            frame = camera.next_frame(0, 60)
            assert camera.failure is None
        expected = scene(device.size)
        assert np.abs(frame.color - expected.astype(int)).mean() < 3
        assert np.abs(frame.gray - fa.Frame(expected).gray.astype(int)).max() <= 2
        return frame

    return take


@pytest.mark.parametrize("fourcc", FORMATS)
@pytest.mark.parametrize("as_one_row", [False, True])
def test_luma_comes_unconverted_and_colour_is_opencvs(first_frame, fourcc, as_one_row):
    device = webcam(fourcc)
    film = device.film
    if as_one_row:
        device.film = lambda *moment: film(*moment).reshape(1, -1)
    frame = first_frame(device)
    assert (device.size, device.rate, device.converts) == ((848, 480), 15, False)
    assert np.array_equal(frame.color, uvc.decoded(film(0, device.size), fourcc))


def test_a_camera_that_ignores_every_request_is_read_as_it_is(first_frame):
    device = webcam()
    device.set = lambda *_: True
    assert first_frame(device).gray.shape == (720, 1280)
    assert device.open_count == 1


@pytest.mark.parametrize(
    "modes",
    [
        {"rates": (30, 10)},
        {"rates": (30, 20)},
        {"sizes": ((1280, 720), (480, 270))},
        {"sizes": ((1280, 720), (640, 480))},
    ],
    ids=str,
)
def test_an_answer_that_does_not_serve_is_undone(first_frame, modes):
    device = webcam(**modes)
    first_frame(device)
    assert (device.size, device.rate) == ((1280, 720), 30)


def test_a_request_that_raises_is_not_made_again(first_frame):
    device = webcam()
    device.set = lambda *_: 1 / 0
    first_frame(device)
    assert device.open_count == 2


def test_a_mode_that_gives_no_frames_is_undone(first_frame):
    device = webcam()
    grab = device.grab
    device.grab = lambda: device.rate == 30 and grab()
    first_frame(device)


def test_a_mode_that_failed_is_not_tried_again_after_an_unlock(monkeypatch):
    device = webcam()
    grab = device.grab
    device.grab = lambda: device.rate == 30 and grab()
    monkeypatch.setattr(cv2, "VideoCapture", device)
    monkeypatch.setattr(cameras, "RELEASE_SECONDS", 60)
    with closing(Camera("camera:0")) as camera:
        assert camera.next_frame(0, 60)
        camera.pause()
        camera.resume()
        assert camera.next_frame(0, 60)
    assert device.open_count == 3


@pytest.mark.parametrize("back_end", ["MSMF", "DSHOW"])
def test_nothing_is_asked_where_each_request_restarts_the_camera(first_frame, back_end):
    device, requests = webcam(), []
    device.getBackendName = lambda: back_end
    device.set = lambda *request: requests.append(request)
    first_frame(device)
    assert (requests, device.open_count) == ([], 1)


@pytest.mark.parametrize(("bad_frames", "open_count"), [(2, 1), (99, 2)])
def test_raw_frames_of_another_length_are_never_shown(first_frame, bad_frames, open_count):
    device, bad = webcam(), iter(range(bad_frames))
    retrieve = device.retrieve

    def padded():
        is_bad = not device.converts and next(bad, None) is not None
        return (True, np.zeros((1, 480 * 1728), np.uint8)) if is_bad else retrieve()

    device.retrieve = padded
    first_frame(device)
    assert device.open_count == open_count


def test_an_unknown_format_is_left_to_opencv(first_frame):
    device = uvc.Webcam(None, fourcc="MJPG")
    device.retrieve = lambda: (True, scene(device.size))
    first_frame(device)
    assert device.converts


def test_an_infrared_camera_keeps_its_rate(first_frame):
    device = uvc.Webcam(None, sizes=((340, 340),), fourcc="GREY")
    device.retrieve = lambda: (True, scene(device.size))
    first_frame(device)
    assert device.rate == 30


def test_read_frames_keeps_the_size_and_the_rate(monkeypatch):
    monkeypatch.setattr(cv2, "VideoCapture", device := webcam())
    with closing(fa.read_frames("camera:0")) as frames:
        assert next(frames).gray.shape == (720, 1280)
    assert device.rate == 30
