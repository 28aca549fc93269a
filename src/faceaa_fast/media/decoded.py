"""A frame that stays in the decoder's own format until its pixels are asked for."""

import math
import re
import threading
from functools import cache

import numpy as np
from av import VideoFrame
from av.sidedata.sidedata import SideDataContainer
from av.video.reformatter import ColorRange, VideoReformatter
from numpy.typing import NDArray

from faceaa_fast import _core
from faceaa_fast._base.images import Pixels
from faceaa_fast.media.frame import Frame, Orientation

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


def orientation_of(picture: VideoFrame) -> Orientation | None:
    """From the whole display matrix, if it has one: `picture.rotation` loses the mirroring."""
    # `picture.side_data` makes a reference cycle, which would keep the pixels until a collection.
    matrix = SideDataContainer(picture).get("DISPLAYMATRIX")  # type: ignore[call-arg]
    if matrix is None:
        return None
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    mirrored = a * d < b * c
    quarter_turns = round(math.atan2(b, -a if mirrored else a) / (math.pi / 2))
    return Orientation(quarter_turns % 4 * 90, mirrored)


def deep_samples(picture: VideoFrame) -> NDArray[np.uint16] | None:
    """Grey or BGR, if the format has 16 bits, which a sensor may leave partly unused."""
    name = picture.format.name
    if name.startswith(("gray16", "ya16")):
        return np.asarray(picture.to_ndarray(format="gray16le"), np.uint16)
    if name.startswith(("rgb48", "bgr48", "rgba64", "bgra64", "gbrp16", "gbrap16")):
        return np.asarray(picture.to_ndarray(format="rgb48le")[..., ::-1], np.uint16)
    return None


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
        samples = plane, plane.width, plane.height, plane.line_size, bits, limited
        rotation, mirrored, pixel_aspect = self._orientation
        if pixel_aspect != 1:
            return self._orientation.apply(_core.upright(*samples))
        return _core.upright(*samples, rotation, mirrored)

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
