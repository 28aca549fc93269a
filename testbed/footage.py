"""The shared clips, rescaled to a phone's frame."""

from functools import cache, lru_cache
from itertools import islice

import cv2
import numpy as np

from faceaa_fast import read_frames
from faceaa_fast.face.tracker import find_face

FACE_CLIPS = ["close-up-20s.mp4", "webcam.mp4", "phone-from-below.mp4"]
SHAPES = {"landscape": (1280, 720), "portrait": (720, 1280)}


def filled(image, width, height, across=0.5):
    """Rescaled until it covers the frame, and cut about the point this share of the way across."""
    scale = max(width / image.shape[1], height / image.shape[0])
    image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR)
    top = (image.shape[0] - height) // 2
    left = np.clip(round(across * image.shape[1] - width / 2), 0, image.shape[1] - width)
    return np.ascontiguousarray(image[top : top + height, left : left + width])


@lru_cache(8)
def clip_frames(path, width, height, limit=150, first=0, color=False):
    """Frames of a clip, cut so that a face stays in view."""
    frames = islice(read_frames(path), first, first + limit)
    images = [frame.color if color else frame.gray for frame in frames]
    boxes = [face.box for face in map(find_face, images[::10]) if face]
    across = np.mean([x + w / 2 for x, _, w, _ in boxes]) / images[0].shape[1] if boxes else 0.5
    return [filled(image, width, height, across) for image in images]


def gray_frames(path, width, height, limit=150, first=0):
    return clip_frames(path, width, height, limit, first, False)


def back_and_forth(frames, count):
    """`count` frames of a clip played forwards and backwards."""
    loop = [*frames, *frames[-2:0:-1]]
    return [loop[index % len(loop)] for index in range(count)]


@cache
def _noise():
    return np.random.default_rng(0).integers(0, 4, 1 << 23, np.uint8)


def noisy(frame, seed):
    """A grey or colour array, or a Frame's luma, with the sensor noise that this seed gives."""
    pixels = getattr(frame, "gray", frame)
    start = seed * 7919 % (_noise().size - pixels.size)
    return cv2.add(pixels, _noise()[start : start + pixels.size].reshape(pixels.shape))


def looped(frames, count, step=1):
    """Yields every `step`-th of `back_and_forth`, never twice the same: that is a dead camera."""
    for index, frame in enumerate(back_and_forth(frames, count)):
        if index % step == 0:
            yield noisy(frame, index) if index >= len(frames) else frame


def renewed(frame, index):
    """The same array with `index` written down its left edge. It makes a looped frame fresh at next
    to no cost, for the speed benchmarks."""
    frame[:, :4].T[:] = np.frombuffer(np.uint32(index).tobytes(), np.uint8)[:, None]
    return frame
