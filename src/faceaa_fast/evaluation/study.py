"""A manifest's recordings with their features, and an account of what could not be used."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from faceaa_fast._base.errors import InputError
from faceaa_fast.evaluation.cache import FeatureCache
from faceaa_fast.evaluation.datasets.manifest import Recording, check_second_use
from faceaa_fast.evaluation.datasets.names import some
from faceaa_fast.evaluation.extraction import NONE_OWN, Extracted, Extraction, Faces, Own, extract
from faceaa_fast.evaluation.parallel import Failure, Workers
from faceaa_fast.media.paths import natural_order

NO_FACE_HINT = "for faces that are cut out already give --cropped; for small ones, --min-window 0.1"


class Problem(NamedTuple):
    name: str
    cause: str
    skipped: bool  # or else read in part


@dataclass(frozen=True)
class Study:
    recordings: dict[Recording, Extracted]
    problems: list[Problem]

    @property
    def subjects(self) -> list[str]:
        return sorted({recording.subject for recording in self.recordings}, key=natural_order)

    @property
    def sessions(self) -> list[str]:
        return sorted({recording.session for recording in self.recordings}, key=natural_order)

    def faces(self, features: str, *, enrols: bool) -> list[tuple[Recording, Faces]]:
        """The enrolment recordings, or the test recordings."""
        return [(r, e.faces[features]) for r, e in self.recordings.items() if r.enrols == enrols]

    def enrolment(self, features: str) -> tuple[NDArray[Any], NDArray[np.intp], NDArray[np.str_]]:
        """The enrolled vectors, with each one's place in `subjects` and its session."""
        recordings, faces = zip(*self.faces(features, enrols=True), strict=True)
        places = {subject: place for place, subject in enumerate(self.subjects)}
        counts = [len(part.vectors) for part in faces]
        return (
            np.concatenate([part.vectors for part in faces]),
            np.repeat([places[recording.subject] for recording in recordings], counts),
            np.repeat([recording.session for recording in recordings], counts),
        )

    @property
    def notices(self) -> list[str]:
        kinds = {True: "Files that could not be read and were skipped", False: "Read only in part"}
        names = {
            what: list(dict.fromkeys(p.name for p in self.problems if p.skipped == skipped))
            for skipped, what in kinds.items()
        }
        return [f"{what}: {len(found)} ({some(found)})." for what, found in names.items() if found]


def _extract(
    recording: Recording, kinds: Sequence[str], settings: Extraction, cache: FeatureCache, own: Own
) -> Extracted:
    return extract(recording.files, kinds, settings, cache, own)


def _refuse_copies(recordings: dict[Recording, Extracted]) -> None:
    """Pictures without a face, such as black frames, may well be alike."""
    first: dict[str, Recording] = {}
    for recording, extracted in recordings.items():
        found = [faces.found for faces in extracted.faces.values()]
        for place, digest in enumerate(extracted.digests):
            by_file = len(extracted.digests) == len(found[0])
            if any(flags[place] if by_file else flags.any() for flags in found):
                twin = first.setdefault(digest, recording)
                # A person's one enrolment may be copied into each of their sessions.
                if (twin.subject, twin.enrols) != (recording.subject, recording.enrols):
                    check_second_use(twin, recording, "are copies of one file")


def load_study(
    recordings: Sequence[Recording],
    kinds: Sequence[str],
    settings: Extraction,
    cache: FeatureCache,
    workers: Workers,
    own: Own = NONE_OWN,
) -> Study:
    """A recording that cannot be read is reported and left out."""
    # A worker may have another working folder.
    located = [replace(r, files=tuple(file.absolute() for file in r.files)) for r in recordings]
    work = partial(_extract, kinds=kinds, settings=settings, cache=cache, own=own)
    usable, problems = {}, []
    for recording, result in zip(located, workers.map_files(work, located, "faces"), strict=True):
        if isinstance(result, Failure):
            problems.append(Problem(recording.name, _cause(recording, result), skipped=True))
        else:
            usable[recording] = result
            problems += [Problem(recording.name, cause, skipped=False) for cause in result.damage]
    for enrols in {r.enrols for r in recordings} - {r.enrols for r in usable}:
        raise InputError(
            f"none of the {'enrolment' if enrols else 'test'} recordings could be read"
        )
    _refuse_copies(usable)
    return Study(usable, problems)


def _cause(recording: Recording, failure: Failure) -> str:
    """Without the full path, which has no place in a report that is passed on."""
    first = recording.files[0]
    return failure.message.removeprefix(f"{first}: ").removeprefix(f"{first.parent}: ")
