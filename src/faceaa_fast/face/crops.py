"""The face crops and pixel features of Fathy, Patel and Chellappa (2015).

A box is x, y, width, height, rounded to whole pixels. Past the picture, its edge repeats.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from faceaa_fast import _core
from faceaa_fast._base.errors import InputError
from faceaa_fast._base.images import Pixels, as_gray


def equalized_crop(gray: Any, box: ArrayLike, size: int = 256) -> Pixels:
    """Cuts out a box, resizes it bilinearly and equalises its histogram.

    Parameters
    ----------
    gray : ndarray of uint8, shape (h, w) or (h, w, 3), or Frame
    box : array, shape (4,)
        x, y, width and height in pixels. Past the picture, its edge repeats.
    size : int
        The side of the crop, in pixels.

    Returns
    -------
    ndarray of uint8, shape (size, size)

    Examples
    --------
    >>> from faceaa_fast.demo.render import clip
    >>> frame, time = next(clip("collins"))
    >>> equalized_crop(frame, (220, 130, 200, 200), size=64).shape
    (64, 64)
    """
    if not isinstance(size, int | np.integer) or not 1 <= size <= _core.MAX_CROP_SIDE:
        raise InputError(f"size must be from 1 to {_core.MAX_CROP_SIDE} pixels; got {size!r}")
    return _core.equalized_crop(as_gray(gray), box, size)


def holistic_pixels(gray: Any, box: ArrayLike) -> Pixels:
    """(400,) values: the equalised crop, averaged down to 20x20."""
    return _core.holistic_pixels(as_gray(gray), box)


def meen_pixels(gray: Any, face: _core.Face) -> Pixels:
    """(400,) values from the equalised crop: mouth 7x14, left and right eye 9x11, nose 8x13."""
    return _core.meen_pixels(as_gray(gray), face)


def passes_edge_rule(face: _core.Face) -> bool:
    """Whether the eyes, nose and mouth are 5 pixels or more inside the box, as the paper asks."""
    return _core.passes_edge_rule(face)
