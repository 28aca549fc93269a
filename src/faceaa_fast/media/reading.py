"""`read_frames`: one way in for every kind of source."""

import copy
import math
import os
import sys
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import StrPath
from faceaa_fast._base.progress import progress
from faceaa_fast.media.frame import ROTATIONS, Frame, turned
from faceaa_fast.media.kinds import is_photo
from faceaa_fast.media.paths import (
    STANDARD_INPUT,
    expand,
    holds_photo,
    is_camera,
    is_stream,
    opening,
)

STILLS_PER_SECOND = 30.0  # folders and lists of frames are mostly cut from phone video


def read_frames(
    source: Any, *, fps: float = STILLS_PER_SECOND, threads: int | None = None, rotate: int = 0
) -> Generator[Frame, None, None]:
    """Reads the upright frames of a source, with times in seconds from 0.

    Parameters
    ----------
    source : path, str, ndarray or iterable
        A video, a photo, a folder, ``camera:N``, a video device, ``-`` for standard input, or an
        array (one image, or a stack of them). Those of an iterable play one after another.
    fps : float
        The rate of photos and arrays, which carry no time.
    threads : int, optional
        For the video decoder.
    rotate : {0, 90, 180, 270}
        Turns each frame clockwise by these degrees, after any turn that it states.

    Returns
    -------
    iterator of Frame
        A camera gives its newest frame each time, and raises InputError when it fails.

    Examples
    --------
    >>> import numpy as np
    >>> [frame.time for frame in read_frames(np.zeros((3, 48, 64), np.uint8), fps=2)]
    [0.0, 0.5, 1.0]
    """
    if not 0 < fps < math.inf:
        raise InputError(f"fps must be above 0; got {fps}")
    if rotate not in ROTATIONS:
        raise InputError(f"rotate must be 0, 90, 180 or 270; got {rotate!r}")
    start, stills = 0.0, 0
    for part in parts_of(source):
        time = start + stills / fps
        if isinstance(part, Path) and (photo := photo_in(part, time)):
            stills += 1
            yield turned(photo, rotate)
        elif isinstance(part, Path):
            for frame in moving_frames(part, threads):
                frame.time += time
                start, stills = frame.time, 1
                yield turned(frame, rotate)
        elif isinstance(part, Frame) and part.time >= time - 0.999 / fps:
            start, stills = part.time, 1
            yield turned(part, rotate)
        else:
            stills += 1
            yield turned(still_frame(part, time), rotate)


def parts_of(source: Any) -> Iterator[Any]:
    """Single files, cameras, images and frames."""
    if isinstance(source, str | os.PathLike):
        yield from expand(source)
    elif isinstance(source, np.ndarray):
        is_stack = source.ndim == 4 or (source.ndim == 3 and source.shape[2] > 4)
        yield from source if is_stack and len(source) else [source]
    elif isinstance(source, Iterable) and not isinstance(source, bytes | bytearray):
        for item in source:
            yield from parts_of(item)
    else:
        yield source


def photo_in(path: Path, time: float) -> Frame | None:
    """None if it is a moving source. A photo's name is trusted at first, to open it only once."""
    if not (is_photo(path) or holds_photo(path)):
        return None
    from faceaa_fast.media.photos import read_photo

    try:
        with opening(path):
            return read_photo(str(path), time)
    except InputError:
        if holds_photo(path):
            raise
        return None


def still_frame(part: Any, time: float) -> Frame:
    if isinstance(part, Frame):
        moved = copy.copy(part)
        moved.time = time
        return moved
    return Frame(part, time)


def moving_frames(path: Path, threads: int | None) -> Iterator[Frame]:
    if is_camera(path):
        from faceaa_fast.media.cameras import camera_frames

        return camera_frames(str(path))
    from faceaa_fast.media.videos import video_frames

    return video_frames(path, threads)


def frames_with_progress(
    source: StrPath, label: str, fps: float = STILLS_PER_SECOND, rotate: int = 0
) -> Iterable[Frame]:
    """`read_frames` under a progress bar, where there is a terminal to show one."""
    total = expected_frame_count(source) if sys.stderr.isatty() else None
    return progress(read_frames(source, fps=fps, rotate=rotate), label, total)


def expected_frame_count(source: StrPath) -> int | None:
    """What the files say of themselves, for a progress bar; None for a live source."""
    if is_camera(source) or is_stream(source) or os.fspath(source) == STANDARD_INPUT:
        return None
    paths = expand(source)
    if all(map(is_photo, paths)):
        return len(paths)
    from faceaa_fast.media.videos import stated_frame_count

    return sum(1 if holds_photo(path) else stated_frame_count(path) for path in paths) or None
