"""Reading within a size limit, and writing so that a file is either the old one or the new."""

import math
import os
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from faceaa_fast._base.errors import InputError

StrPath = str | os.PathLike[str]

BUNDLED = Path(__file__).parents[1] / "data"
MARK_REACH_BYTES = 1 << 16  # file formats keep their comments this near to one end or the other
# Windows cannot replace a file while a reader, an indexer or a virus scanner has it open.
REPLACING_TRIES, REPLACING_PAUSE_SECONDS = (100 if sys.platform == "win32" else 1), 0.02


def past_limit(size_bytes: int, limit_bytes: int) -> str:
    """The cause of a refusal. A pipe's size is not known, and is given as 0."""
    size = f", at {math.ceil(10 * size_bytes / 2**20) / 10:,.1f} MiB" if size_bytes else ""
    return f"larger than the limit of {limit_bytes >> 20} MiB{size}"


def read_limited(path: StrPath, limit_bytes: int) -> bytes:
    """The content of a file that is neither empty nor over the limit."""
    with open(path, "rb") as file:  # noqa: PTH123 - making a Path takes as long as a small read
        size = os.fstat(file.fileno()).st_size  # 0 for a pipe or a device
        oversized = size > limit_bytes
        content = b"" if oversized else file.read(size or limit_bytes + 1)
    if oversized or len(content) > limit_bytes:
        raise InputError(f"{path}: {past_limit(size, limit_bytes)}")
    if not content:
        raise InputError(f"{path}: the file is empty")
    return content


def check_writable(path: StrPath) -> None:
    """Refuses an output that cannot be written, so that no long work is done for nothing."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"{path}: is a folder or a device; name a file")
    if not target.parent.is_dir():
        raise InputError(f"{path}: its folder does not exist")
    if not os.access(target.parent, os.W_OK):
        raise InputError(f"{path}: its folder is not writable")


def is_replaceable(path: StrPath, mark: str) -> bool:
    """Whether the file is missing, empty, or an earlier output that has `mark` near either end."""
    if not Path(path).exists():
        return True
    with Path(path).open("rb") as file:
        head = file.read(MARK_REACH_BYTES)
        file.seek(-len(head), os.SEEK_END)
        return not head or mark.encode() in head + file.read()


def companion_prefix(target: Path) -> str:
    """Of the hidden files beside `target`; short, since its own name may be as long as any can."""
    return f".faceaa-{zlib.crc32(os.fsencode(target.name)):08x}-"


def replace(target: Path, temporary: Path) -> None:
    for _ in range(REPLACING_TRIES - 1):
        with suppress(PermissionError):
            temporary.replace(target)
            return
        time.sleep(REPLACING_PAUSE_SECONDS)
    temporary.replace(target)


@contextmanager
def atomic_writer(path: StrPath, *, overwrite: bool = True) -> Iterator[IO[bytes]]:
    """A file, readable by its owner alone, that takes the place of `path` once it is whole."""
    check_writable(path)
    target = Path(path).resolve()
    temporary = None
    try:
        handle, name = tempfile.mkstemp(
            prefix=companion_prefix(target), suffix=".part", dir=target.parent
        )
        temporary = Path(name)
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(handle)
        if not overwrite:
            with suppress(OSError):  # a link cannot replace anything, but FAT has no links
                target.hardlink_to(temporary)
                return
            if target.exists():
                raise InputError(f"{path}: exists already")
        replace(target, temporary)
    except OSError as error:
        if temporary and error.filename not in (None, temporary, str(temporary)):
            raise  # about another file, which the caller was reading
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from error
    finally:
        if temporary:
            temporary.unlink(missing_ok=True)


def write_atomically(path: StrPath, content: bytes, *, overwrite: bool = True) -> None:
    with atomic_writer(path, overwrite=overwrite) as file:
        file.write(content)


@contextmanager
def exclusively(path: StrPath) -> Iterator[None]:
    """Makes processes take turns to read, change and write back a file."""
    from filelock import FileLock

    check_writable(path)
    target = Path(path).resolve()
    # The file itself is replaced on each write, so it cannot carry the lock.
    lock = target.with_name(f"{companion_prefix(target)}lock")
    with FileLock(lock, mode=0o600):
        for left_by_a_kill in target.parent.glob(f"{companion_prefix(target)}*.part"):
            left_by_a_kill.unlink(missing_ok=True)
        yield
