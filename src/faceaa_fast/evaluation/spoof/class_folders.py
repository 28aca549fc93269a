"""Folders called live and attack: whose face each file shows, and what kind of attack it is."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from faceaa_fast._base.errors import InputError
from faceaa_fast.evaluation.datasets.names import distinct, folded, likeness, names_a_session, some
from faceaa_fast.evaluation.datasets.reader import Entry, Listing, photos_joined
from faceaa_fast.evaluation.spoof.takes import ATTACK_KINDS, ATTACK_NAMES, LIVE_NAMES, SPLIT_NAMES
from faceaa_fast.media import is_photo

WORD = re.compile(r"(?:person|subject|client|user)[\s_-]+\d+|[^\s_.-]+", re.IGNORECASE)
ASK_FOR_PATTERN = (
    "use live/PERSON/ and attack/PERSON/, or give a manifest or a pattern such as "
    "'FOLDER/{label}/{subject}/*.jpg'"
)
# What a camera or a frame grabber calls every file.
NOBODY = re.compile(r"(img|image|vid|video|frame|photo|pic|dsc|pxl|mov|clip)\d*")


class Placed(NamedTuple):
    """A file in [SPLIT/]CLASS/FOLDERS.../WORDS."""

    path: Path
    split: str
    live: bool
    folders: Sequence[str]
    words: Sequence[str]

    @property
    def names(self) -> list[str]:
        """What may name a person. A number counts takes, unless it starts the whole path."""
        words = [word for word in self.words if not word.isdigit()]
        return [*self.folders, *words] if self.folders else [*self.words[:1], *words]


def _placed(path: Path) -> Placed | None:
    folders = list(path.parent.parts)
    split = folders.pop(0) if folders and folded(folders[0]) in SPLIT_NAMES else ""
    if not folders or (label := folded(folders.pop(0))) not in LIVE_NAMES | ATTACK_NAMES:
        return None
    return Placed(path, split, label in LIVE_NAMES, folders, WORD.findall(path.stem) or [path.stem])


def _whose_face(file: Placed) -> InputError:
    return InputError(f"cannot tell whose face is in {file.path.as_posix()}: {ASK_FOR_PATTERN}")


def _live_person(file: Placed) -> str:
    name = file.names[0]
    is_count = not file.folders and is_photo(file.path) and file.path.stem.isdigit()
    is_group = folded(name) in SPLIT_NAMES or names_a_session(name)
    if is_count or is_group or NOBODY.fullmatch(folded(name)):
        raise _whose_face(file)
    return name


def _attacked_person(file: Placed, people: set[str], folders_are_people: bool) -> str:
    named = [name for name in file.names if folded(name) in people]
    first = file.names[0]
    if folded(first) in people or len(set(map(folded, named))) == 1 or not people:
        return (named or [first])[0]
    is_twin = likeness(first) in map(likeness, people)
    if named or is_twin or not (folders_are_people and file.folders) or _is_kind(first):
        raise _whose_face(file)
    return first


def _is_kind(name: str) -> bool:
    return folded(name).rstrip("s0123456789") in ATTACK_KINDS


def _kind(file: Placed, person: str) -> str:
    """The first other word. The name of a photo counts only if it is a well-known kind."""
    words = [word for word in file.words if not is_photo(file.path) or _is_kind(word)]
    others = [folded(name) for name in [*file.folders, *words] if folded(name) != folded(person)]
    kinds = [name.rstrip("0123456789") for name in others if name[:1].isalpha()]
    return next((kind for kind in kinds if kind not in LIVE_NAMES), "")


def in_class_folders(root: Path, paths: Sequence[Path]) -> Listing:
    """Photos in a person's folder stand alone; those in a folder below it are one take."""
    files = [file for file in map(_placed, paths) if file]
    people = {folded(_live_person(file)) for file in files if file.live}
    firsts = {folded(file.folders[0]) for file in files if not file.live and file.folders}
    folders_are_people = 2 * len(firsts & people) > len(firsts)
    entries = []
    for file in files:
        person = file.names[0] if file.live else _attacked_person(file, people, folders_are_people)
        is_frame = is_photo(file.path) and person in file.folders[:-1]
        labels = {"subject": person, "split": file.split, "label": "live"}
        if not file.live:
            labels |= {"label": "attack", "kind": _kind(file, person)}
        name = (file.path.parent if is_frame else file.path).as_posix()
        entries.append(Entry((root / file.path,), name, labels))
    listing = Listing(photos_joined(entries), "live and attack folders")
    if extra := distinct(e["subject"] for e in entries if folded(e["subject"]) not in people):
        listing.notices.append(f"Read as people who have attacks only: {some(extra)}.")
    return listing
