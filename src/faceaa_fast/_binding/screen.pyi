from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

SCREEN_SIDE: int

class ScreenCheck:
    def __init__(self, run: Callable[[NDArray[np.float32]], Any]) -> None: ...
    def score(self, color: NDArray[np.uint8] | None, box: Sequence[float]) -> float | None: ...
