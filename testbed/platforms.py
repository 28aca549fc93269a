"""Marks for what Windows lacks, and commands that run on every system."""

import ctypes
import os
import shlex
import subprocess
import sys
from contextlib import contextmanager

import pytest

WINDOWS = sys.platform == "win32"


def needs_posix(what):
    return pytest.mark.skipif(WINDOWS, reason=f"Windows has no {what}")


needs_signals = needs_posix("signals between processes")
needs_wine = pytest.mark.skipif(
    not (WINDOWS and hasattr(ctypes.cdll.ntdll, "wine_get_version")),
    reason="needs Wine; on Windows itself it would lock the screen",
)
needs_fifos = needs_posix("mkfifo")
needs_links = needs_posix("symbolic links for ordinary users")


@contextmanager
def full_disk(room_bytes):
    """The kernel takes this much of a file and then refuses, as it does on a full disk."""
    resource = pytest.importorskip("resource", reason="Windows has no limit on a file's size")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room_bytes, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def is_private(path):
    """Windows has no mode bits: there a file takes the access list of its folder."""
    return WINDOWS or os.stat(path).st_mode & 0o077 == 0  # noqa: PTH116


def python_words(statements, *arguments):
    return [sys.executable, "-I", "-S", "-c", statements, *map(str, arguments)]


def as_typed(words):
    """The command line that a user of this system would type."""
    return (subprocess.list2cmdline if WINDOWS else shlex.join)(list(map(str, words)))
