"""Which recordings a study holds: from a manifest, a path pattern or person/session/ folders."""

import glob
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import StrPath
from faceaa_fast.evaluation.datasets.sheet import folded, read_sheet
from faceaa_fast.media.paths import expand, is_photo, is_video, natural_key, natural_order

COLUMNS = ("path", "subject", "session", "task")
ALIASES = {
    **dict.fromkeys(("file", "filename", "file_name", "filepath", "file_path"), "path"),
    **dict.fromkeys(("person", "subject_id"), "subject"),
    "session_id": "session",
}
ONLY_SESSION = "1"
ENROLMENT_TASK = re.compile(r"(?<!non)(?<!non.)(?<!un)enrol|^(train(ing)?|gallery)$")


@dataclass(frozen=True)
class Recording:
    """A video, a photo, or photos that belong together."""

    files: tuple[Path, ...]
    name: str  # its path within the study
    subject: str
    session: str
    task: str
    enrols: bool = False
    row: int | None = None

    def __str__(self) -> str:
        return f"row {self.row} ({self.name})" if self.row else self.name


@dataclass
class Manifest:
    recordings: list[Recording]
    notices: list[str] = field(default_factory=list)


def session_key(name: str) -> str:
    """A spreadsheet may turn session 01 into 1 or 1.0. A subject's name gets no such licence."""
    return re.sub(r"^0*(\d+)([.,]0+)?$", r"\1", folded(name))


def _one_spelling(names: Iterable[str], key: Callable[[str], str]) -> dict[str, str]:
    """Each name with the commonest of the spellings that share its key."""
    counts = Counter(names)
    commonest = {key(name): name for name, _ in reversed(counts.most_common())}
    return {name: commonest[key(name)] for name in counts}


def _from_sheet(path: Path, required: Sequence[str]) -> Iterator[Recording]:
    rows = read_sheet(path, required, [name for name in COLUMNS if name not in required], ALIASES)
    subjects = _one_spelling((row["subject"] for row in rows), folded)
    for row in rows:
        found = row.path()
        try:
            files = tuple(expand(found))
        except InputError as error:
            raise row.error(str(error)) from error
        if not all(file.is_file() for file in files):
            raise row.error(f"{row['path']} is not an ordinary file")
        name = found.relative_to(path.parent) if found.is_relative_to(path.parent) else found
        subject, session = subjects[row["subject"]], row["session"] or ONLY_SESSION
        whole = Recording(files, name.as_posix(), subject, session, row["task"], row=row.number)
        yield from _apart(whole) if found.is_dir() else [whole]


def _apart(folder: Recording) -> Iterator[Recording]:
    """A folder's photos are one recording, and each of its videos is another."""
    if photos := tuple(filter(is_photo, folder.files)):
        yield replace(folder, files=photos)
    for video in filter(is_video, folder.files):
        yield replace(folder, files=(video,), name=f"{folder.name}/{video.name}")


def _is_media(path: Path) -> bool:
    return (is_photo(path) or is_video(path)) and not path.is_dir()


def _visible(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX"))]


def _enrols(name: str) -> bool:
    return bool(ENROLMENT_TASK.search(folded(name)))


def _from_folders(root: Path, notices: list[str]) -> list[Recording]:
    """person/file, person/session/file, or person/session/task/file. A level of folders among
    which one is called enroll or train names the tasks instead, wherever it stands."""
    too_deep: list[str] = []

    def walk(folder: Path, names: tuple[str, ...]) -> Iterator[Recording]:
        entries = sorted(_visible(folder), key=natural_key)
        files = tuple(filter(_is_media, entries))
        if len(names) == 3:
            too_deep.extend("/".join([*names, inner.name]) for inner in entries if inner.is_dir())
            yield from _apart(Recording(files, "/".join(names), names[0], names[1], names[2]))
            return
        for file in files if names else ():
            session = names[1] if len(names) == 2 else ONLY_SESSION
            yield Recording((file,), "/".join([*names, file.name]), names[0], session, file.stem)
        for inner in filter(Path.is_dir, entries):
            yield from walk(inner, (*names, inner.name))

    found = list(walk(root, ()))
    if not found:
        raise InputError(f"{root}: no videos or photos in person/ or person/session/ folders")
    if too_deep:
        notices.append(f"Folders below the third level are left out: {some(too_deep)}.")
    if any(_enrols(r.subject) and "enrollee" not in folded(r.subject) for r in found):
        return _with_tasks_at(0, found, root)
    return _with_tasks_at(1, found, root) if any(_enrols(r.session) for r in found) else found


def _with_tasks_at(level: int, recordings: list[Recording], root: Path) -> list[Recording]:
    """A third level names sessions if each has enrolment. If not, it only holds takes."""
    found = [_with_task_at(level, recording, root) for recording in recordings]
    enrolled = {session_key(r.session) for r in found if _enrols(r.task)}
    if all(session_key(r.session) in enrolled for r in found):
        return found
    return [replace(r, session=ONLY_SESSION) for r in found]


def _with_task_at(level: int, recording: Recording, root: Path) -> Recording:
    folders = list(recording.files[0].relative_to(root).parent.parts)
    if len(folders) < 2:
        if level:  # person/file
            return recording
        raise InputError(
            f"{root}: {recording.name} is not in both a person's folder and a task's, as others are"
        )
    task = folders.pop(level)
    subject, session, *_ = *folders, ONLY_SESSION
    return replace(recording, subject=subject, session=session, task=task)


def _from_pattern(pattern: str, notices: list[str]) -> Iterator[Recording]:
    """A path with {subject}, and perhaps {session}, {task}, other {fields} and *."""
    pattern = Path(os.path.expanduser(pattern)).as_posix()  # noqa: PTH111
    pieces = re.split(r"(\{\w+\}|\*+)", pattern)
    wildcard, expression, seen = "", "", set()
    for text, mark in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
        wildcard += glob.escape(text)
        wildcard += "*" if mark and not (wildcard.endswith("*") and not text) else ""
        expression += re.escape(text)
        name = ALIASES.get(mark[1:-1].lower(), mark[1:-1].lower())
        if name in COLUMNS:
            expression += f"(?P={name})" if name in seen else f"(?P<{name}>[^/]+?)"
            seen.add(name)
        elif mark:
            expression += "[^/]*?"
    if "subject" not in seen:
        raise InputError(f"{pattern}: no such file, and as a pattern it lacks {{subject}}")
    start, count, doubtful = pieces[0].rfind("/") + 1, 0, []
    greedy = expression.replace("[^/]+?", "[^/]+").replace("[^/]*?", "[^/]*")
    for text in sorted(glob.glob(wildcard), key=natural_order):  # noqa: PTH207
        path = Path(text)
        if match := re.fullmatch(expression, path.as_posix()):
            fields = {"session": ONLY_SESSION, "task": path.stem} | match.groupdict()
            files = sorted(_visible(path) if path.is_dir() else [path], key=natural_key)
            whole = Recording(
                tuple(filter(_is_media, files)),
                path.as_posix()[start:],
                fields["subject"],
                fields["session"],
                fields["task"],
            )
            count += len(whole.files)
            other = re.fullmatch(greedy, path.as_posix())
            if whole.files and other and other["subject"] != whole.subject:
                doubtful.append(f"{whole.name} as {whole.subject!r}, not {other['subject']!r}")
            yield from _apart(whole) if path.is_dir() else [whole][: len(whole.files)]
    if not count:
        raise InputError(f"{pattern}: matches no video or photo")
    if doubtful:
        notices.append(
            f"The pattern fits {len(doubtful)} names in two ways. It reads the subject of "
            f"{doubtful[0]}; if that is wrong, give a manifest."
        )


def _grouped(
    recordings: Iterable[Recording], key: Callable[[Recording], Hashable]
) -> Iterable[list[Recording]]:
    groups = defaultdict(list)
    for recording in recordings:
        groups[key(recording)].append(recording)
    return groups.values()


def _enrol_first(recordings: Sequence[Recording], count: int | None) -> list[Recording]:
    marked = []
    for group in _grouped(recordings, lambda r: (r.subject, r.session)):
        stills = all(len(r.files) == 1 and is_photo(r.files[0]) for r in group)
        first = count or (max(1, len(group) // 2) if stills else 1)
        marked += [replace(r, enrols=index < first) for index, r in enumerate(group)]
    return marked


def check_second_use(first: Recording, second: Recording, sameness: str) -> None:
    """Of one file, under one name or as a copy."""
    if first.enrols != second.enrols:
        raise InputError(
            f"{first} and {second} {sameness}, which cannot be in both enrolment and test"
        )
    if (first.subject, first.session) != (second.subject, second.session):
        raise InputError(f"{first} and {second} {sameness}, under two subjects or sessions")


def _without_repeats(recordings: Sequence[Recording]) -> list[Recording]:
    """A row given twice counts once; any other second use of a file is a mistake."""
    users: dict[Path, Recording] = {}
    kept = []
    for recording in recordings:
        fresh = []
        for file in recording.files:
            first = users.setdefault(file.resolve(), recording)
            if first is recording:
                fresh.append(file)
            check_second_use(first, recording, "are the same file")
        if fresh:
            kept.append(replace(recording, files=tuple(fresh)))
    return kept


def _pooled(recordings: Sequence[Recording]) -> list[Recording]:
    def pool(r: Recording) -> Hashable:
        return (r.subject, r.session, r.enrols) if is_photo(r.files[0]) else r

    return [
        replace(group[0], files=tuple(file for r in group for file in r.files))
        for group in _grouped(recordings, pool)
    ]


def read_manifest(
    source: StrPath,
    *,
    for_training: bool = False,
    enrolment_tasks: Sequence[str] = (),
    enrol_first: int | None = None,
    pool_photos: bool = False,
) -> Manifest:
    """The recordings of a manifest, a pattern or a folder, each marked as enrolment or test.

    Enrolment is the named tasks, or the first `enrol_first` of each person's session, or else the
    tasks that are called so. Where none is, training takes all, and folders enrol the first video
    or the first half of the photos. The order of a manifest's rows changes nothing."""
    path = Path(source)
    notices: list[str] = []
    if path.is_dir():
        found = _from_folders(path, notices)
    elif not path.exists() and "{" in os.fspath(source):
        found = list(_from_pattern(os.fspath(source), notices))
    elif _is_media(path):
        raise InputError(f"{path}: a video or photo; give a manifest, a pattern or a folder")
    else:
        found = list(_from_sheet(path, COLUMNS[:2] if for_training else COLUMNS))
    sessions = _one_spelling((r.session for r in found), session_key)
    found = [replace(r, session=sessions[r.session]) for r in found]
    recordings = sorted(found, key=lambda r: [*map(natural_order, (r.subject, r.session, r.name))])
    named, tasks = set(map(folded, enrolment_tasks)), {folded(r.task) for r in recordings}
    enrolling = named or set(filter(_enrols, tasks))
    known = f"the tasks are {some(sorted(tasks))}"
    if named - tasks:
        raise InputError(f"{source}: no task is called {min(named - tasks)}; {known}")
    if enrol_first:
        recordings = _enrol_first(recordings, enrol_first)
    elif enrolling or for_training:
        recordings = [replace(r, enrols=folded(r.task) in (enrolling or tasks)) for r in recordings]
    elif recordings[0].row:
        raise InputError(f"{source}: no task is called enroll, so give --enroll-task; {known}")
    else:
        recordings = _enrol_first(recordings, None)
        notices.append(
            "No task is called enroll, so in each person's session the first video, or the first "
            "half of the photos, enrols. --enroll-task and --enroll-first change that."
        )
    try:
        kept = _without_repeats(recordings)
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    if len(kept) < len(recordings):
        notices.append(f"Files listed more than once count once: {len(recordings) - len(kept)}.")
    enrolled = {r.subject for r in kept if r.enrols}
    for stray in kept:
        if stray.row and stray.subject not in enrolled:
            raise InputError(
                f"{source}, row {stray.row}: subject {stray.subject!r} has no enrolment row"
            )
    return Manifest(_pooled(kept) if pool_photos else kept, notices)


def some(names: Sequence[str], shown: int = 6) -> str:
    """The first few of the names, for a message."""
    more = f" and {len(names) - shown} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + more
