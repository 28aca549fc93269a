"""The recordings of an identification study, each marked as enrolment or test."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from faceaa_fast._base.errors import InputError, naming
from faceaa_fast._base.files import StrPath
from faceaa_fast.evaluation.datasets.folders import is_enrolment, people_in_folders
from faceaa_fast.evaluation.datasets.names import distinct, folded, some
from faceaa_fast.evaluation.datasets.reader import Columns, grouped, read_listing
from faceaa_fast.media import is_photo
from faceaa_fast.media.paths import natural_order

ONLY_SESSION = "1"
ENROLLING_WORDS = {"train", "training", "gallery", "reference", "register", "registration"}
TESTING_WORDS = {"test", "testing", "probe", "probes", "query"}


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
    reading: str  # how the source was read, in words
    notices: list[str]


def _enrol_first(recordings: Sequence[Recording], count: int | None) -> list[Recording]:
    marked = []
    for group in grouped(recordings, lambda r: (r.subject, r.session)):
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
        for group in grouped(recordings, pool)
    ]


def _mentions_enrolment(recording: Recording) -> bool:
    """As `ann_enroll` does, and `not_enrolled`. The person's own name does not count."""
    words = folded(f"{recording.session}/{recording.task}")
    own = folded(recording.subject)
    return "enrol" in (words.replace(own, "") if "enrol" in own else words)


def _check_unambiguous(recordings: Sequence[Recording], notices: list[str]) -> None:
    enrolled = {r.subject for r in recordings if is_enrolment(r.task)}
    near = [r for r in recordings if not is_enrolment(r.task) and _mentions_enrolment(r)]
    for recording in near:
        # A manifest that names enrolment is told of the row that lacks it, further on.
        if recording.subject not in enrolled and not (recording.row and enrolled):
            raise InputError(
                f"cannot tell whether {recording} enrols, since only a whole name does: give "
                "--enroll-task, or a pattern such as 'FOLDER/{subject}/{subject}_{task}.mp4'"
            )
    if near:
        names = some(distinct(r.name for r in near), 3)
        notices.append(f"Only a whole name enrols, so these do not: {names}.")


def _leaning(recording: Recording) -> int:
    """1 if its name speaks of enrolment, as `train_1` does; -1 if of a test; otherwise 0."""
    words = set(re.findall(r"[^\W\d_]+", folded(f"{recording.session}/{recording.task}")))
    return bool(words & ENROLLING_WORDS) - bool(words & TESTING_WORDS)


def _check_order_agrees_with_names(recordings: Sequence[Recording]) -> None:
    """By name `test_1` comes before `train_1`, and would enrol."""
    for own in grouped(recordings, lambda r: r.subject):
        enrolled = min((r for r in own if r.enrols), key=_leaning)
        tested = max((r for r in own if not r.enrols), key=_leaning, default=enrolled)
        if _leaning(tested) > _leaning(enrolled):
            raise InputError(
                f"cannot tell whether {tested} or {enrolled} enrols, since only a whole name "
                "does: give --enroll-task, or a pattern such as 'FOLDER/{subject}/{task}_*.jpg'"
            )


def _marked(
    recordings: Sequence[Recording], named: Sequence[str], for_training: bool, notices: list[str]
) -> list[Recording]:
    tasks = {folded(r.task) for r in recordings}
    known = f"the tasks are {some(sorted(tasks))}"
    if unknown := set(map(folded, named)) - tasks:
        raise InputError(f"no task is called {min(unknown)}; {known}")
    enrolling = set(map(folded, named)) or set(filter(is_enrolment, tasks))
    if recordings[0].row and not enrolling and not for_training:
        raise InputError(f"no task is called enroll, so give --enroll-task; {known}")
    if not named:
        _check_unambiguous(recordings, notices)
    if enrolling or for_training:
        return [replace(r, enrols=folded(r.task) in (enrolling or tasks)) for r in recordings]
    notices.append(
        "No task is called enroll, so in each person's session the first video, or the first "
        "half of the photos, enrols. --enroll-task and --enroll-first change that."
    )
    marked = _enrol_first(recordings, None)
    _check_order_agrees_with_names(marked)
    return marked


def _reading(form: str, recordings: Sequence[Recording]) -> str:
    people = distinct(r.subject for r in recordings)
    parts = [
        f"People: {len(people)} ({some(people, 4)})",
        f"Sessions: {some(distinct(r.session for r in recordings))}",
    ]
    for role, enrols in {"enrol": True, "test": False}.items():
        if tasks := [r.task for r in recordings if r.enrols == enrols]:
            parts.append(f"Recordings to {role}: {len(tasks)} ({some(distinct(tasks), 4)})")
    return f"Read as {form}. {'. '.join(parts)}."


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
    labels = ("session", "task")
    columns = Columns((), labels) if for_training else Columns(labels)
    listing = read_listing(source, columns, people_in_folders)
    notices = listing.notices
    recordings = [
        Recording(
            entry.files,
            entry.name,
            entry["subject"],
            entry["session"] or ONLY_SESSION,
            entry["task"],
            row=entry.row.number if entry.row else None,
        )
        for entry in listing.entries
    ]
    recordings.sort(key=lambda r: [*map(natural_order, (r.subject, r.session, r.name))])
    with naming(source):
        if enrol_first:
            recordings = _enrol_first(recordings, enrol_first)
        else:
            recordings = _marked(recordings, enrolment_tasks, for_training, notices)
        kept = _without_repeats(recordings)
    if len(kept) < len(recordings):
        notices.append(f"Files listed more than once count once: {len(recordings) - len(kept)}.")
    enrolled = {r.subject for r in kept if r.enrols}
    for stray in kept:
        if stray.row and stray.subject not in enrolled:
            raise InputError(
                f"{source}, row {stray.row}: subject {stray.subject!r} has no enrolment row"
            )
    return Manifest(_pooled(kept) if pool_photos else kept, _reading(listing.form, kept), notices)
