"""`minifasnet` as a row to compare with: it is not fitted, and only its threshold is chosen."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from faceaa_fast.embedders.catalogue import MINIFASNET, Location, known_location
from faceaa_fast.evaluation.spoof.features import OfOneFrame
from faceaa_fast.liveness.lbp import Features
from faceaa_fast.liveness.stream import Window

if TYPE_CHECKING:
    from faceaa_fast.embedders.minifasnet import MiniFASNet


@cache
def _network(location: Location, checksum: int) -> "MiniFASNet":
    from faceaa_fast.embedders.minifasnet import MiniFASNet

    return MiniFASNet(location.read_network()[0])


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
        if not frame.has_color or not window.box:
            return None
        score = _network(self.location, self.checksum).score(frame.color, window.box)
        return None if score is None else np.array([score], np.float32)
