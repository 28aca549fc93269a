"""Minivision's MiniFASNetV2: whether one colour frame shows a live face, or a print or a screen."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from faceaa_fast._base.images import Pixels
from faceaa_fast.embedders.catalogue import MINIFASNET
from faceaa_fast.embedders.network import Network

SIDE = 80
GROWTH = 2.7  # of the face's box, as the network was trained
LIVE_LOGIT = 1
# On live photos and webcam frames drained of colour, the network fails below about 1 level.
LEAST_COLOR_LEVELS = 1.5
COLOR_SIDE = 16  # pixels; averaging down to this takes out a sensor's colour noise


def surroundings(color: Pixels, box: Sequence[float]) -> Pixels:
    """The box grown about its centre as far as the frame allows, slid inside it, and resized."""
    frame, size = np.array(color.shape[1::-1]), np.array(box[2:], float)
    grown = size * min(GROWTH, *((frame - 1) / size))
    start = np.clip(box[:2] + size / 2 - grown / 2, 0, frame - 1 - grown)
    (left, top), (right, bottom) = start.astype(int), (start + grown).astype(int) + 1
    return np.asarray(cv2.resize(color[top:bottom, left:right], (SIDE, SIDE)), np.uint8)


def color_levels(crop: Pixels) -> float:
    """How much colour varies apart from brightness. A tint, as in infrared or sepia, is none."""
    small = cv2.resize(crop.astype(np.float32), (COLOR_SIDE,) * 2, interpolation=cv2.INTER_AREA)
    pixels = small.reshape(-1, 3).astype(float)
    brightness = pixels.mean(axis=1)
    tints = np.vander(brightness / 255, 4)
    unexplained = pixels - tints @ np.linalg.lstsq(tints, pixels, rcond=None)[0]
    return float(np.sqrt(np.square(unexplained).mean()))


class MiniFASNet:
    def __init__(self, network: bytes) -> None:
        self._network = Network(MINIFASNET, network, (1, 3, SIDE, SIDE))

    def logits(self, crop: Pixels) -> NDArray[np.float32]:
        """Of BGR (80, 80, 3)."""
        return np.ravel(self._network(crop.transpose(2, 0, 1)[None].astype(np.float32)))

    def score(self, color: Pixels, box: Sequence[float]) -> float | None:
        """The log odds that the face in a BGR frame is live; None if there is too little colour."""
        if color.ndim != 3:
            return None
        crop = surroundings(color, box)
        if color_levels(crop) < LEAST_COLOR_LEVELS:
            return None
        logits = self.logits(crop).astype(float)
        return float(logits[LIVE_LOGIT] - np.logaddexp.reduce(np.delete(logits, LIVE_LOGIT)))
