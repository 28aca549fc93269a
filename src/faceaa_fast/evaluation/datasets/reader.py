"""The one reader of both benchmarks: a manifest, a pattern or a folder becomes labelled files.

Each benchmark says which columns it needs and how its folders are laid out. What is a file, a
person or a session is decided here."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from faceaa_fast._base.errors import InputError, naming
from faceaa_fast._base.files import StrPath
from faceaa_fast.evaluation.datasets.names import (
    distinct,
    folded,
    likeness,
    one_spelling,
    session_key,
    some,
)
from faceaa_fast.evaluation.datasets.sheet import Row, read_sheet
from faceaa_fast.media.kinds import is_photo, is_video, unread_kind
from faceaa_fast.media.paths import expand, natural_key, natural_order

Item = TypeVar("Item")

ALIASES = {
    **dict.fromkeys(("file", "filename", "file_name", "filepath", "file_path"), "path"),
    **dict.fromkeys(("person", "subject_id"), "subject"),
    "session_id": "session",
}

# What programs write in an empty cell. Nan, spelled so, is a name.
NO_VALUE = re.compile(r"NaN|nan|<NA>|NULL|(?i:n/a)")


@dataclass(frozen=True)
class Columns:
    """What labels a file, besides its `path` and `subject`. A pattern's fields have these names."""

    required: Sequence[str]
    optional: Sequence[str] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Entry:
    """A video, a photo, or photos that belong together. A label that it lacks reads as ""."""

    files: tuple[Path, ...]
    name: str  # its path within the data set
    labels: Mapping[str, str]
    row: Row | None = None

    def __getitem__(self, column: str) -> str:
        return self.labels.get(column, "")

    def error(self, cause: str) -> InputError:
        return self.row.error(cause) if self.row else InputError(f"{self.name}: {cause}")


@dataclass
class Listing:
    entries: list[Entry]
    form: str  # what the source was read as
    notices: list[str] = field(default_factory=list)


# From a folder and its files' paths within it.
FolderLayout = Callable[[Path, Sequence[Path]], Listing]


def grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def photos_joined(entries: Iterable[Entry]) -> list[Entry]:
    """Entries of one name become one. A layout names a folder's frames after their folder."""
    return [
        replace(group[0], files=tuple(file for entry in group for file in entry.files))
        for group in grouped(entries, lambda entry: entry.name)
    ]


def _is_media(path: Path) -> bool:
    return (is_photo(path) or is_video(path)) and not path.is_dir()


def _visible(folder: Path) -> list[Path]:
    shown = (path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX")))
    return sorted(shown, key=natural_key)


def _media_below(folder: Path, inside: frozenset[str] = frozenset()) -> Iterator[Path]:
    """Follows links, as data sets are often put together from them, but never in a circle."""
    if (real := os.path.realpath(folder)) in inside:
        return
    for path in _visible(folder):
        if path.is_dir():
            yield from _media_below(path, inside | {real})
        elif _is_media(path) or unread_kind(path):
            yield path


def _from_folder(root: Path, layout: FolderLayout) -> Listing:
    paths = list(_media_below(root))
    with naming(root):
        listing = layout(root, [path.relative_to(root) for path in paths if not unread_kind(path)])
    used = {file for entry in listing.entries for file in entry.files}
    if unused := [path.relative_to(root).as_posix() for path in paths if path not in used]:
        listing.notices.append(
            f"Files outside that layout, or of a kind that is not read, are left out: "
            f"{len(unused)} ({some(unused, 3)})."
        )
    return listing


def _apart(folder: Entry) -> Iterator[Entry]:
    """A folder's photos are one recording, and each of its videos is another."""
    if photos := tuple(filter(is_photo, folder.files)):
        yield replace(folder, files=photos)
    for video in filter(is_video, folder.files):
        yield replace(folder, files=(video,), name=f"{folder.name}/{video.name}")


def _from_sheet(path: Path, columns: Columns) -> Listing:
    required, entries = ["path", "subject", *columns.required], list[Entry]()
    for row in read_sheet(path, required, columns.optional, {**ALIASES, **columns.aliases}):
        for column in ("subject", "session"):
            if NO_VALUE.fullmatch(row.cells.get(column, "")):
                raise row.error(f"the {column} is {row[column]}, which stands for a missing value")
        found = row.path()
        try:
            files = tuple(expand(found))
        except InputError as error:
            raise row.error(str(error)) from error
        if not all(file.is_file() for file in files):
            raise row.error(f"{row['path']} is not an ordinary file")
        name = found.relative_to(path.parent) if found.is_relative_to(path.parent) else found
        whole = Entry(files, name.as_posix(), row.cells, row)
        entries += _apart(whole) if found.is_dir() else [whole]
    return Listing(entries, "a manifest")


def _compiled(pieces: Sequence[str], columns: Columns) -> tuple[str, str]:
    """A wildcard and a regular expression, from a pattern's text and marks in turn."""
    known, aliases = (
        {"subject", *columns.required, *columns.optional},
        ALIASES | {**columns.aliases},
    )
    wildcard, expression, seen = "", "", set()
    for text, mark in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
        wildcard += glob.escape(text)
        wildcard += "*" if mark and not (wildcard.endswith("*") and not text) else ""
        expression += re.escape(text)
        name = aliases.get(mark[1:-1].lower(), mark[1:-1].lower())
        if name in known:
            expression += f"(?P={name})" if name in seen else f"(?P<{name}>[^/]+?)"
            seen.add(name)
        elif mark:
            expression += "[^/]*?"
    return wildcard, expression


def _from_pattern(pattern: str, columns: Columns) -> Listing:
    """A path with {subject}, and perhaps the other columns, other {fields} and *."""
    pattern = Path(os.path.expanduser(pattern)).as_posix()  # noqa: PTH111
    pieces = re.split(r"(\{\w+\}|\*+)", pattern)
    wildcard, expression = _compiled(pieces, columns)
    if "subject" not in re.compile(expression).groupindex:
        raise InputError(f"{pattern}: no such file, and as a pattern it lacks {{subject}}")
    start, doubtful = pieces[0].rfind("/") + 1, []
    listing = Listing([], f"the pattern {pattern[start:]}")
    greedy = expression.replace("[^/]+?", "[^/]+").replace("[^/]*?", "[^/]*")
    for path in map(Path, sorted(glob.glob(wildcard), key=natural_order)):  # noqa: PTH207
        match = re.fullmatch(expression, path.as_posix())
        files = tuple(filter(_is_media, _visible(path) if path.is_dir() else [path]))
        if not match or not files:
            continue
        whole = Entry(files, path.as_posix()[start:], {"task": path.stem} | match.groupdict())
        other = re.fullmatch(greedy, path.as_posix())
        if other and other["subject"] != whole["subject"]:
            doubtful.append(f"{whole.name} as {whole['subject']!r}, not {other['subject']!r}")
        listing.entries += _apart(whole) if path.is_dir() else [whole]
    if not listing.entries:
        raise InputError(f"{pattern}: matches no video or photo")
    if doubtful:
        listing.notices.append(
            f"The pattern fits {len(doubtful)} names in two ways. It reads the subject of "
            f"{doubtful[0]}; if that is wrong, give a manifest."
        )
    return listing


def _spelled_alike(listing: Listing) -> Listing:
    """One spelling for each subject and session, and a word on subjects that are nearly one."""
    subjects = one_spelling((entry["subject"] for entry in listing.entries), folded)
    sessions = one_spelling((entry["session"] for entry in listing.entries), session_key)
    entries = [
        replace(
            e,
            labels={
                **e.labels,
                "subject": subjects[e["subject"]],
                "session": sessions[e["session"]],
            },
        )
        for e in listing.entries
    ]
    notices = list(listing.notices)
    for names, key, meaning in [
        (subjects, folded, "one person"),
        (subjects.values(), likeness, "different people"),
    ]:
        if twins := [" and ".join(group) for group in grouped(distinct(names), key) if group[1:]]:
            notices.append(f"Read as {meaning}: {some(twins, 3)}.")
    return Listing(entries, listing.form, notices)


def read_listing(source: StrPath, columns: Columns, layout: FolderLayout) -> Listing:
    """The labelled files of a manifest, a pattern or a folder.

    Subjects are text: letter case, spacing and accent form aside, two names are two people."""
    path = Path(source)
    if path.is_dir():
        return _spelled_alike(_from_folder(path, layout))
    if not path.exists() and "{" in os.fspath(source):
        return _spelled_alike(_from_pattern(os.fspath(source), columns))
    if _is_media(path):
        raise InputError(f"{path}: a video or photo; give a manifest, a pattern or a folder")
    return _spelled_alike(_from_sheet(path, columns))


def name_of(source: StrPath) -> str:
    """For a report's title. The full path has no place in a report that is passed on."""
    return Path(source).resolve().name if Path(source).exists() else "a path pattern"
