"""There is no real camera in these tests: a fake device stands where OpenCV's capture does."""

from contextlib import closing

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from testbed.samples import picture, plug_in, wait_until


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
    [("camera:2", (2, cv2.CAP_ANY)), ("/dev/video7", ("/dev/video7", cv2.CAP_V4L2))],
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
