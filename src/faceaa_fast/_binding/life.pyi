import numpy as np
from numpy.typing import NDArray

from faceaa_fast._binding.base import Face

SIGN_BLINK: int
SIGN_MOUTH: int
SIGN_GAZE: int
SIGN_TURN: int

class LifeModel:
    def __init__(self, data: bytes) -> None: ...

class LifeCheck:
    def __init__(self, model: LifeModel) -> None: ...
    def reset(self) -> None: ...
    def update(self, gray: NDArray[np.uint8], face: Face, time: float) -> int: ...

def life_change(
    earlier_gray: NDArray[np.uint8],
    earlier_face: Face,
    gray: NDArray[np.uint8],
    face: Face,
    part: int,
) -> NDArray[np.int16] | None: ...
