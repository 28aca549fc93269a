import numpy as np
from numpy.typing import NDArray

from faceaa_fast._binding.base import Describer

class BuiltinDescriber(Describer):
    def __init__(self, data: bytes) -> None: ...

def run_engine(data: bytes, levels: NDArray[np.uint8]) -> NDArray[np.float32]: ...
