"""Local binary patterns on three orthogonal planes (Freitas Pereira et al. 2012)."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from faceaa_fast import _core
from faceaa_fast._base.errors import InputError
from faceaa_fast._base.images import check_size

Features = NDArray[np.float32]

PLANES = ("xy", "xt", "yt")
MAPPINGS = ("plain", "u2", "riu2", "ri")


def _as_tuple(value: Any) -> tuple[Any, ...]:
    return tuple(value) if np.iterable(value) and not isinstance(value, str) else (value,)


def _per_plane(name: str, value: Any, allowed: tuple[Any, ...]) -> tuple[Any, ...]:
    values = _as_tuple(value)
    if len(values) not in (1, 3) or any(each not in allowed for each in values):
        raise InputError(
            f"{name} must be one of {', '.join(map(str, allowed))}, "
            f"or three of them for XY, XT and YT; got {value!r}"
        )
    return tuple(allowed[allowed.index(each)] for each in values) * (3 // len(values))


def _radii(name: str, value: Any) -> tuple[int, ...]:
    radii = _as_tuple(value)
    if not all(
        isinstance(each, Integral) and 0 < int(each) <= _core.LBP_MAX_RADIUS for each in radii
    ):
        raise InputError(
            f"{name} takes whole numbers from 1 to {_core.LBP_MAX_RADIUS}; got {value!r}"
        )
    return tuple(map(int, radii))


@dataclass(frozen=True, init=False)
class LBPTop:
    """One setting of the operator. `lbp_top` explains the arguments."""

    radii_t: tuple[int, ...]
    points: tuple[int, ...]
    mapping: tuple[str, ...]
    circular: tuple[bool, ...]
    radius_x: int
    radius_y: int
    planes: tuple[str, ...]

    def __init__(
        self,
        radii_t: int | Iterable[int] = (1,),
        points: int | Iterable[int] = (8, 8, 8),
        mapping: str | Iterable[str] = "u2",
        circular: bool | Iterable[bool] = True,
        radius_x: int = 1,
        radius_y: int = 1,
        planes: str | Iterable[str] = PLANES,
    ) -> None:
        chosen = {str(plane).lower() for plane in _as_tuple(planes)}
        if not chosen or not chosen <= set(PLANES):
            raise InputError(f"planes must be some of xy, xt and yt; got {planes!r}")
        vars(self).update(
            radii_t=_radii("radii_t", radii_t),
            points=_per_plane("points", points, (4, 8, 16)),
            mapping=_per_plane("mapping", mapping, MAPPINGS),
            circular=_per_plane("circular", circular, (True, False)),
            radius_x=_radii("radius_x", [radius_x])[0],
            radius_y=_radii("radius_y", [radius_y])[0],
            planes=tuple(plane for plane in PLANES if plane in chosen),
        )
        if len(self.radii_t) > _core.LBP_MAX_RADII:
            raise InputError(f"radii_t has more than the limit of {_core.LBP_MAX_RADII} radii")
        if not self.radii_t and self.planes != ("xy",):
            raise InputError("the XT and YT planes need a radius in radii_t")
        for plane, count, round_ in zip(PLANES, self.points, self.circular, strict=True):
            if plane in chosen and count == 16 and not round_:
                raise InputError("16 points need circular sampling")

    @cached_property
    def margin(self) -> int:
        """The largest radius."""
        return max(self.radius_x, self.radius_y, *self.radii_t)

    @cached_property
    def reach(self) -> int:
        """A window has this many frames on each side of its centre."""
        return self.margin if self.radii_t else 0

    @property
    def dimension(self) -> int:
        return _operator(self, 2 * self.margin + 1, 2 * self.margin + 1).dimension

    def fields(self) -> NDArray[np.int32]:
        """As the C core's faceaa_lbp_settings."""
        points = [p * (plane in self.planes) for plane, p in zip(PLANES, self.points, strict=True)]
        radii = [self.radius_x, self.radius_y, len(self.radii_t), *self.radii_t]
        unused = [0] * (_core.LBP_MAX_RADII - len(self.radii_t))
        mappings = map(MAPPINGS.index, self.mapping)
        return np.array([*points, *mappings, *self.circular, *radii, *unused], np.int32)

    def describe(self, volume: ArrayLike) -> Features:
        """float32 (T - 2 * reach, dimension), from uint8 (T, H, W)."""
        frames = self._checked(volume)
        return _operator(self, frames.shape[2], frames.shape[1]).describe(frames)[0]

    def codes(self, volume: ArrayLike) -> NDArray[np.uint16]:
        """Each pixel's bin at one Rt: (planes, T - 2 * reach, H - 2 * margin, W - 2 * margin)."""
        if len(self.radii_t) > 1:
            raise InputError("codes are given for one radius in time at once")
        frames = self._checked(volume)
        _, height, width = frames.shape
        features, bins = _operator(self, width, height).describe(frames, with_bins=True)
        assert bins is not None
        shape = (len(features), len(self.planes), height - 2 * self.margin, width - 2 * self.margin)
        return bins[: np.prod(shape)].reshape(shape).swapaxes(0, 1)

    def _checked(self, volume: ArrayLike) -> NDArray[np.uint8]:
        try:
            frames = np.asarray(volume)
        except ValueError:
            raise InputError("the frames of a volume must all have one size") from None
        if frames.dtype != np.uint8 or frames.ndim != 3:
            raise InputError(
                f"a volume must be grey uint8 of shape (T, H, W); "
                f"got {frames.dtype} of shape {frames.shape}"
            )
        count, height, width = frames.shape
        if count <= 2 * self.reach:
            raise InputError(f"{count} frames are fewer than the window of {2 * self.reach + 1}")
        if min(height, width) <= 2 * self.margin:
            raise InputError(
                f"frames of {width}x{height} pixels are too small for a radius of {self.margin}"
            )
        check_size(width, height)
        return np.ascontiguousarray(frames)


@lru_cache(maxsize=128)
def _operator(setting: LBPTop, width: int, height: int) -> _core.LBPOperator:
    return _core.LBPOperator(setting.fields(), width, height)


# Checking a setting takes longer than describing one window.
_known_setting: Callable[..., LBPTop] = lru_cache(maxsize=32)(LBPTop)


def lbp_top(
    volume: ArrayLike,
    radii_t: int | Iterable[int] = (1,),
    points: int | Iterable[int] = (8, 8, 8),
    mapping: str | Iterable[str] = "u2",
    circular: bool | Iterable[bool] = True,
    *,
    radius_x: int = 1,
    radius_y: int = 1,
    planes: str | Iterable[str] = PLANES,
) -> Features:
    """Gives one LBP-TOP vector for each centre frame of a volume.

    Parameters
    ----------
    volume : ndarray of uint8, shape (T, H, W)
    radii_t : int or sequence of int
        One radius in frames, or several for a multiresolution vector. With none, and
        ``planes="xy"``, every frame is described as a still.
    points : {4, 8, 16}
        The number of neighbours. This, `mapping` and `circular` take one value, or three for XY,
        XT and YT.
    mapping : {"plain", "u2", "riu2", "ri"}
    circular : bool
        Interpolate on an ellipse; otherwise take the pixels of a rectangle.
    radius_x, radius_y : int
        In pixels.
    planes : str or sequence of str
        Any of "xy", "xt" and "yt".

    Returns
    -------
    ndarray of float32, shape (T - 2 * the largest radius, features)
        The XY histogram, then XT for each radius, then YT for each radius. Each sums to 1.

    Examples
    --------
    >>> lbp_top(np.zeros((5, 64, 64), np.uint8)).shape
    (3, 177)
    """
    options = radii_t, points, mapping, circular, radius_x, radius_y, planes
    try:
        setting = _known_setting(*options)
    except TypeError:  # lists and arrays cannot be keys
        setting = LBPTop(*options)
    return setting.describe(volume)
