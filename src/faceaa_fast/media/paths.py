"""What kind of source a name stands for, and the files of a folder."""

import logging
import os
import re
import stat
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import StrPath
from faceaa_fast.media import kinds
from faceaa_fast.media.kinds import is_photo, is_video

STANDARD_INPUT = "-"
CAMERA_PREFIX = "camera:"
NUMBER = re.compile(r"(\d{1,99})")
MOST_KINDS_NAMED = 8
ADVICE = "convert to JPEG, PNG or MP4"

log = logging.getLogger(__name__)


def is_camera(source: StrPath) -> bool:
    """`camera:N` or a video device, whether or not it is plugged in."""
    name = os.fspath(source)
    return name.startswith(CAMERA_PREFIX) or os.path.realpath(name).startswith(
        ("/dev/video", "/dev/v4l/")
    )


def is_stream(source: StrPath) -> bool:
    """Standard input or a named pipe, unless a plain file stands behind it."""
    if os.fspath(source) == STANDARD_INPUT:
        with opening("standard input"):
            return not stat.S_ISREG(os.fstat(0).st_mode)
    return Path(source).is_fifo()


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts s2 before s10."""
    parts = NUMBER.split(name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def natural_key(path: Path) -> tuple[list[str | int], str]:
    return natural_order(path.stem)[0], path.name


def tally(kinds_of_files: Iterable[str | None]) -> str:
    counts = Counter(sorted(filter(None, kinds_of_files))).most_common(MOST_KINDS_NAMED)
    return ", ".join(f"{count} {kind}" for kind, count in counts)


@lru_cache
def warn_once(sentence: str) -> None:
    """A command lists a folder several times: to check its output, to count and to read."""
    log.warning("%s", sentence)


def expand(source: StrPath) -> list[Path]:
    """The photos and videos directly inside a folder, `frame2` before `frame10`.

    Hidden files and other kinds are left out, with a warning if they are pictures. Anything but
    a folder stands for itself."""
    if not os.fspath(source):
        raise InputError("the name of a source is empty")
    folder = source if isinstance(source, Path) else Path(source)
    if os.fspath(source).startswith("~/"):
        folder = folder.expanduser()
    if not folder.is_dir():
        return [folder]
    visible = [entry for entry in os.scandir(folder) if not entry.name.startswith(".")]
    named = [entry for entry in visible if is_photo(entry.name) or is_video(entry.name)]
    files = [folder / entry.name for entry in named if not entry.is_dir()]
    names = [entry.name for entry in visible]
    if not files:
        kinds_held = tally(kinds.unread_kind(name) or kinds.suffix_of(name) for name in names)
        hint = f", only kinds that are not read: {kinds_held}" if kinds_held else ""
        hint += "; name one of the folders inside it" if any(map(os.path.isdir, visible)) else ""
        raise InputError(f"{source}: the folder holds no photo or video{hint}")
    if left_out := tally(map(kinds.unread_kind, names)):
        warn_once(f"{folder}: left out kinds that are not read: {left_out}; {ADVICE}")
    return sorted(files, key=natural_key)


@contextmanager
def opening(path: StrPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def holds_photo(path: Path) -> bool:
    """By the file's first bytes, so that a wrong name does no harm.

    Raises InputError for a file that cannot be opened, is empty or is of a kind not read."""
    # Opening a pipe would take its writer's place in the queue.
    if str(path) == STANDARD_INPUT or (not path.is_file() and (is_camera(path) or path.is_fifo())):
        return is_photo(path)
    with opening(path), path.open("rb") as file:
        start = file.read(kinds.SIGNATURE_BYTES)
    if not start:
        raise InputError(f"{path}: the file is empty")
    if kind := kinds.unread_kind(path):  # first, or a raw file would pass for a TIFF
        raise InputError(f"{path}: {kind} files are not read; {ADVICE}")
    found = kinds.photo_format(start)
    return found is not None if is_photo(path) else found in kinds.NEVER_VIDEO
