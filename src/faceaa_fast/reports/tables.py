"""Result tables, for the terminal and as CSV and JSON files."""

import csv
import io
import json
import math
import textwrap
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from faceaa_fast._base.files import StrPath, atomic_writer, write_atomically

MISSING = "-"
NOTE_WIDTH = 100
FORMULA_STARTS = ("=", "+", "-", "@")


@dataclass(frozen=True)
class Cell:
    """Text, with a smaller remark such as an interval, and bold if `strong`."""

    text: str
    remark: str = ""
    strong: bool = False


@dataclass(frozen=True)
class Table:
    """The first `label_columns` columns name the row; the others hold figures."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell | str]]
    note: str = ""
    label_columns: int = 1
    faint_rows: Collection[int] = ()  # figures that are quoted and not measured

    def cells(self) -> list[list[Cell]]:
        return [[c if isinstance(c, Cell) else Cell(c) for c in row] for row in self.rows]


def number(
    value: float,
    interval: tuple[float, float] | None = None,
    *,
    digits: int = 2,
    scale: float = 1.0,
    strong: bool = False,
) -> Cell:
    """An interval gets one decimal at most. One with no width says nothing, and is left out."""

    def text(figure: float, digits: int) -> str:
        return MISSING if math.isnan(figure) else f"{figure * scale:.{digits}f}".replace("inf", "∞")

    ends = interval if interval is not None and interval[0] < interval[1] else ()
    remark = "\N{EN DASH}".join(text(end, min(digits, 1)) for end in ends)
    return Cell(text(value, digits), remark, strong)


def percent(
    share: float, interval: tuple[float, float] | None = None, strong: bool = False
) -> Cell:
    return number(share, interval, scale=100, strong=strong)


def printable(text: str) -> str:
    """Without the control characters by which a name could drive a terminal."""
    return "".join("?" if unicodedata.category(c) in ("Cc", "Cs") else c for c in text)


def terminal_text(table: Table, remarks: bool = False) -> str:
    """Aligned plain text. Remarks follow their figures in brackets, if asked for."""

    def text(cell: Cell) -> str:
        return printable(f"{cell.text} ({cell.remark})" if remarks and cell.remark else cell.text)

    rows = [[text(cell) for cell in row] for row in [map(Cell, table.columns), *table.cells()]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    lines = [
        "  ".join(
            cell.ljust(width) if place < table.label_columns else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]
    note = textwrap.wrap(printable(table.note), NOTE_WIDTH)
    return "\n".join([printable(table.title), *lines, *note, ""])


def _inert(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(FORMULA_STARTS) else value
    return "" if value != value else value


def write_csv(path: StrPath, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Text is quoted, and gets an apostrophe where a spreadsheet would run it as a formula.

    Pass numbers as numbers. NaN and None are left empty."""
    with atomic_writer(path) as file:
        # The byte-order mark is what makes Excel read UTF-8.
        text = io.TextIOWrapper(file, "utf-8-sig", "replace", newline="")
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_inert, columns))
        writer.writerows(map(_inert, row) for row in rows)
        text.detach()


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        finite = value.dtype.kind != "f" or np.isfinite(value).all()
        return value.tolist() if finite else _plain(value.tolist())
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def write_json(path: StrPath, content: Any) -> None:
    """Strict JSON, from NumPy values too: NaN and infinity become null."""
    write_atomically(path, json.dumps(_plain(content), allow_nan=False).encode() + b"\n")
