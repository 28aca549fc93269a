"""A frame that stays in the decoder's own format until its pixels are asked for."""

import math
import re
import threading
from functools import cache

import numpy as np
from av import VideoFrame
from av.video.reformatter import ColorRange, VideoReformatter

from faceaa_fast import _core
from faceaa_fast._base.images import Pixels
from faceaa_fast.media.frame import UPRIGHT, Frame, Orientation

# Pixel formats whose first plane is luma alone, in the low bits of little-endian samples.
PLANAR_LUMA = re.compile(r"(?:yuv[aj]?4\d\dp|gray|nv\d\d)(?:(9|1[0-6])le)?")


class Converter(threading.local):
    """Keeps FFmpeg's conversion tables from one frame to the next."""

    def __init__(self) -> None:
        self.reformat = VideoReformatter().reformat


CONVERTER = Converter()


@cache
def luma_bits(pixel_format: str) -> int | None:
    planar = PLANAR_LUMA.fullmatch(pixel_format)
    return int(planar[1] or 8) if planar else None


def is_limited_range(picture: VideoFrame) -> bool:
    if picture.color_range == ColorRange.UNSPECIFIED:
        return not picture.format.name.startswith(("yuvj", "gray"))
    return picture.color_range == ColorRange.MPEG


def orientation_of(picture: VideoFrame) -> Orientation:
    """From the whole display matrix: `picture.rotation` alone loses the mirroring."""
    matrix = picture.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return UPRIGHT
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    mirrored = a * d < b * c
    quarter_turns = round(math.atan2(b, -a if mirrored else a) / (math.pi / 2))
    return Orientation(quarter_turns % 4 * 90, mirrored)


class DecodedFrame(Frame):
    def __init__(
        self, picture: VideoFrame, orientation: Orientation, time: float, source: str
    ) -> None:
        self.time, self.source = time, source
        self.has_color = not picture.format.name.startswith("gray")
        self._picture, self._orientation = picture, orientation

    def _make_gray(self) -> Pixels:
        picture = self._picture
        bits = luma_bits(picture.format.name)
        if bits is None or picture.planes[0].line_size < 0:
            bits, limited, picture = 8, False, self._converted("gray")
        else:
            limited = is_limited_range(picture)
        plane = picture.planes[0]
        return _core.upright(
            plane, plane.width, plane.height, plane.line_size, bits, limited, *self._orientation
        )

    def _make_color(self) -> Pixels:
        pixels = np.ascontiguousarray(self._converted("bgr24").to_ndarray(), np.uint8)
        return self._orientation.apply(pixels)

    def _converted(self, pixel_format: str) -> VideoFrame:
        picture = self._picture
        return CONVERTER.reformat(
            picture,
            format=pixel_format,
            src_color_range=ColorRange.MPEG if is_limited_range(picture) else ColorRange.JPEG,
            dst_color_range=ColorRange.JPEG,
        )
