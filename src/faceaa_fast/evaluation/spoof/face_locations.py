"""A data set's own face boxes: one text file for each video."""

import re
from pathlib import Path

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import read_limited

LIMIT_BYTES = 16 << 20
LIMIT_VALUE = 10**8


def read_face_locations(path: Path) -> dict[int, list[float]]:
    """x, y, width, height by frame number, from 0. A row is `frame x y width height`.

    Without the first column, rows count as frames. A miss is all zeros or no row."""
    if path.is_file() and not path.stat().st_size:
        return {}
    lines = read_limited(path, LIMIT_BYTES).decode("utf-8-sig", "replace").splitlines()
    boxes: dict[int, list[float]] = {}
    columns = rows = 0
    for number, line in enumerate(lines, 1):
        text = line.partition("#")[0].replace('"', "").strip(" \t,;")
        if not text:
            continue
        cells = re.split(r" ?[,;] ?| ", " ".join(text.split()))
        columns = columns or len(cells)
        if not rows and [cell[:1].lower() for cell in cells[-4:]] == [*"xywh"]:
            continue
        try:
            values = [float(cell) for cell in cells]
        except ValueError:
            values = []
        if (
            len(values) != columns
            or columns not in (4, 5)
            or not all(abs(v) < LIMIT_VALUE for v in values)
        ):
            raise InputError(
                f"{path}, line {number}: {line[:60]!r} is not `frame x y width height`"
            )
        frame, box, rows = values[0] if columns == 5 else rows, values[-4:], rows + 1
        if not any(box):
            continue
        if frame < 0 or frame % 1 or boxes.setdefault(int(frame), box) != box:
            raise InputError(
                f"{path}, line {number}: frame {frame:g} is impossible, or has two boxes"
            )
    return boxes
