"""The shared clips, rescaled to a phone's frame."""

from functools import cache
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


@cache
def gray_frames(path, width, height, limit=150, first=0):
    """Frames of a clip, cut so that a face stays in view."""
    grays = [frame.gray for frame in islice(read_frames(path), first, first + limit)]
    boxes = [face.box for face in map(find_face, grays[::10]) if face]
    across = np.mean([x + w / 2 for x, _, w, _ in boxes]) / grays[0].shape[1] if boxes else 0.5
    return [filled(gray, width, height, across) for gray in grays]


def back_and_forth(frames, count):
    """`count` frames of a clip played forwards and backwards."""
    loop = [*frames, *frames[-2:0:-1]]
    return [loop[index % len(loop)] for index in range(count)]
