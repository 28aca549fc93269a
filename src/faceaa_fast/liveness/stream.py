"""LBP-TOP on a stream of whole frames, in the memory of one window."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from faceaa_fast import _core
from faceaa_fast._base.errors import InputError
from faceaa_fast._base.images import Pixels, as_gray
from faceaa_fast.liveness.lbp import Features, LBPTop

Box = tuple[int, int, int, int]


class Shot(NamedTuple):
    gray: Pixels
    box: Box | None
    number: int = 0  # in its source
    frame: Any = None  # for whoever needs its colour


class Window(NamedTuple):
    """The frames on both sides of a centre frame. Near an end or a gap it is shorter."""

    shots: list[Shot]
    box: Box | None  # the centre's, or else the nearest frame's
    box_distance: int  # in frames

    @property
    def reach(self) -> int:
        return len(self.shots) // 2

    def crops(self) -> Pixels:
        """One box cuts every frame, or the detector's jitter would pass for motion."""
        assert self.box
        return _core.lbp_crops([shot.gray for shot in self.shots], self.box)


def fitted_box(box: Sequence[float] | None, gray: Pixels) -> Box | None:
    """The part of x, y, width, height that is inside the frame; None for too small a face."""
    if box is None:
        return None
    if len(box) != 4 or not all(abs(value) < 2**30 for value in box):
        raise InputError(f"a box is four numbers, x, y, width and height; got {box!r}")
    return _core.lbp_fit_box([round(float(value)) for value in box], gray.shape[1], gray.shape[0])


class Windows:
    """Gives one window for each frame that is left after thinning to `frame_rate`."""

    def __init__(self, reach: int, frame_rate: float | None) -> None:
        if frame_rate is not None and not 1 <= frame_rate <= 1000:
            raise InputError(f"the frame rate must be from 1 to 1000; got {frame_rate}")
        self.reach, self.frame_rate = reach, frame_rate
        self._shots: deque[Shot] = deque(maxlen=2 * reach + 1)
        self._waiting = 0  # the newest shots, which have not been a centre yet
        self._seen_time = self._taken_time = -math.inf

    def push(self, shot: Shot, time: float) -> list[Window]:
        """Keeps `shot.gray`, which must not change afterwards."""
        step = "take"
        if self.frame_rate:
            since = time - self._taken_time, time - self._seen_time
            step, self._seen_time = _core.lbp_next_step(self.frame_rate, *since), time
        if step == "skip":
            return []
        resized = self._shots and self._shots[0].gray.shape != shot.gray.shape
        ready = list(self.finish()) if step == "gap" or resized else []
        self._shots.append(shot)
        self._taken_time = time
        self._waiting += 1
        return [*ready, self._next_window()] if self._waiting > self.reach else ready

    def finish(self) -> Iterator[Window]:
        while self._waiting:
            yield self._next_window()
        self._shots.clear()

    def _next_window(self) -> Window:
        centre = len(self._shots) - self._waiting
        self._waiting -= 1
        reach = min(centre, self._waiting)
        shots = list(self._shots)[centre - reach : centre + reach + 1]
        for distance in range(reach + 1):
            if box := shots[reach - distance].box or shots[reach + distance].box:
                return Window(shots, box, distance)
        return Window(shots, None, reach + 1)


class LBPTopStream:
    """Gives one LBP-TOP vector a frame, from the face resized to 64x64.

    Parameters
    ----------
    frame_rate : float, optional
        A faster stream is thinned to this, and no window then spans a gap in time.
    **options
        Those of `lbp_top`.
    """

    def __init__(self, *, frame_rate: float | None = None, **options: Any) -> None:
        self.setting = LBPTop(**options)
        self._windows = Windows(self.setting.reach, frame_rate)

    def push(
        self, image: Any, box: Sequence[float] | None, time: float | None = None
    ) -> Features | None:
        """The vector of the frame `setting.reach` steps back, or None while there is no window.

        `box` is this frame's face, or None where it was missed."""
        if time is None and self._windows.frame_rate:
            raise InputError("a stream with a frame rate needs each frame's time")
        gray = as_gray(image).copy()  # cameras reuse their buffers
        for window in self._windows.push(Shot(gray, fitted_box(box, gray)), time or 0.0):
            if window.box and window.reach == self.setting.reach:
                return self.setting.describe(window.crops())[0]
        return None
