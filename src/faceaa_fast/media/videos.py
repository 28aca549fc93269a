"""Video files and streams, decoded by FFmpeg, which is let open nothing but the source itself."""

import logging
import os
import sys
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from faceaa_fast._base.errors import InputError, naming
from faceaa_fast._base.images import check_size
from faceaa_fast._core import MAX_PIXELS
from faceaa_fast.media.decoded import DecodedFrame, orientation_of
from faceaa_fast.media.frame import Frame
from faceaa_fast.media.paths import STANDARD_INPUT, is_stream

# Containers that hold their own pictures. Playlists and scripts (hls, dash, concat, sdp, image2)
# would have FFmpeg open whatever they name.
CONTAINERS = (
    "mov,matroska,avi,mpeg,mpegts,mpegvideo,flv,asf,ogg,nut,yuv4mpegpipe,ivf,obu,h264,hevc,m4v,mxf,"
    "dv,gif,apng,mjpeg,mpjpeg,jpeg_pipe,png_pipe,pgm_pipe,ppm_pipe,bmp_pipe,webp_pipe"
)
# PyAV 18 refuses a file whose tags are not UTF-8 unless told otherwise; 19 has no such option.
LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}
MAX_THREADS = 4  # each holds frames of its own, and more gain little at a phone's sizes
STREAM_PROBE_MICROSECONDS = 200_000  # FFmpeg's own 5 s would use half the identity clock
STREAM_PROBE_BYTES = 32 << 10  # to name the format; on MJPEG, FFmpeg would wait for a whole MiB
FALLBACK_RATE = 25  # FFmpeg's own guess for a stream that states none
REORDERING_SECONDS = 0.5  # a step back of more than this is a new clock, not frames out of order
MISSING_END_SECONDS = 0.5  # frames stored out of order account for less

log = logging.getLogger(__name__)


class Damage(Enum):
    CORRUPT = "first damaged"
    CUT_SHORT = "breaks off"


def name_of(path: Path) -> str:
    return "standard input" if str(path) == STANDARD_INPUT else str(path)


def open_video(path: Path) -> InputContainer:
    protocol, address = ("fd", "") if str(path) == STANDARD_INPUT else ("file", path.absolute())
    options = {"protocol_whitelist": protocol, "format_whitelist": CONTAINERS}
    if is_stream(path):
        options["analyzeduration"] = str(STREAM_PROBE_MICROSECONDS)
        options["formatprobesize"] = str(STREAM_PROBE_BYTES)
    try:
        return av.open(
            f"{protocol}:{address}",
            options={"max_pixels": str(MAX_PIXELS)},
            container_options=options,
            **LENIENT_TAGS,
        )
    except av.FFmpegError as error:
        raise InputError(
            "not a video or photo in a known format, or cut short before its index"
        ) from error


def video_stream(container: InputContainer) -> av.VideoStream:
    stream = container.streams.best("video")
    if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
        raise InputError("holds no video that can be decoded")
    check_size(stream.codec_context.width, stream.codec_context.height)
    stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
    return stream


def stated_seconds(container: InputContainer) -> float:
    return (container.duration or 0) / av.time_base


def stated_frame_count(path: Path) -> int:
    with naming(path), open_video(path) as container:
        stream = video_stream(container)
        rate = stream.average_rate or FALLBACK_RATE
        return stream.frames or round(stated_seconds(container) * rate)


class Timestamps:
    """A file's own timestamps, from 0 and always rising."""

    def __init__(self, period_seconds: float) -> None:
        self.period_seconds = period_seconds
        self.last = -period_seconds
        self._stamp: float | None = None
        self._offset = 0.0

    def next(self, stamp: float | None) -> float:
        if stamp is None:
            self.last += self.period_seconds
            return self.last
        if self._stamp is None or stamp == self._stamp or stamp < self._stamp - REORDERING_SECONDS:
            self._offset = self.last + self.period_seconds - stamp
        self._stamp = stamp
        self.last = max(stamp + self._offset, self.last + 1e-6)
        return self.last


def pictures(container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame | Damage]:
    """Every picture that can be decoded, with a mark wherever something is wrong."""
    last_packets = {}  # of every track, since the stated duration is that of the longest
    try:
        for packet in container.demux():
            if packet.pts is not None:
                last_packets[packet.stream_index] = packet
            if packet.stream is not stream:
                continue
            try:
                if packet.is_corrupt:
                    yield Damage.CORRUPT
                for picture in stream.decode(packet):
                    yield from (Damage.CORRUPT, picture) if picture.is_corrupt else (picture,)
            except av.FFmpegError:
                yield Damage.CORRUPT
    except av.FFmpegError:
        yield Damage.CUT_SHORT
    ends = [((p.pts or 0) + (p.duration or 0)) * p.time_base for p in last_packets.values()]
    if ends and max(ends) < stated_seconds(container) - MISSING_END_SECONDS:
        yield Damage.CUT_SHORT


def usable_cores() -> int:
    """A process may be confined to fewer than the machine has, and more threads only take turns."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def video_frames(path: Path, threads: int | None = None) -> Iterator[Frame]:
    name = name_of(path)
    with naming(name), open_video(path) as container:
        stream = video_stream(container)
        # Frame threads hold pictures back, which a live stream cannot afford.
        stream.codec_context.thread_type = "SLICE" if is_stream(path) else "AUTO"
        stream.codec_context.thread_count = threads or min(MAX_THREADS, usable_cores())
        times = Timestamps(1 / float(stream.guessed_rate or FALLBACK_RATE))
        orientation = None
        damage_times: dict[Damage, float] = {}
        for picture in pictures(container, stream):
            if isinstance(picture, Damage):
                damage_times.setdefault(picture, max(times.last, 0))
                continue
            check_size(picture.width, picture.height)
            orientation = orientation or orientation_of(picture)
            yield DecodedFrame(picture, orientation, times.next(picture.time), name)
        if orientation is None:
            raise InputError("no frame of it can be decoded")
        for damage, time in damage_times.items():
            log.warning("%s: %s at %.2f s; what is there was read", name, damage.value, time)
