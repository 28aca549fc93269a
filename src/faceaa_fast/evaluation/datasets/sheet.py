"""Reads a table of text as spreadsheets save it and as people type it."""

import csv
import io
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import StrPath, read_limited
from faceaa_fast.evaluation.datasets.names import folded

LIMIT_BYTES = 64 << 20
HEADER_WITHIN_ROWS = 50
SEPARATORS = ",;\t|"
ENCODINGS = ["utf-8", "cp1252"]  # without a byte-order mark; the second is Excel's plain "CSV"
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
FAILED_FORMULA = re.compile(r"#(N/A|NAME\?|(REF|VALUE|NUM|NULL|DIV/0)!)")
INVISIBLE = dict.fromkeys(map(ord, "\0\ufeff\u200b\u200e\u200f\u202a\u202c\u2060"))


@dataclass(frozen=True)
class Row:
    """One row's cells by column name. An optional column that the sheet lacks reads as ""."""

    sheet: Path
    number: int  # as the spreadsheet shows it
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells[column]

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.sheet}, row {self.number}: {cause}")

    def path(self, column: str = "path") -> Path:
        """The existing file or folder that a cell names, from the sheet's own folder."""
        written = self[column]
        for spelling in (written, written.replace("\\", "/")):
            if found := _locate(self.sheet.parent / os.path.expanduser(spelling)):  # noqa: PTH111
                return found
        raise self.error(f"no such file: {written} (paths start from the folder of this file)")


def _locate(path: Path) -> Path | None:
    """`path`, or the one file that Windows or macOS, blind to case and accent form, would open."""
    if os.path.exists(path):  # noqa: PTH110 (False, not an error, for an impossible name)
        return path
    folder = _locate(path.parent) if path.parent != path else None
    if folder is None or not folder.is_dir():
        return None
    matches = _listing(folder.absolute(), folder.stat().st_mtime_ns).get(folded(path.name), [])
    return folder / matches[0] if len(matches) == 1 else None


@lru_cache(maxsize=256)
def _listing(folder: Path, changed_at: int) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for entry in folder.iterdir():
        names.setdefault(folded(entry.name), []).append(entry.name)
    return names


def _records(text: str, separator: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            yield number, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise InputError(f"{path}, row {number + 1}: {error}; is a quote left open?") from error


def _names(cells: Sequence[str], aliases: Mapping[str, str]) -> list[str]:
    names = (re.sub(r"[\W_]+", "_", folded(cell)).strip("_") for cell in cells)
    return [aliases.get(name, name) for name in names]


def _find_header(
    text: str, path: Path, required: Sequence[str], aliases: Mapping[str, str]
) -> tuple[str, int, list[str]]:
    """The separator, the row number and the column names."""
    candidates = [
        (separator, number, _names(cells, aliases))
        for separator in SEPARATORS
        for number, cells in islice(
            _records(text[: csv.field_size_limit()], separator, path), HEADER_WITHIN_ROWS
        )
    ]
    best = max(candidates, key=lambda row: len({*required} & {*row[2]}), default=("", 0, []))
    missing = [name for name in required if name not in best[2]]
    if len(missing) == len(required):
        raise InputError(f"{path}: no header row with the columns {', '.join(required)}")
    if missing:
        raise InputError(f"{path}, row {best[1]}: the header lacks {', '.join(missing)}")
    return best


def read_sheet(
    path: StrPath,
    required: Sequence[str],
    optional: Sequence[str] = (),
    aliases: Mapping[str, str] | None = None,
) -> list[Row]:
    """The rows under the header, as trimmed text; every required cell is filled.

    Column names are given in lower case with underscores, and `aliases` maps other names to
    them. Other columns, empty rows, `#` comments and anything above the header are passed over."""
    from bs4 import UnicodeDammit

    path, aliases = Path(path), aliases or {}
    if path.suffix.lower() in WORKBOOKS:
        raise InputError(f"{path}: a workbook; save the sheet as CSV UTF-8")
    decoded = UnicodeDammit(read_limited(path, LIMIT_BYTES), user_encodings=ENCODINGS)
    text = (decoded.unicode_markup or "").translate(INVISIBLE)
    separator, header_number, header = _find_header(text, path, required, aliases)
    wanted = [*required, *optional]
    for name in wanted:
        if header.count(name) > 1:
            raise InputError(f"{path}, row {header_number}: two columns give the {name}")
    rows = []
    for number, cells in islice(_records(text, separator, path), header_number, None):
        comment = any(cells) and cells[0].startswith("# ")
        if not any(cells) or comment or _names(cells, aliases) == header:
            continue
        by_name = dict(zip(header, cells, strict=False))
        row = Row(path, number, {name: by_name.get(name, "") for name in wanted})
        if any(cells[len(header) :]):
            raise row.error(f"more cells than columns; put quotes around a cell with {separator!r}")
        for name in wanted:
            if "\n" in row[name]:
                raise row.error(f"the {name} runs over several lines; is a quote left open?")
            if FAILED_FORMULA.fullmatch(row[name]):
                raise row.error(f"the {name} is {row[name]}, a formula that failed")
            if name in required and not row[name]:
                raise row.error(f"the {name} is empty")
        rows.append(row)
    if not rows:
        raise InputError(f"{path}: no rows under the header")
    return rows
