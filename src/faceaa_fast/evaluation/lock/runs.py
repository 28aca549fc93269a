"""The runs by which a lock is judged, and the footage that they are made from.

An owner's own footage gives the false locks. For a takeover the owner is trusted in full, on
their enrolment footage, and then the picture cuts to somebody else's."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceaa_fast.evaluation.datasets.manifest import Recording
from faceaa_fast.evaluation.extraction import Faces
from faceaa_fast.evaluation.protocols import duration
from faceaa_fast.evaluation.study import Study
from faceaa_fast.media import is_photo

TAKEOVER_SECONDS = 30.0  # three times the identity clock; unlocked until then counts as never
SHORTEST_FOOTAGE_SECONDS = 1.0

Reels = dict[tuple[int, str], list[tuple[Recording, Faces]]]


@dataclass(frozen=True)
class Runs:
    """Record arrays. `false_locks` and `seconds` have a column for each threshold."""

    thresholds: tuple[float, ...]
    owners: NDArray[Any]  # owner, same_session, hours, false_locks
    takeovers: NDArray[Any]  # owner, same_session, stranger, seconds (inf: never)

    @classmethod
    def of(
        cls, thresholds: Sequence[float], owners: list[Any], takeovers: list[Any], *more: Any
    ) -> "Runs":
        """From tuples of those fields, and then of any `more`."""
        first, columns = [("owner", "i4"), ("same_session", "?")], (len(thresholds),)
        return cls(
            tuple(thresholds),
            np.array(owners, [*first, ("hours", "f8"), ("false_locks", "i4", columns), *more]),
            np.array(takeovers, [*first, ("stranger", "i4"), ("seconds", "f8", columns), *more]),
        )

    def among(self, people: Sequence[int]) -> "Runs":
        pairs = np.isin(self.takeovers["owner"], people) & np.isin(
            self.takeovers["stranger"], people
        )
        owners = self.owners[np.isin(self.owners["owner"], people)]
        return Runs(self.thresholds, owners, self.takeovers[pairs])

    def where(self, same_session: bool) -> "Runs":
        kept = (
            runs[runs["same_session"] == same_session] for runs in (self.owners, self.takeovers)
        )
        return Runs(self.thresholds, *kept)

    def __bool__(self) -> bool:
        return bool(self.owners.size and self.takeovers.size)


def can_be_footage(recording: Recording) -> bool:
    return not recording.enrols and (len(recording.files) > 1 or not is_photo(recording.files[0]))


def reels(study: Study, features: str, *, enrols: bool) -> Reels:
    """By person's place and session: enrolment that shows a face, or test footage that moves."""
    places = {subject: place for place, subject in enumerate(study.subjects)}
    found = defaultdict(list)
    for recording, faces in study.faces(features, enrols=enrols):
        if faces.found.any() if enrols else duration(faces) >= SHORTEST_FOOTAGE_SECONDS:
            found[places[recording.subject], recording.session].append((recording, faces))
    return dict(found)
