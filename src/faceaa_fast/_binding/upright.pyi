from typing import Any

import numpy as np
from numpy.typing import NDArray

def upright(
    samples: Any,
    width: int,
    height: int,
    stride: int,
    bits: int = 8,
    limited_range: bool = False,
    rotation: int = 0,
    mirrored: bool = False,
) -> NDArray[np.uint8]: ...
def luma(color: NDArray[np.uint8]) -> NDArray[np.uint8]: ...
