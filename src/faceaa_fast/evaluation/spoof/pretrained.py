"""`minifasnet` as a row to compare with: it is not fitted, and only its threshold is chosen."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from faceaa_fast._base.images import as_color
from faceaa_fast._core import ScreenCheck
from faceaa_fast.embedders.catalogue import MINIFASNET, Location, known_location
from faceaa_fast.evaluation.spoof.features import OfOneFrame
from faceaa_fast.liveness.lbp import Features
from faceaa_fast.liveness.screen import screen_check
from faceaa_fast.liveness.stream import Window


@cache
def _network(location: Location, checksum: int) -> ScreenCheck:
    return screen_check(location.read_network()[0])


@dataclass(frozen=True)
class Pretrained(OfOneFrame):
    """Its one value is the score."""

    location: Location
    checksum: int
    name = MINIFASNET

    @classmethod
    def installed(cls) -> "Pretrained":
        """Raises InputError, with what to do, if it is missing or damaged."""
        location = known_location(MINIFASNET)
        return cls(location, location.read_network()[1])

    @property
    def key(self) -> str:
        return f"{self.name} {self.checksum:08x}"

    @property
    def dimension(self) -> int:
        return 1

    def measure(self, window: Window) -> Features | None:
        frame = window.shots[window.reach].frame
        if not window.box:
            return None
        score = _network(self.location, self.checksum).score(as_color(frame), window.box)
        return None if score is None else np.array([score], np.float32)
