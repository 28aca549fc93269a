"""Folders of people: which level names the person, which the session and which the task."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from faceaa_fast._base.errors import InputError
from faceaa_fast.evaluation.datasets.names import (
    distinct,
    folded,
    names_a_session,
    session_key,
    some,
)
from faceaa_fast.evaluation.datasets.reader import Entry, Listing, photos_joined
from faceaa_fast.media import is_photo

ENROLMENT = re.compile(r"enroll?(ment)?|train(ing)?|gallery")
NUMBERED_ENROLMENT = re.compile(r"enroll?(ment)?[ _-]?\(?\d+\)?")
# Names for a folder of people. `enrolled_01` is none of them, so it is a person's.
NO_PERSON = re.compile(r"(enroll?(ed|ment)?|train(ing)?|gallery|test|probes?)([ _-]\D+)?")
DEEPEST_LEVEL = 3
ASK_FOR_PATTERN = "give a pattern, such as 'FOLDER/{subject}/{session}/{task}.mp4'"


def is_enrolment(task: str) -> bool:
    """Only a whole name enrols, with or without the number of a take."""
    return bool(ENROLMENT.fullmatch(folded(task)) or NUMBERED_ENROLMENT.fullmatch(folded(task)))


def _levels(paths: Sequence[Path]) -> list[str]:
    """What each level of folders names."""
    tops = distinct(path.parts[0] for path in paths)
    seconds = {path.parts[1] for path in paths if len(path.parts) > 2}
    if any(ENROLMENT.fullmatch(folded(name)) for name in tops):
        return ["task", "subject", "session"]
    odd = [n for n in tops if names_a_session(n) or (seconds and NO_PERSON.fullmatch(folded(n)))]
    if odd:
        raise InputError(f"cannot tell whether {some(odd)} names a person; {ASK_FOR_PATTERN}")
    if any(map(is_enrolment, seconds)):
        return ["subject", "task", "session"]
    return ["subject", "session", "task"]


def _entry(root: Path, path: Path, levels: Sequence[str]) -> Entry:
    labels = dict(zip(levels, path.parent.parts, strict=False))
    if "subject" not in labels:
        raise InputError(
            f"{path.as_posix()} is not in both a person's folder and a task's, as others are; "
            f"{ASK_FOR_PATTERN}"
        )
    task = labels.setdefault("task", path.stem)
    if levels[0] == "task" and is_enrolment(path.stem) and not is_enrolment(task):
        raise InputError(
            f"cannot tell whether the folder or the file names the task of {path.as_posix()}; "
            f"{ASK_FOR_PATTERN}"
        )
    is_frame = is_photo(path) and len(path.parent.parts) == DEEPEST_LEVEL
    return Entry((root / path,), (path.parent if is_frame else path).as_posix(), labels)


def people_in_folders(root: Path, every_path: Sequence[Path]) -> Listing:
    """person/file, person/session/file, or person/session/task/file. A first or second level of
    folders among which one is called enroll or train names the tasks instead."""
    paths = [path for path in every_path if 1 <= len(path.parent.parts) <= DEEPEST_LEVEL]
    if not paths:
        raise InputError("no videos or photos in person/ or person/session/ folders")
    levels = _levels(paths)
    entries = photos_joined(_entry(root, path, levels) for path in paths)
    if levels[-1] == "session":
        # A third level names sessions if each has enrolment. If not, it only holds takes.
        enrolled = {session_key(e["session"]) for e in entries if is_enrolment(e["task"])}
        if any(session_key(entry["session"]) not in enrolled for entry in entries):
            levels[-1] = "take"
            entries = [replace(e, labels={**e.labels, "session": ""}) for e in entries]
    shapes = [
        [*levels[:depth], "file" if "task" in levels[:depth] else "task"]
        for depth in sorted({len(path.parent.parts) for path in paths})
    ]
    forms = ("/".join(f"{{{level}}}" for level in shape) + ".*" for shape in shapes)
    listing = Listing(entries, " and ".join(forms))
    sessions = distinct(entry["session"] for entry in entries if entry["session"])
    if levels[1] == "session" and len(sessions) > len({entry["subject"] for entry in entries}):
        listing.notices.append(
            f"There are more sessions than people. If {some(sessions, 3)} are the people, give a "
            "pattern, such as 'FOLDER/{session}/{subject}/{task}.mp4'."
        )
    return listing
