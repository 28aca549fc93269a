"""Watches each reel of a study once, and caches what was seen."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from faceaa_fast._base.errors import InputError
from faceaa_fast.enrolment import enroll
from faceaa_fast.evaluation.cache import Arrays, FeatureCache, code_digest, key_of
from faceaa_fast.evaluation.extraction import FEATURE_CODE, Extraction, fingerprint, used_frames
from faceaa_fast.media import Frame, is_photo
from faceaa_fast.record import Enrolled, Record, observe

OBSERVING_CODE = (*FEATURE_CODE, "enrolment.py", "record.py", "evaluation/lock/observing.py")


class Take(NamedTuple):
    """As much of a recording as a worker needs to play it."""

    files: tuple[Path, ...]
    digests: tuple[str, ...]
    seconds: float


Reel = list[Take]  # one person's recordings of one session, end to end


@dataclass(frozen=True)
class Observing:
    features: str
    settings: Extraction
    cache: FeatureCache

    def enrolled(self, reel: Reel) -> Enrolled | None:
        """What the lock uses of the reel's template; None if `enroll` refuses the footage."""
        found = self._fetch("enrolled", reel, self._enrol)
        return Enrolled(found["vectors"], float(found["face_size"])) if found else None

    def record(self, reel: Reel) -> Record:
        found = self._fetch("observed", reel, self._observe)
        return Record(found["observations"], found["vectors"], self.features)

    def _fetch(self, kind: str, reel: Reel, compute: Callable[[Reel], Arrays]) -> Arrays:
        content = key_of([(take.digests, is_photo(take.files[0])) for take in reel])
        made_by = {kind: fingerprint(self.features), "code": code_digest(*OBSERVING_CODE)}
        return self.cache.fetch(content, vars(self.settings) | made_by, lambda: compute(reel))

    def _played(self, reel: Reel) -> Iterator[tuple[Frame, float]]:
        start = 0.0
        for take in reel:
            for frame in used_frames(take.files, self.settings, []):
                yield frame, start + frame.time
            start += take.seconds

    def _enrol(self, reel: Reel) -> Arrays:
        frames = (frame for frame, _ in self._played(reel))
        try:
            template = enroll(frames, self.features, min_window=self.settings.min_window)
        except InputError:
            return {}
        vectors, face_size = Enrolled.of(template, self.features)
        return {"vectors": vectors, "face_size": np.array(face_size)}

    def _observe(self, reel: Reel) -> Arrays:
        record = observe(self._played(reel), self.features, self.settings.min_window)
        return {"observations": record.observations, "vectors": record.vectors}
