"""Writes frames as a video."""

import itertools
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import StrPath, atomic_writer
from faceaa_fast._base.images import as_pixels

H264 = "h264", {"crf": "18", "preset": "veryfast"}  # 18 is about where losses stop being visible
VP9 = "libvpx-vp9", {"crf": "24", "b": "0", "deadline": "realtime", "cpu-used": "8"}
FORMATS = {
    ".mp4": ("mp4", *H264),
    ".mov": ("mov", *H264),
    ".mkv": ("matroska", *H264),
    ".webm": ("webm", *VP9),
}
TICKS_PER_SECOND = 90_000  # MPEG's clock, which the usual frame rates divide
NOMINAL_RATE = 30  # only a hint to the encoder, where frames bring their own times


def write_video(
    path: StrPath, frames: Iterable[Any], fps: float | None = None, *, comment: str = ""
) -> None:
    """Encodes grey arrays, BGR arrays or Frames. The file appears only once it is whole.

    Without `fps`, each Frame keeps its own time. An odd side gains one repeated row or column."""
    import av

    if Path(path).suffix.lower() not in FORMATS:
        raise InputError(f"{path}: a video's name must end in one of {', '.join(FORMATS)}")
    if fps is not None and not 0 < fps < math.inf:
        raise InputError(f"fps must be above 0; got {fps}")
    container_name, codec, options = FORMATS[Path(path).suffix.lower()]
    remaining = iter(frames)
    first = next(remaining, None)
    if first is None:
        raise InputError(f"{path}: there are no frames to write")
    if fps is None and not hasattr(first, "time"):
        raise InputError("arrays carry no time: give fps")

    with (
        atomic_writer(path) as file,
        encoding(path),
        av.open(file, "w", container_name) as container,
    ):
        if comment:
            container.metadata["comment"] = comment
        rate = Fraction(fps or NOMINAL_RATE).limit_denominator(1001)
        stream = container.add_stream(codec, rate, options)
        assert isinstance(stream, av.VideoStream)
        encoder = stream.codec_context
        encoder.height, encoder.width = even_sided(first).shape[:2]
        encoder.time_base = time_base = Fraction(1, TICKS_PER_SECOND)
        tick = -1
        for index, frame in enumerate(itertools.chain([first], remaining)):
            pixels = even_sided(frame)
            picture = av.VideoFrame.from_ndarray(pixels, "gray" if pixels.ndim == 2 else "bgr24")
            picture = picture.reformat(
                format="yuv420p",
                src_color_range="JPEG",
                dst_color_range="MPEG",
                dst_colorspace="ITU601",
            )
            seconds = index / fps if fps else frame.time
            tick = max(tick + 1, round(seconds * TICKS_PER_SECOND))
            picture.pts, picture.time_base = tick, time_base
            container.mux(stream.encode(picture))
        container.mux(stream.encode())


@contextmanager
def encoding(path: StrPath) -> Iterator[None]:
    import av

    try:
        yield
    except av.FFmpegError as error:
        cause = f"this format cannot hold frames of that size or timing ({error.strerror})"
        raise InputError(f"{path}: {cause}") from error


def even_sided(frame: Any) -> Any:
    pixels = as_pixels(getattr(frame, "color", frame))
    padding = [(0, side % 2) for side in pixels.shape[:2]] + [(0, 0)] * (pixels.ndim - 2)
    return np.pad(pixels, padding, "edge") if np.any(padding) else pixels
