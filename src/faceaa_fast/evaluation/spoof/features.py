"""The kinds of feature, made from a take's shared measurements.

A sweep has dozens of settings with the same few histograms in them. Each is measured once, as a
Block, and the settings are put together from the blocks."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from faceaa_fast._base.images import Pixels
from faceaa_fast._core import LBP_CROP_SIDE
from faceaa_fast.evaluation.own_features import OwnFeatures
from faceaa_fast.liveness.lbp import Features, LBPTop
from faceaa_fast.liveness.stream import Window

Measurements = Mapping[str, NDArray[Any]]
Numbers = NDArray[np.intp]  # of the frame that each vector stands for, from 0

MOTION_WINDOW = 20  # frame differences (Anjos and Marcel 2011)


def _rows(video: Measurements, reach: int) -> NDArray[np.bool_]:
    """The frames with a whole window of this reach, and a box inside it."""
    return (video["reach"] >= reach) & (video["box_distance"] <= reach)


@dataclass(frozen=True)
class Block:
    """The histograms of one radius on a square of the crop. They are kept as 16-bit counts."""

    setting: LBPTop
    top: int = 0
    left: int = 0
    side: int = LBP_CROP_SIDE

    @cached_property
    def key(self) -> str:
        return "_".join(map(str, [*self.setting.fields(), self.top, self.left, self.side]))

    @cached_property
    def pixels(self) -> np.float32:
        return np.float32((self.side - 2 * self.setting.margin) ** 2)

    def counts(self, crops: Pixels) -> NDArray[np.uint16]:
        """Of the middle crop; zeros where there are too few around it."""
        spare = len(crops) // 2 - self.setting.reach
        if spare < 0:
            return np.zeros(self.setting.dimension, np.uint16)
        square = crops[spare : len(crops) - spare, self.top :, self.left :][
            :, : self.side, : self.side
        ]
        return (self.setting.describe(square)[0] * self.pixels + 0.5).astype(np.uint16)

    def histograms(self, video: Measurements, reach: int) -> Features:
        return np.divide(video[self.key][_rows(video, reach)], self.pixels, dtype=np.float32)


@dataclass(frozen=True)
class Planes:
    """LBP-TOP, or with no radius in time plain LBP."""

    setting: LBPTop

    @property
    def window(self) -> int:
        return 2 * self.setting.reach + 1

    @cached_property
    def name(self) -> str:
        setting = self.setting
        radii = ",".join(map(str, setting.radii_t))
        if len(setting.radii_t) > 1:
            rising = setting.radii_t == tuple(range(1, len(setting.radii_t) + 1))
            radii = f"[1-{len(setting.radii_t)}]" if rising else f"[{radii}]"
        shape = [*setting.points, setting.radius_x, setting.radius_y, radii]
        words = ["LBP-TOP", ",".join(map(str, shape))]
        if not radii:
            words = ["LBP", f"{setting.points[0]},{setting.radius_x}"]
        words.append("/".join(dict.fromkeys(setting.mapping)))
        if not all(setting.circular):
            words.append("square")
        if radii and len(setting.planes) < 3:
            words.append("+".join(setting.planes).upper())
        return " ".join(words)

    def _block(self, radii_t: tuple[int, ...], planes: tuple[str, ...], like: list[int]) -> Block:
        """`like` says whose points, mapping and shape each of the three planes takes."""
        whole = self.setting
        chosen: list[Any] = [
            [each[i] for i in like] for each in (whole.points, whole.mapping, whole.circular)
        ]
        return Block(
            LBPTop(radii_t, chosen[0], chosen[1], chosen[2], whole.radius_x, whole.radius_y, planes)
        )

    @cached_property
    def _parts(self) -> list[tuple[Block, slice]]:
        """XT and YT come in one block, because they share their interpolation."""
        planes, radii = self.setting.planes, self.setting.radii_t
        parts = [(self._block(radii[:1], ("xy",), [0] * 3), slice(None))] if "xy" in planes else []
        xt, yt = (1 if "xt" in planes else 2), (2 if "yt" in planes else 1)
        for plane, radius in product(planes["xy" in planes :], radii):
            cut = self._block((radius,), ("xt",), [xt] * 3).setting.dimension
            block = self._block((radius,), ("xt", "yt"), [xt, xt, yt])
            parts.append((block, slice(cut) if plane == "xt" else slice(cut, None)))
        return parts

    @property
    def blocks(self) -> list[Block]:
        return [block for block, _ in self._parts]

    def vectors(self, video: Measurements) -> Features:
        reach = self.setting.reach
        return np.hstack([block.histograms(video, reach)[:, part] for block, part in self._parts])

    def frame_numbers(self, video: Measurements) -> Numbers:
        return video["numbers"][_rows(video, self.setting.reach)]


def _still(points: int, radius: int) -> LBPTop:
    return LBPTop((), points, "u2", True, radius, radius, "xy")


@dataclass(frozen=True)
class Multiscale:
    """833 values: LBP 8,2 and 16,2 on the face, and 8,1 on nine overlapping squares of it."""

    name = "LBP 8,2 + 16,2 + 8,1 u2"
    window = 1
    blocks = (
        Block(_still(8, 2)),
        Block(_still(16, 2)),
        *(Block(_still(8, 1), top, left, 32) for top, left in product((0, 16, 32), repeat=2)),
    )

    def vectors(self, video: Measurements) -> Features:
        return np.hstack([block.histograms(video, 0) for block in self.blocks])

    def frame_numbers(self, video: Measurements) -> Numbers:
        return video["numbers"][_rows(video, 0)]


@dataclass(frozen=True)
class Motion:
    """Five statistics of the frame differences in a window, for the face and for the background."""

    name = "Motion coefficients"
    window = MOTION_WINDOW + 1
    blocks = ()

    def vectors(self, video: Measurements) -> Features:
        if len(video["differences"]) < MOTION_WINDOW:
            return np.empty((0, 10), np.float32)
        runs = sliding_window_view(video["differences"], MOTION_WINDOW, axis=0)
        runs = runs[~np.isnan(runs).any(axis=(1, 2))]
        spectrum = abs(np.fft.fft(runs))
        ratio = spectrum[..., 1:].sum(-1) / np.maximum(spectrum[..., 0], 1e-12)
        statistics = [runs.min(-1), runs.max(-1), runs.mean(-1), runs.std(-1, ddof=1), ratio]
        return np.hstack(statistics, dtype=np.float32)

    def frame_numbers(self, video: Measurements) -> Numbers:
        """Of the middle of each window."""
        gaps = np.r_[0, np.isnan(video["differences"]).any(axis=1).cumsum()]
        starts = np.flatnonzero(gaps[MOTION_WINDOW:] == gaps[:-MOTION_WINDOW])
        return video["difference_numbers"][starts + MOTION_WINDOW // 2 - 1]


class OfOneFrame(ABC):
    """Features that are measured whole, on the frames that have a face of their own."""

    name: str
    window = 1
    blocks = ()

    @property
    @abstractmethod
    def key(self) -> str:
        """Changes whenever the values could."""

    @property
    @abstractmethod
    def dimension(self) -> int: ...

    @abstractmethod
    def measure(self, window: Window) -> Features | None:
        """Of the middle frame; None if it cannot be judged."""

    def vectors(self, video: Measurements) -> Features:
        return video[self.key]

    def frame_numbers(self, video: Measurements) -> Numbers:
        return video[f"numbers of {self.key}"]


@dataclass(frozen=True, eq=False)
class Own(OfOneFrame):
    """A researcher's function of the equalised crop."""

    features: OwnFeatures
    name: str

    @property
    def key(self) -> str:
        return f"{self.name} {self.features.code.digest}"

    @property
    def dimension(self) -> int:
        return self.features.dimension

    def measure(self, window: Window) -> Features:
        assert window.box
        return self.features.describe(window.shots[window.reach].gray, window.box)


FeatureKind = Planes | Multiscale | Motion | OfOneFrame


def is_cacheable(kind: FeatureKind) -> bool:
    """Nothing would tell when a function that was passed from Python has changed."""
    return not isinstance(kind, Own) or kind.features.code.digest is not None
