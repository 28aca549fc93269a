"""Small photos and videos, and a fake camera, made from the bundled portraits."""

import threading
import time
from fractions import Fraction
from functools import cache

import av
import cv2
import numpy as np
from PIL import Image

from faceaa_fast._base.files import BUNDLED

OWNER, STRANGER = "hopper", "collins"
# x, y and side of a square about each head, as shares of the portrait's width.
HEADS = {"hopper": (0.12, 0.02, 0.78), "collins": (0.2, 0.0, 0.48)}
# How a picture is stored so that each EXIF orientation shows it upright.
STORED_AS = {
    1: lambda image: image,
    2: np.fliplr,
    3: lambda image: np.rot90(image, 2),
    4: np.flipud,
    5: lambda image: image.swapaxes(0, 1),
    6: np.rot90,
    7: lambda image: np.rot90(image, 2).swapaxes(0, 1),
    8: lambda image: np.rot90(image, -1),
}
# The same eight as a video's display matrix: a, b, c, d.
MATRICES = {
    1: (1, 0, 0, 1),
    2: (-1, 0, 0, 1),
    3: (-1, 0, 0, -1),
    4: (1, 0, 0, -1),
    5: (0, 1, 1, 0),
    6: (0, 1, -1, 0),
    7: (0, -1, -1, 0),
    8: (0, -1, 1, 0),
}
QUICK_ENCODING = {
    "h264": {"preset": "ultrafast", "crf": "12"},
    "libvpx": {"deadline": "realtime", "crf": "12"},
}


def portrait_path(name):
    return BUNDLED / "portraits" / f"{name}.jpg"


@cache
def picture(name=OWNER):
    """BGR, 160 wide and 192 high."""
    image = cv2.imread(str(portrait_path(name)))
    x, y, side = (round(share * image.shape[1]) for share in HEADS[name])
    head = image[y : y + side * 6 // 5, x : x + side]
    return cv2.resize(head, (160, 192), interpolation=cv2.INTER_AREA)


def gray(image):
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def difference(a, b):
    assert a.shape == b.shape
    return np.abs(a.astype(int) - b).mean()


def filmed(image, index):
    """The image as a hand-held camera's frame: moved a little, and never twice the same."""
    shift = np.float32([[1, 0, 3 * np.sin(index / 5)], [0, 1, 2 * np.cos(index / 7)]])
    moved = cv2.warpAffine(image, shift, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    return cv2.add(moved, np.random.default_rng(index).integers(0, 4, image.shape, np.uint8))


def footage(name, count):
    return [filmed(picture(name), index) for index in range(count)]


def unlit(seed):
    """Sensor noise alone."""
    return np.random.default_rng(seed).integers(0, 6, picture().shape, np.uint8)


def save_photo(path, image, mode="RGB", orientation=1):
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = Image.fromarray(np.ascontiguousarray(STORED_AS[orientation](image)[..., ::-1]))
    stored.convert(mode).save(path, exif=exif, quality=95)
    return path


def save_video(
    path, images, times=None, *, codec="h264", pixels="yuv420p", full_range=False, orientation=1,
    pixel_aspect=None, encoding=None, **container_options,
):  # fmt: skip
    """At 10 frames a second unless `times` are given."""
    color_range = "JPEG" if full_range else "MPEG"
    with av.open(str(path), "w", options=container_options) as container:
        stream = container.add_stream(codec, 10, encoding or QUICK_ENCODING.get(codec))
        encoder = stream.codec_context
        encoder.height, encoder.width = STORED_AS[orientation](images[0]).shape[:2]
        encoder.pix_fmt, encoder.color_range = pixels, 2 if full_range else 1
        encoder.time_base, encoder.thread_count = Fraction(1, 1000), 1
        if pixel_aspect:
            encoder.sample_aspect_ratio = pixel_aspect
        if orientation != 1:
            a, b, c, d = (value << 16 for value in MATRICES[orientation])
            stream.set_display_matrix([a, b, 0, c, d, 0, 0, 0, 1 << 30])
        for index, image in enumerate(images):
            stored = np.ascontiguousarray(STORED_AS[orientation](image))
            frame = av.VideoFrame.from_ndarray(stored, "bgr24")
            frame = frame.reformat(
                format=pixels, dst_colorspace="ITU601", dst_color_range=color_range
            )
            frame.pts = round(1000 * times[index]) if times else 100 * index
            frame.time_base = Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def cut_short(path, share):
    content = path.read_bytes()
    path.write_bytes(content[: int(len(content) * share)])
    return path


def wait_until(condition, seconds=20):
    give_up = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.005)


class FakeDevice:
    """Stands in for `cv2.VideoCapture`, with a clock of its own that each frame moves on.

    `scene(seconds)` gives an image, or "unplugged", or "hung". While no frame comes, the clock
    runs at a multiple of real time."""

    PERIOD_SECONDS = 0.05
    IDLE_SPEED = 40

    def __init__(self, scene):
        self.scene = scene
        self.open_count = self.grab_count = self.retrieve_count = 0
        self.is_open = False
        self.unhung = threading.Event()
        self._seconds, self._idle_since = 0.0, None

    def seconds(self):
        since = self._idle_since
        return self._seconds + (0 if since is None else time.monotonic() - since) * self.IDLE_SPEED

    def sleep(self, seconds):
        self._seconds += seconds

    def __call__(self, *device):
        self.device = device
        self.open_count += 1
        self.is_open = not self._is("unplugged")
        return self

    def isOpened(self):
        return self.is_open

    def getBackendName(self):
        return "FAKE"

    def get(self, _):
        return 0.0  # as for any property that a back end lacks

    def grab(self):
        time.sleep(0.002)
        if self._is("hung"):
            self._idle()
            self.unhung.wait()
        if isinstance(image := self.scene(self.seconds()), str):
            return False
        self._seconds, self._idle_since = self.seconds() + self.PERIOD_SECONDS, None
        self.grab_count += 1
        self._image = image
        return True

    def retrieve(self):
        self.retrieve_count += 1
        return True, self._image

    def release(self):
        self.is_open = False
        self._idle()

    def _idle(self):
        self._idle_since = self._idle_since or time.monotonic()

    def _is(self, fault):
        seen = self.scene(self.seconds())
        return isinstance(seen, str) and seen == fault


def plug_in(monkeypatch, scene):
    device = FakeDevice(scene)
    monkeypatch.setattr(cv2, "VideoCapture", device)
    monkeypatch.setattr("faceaa_fast.media.cameras.live_seconds", device.seconds)
    monkeypatch.setattr("faceaa_fast.media.cameras.REOPEN_SECONDS", 0.02)
    return device


def write_crops(folder):
    """Three patterns stand in for people, with six noisy photos each."""
    rng = np.random.default_rng(0)
    for person in "abc":
        (folder / person).mkdir(parents=True)
        look = cv2.resize(rng.uniform(50, 200, (6, 5)), (46, 56))
        for number in range(6):
            cv2.imwrite(str(folder / person / f"{number}.png"), np.uint8(rng.normal(look, 5)))
