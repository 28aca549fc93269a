"""Following the dominant face through a video, and finding the main face of a photo."""

import threading
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

from faceaa_fast import _core
from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import StrPath
from faceaa_fast._base.images import as_gray, at_hand
from faceaa_fast._core import Face
from faceaa_fast.face.cascade import load_cascade
from faceaa_fast.face.landmarks import landmarker

DEFAULT_MIN_WINDOW: float = next(usual for name, usual, _ in _core.SETTINGS if name == "min_window")


def core_window(min_window: float) -> float:
    """`min_window` as the C core takes it: a share up to 1, and pixels above."""
    if isinstance(min_window, Integral) and 1 <= min_window <= _core.MAX_SIDE:
        return max(int(min_window), 2)
    if isinstance(min_window, Real) and 0 < min_window <= 1:
        return float(min_window)
    raise InputError(
        "min_window must be a share of the shorter side, above 0.0 and up to 1.0, "
        f"or a whole number of pixels; got {min_window!r}"
    )


def frame_time(image: Any, time: float | None) -> float:
    """The time that was given, or else the Frame's own."""
    if time is None:
        time = getattr(image, "time", None)
    if time is None:
        raise InputError("an array has no timestamp: pass its time in seconds")
    return time


class FaceTracker:
    """Follows the largest face, and searches only when it is lost or to notice a larger one.

    Parameters
    ----------
    min_window : float or int
        The smallest face of the ordinary search: a float is a share of the frame's shorter side,
        and an int is pixels. A wider search goes down to 0.4 of it, and also finds faces that are
        dark, tilted, turned or cut by the frame's edge.
    cascade : path, optional
        An OpenCV XML file, in place of the bundled cascade.

    Examples
    --------
    >>> from faceaa_fast.demo.render import clip
    >>> frame, time = next(clip("collins"))
    >>> FaceTracker().update(frame, time).landmarks.shape
    (25, 2)
    """

    def __init__(
        self, min_window: float = DEFAULT_MIN_WINDOW, cascade: StrPath | None = None
    ) -> None:
        self._tracker = _core.Tracker(load_cascade(cascade), landmarker(), core_window(min_window))
        self._lock = threading.Lock()

    def update(self, gray: Any, time: float | None = None) -> Face | None:
        """Finds the dominant face in the next frame.

        Parameters
        ----------
        gray : ndarray of uint8, shape (h, w) or (h, w, 3), or Frame
        time : float, optional
            In seconds. A Frame has its own.

        Returns
        -------
        Face or None
        """
        pixels, time = at_hand(gray), frame_time(gray, time)
        with self._lock:
            return self._tracker.update(pixels, time)

    @property
    def others(self) -> list[tuple[int, int, int, int]]:
        """The boxes of the other faces at the last search, largest first."""
        with self._lock:
            return self._tracker.others

    def reset(self) -> None:
        """Forgets the face that it follows."""
        with self._lock:
            self._tracker.reset()


def find_face(image: Any, min_window: float = DEFAULT_MIN_WINDOW) -> Face | None:
    """The main face of a photo: of those that the tracker's searches find, large and central."""
    tracker = _core.Tracker(load_cascade(), landmarker(), core_window(min_window))
    return tracker.update(at_hand(image), None)


def face_in_box(image: Any, box: Iterable[int]) -> Face:
    """The face with this box (x, y, width, height), its landmarks and their confidence."""
    return landmarker().face_in_box(as_gray(image), box)
