"""Turns what callers pass as an image into the arrays that the C core reads."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceaa_fast._base.errors import InputError
from faceaa_fast._core import MAX_PIXELS, MAX_SIDE, luma

Pixels = NDArray[np.uint8]
SMALL_VALUES = 1 << 16  # NumPy copies fewer in a tenth of a millisecond, whatever their order


def check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise InputError(
            f"{width}x{height} pixels is past the limit of {MAX_SIDE} a side "
            f"and {MAX_PIXELS // 10**6} megapixels"
        )


def as_pixels(image: Any) -> Pixels:
    """uint8 (h, w) or BGR (h, w, 3) with contiguous rows; a copy only where it has to be."""
    array = np.asarray(image)
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.dtype != np.uint8 or array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)):
        raise InputError(
            f"an image must be uint8 of shape (h, w), or (h, w, 3) in BGR order; "
            f"got {array.dtype} of shape {np.shape(image)}"
        )
    if not array.size:
        raise InputError(f"the image is empty: {array.dtype} of shape {array.shape}")
    check_size(array.shape[1], array.shape[0])
    if array.shape[2:] == (4,):
        import cv2

        return np.asarray(cv2.cvtColor(in_rows(array), cv2.COLOR_BGRA2BGR), np.uint8)
    return in_rows(array)


def in_rows(array: Pixels) -> Pixels:
    """The array if its rows are contiguous, or else a copy. The views that NumPy makes by turning,
    mirroring or swapping red and blue are left to OpenCV, which copies them ten times as fast."""
    channels = 1 if array.ndim == 2 else array.shape[2]
    down, across, within = *array.strides[:2], array.strides[-1]
    if within == 1 and across == channels and down >= array.shape[1] * channels:
        return array
    if array.size < SMALL_VALUES:
        return array.copy(order="C")
    import cv2

    if abs(down) < abs(across):
        copy = cv2.transpose(in_rows(array.swapaxes(0, 1)))
    elif across < 0:
        copy = cv2.flip(in_rows(array[:, ::-1]), 1)
    elif channels == 3 and within < 0:
        copy = cv2.cvtColor(in_rows(array[..., ::-1]), cv2.COLOR_RGB2BGR)
    else:
        copy = array.copy(order="C")
    return np.asarray(copy, np.uint8)


def as_gray(image: Any) -> Pixels:
    """The luma of a grey array, a BGR array or a Frame."""
    pixels = as_pixels(getattr(image, "gray", image))
    return pixels if pixels.ndim == 2 else luma(pixels)


def as_color(image: Any) -> Pixels | None:
    """The BGR pixels of an array or a Frame, or None where it is grey."""
    if not getattr(image, "has_color", True):
        return None
    pixels = as_pixels(getattr(image, "color", image))
    return pixels if pixels.ndim == 3 else None


def at_hand(image: Any) -> Pixels:
    """The grey or BGR pixels of an array or a Frame, whichever need less converting."""
    if type(image) is not np.ndarray:
        image = image.color if getattr(image, "is_bgr", False) else getattr(image, "gray", image)
    return as_pixels(image)


def color_maker(image: Any) -> Callable[[], Pixels | None] | None:
    """Makes a Frame's colour if it is called. An array has only what is at hand."""
    return None if isinstance(image, np.ndarray) else partial(as_color, image)
