from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from faceaa_fast._binding.base import Describer

MAX_DIMENSION: int
MAX_CHIP_SIDE: int

class Embedder(Describer):
    def __init__(
        self,
        description: bytes,
        network: bytes,
        run: Callable[[NDArray[np.float32]], ArrayLike] | None,
        name: str,
        network_path: Path | None = ...,
        judge: Describer | None = ...,
    ) -> None: ...
    @property
    def description_bytes(self) -> bytes: ...
    @property
    def name(self) -> str: ...
    @property
    def network_path(self) -> Path: ...
    @property
    def interval_seconds(self) -> float: ...
