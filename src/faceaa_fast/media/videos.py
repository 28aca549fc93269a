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
from faceaa_fast.media.decoded import DecodedFrame, deep_samples, orientation_of
from faceaa_fast.media.depth import eight_bit, used_bits
from faceaa_fast.media.frame import UPRIGHT, Frame, Orientation
from faceaa_fast.media.paths import STANDARD_INPUT, is_stream

# Containers that hold their own pictures. Playlists and scripts (hls, dash, concat, sdp, image2)
# would have FFmpeg open whatever they name.
CONTAINERS = (
    "mov,matroska,avi,mpeg,mpegts,mpegvideo,flv,asf,ogg,nut,yuv4mpegpipe,ivf,obu,h264,hevc,m4v,mxf,"
    "dv,gif,apng,mjpeg,mpjpeg,jpeg_pipe,png_pipe,pgm_pipe,ppm_pipe,bmp_pipe,webp_pipe"
)
# PyAV 18 refuses a file whose tags are not UTF-8 unless told otherwise; 19 has no such option.
LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}
WITHIN_LIMIT = {"max_pixels": str(MAX_PIXELS)}
HEADERS_ONLY = {"skip_frame": "all"}
MAX_THREADS = 4  # each holds frames of its own, and more gain little at a phone's sizes
STREAM_PROBE_MICROSECONDS = 200_000  # FFmpeg's own 5 s would use half the identity clock
STREAM_PROBE_BYTES = 32 << 10  # to name the format; on MJPEG, FFmpeg would wait for a whole MiB
FALLBACK_RATE = 25  # FFmpeg's own guess for a stream that states none
REORDERING_SECONDS = 0.5  # a step back of more than this is a new clock, not frames out of order
MISSING_END_SECONDS = 0.5  # a last frame that states no length accounts for less
# Where two whole MPEG-TS recordings are joined, FFmpeg marks a gap this far before a key frame.
JOIN_PACKETS = 2
# Elsewhere FFmpeg guesses the duration from the bit rate, or from a clock that may have wrapped.
STATING_DURATION = ("mov", "matroska", "avi", "flv", "asf", "nut", "ivf", "mxf")

log = logging.getLogger(__name__)


class Damage(Enum):
    CORRUPT = "first damaged"
    CUT_SHORT = "breaks off"


def name_of(path: Path) -> str:
    return "standard input" if str(path) == STANDARD_INPUT else str(path)


def open_video(path: Path, decoding: dict[str, str] = WITHIN_LIMIT) -> InputContainer:
    protocol, address = ("fd", "") if str(path) == STANDARD_INPUT else ("file", path.absolute())
    options = {"protocol_whitelist": protocol, "format_whitelist": CONTAINERS}
    if is_stream(path):
        options["analyzeduration"] = str(STREAM_PROBE_MICROSECONDS)
        options["formatprobesize"] = str(STREAM_PROBE_BYTES)
    try:
        return av.open(
            f"{protocol}:{address}",
            options=dict(decoding),
            container_options=options,
            **LENIENT_TAGS,
        )
    except av.FFmpegError as error:
        raise InputError(
            "not a video or photo in a known format, or cut short before its index"
        ) from error


def video_stream(container: InputContainer) -> av.VideoStream:
    stream = container.streams.best("video")
    if not isinstance(stream, av.VideoStream):
        raise InputError(f"holds no video{', only sound' if container.streams.audio else ''}")
    if stream.codec_context is None:
        raise InputError("its video is in a codec that this build of FFmpeg cannot decode")
    check_size(stream.codec_context.width, stream.codec_context.height)
    stream.codec_context.options = dict(WITHIN_LIMIT)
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


class Showing:
    """How each picture is to be shown, by what the stream has stated so far.

    What a picture states holds until the next key frame, as in H.264 and HEVC."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._decoder, self._orientation = stream.codec_context, UPRIGHT
        overall, coded = stream.sample_aspect_ratio, self._decoder.sample_aspect_ratio
        self._container_aspect = overall if overall != (coded or 1) else None  # it overrules
        self._is_first = True

    def next(self, picture: av.VideoFrame) -> Orientation:
        turn, aspect = orientation_of(picture), self._orientation.pixel_aspect
        if picture.key_frame or self._is_first:
            # The decoder is a few pictures ahead, so it speaks for this one only at a key frame.
            aspect = float(self._container_aspect or self._decoder.sample_aspect_ratio or 1)
            turn, self._is_first = turn or UPRIGHT, False
        if turn:
            self._orientation = turn.with_pixel_aspect(aspect)
        return self._orientation


def pictures(container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame | Damage]:
    """Every picture that can be decoded, with a mark wherever something is wrong."""
    ends: dict[int, int] = {}  # the stated duration is that of the longest track
    join_packets = JOIN_PACKETS if container.format.name == "mpegts" else 0
    index, gap_index = 0, None  # of the video's packets
    try:
        for packet in container.demux():
            if packet.pts is not None:
                end = packet.pts + (packet.duration or 0)
                ends[packet.stream_index] = max(end, ends.get(packet.stream_index, end))
            if packet.stream is not stream:
                continue
            if packet.is_keyframe:
                gap_index = None
            if packet.is_corrupt and gap_index is None:
                gap_index = index
            if gap_index is not None and index - gap_index >= join_packets:
                yield Damage.CORRUPT
            index += 1
            try:
                for picture in stream.decode(packet):
                    yield from (Damage.CORRUPT, picture) if picture.is_corrupt else (picture,)
            except av.FFmpegError:
                yield Damage.CORRUPT
    except av.FFmpegError:
        yield Damage.CUT_SHORT
    if ends and container.format.name.startswith(STATING_DURATION):
        seconds = max(end * (container.streams[at].time_base or 0) for at, end in ends.items())
        if seconds < stated_seconds(container) - MISSING_END_SECONDS:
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
        showing, bits, is_empty = Showing(stream), 8, True
        damage_times: dict[Damage, float] = {}
        for picture in pictures(container, stream):
            if isinstance(picture, Damage):
                damage_times.setdefault(picture, max(times.last, 0))
                continue
            orientation, time, is_empty = showing.next(picture), times.next(picture.time), False
            check_size(orientation.shown_width(picture.width), picture.height)
            if (samples := deep_samples(picture)) is not None:
                bits = max(bits, used_bits(samples))  # so that a dark frame stays dark
            if samples is not None and bits < 16:
                yield Frame(orientation.apply(eight_bit(samples, bits)), time, name)
            else:
                yield DecodedFrame(picture, orientation, time, name)
        if is_empty:
            if not is_stream(path) and str(path) != STANDARD_INPUT:
                with open_video(path, HEADERS_ONLY) as again:
                    video_stream(again)  # raises with the size, which the limit had hidden
            raise InputError(f"no frame of its {stream.codec_context.name} video can be decoded")
        for damage, time in damage_times.items():
            log.warning("%s: %s at %.2f s; what is there was read", name, damage.value, time)
