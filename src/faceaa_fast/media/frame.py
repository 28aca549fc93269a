"""The frame that every source gives, and the turn that makes stored pixels upright."""

from typing import Any, NamedTuple

import numpy as np

from faceaa_fast import _core
from faceaa_fast._base.images import Pixels, as_gray, as_pixels


class Frame:
    """One upright picture. `time` is in seconds; `source` names the file or camera it came from.

    Pixels are converted when they are first asked for, so a skipped frame costs nothing more."""

    _gray: Pixels | None = None
    _color: Pixels | None = None

    def __init__(self, image: Any, time: float = 0.0, source: str = "") -> None:
        pixels = as_pixels(image)
        self.time, self.source, self.has_color = time, source, pixels.ndim == 3
        if self.has_color:
            self._color = pixels
        else:
            self._gray = pixels

    @property
    def gray(self) -> Pixels:
        """Full-range luma, uint8 (h, w)."""
        if self._gray is None:
            self._gray = self._make_gray()
        return self._gray

    @property
    def color(self) -> Pixels:
        """BGR, uint8 (h, w, 3). Where `has_color` is false the three channels are equal."""
        if self._color is None:
            self._color = self._make_color() if self.has_color else np.dstack([self.gray] * 3)
        return self._color

    def _make_gray(self) -> Pixels:
        return as_gray(self._color)

    def _make_color(self) -> Pixels:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"Frame(time={self.time:.3f}, source={self.source!r})"


class Orientation(NamedTuple):
    rotation: int = 0  # degrees clockwise
    mirrored: bool = False  # after the rotation

    def apply(self, pixels: Pixels) -> Pixels:
        """An upright copy of a contiguous grey or colour array, or the array if it is upright."""
        if self == UPRIGHT:
            return pixels
        if pixels.ndim == 2:
            height, width = pixels.shape
            return _core.upright(pixels.ravel(), width, height, width, 8, False, *self)
        import cv2

        turns = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180}
        turn = turns.get(self.rotation, cv2.ROTATE_90_COUNTERCLOCKWISE)
        turned = cv2.rotate(pixels, turn) if self.rotation else pixels
        return np.asarray(cv2.flip(turned, 1) if self.mirrored else turned, np.uint8)


UPRIGHT = Orientation()
