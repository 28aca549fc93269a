"""Asking a camera for the cheapest pictures that serve, and reading them as they come.

A back end may ignore a request or answer it with something else, so each answer is checked."""

import math
from typing import Any, NamedTuple

import numpy as np

from faceaa_fast import _core
from faceaa_fast._base.images import Pixels
from faceaa_fast.media.frame import Frame

SHORTER_SIDE = 480
LEAST_FACE_PIXELS = 120  # the default smallest window at that size, and more than a network's chip
LEAST_SHORTER_SIDE = 360  # where a 16:9 camera has nothing nearer
FRAME_RATE = 15  # the schedule asks for a frame every 0.06 s at most
LEAST_FRAME_RATE = 14.5
SHAPE_TOLERANCE = 0.02  # 848x480 still passes for 16:9
# Windows' back ends restart the camera for each request, which is reported to take 4 s a time,
# while the identity clock runs. The default one opens at about 640x480 anyway.
SLOW_BACK_ENDS = ("MSMF", "DSHOW")

# The YUV formats that V4L2 hands over unconverted, by their FOURCC. The packed ones have luma in
# every other byte, from this one on; the planar ones begin with it.
PACKED_LUMA_OFFSETS = {"YUYV": 0, "UYVY": 1}
OPENCV_NAMES = {"YU12": "I420"} | {name: name for name in ("YUYV", "UYVY", "YV12", "NV12", "NV21")}


class ModeError(Exception):
    """The camera has answered a request with something that does not serve."""


class RawFormat(NamedTuple):
    fourcc: str
    width: int
    height: int

    @property
    def shape(self) -> tuple[int, ...]:
        is_packed = self.fourcc in PACKED_LUMA_OFFSETS
        return (self.height, self.width, 2) if is_packed else (self.height * 3 // 2, self.width)


class RawFrame(Frame):
    """YUV in limited range, as OpenCV takes it. Colour is made only if it is asked for."""

    has_color = True

    def __init__(self, samples: Pixels, form: RawFormat, time: float, source: str) -> None:
        self.time, self.source = time, source
        self._samples, self._format = samples.reshape(form.shape), form

    def _make_gray(self) -> Pixels:
        fourcc, width, height = self._format
        luma = self._samples.ravel()
        if fourcc in PACKED_LUMA_OFFSETS:
            pairs = luma.view("<u2")  # narrowing is vectorised in NumPy; a strided copy is not
            luma = (pairs >> 8 if PACKED_LUMA_OFFSETS[fourcc] else pairs).astype(np.uint8)
        return _core.upright(luma, width, height, width, 8, True)

    def _make_color(self) -> Pixels:
        import cv2

        code = getattr(cv2, f"COLOR_YUV2BGR_{OPENCV_NAMES[self._format.fourcc]}")
        return np.asarray(cv2.cvtColor(self._samples, code), np.uint8)


def size_of(capture: Any) -> tuple[int, int]:
    import cv2

    return int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))


def fourcc_of(capture: Any) -> str:
    import cv2

    return (int(capture.get(cv2.CAP_PROP_FOURCC)) % 2**32).to_bytes(4, "little").decode("latin-1")


def less_serves(min_window: float) -> bool:
    """A window in pixels is meant for the camera's own size, and a small one needs that size."""
    return LEAST_FACE_PIXELS / SHORTER_SIDE <= min_window < 1


def ask_for_less(capture: Any) -> bool:
    """Lowers the size and the rate to what a session needs. Returns whether the rate has fallen.

    The picture keeps its shape, since another one is either cut off or stretched."""
    import cv2

    if capture.getBackendName() in SLOW_BACK_ENDS:
        return False
    (width, height), rate = size_of(capture), capture.get(cv2.CAP_PROP_FPS)
    shorter = min(width, height)
    if shorter > SHORTER_SIDE:
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, 2 * round(width * SHORTER_SIDE / shorter / 2))
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, 2 * round(height * SHORTER_SIDE / shorter / 2))
    if rate > FRAME_RATE and fourcc_of(capture) != "GREY":  # infrared lights every other frame
        capture.set(cv2.CAP_PROP_FPS, FRAME_RATE)

    (new_width, new_height), new_rate = size_of(capture), capture.get(cv2.CAP_PROP_FPS)
    if (
        min(new_width, new_height) < min(shorter, LEAST_SHORTER_SIDE)
        or abs(new_width * height - new_height * width) > SHAPE_TOLERANCE * abs(new_width * height)
        or new_rate < min(rate, LEAST_FRAME_RATE)
        or FRAME_RATE + 1 < new_rate < rate  # every second frame of 20 a second would be too few
    ):
        raise ModeError(f"it gives {new_width}x{new_height} at {new_rate:g} fps")
    return bool(new_rate < rate)


def ask_for_raw(capture: Any) -> RawFormat | None:
    """Turns off the conversion to BGR, where it is known what comes then."""
    import cv2

    if capture.getBackendName() != "V4L2":  # the others differ in what they give, by release too
        return None
    form = RawFormat(fourcc_of(capture), *size_of(capture))
    is_known = form.fourcc in OPENCV_NAMES and form.width % 2 == form.height % 2 == 0
    if not is_known:
        return None
    capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)
    return form


def frame_from(image: Pixels, form: RawFormat | None, time: float, source: str) -> Frame:
    """`form` is what was asked for. OpenCV gives raw bytes as a picture or as one row."""
    if form is None or image.shape[2:] == (3,):
        return Frame(image, time, source)
    if image.dtype != np.uint8 or image.size != math.prod(form.shape):
        raise ModeError(f"{image.size} values are no {form.width}x{form.height} {form.fourcc}")
    return RawFrame(image, form, time, source)
