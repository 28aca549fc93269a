"""What kind of source a name stands for, and the files of a folder."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import StrPath

STANDARD_INPUT = "-"
CAMERA_PREFIX = "camera:"
NUMBER = re.compile(r"(\d{1,99})")
PHOTO_SUFFIX = re.compile(
    r"\.(jpe?g|jpe|jfif|mpo|png|bmp|tiff?|webp|p[bgpn]m|hei[cf]|hif|avif|jp2)"
)
VIDEO_SUFFIX = re.compile(
    r"\.(mp4|m4v|mov|qt|3g[p2]|mkv|webm|avi|mpe?g|m2v|vob|m2?ts|ts|flv|wmv|asf|og[gv]|nut|y4m|ivf"
    r"|h26[45]|hevc|mjpe?g|mxf|dv|gif)"
)


def suffix_of(path: StrPath) -> str:
    return os.path.splitext(path)[1].lower()  # noqa: PTH122 - far quicker, and run on every frame


def is_photo(path: StrPath) -> bool:
    """Whether the name ends as a photo's does, in either case."""
    return bool(PHOTO_SUFFIX.fullmatch(suffix_of(path)))


def is_video(path: StrPath) -> bool:
    return bool(VIDEO_SUFFIX.fullmatch(suffix_of(path)))


def is_camera(source: StrPath) -> bool:
    """`camera:N` or a video device, whether or not it is plugged in."""
    name = os.fspath(source)
    return name.startswith(CAMERA_PREFIX) or os.path.realpath(name).startswith(
        ("/dev/video", "/dev/v4l/")
    )


def is_stream(source: StrPath) -> bool:
    """Standard input or a named pipe, unless a plain file stands behind it."""
    if os.fspath(source) == STANDARD_INPUT:
        return not Path("/dev/stdin").is_file()
    return Path(source).is_fifo()


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts s2 before s10."""
    parts = NUMBER.split(name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def natural_key(path: Path) -> tuple[list[str | int], str]:
    return natural_order(path.stem)[0], path.name


def expand(source: StrPath) -> list[Path]:
    """The photos and videos directly inside a folder, `frame2` before `frame10`.

    Hidden files and other kinds are left out. Anything but a folder stands for itself."""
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
    if not files:
        hint = "; name one of the folders inside it" if any(map(os.path.isdir, visible)) else ""
        raise InputError(f"{source}: the folder holds no photo or video{hint}")
    return sorted(files, key=natural_key)


@contextmanager
def opening(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def check_readable(path: Path) -> None:
    if path.is_fifo():  # opening one would take its writer's place in the queue
        return
    with opening(path), path.open("rb") as file:
        empty = not file.read(1)
    if empty:
        raise InputError(f"{path}: the file is empty")
