from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

SCREEN_SIDE: int

def screen_crop(
    color: NDArray[np.uint8] | None, box: Sequence[float]
) -> NDArray[np.uint8] | None: ...

class ScreenCheck:
    def __init__(self, data: bytes) -> None: ...
    def score(self, color: NDArray[np.uint8] | None, box: Sequence[float]) -> float | None: ...
