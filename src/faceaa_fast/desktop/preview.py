"""The camera's picture in a terminal, over one line of text."""

import math
import shutil
import sys
from collections.abc import Iterable, Iterator
from typing import Self, TextIO

import numpy as np

from faceaa_fast._base.images import Pixels
from faceaa_fast.media import Frame

MAX_ROWS = 18
REDRAW_SECONDS = 0.1
# The 256-colour palette, which nearly every terminal has, ends in 24 greys.
FIRST_GREY, GREYS = 232, 24
PLAIN, CLEAR_BELOW, HIDE_CURSOR, SHOW_CURSOR = "\x1b[0m", "\x1b[J", "\x1b[?25l", "\x1b[?25h"


def picture_lines(gray: Pixels, columns: int, rows: int) -> list[str]:
    """As in a mirror, with two pixels to each character."""
    import cv2  # not before the camera is opened, which silences OpenCV's own warnings

    scale = min(columns / gray.shape[1], 2 * rows / gray.shape[0])
    size = max(int(gray.shape[1] * scale), 1), 2 * max(int(gray.shape[0] * scale / 2), 1)
    small = cv2.resize(gray, size, interpolation=cv2.INTER_AREA)[:, ::-1]
    shades = (FIRST_GREY + small.astype(np.int32) * GREYS // 256).tolist()
    return [
        "".join(f"\x1b[38;5;{a};48;5;{b}m▀" for a, b in zip(upper, lower, strict=True)) + PLAIN
        for upper, lower in zip(shades[::2], shades[1::2], strict=True)
    ]


class Preview:
    """It wipes the picture at the end. Anything but a terminal is sent the text alone."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._caption = stream, ""
        self._draws = stream.isatty() and stream.encoding.lower() == "utf-8"

    def __enter__(self) -> Self:
        if self._draws and sys.platform == "win32":
            from colorama import just_fix_windows_console

            just_fix_windows_console()
        return self

    def __exit__(self, *_: object) -> None:
        if self._draws:
            print(PLAIN, CLEAR_BELOW, SHOW_CURSOR, sep="", end="", file=self._stream, flush=True)

    def say(self, caption: str) -> None:
        if caption != self._caption and not self._draws:
            print(caption, file=self._stream, flush=True)
        self._caption = caption

    def showing(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        next_time = -math.inf
        for frame in frames:
            if self._draws and frame.time >= next_time:
                next_time = frame.time + REDRAW_SECONDS
                self._draw(frame.gray)
            yield frame

    def _draw(self, gray: Pixels) -> None:
        """Leaves the cursor at the picture's top, so that the next one is drawn over it."""
        columns, rows = shutil.get_terminal_size()
        lines = picture_lines(gray, columns - 1, min(MAX_ROWS, rows - 3))
        text = "\n".join([*lines, self._caption[: columns - 1]])
        self._stream.write(f"{HIDE_CURSOR}{text}{CLEAR_BELOW}\r\x1b[{len(lines)}A")
        self._stream.flush()
