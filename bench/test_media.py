"""Reading frames, against OpenCV and against decoding alone."""

import av
import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast import _core
from faceaa_fast._base.images import as_gray
from testbed.footage import filled

TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
FULL_RANGE = np.rint((np.arange(256) - 16) * 255 / 219).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("rotation", [0, 90, 180])
@pytest.mark.parametrize(("width", "height"), [(320, 240), (1280, 720), (3840, 2160)])
def test_upright(compare, width, height, rotation):
    plane = np.random.default_rng(0).integers(0, 256, (height, width), np.uint8)
    repeats = 20_000_000 // plane.size

    def ours():
        for _ in range(repeats):
            _core.upright(plane.ravel(), width, height, width, 8, True, rotation)

    def opencv():
        for _ in range(repeats):
            cv2.LUT(cv2.rotate(plane, TURNS[rotation]) if rotation else plane, FULL_RANGE)

    name = f"Upright full-range luma, {width}x{height}, {rotation} degrees"
    compare(name, ours, "OpenCV rotate and LUT", opencv, items=repeats)


@pytest.mark.parametrize(("width", "height"), [(320, 240), (1280, 720), (3840, 2160)])
def test_luma_of_color(compare, width, height):
    count = 30_000_000 // width // height
    frames = np.random.default_rng(0).integers(0, 256, (count, height, width, 3), np.uint8)
    compare(
        f"BGR to grey, {width}x{height}",
        lambda: [as_gray(frame).ndim for frame in frames],
        "cv2.cvtColor",
        lambda: [cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY).ndim for frame in frames],
        items=count,
    )


@pytest.mark.parametrize("clip", ["phone-from-below.mp4", "sideways-rotate-and-reflect.mp4"])
def test_video_to_grey(compare, shared_data, clip):
    path = shared_data / "clips" / "face" / clip

    def ours():
        return sum(frame.gray.ndim == 2 for frame in fa.read_frames(path, threads=1))

    def opencv():
        capture = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
        while (image := capture.read()[1]) is not None:
            cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)

    compare(f"read_frames, {clip}", ours, "cv2.VideoCapture and grey", opencv, items=ours())


def test_video_against_its_floor(compare, shared_data):
    path = shared_data / "clips" / "face" / "phone-from-below.mp4"

    def ours():
        return sum(frame.gray.ndim == 2 for frame in fa.read_frames(path, threads=1))

    def decoding():
        with av.open(path) as container:
            container.streams.video[0].thread_count = 1
            for _ in container.decode(video=0):
                pass

    compare("read_frames, 1080x720", ours, "decoding alone", decoding, target=0.85, items=ours())


@pytest.mark.parametrize(
    ("suffix", "width", "height", "target"),
    [
        (".jpg", 320, 240, 0.95),
        (".jpg", 1280, 720, 1),
        (".jpg", 3840, 2160, 1),
        *((suffix, 1280, 720, 0.5) for suffix in (".png", ".webp", ".tif", ".bmp")),
    ],
)
def test_photos_to_grey(compare, shared_data, tmp_path, suffix, width, height, target):
    photos = sorted((shared_data / "caltech").rglob("*.jpg"))[: 2 + 8_000_000 // width // height]
    options = [cv2.IMWRITE_WEBP_QUALITY, 90] if suffix == ".webp" else []
    for photo in photos:
        image = filled(cv2.imread(str(photo)), width, height)
        cv2.imwrite(str(tmp_path / f"{photo.stem}{suffix}"), image, options)

    def ours():
        return sum(frame.gray.ndim == 2 for frame in fa.read_frames(tmp_path))

    def opencv():
        for path in sorted(tmp_path.iterdir()):
            cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)

    name = f"read_frames, a folder of {width}x{height} {suffix}"
    compare(name, ours, "cv2.imread grey", opencv, target, items=ours(), rounds=15)
