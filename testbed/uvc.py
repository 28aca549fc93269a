"""A simulated colour webcam, behind the calls of OpenCV's V4L2 back end."""

import time

import cv2
import numpy as np

WIDTH, HEIGHT, RATE = cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT, cv2.CAP_PROP_FPS
CONVERTS = cv2.CAP_PROP_CONVERT_RGB


def encoded(image, fourcc):
    """BGR as a camera sends it, in limited range, in the shape that OpenCV converts from."""
    height, width = image.shape[:2]
    planes = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420)
    luma, (blue, red) = planes[:height], planes[height:].reshape(2, height // 2, width // 2)
    if fourcc in ("YUYV", "UYVY"):
        chroma = np.dstack([blue, red]).reshape(-1, width).repeat(2, axis=0)
        return np.dstack([luma, chroma] if fourcc == "YUYV" else [chroma, luma])
    pair = [blue, red] if fourcc in ("YU12", "NV12") else [red, blue]
    chroma = np.dstack(pair) if fourcc.startswith("NV") else np.stack(pair)
    return np.vstack([luma, chroma.reshape(-1, width)])


def decoded(samples, fourcc):
    name = "I420" if fourcc == "YU12" else fourcc
    return cv2.cvtColor(samples, getattr(cv2, f"COLOR_YUV2BGR_{name}"))


class Webcam:
    """Stands in for `cv2.VideoCapture`. It opens in the first of its sizes and rates, and answers
    a request with the nearest. `film(seconds, size)` gives what it sends, from `encoded`."""

    def __init__(self, film, sizes=((1280, 720), (848, 480)), rates=(30, 15), fourcc="YUYV"):
        self.film, self.sizes, self.rates, self.fourcc = film, sizes, rates, fourcc
        self.open_count = 0

    def __call__(self, *_):
        self.open_count += 1
        self.size, self.rate, self.converts = self.sizes[0], self.rates[0], True
        self.start, self.seconds = time.monotonic(), 0
        return self

    def isOpened(self):
        return True

    def getBackendName(self):
        return "V4L2"

    def get(self, name):
        fourcc = int.from_bytes(self.fourcc.encode(), "little")
        values = {WIDTH: self.size[0], HEIGHT: self.size[1], RATE: self.rate}
        return float(values.get(name, fourcc if name == cv2.CAP_PROP_FOURCC else 0))

    def set(self, name, value):
        if name == HEIGHT:
            self.size = min(self.sizes, key=lambda size: abs(size[1] - value))
        elif name == RATE:
            self.rate = min(self.rates, key=lambda rate: abs(rate - value))
        elif name == CONVERTS:
            self.converts = bool(value)
        return True

    def grab(self):
        self.seconds += 1 / self.rate
        time.sleep(max(0, self.start + self.seconds - time.monotonic()))
        return True

    def retrieve(self):
        """As OpenCV's does, it makes a new array: a conversion, or a copy of the buffer."""
        samples = self.film(self.seconds, self.size)
        return True, decoded(samples, self.fourcc) if self.converts else samples.copy()

    def release(self):
        pass
