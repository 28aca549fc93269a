"""The guard's share of a core, capture thread included, with the owner at a simulated webcam.

The camera costs what OpenCV's copy or conversion of a frame costs; a real driver adds its own. The
desktop is a stand-in that costs nothing."""

import time
from contextlib import closing
from functools import cache
from itertools import islice
from types import SimpleNamespace

import cv2
import pytest

import faceaa_fast as fa
from bench.clock import goal
from faceaa_fast.desktop.config import Config
from faceaa_fast.desktop.guard import DesktopGuard
from faceaa_fast.desktop.screens import Showing
from faceaa_fast.media.cameras import Camera
from testbed import uvc
from testbed.footage import back_and_forth, filled

RATE, FIRST_FRAME, FRAMES = 30, 220, 120  # a blink comes soon after the first
MEASURED_SECONDS = 10
# What it opens in, and what else it has. OpenCV's V4L2 back end itself opens at 640x480.
CAMERAS = {
    "640x480 YUYV": {"sizes": [(640, 480)]},
    "720p, ignoring every request": {"sizes": [(1280, 720)]},
}


@cache
def samples(data, size):
    clip = fa.read_frames(data / "clips/face/close-up-20s.mp4")
    frames = islice(clip, FIRST_FRAME, FIRST_FRAME + FRAMES)
    return [uvc.encoded(filled(frame.color, *size), "YUYV") for frame in frames]


def webcam(data, name):
    loop = back_and_forth(samples(data, CAMERAS[name]["sizes"][0]), 2 * FRAMES - 2)

    def film(seconds, _):
        index = round(seconds * RATE)
        frame = loop[index % len(loop)]
        frame[:, 0, 0] = 16 + index // len(loop)  # or a second lap would be a dead camera
        frame[:, 1, 0] = 16 + index % len(loop) // FRAMES
        return frame

    device = uvc.Webcam(film, **CAMERAS[name])
    if "ignoring" in name:
        device.set = lambda *_: False
    return device, [uvc.decoded(frame, "YUYV") for frame in loop[:RATE:3]]


@pytest.mark.parametrize("name", CAMERAS)
@pytest.mark.parametrize("has_models", [False, True], ids=["built in", "both models"])
def test_share_of_a_core(request, record, shared_data, home, monkeypatch, name, has_models):
    if has_models:
        request.getfixturevalue("pretrained")
    device, photos = webcam(shared_data, name)
    monkeypatch.setattr(cv2, "VideoCapture", device)
    screen = SimpleNamespace(
        showing=lambda: Showing.DESKTOP, withdraw=lambda: None, notify=print, lock=print
    )
    session = fa.Session(fa.enroll(photos))
    with closing(Camera("camera:0")) as camera:
        guard = DesktopGuard(lambda **_: session, ["me"], camera, screen, Config(), print)
        while not guard.status()["owner"]:
            assert guard.status()["guarding"], "it locked before it had seen a sign of life"
            guard.step()
        start, spent = time.monotonic(), time.process_time()
        while time.monotonic() < start + MEASURED_SECONDS:
            guard.step()
        share = (time.process_time() - spent) / (time.monotonic() - start)
        assert guard.status()["owner"]
        assert ("screen" in session.tick(camera.now()).checked) == has_models
    target = (0.02 if has_models else 0.01) * (2 if "ignoring" in name else 1)
    record(
        f"The guard, {'both models' if has_models else 'built in'}; simulated camera, {name}",
        f"{share:.2%} of a core",
        "",
        "",
        goal(f"{target:.0%}", share < target),
    )
    assert share < target
