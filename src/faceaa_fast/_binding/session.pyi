from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceaa_fast._binding.base import Describer
from faceaa_fast._binding.life import LifeModel
from faceaa_fast._binding.screen import ScreenCheck
from faceaa_fast._binding.spoof import SpoofCheck
from faceaa_fast._binding.template import Models, Template

MAX_OWNERS: int
GUEST: int
VERIFYING_EVIDENCE: float
EVEN_SCREEN_SCORE: float
SETTINGS: list[tuple[str, Any, str]]

ColorMaker = Callable[[], NDArray[np.uint8] | None]

class Session:
    def __init__(
        self,
        models: Models,
        templates: list[Template],
        settings: dict[str, Any],
        life: LifeModel | None,
        spoof: SpoofCheck | None,
        screen: ScreenCheck | None,
        record: bool = ...,
    ) -> None: ...
    @property
    def busy(self) -> bool: ...
    @property
    def observations(self) -> list[tuple[Any, ...]] | None: ...
    def update(
        self, pixels: NDArray[np.uint8], make_color: ColorMaker | None, time: float
    ) -> tuple[Any, ...]: ...
    def tick(self, time: float) -> tuple[Any, ...]: ...
    def reset(self, vouched: bool) -> None: ...
    def learned_template(self, person: int) -> Template: ...

class Observer:
    def __init__(self, models: Models, settings: dict[str, Any]) -> None: ...
    def observe(
        self, pixels: NDArray[np.uint8], make_color: ColorMaker | None, time: float
    ) -> tuple[Any, ...]: ...

def enrolled_of(template: Template, models: Models) -> tuple[NDArray[np.float32], float]: ...
def evidence_table(
    describer: Describer, owners: list[NDArray[np.float32]], probes: NDArray[np.float32]
) -> NDArray[np.float32]: ...
def replay(
    describer: Describer | None,
    owners: list[Any],
    settings: dict[str, Any],
    vouched: bool,
    rows: NDArray[Any],
    vectors: NDArray[np.float32],
    verdicts: NDArray[Any],
    until_lock: bool,
) -> int: ...
