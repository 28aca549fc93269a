"""Samples from a sensor that fills only the low bits of its 16."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceaa_fast._base.images import Pixels


def used_bits(samples: NDArray[Any]) -> int:
    """The least of the depths that sensors have (8, 10, 12 and so on) that holds every sample."""
    bits = int(samples.max()).bit_length()
    return max(8, bits + bits % 2)


def eight_bit(samples: NDArray[Any], bits: int) -> Pixels:
    return np.ascontiguousarray(samples >> (bits - 8), np.uint8)
