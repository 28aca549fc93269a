"""Finds every face in a picture with a Haar cascade."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceaa_fast import _core
from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import StrPath
from faceaa_fast._base.images import as_gray
from faceaa_fast.face.cascade import load_cascade


class HaarDetector:
    """Finds the boxes that OpenCV's `detectMultiScale` finds. Threads may share one detector.

    Parameters
    ----------
    cascade : path, optional
        An OpenCV XML file. The default is the bundled frontal-face cascade.
    min_window, max_window : float or int
        The bounds on a face's size. A float is a share of the shorter side; an int is pixels.
    scale_factor : float
        Leads from one window size to the next.
    min_neighbors : int
        A box needs more windows than this. With 0, the windows themselves are returned.

    Examples
    --------
    >>> from faceaa_fast.demo.render import clip
    >>> frame, time = next(clip("collins"))
    >>> HaarDetector().detect(frame).shape
    (1, 4)
    """

    def __init__(
        self,
        cascade: StrPath | None = None,
        min_window: float = 0.25,
        scale_factor: float = 1.1,
        min_neighbors: int = 3,
        *,
        max_window: float | None = None,
    ) -> None:
        _check_window("min_window", min_window)
        if max_window is not None:
            _check_window("max_window", max_window)
        _check_steps(scale_factor, min_neighbors)
        self.min_window, self.max_window = min_window, max_window
        self.scale_factor, self.min_neighbors = scale_factor, min_neighbors
        self._cascade = load_cascade(cascade)

    def detect(self, gray: Any) -> NDArray[np.int32]:
        """Finds every face in one picture.

        Parameters
        ----------
        gray : ndarray of uint8, shape (h, w) or (h, w, 3), or Frame

        Returns
        -------
        ndarray of int32, shape (n, 4)
            The x, y, width and height of each box in pixels, largest first.
        """
        pixels = as_gray(gray)
        side = min(pixels.shape)
        least = _in_pixels(self.min_window, side)
        most = _in_pixels(self.max_window, side) if self.max_window else 0
        if 0 < most < least:
            raise InputError(f"max_window is {most} pixels, less than min_window's {least}")
        return self._cascade.scan(pixels, least, most, self.scale_factor, self.min_neighbors)[0]


def _check_window(name: str, window: Any) -> None:
    most = 2**31 - 1 if isinstance(window, Integral) else 1
    if not isinstance(window, Real) or not 0 <= float(window) <= most:
        raise InputError(
            f"{name} must be a share of the shorter side (a float from 0 to 1) "
            f"or pixels (an int); got {window!r}"
        )


def _check_steps(scale_factor: Any, min_neighbors: Any) -> None:
    least, most = _core.SCALE_FACTOR_RANGE
    if not isinstance(scale_factor, Real) or not least <= float(scale_factor) <= most:
        raise InputError(f"scale_factor must be from {least} to {most:g}; got {scale_factor!r}")
    if not isinstance(min_neighbors, Integral) or not 0 <= int(min_neighbors) < 2**31:
        raise InputError(f"min_neighbors must be a whole number from 0; got {min_neighbors!r}")


def _in_pixels(window: float, side: int) -> int:
    return int(window) if isinstance(window, Integral) else round(window * side)
