"""The frame that every source gives, and the turn that makes stored pixels upright."""

from typing import Any, NamedTuple

import numpy as np

from faceaa_fast import _core
from faceaa_fast._base.images import Pixels, as_gray, as_pixels, check_size

ROTATIONS = (0, 90, 180, 270)
LEAST_STRETCH = 1.02  # less is a rounded size, as in 854x480, and changes no face
MOST_STRETCH = 4.0  # H.264's table of pixel shapes ends near 3; more is a wrong tag


class Frame:
    """One upright picture, as `gray` (h, w) and as BGR `color` (h, w, 3).

    Pixels are converted when they are first asked for, so a skipped frame costs nothing more.

    Parameters
    ----------
    image : ndarray of uint8, shape (h, w) or (h, w, 3)
    time : float
        In seconds.
    source : str
        Names the file or camera that it came from.

    Examples
    --------
    >>> import numpy as np
    >>> Frame(np.zeros((48, 64, 3), np.uint8)).gray.shape
    (48, 64)
    """

    _gray: Pixels | None = None
    _color: Pixels | None = None
    is_bgr = False  # its colour came ready made, and `gray` is the luma of that

    def __init__(self, image: Any, time: float = 0.0, source: str = "") -> None:
        pixels = as_pixels(image)
        self.time, self.source, self.has_color = time, source, pixels.ndim == 3
        if self.has_color:
            self._color, self.is_bgr = pixels, True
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
    """How stored pixels are shown: stretched, then turned, then mirrored."""

    rotation: int = 0  # degrees clockwise
    mirrored: bool = False
    pixel_aspect: float = 1.0  # a stored pixel's width over its height

    def with_pixel_aspect(self, ratio: float) -> "Orientation":
        stretch = max(ratio, 1 / ratio) if ratio > 0 else 1
        return self._replace(pixel_aspect=ratio if LEAST_STRETCH < stretch <= MOST_STRETCH else 1.0)

    def shown_width(self, width: int) -> int:
        """Before any turn."""
        return max(1, round(width * self.pixel_aspect))

    def apply(self, pixels: Pixels) -> Pixels:
        """An upright copy of a grey or colour array, or the array if it is upright."""
        if self.pixel_aspect != 1:
            import cv2

            size = self.shown_width(pixels.shape[1]), len(pixels)
            check_size(*size)
            method = cv2.INTER_CUBIC if self.pixel_aspect > 1 else cv2.INTER_AREA
            pixels = np.asarray(cv2.resize(pixels, size, interpolation=method), np.uint8)
        turn = self.rotation, self.mirrored
        if not any(turn):
            return pixels
        if pixels.ndim == 2:
            height, width = pixels.shape
            return _core.upright(pixels.ravel(), width, height, width, 8, False, *turn)
        import cv2

        codes = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180}
        code = codes.get(self.rotation, cv2.ROTATE_90_COUNTERCLOCKWISE)
        turned = cv2.rotate(pixels, code) if self.rotation else pixels
        return np.asarray(cv2.flip(turned, 1) if self.mirrored else turned, np.uint8)


UPRIGHT = Orientation()


class TurnedFrame(Frame):
    """A frame from a camera that is mounted sideways or upside down."""

    def __init__(self, frame: Frame, rotation: int) -> None:
        self.time, self.source, self.has_color = frame.time, frame.source, frame.has_color
        self._frame, self._orientation = frame, Orientation(rotation)

    def _make_gray(self) -> Pixels:
        return self._orientation.apply(self._frame.gray)

    def _make_color(self) -> Pixels:
        return self._orientation.apply(self._frame.color)


def turned(frame: Frame, rotation: int) -> Frame:
    return TurnedFrame(frame, rotation) if rotation else frame
