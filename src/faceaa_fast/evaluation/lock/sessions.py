"""The lock as it really is: `enroll` and `Session` on the footage's own frames, liveness off."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from faceaa_fast._base.errors import InputError
from faceaa_fast.enrolment import enroll
from faceaa_fast.evaluation.cache import Arrays, FeatureCache, code_digest, key_of
from faceaa_fast.evaluation.extraction import (
    FEATURE_CODE,
    TIME_SLACK_SECONDS,
    Extraction,
    fingerprint,
    used_frames,
)
from faceaa_fast.evaluation.lock.runs import (
    TAKEOVER_SECONDS,
    Reels,
    Runs,
    can_take_over,
    joined,
    reels,
)
from faceaa_fast.evaluation.parallel import Workers
from faceaa_fast.evaluation.protocols import duration
from faceaa_fast.evaluation.study import Study
from faceaa_fast.media import Frame, is_photo
from faceaa_fast.session import Session
from faceaa_fast.template import Template

SESSION_CODE = (*FEATURE_CODE, "enrolment.py", "session.py", "evaluation/lock/sessions.py")
# The owner's frames before the cut: the checks that a session which is sure still remembers.
LEAD_TIMES = (0.0, 0.5, 1.0, 1.5)
CUT_TIME = 1.7
TAKEOVERS_PER_TEMPLATE = 20  # all pairs of the 18 people that it takes to loosen the lock


class Take(NamedTuple):
    """As much of a recording as a worker needs to play it."""

    files: tuple[Path, ...]
    digests: tuple[str, ...]
    seconds: float
    found: NDArray[np.bool_]


Reel = list[Take]


class Owner(NamedTuple):
    """A reel for each session of enrolment, of the owner's tests and of each stranger's."""

    enrolments: list[Reel]
    own: list[Reel]
    strangers: list[Reel]


def _played(takes: Iterable[Take], settings: Extraction) -> Iterator[tuple[float, Frame]]:
    start = 0.0
    for take in takes:
        yield from ((start + frame.time, frame) for frame in used_frames(take.files, settings, []))
        start += take.seconds


def _enrolled(reel: Reel, features: str, settings: Extraction) -> tuple[Template, list[Frame]]:
    """The template, and the first frames of the owner to lead up to a cut."""
    lead: list[Frame] = []

    def frames() -> Iterator[Frame]:
        for take in reel:
            due = 0.0
            for frame, found in zip(used_frames(take.files, settings, []), take.found, strict=True):
                if found and len(lead) < len(LEAD_TIMES) and frame.time + TIME_SLACK_SECONDS >= due:
                    lead.append(frame)
                    due = frame.time + LEAD_TIMES[1]
                yield frame

    return enroll(frames(), features, min_window=settings.min_window), lead


def _locks(
    sessions: dict[tuple[int, int], Session], frames: Iterable[tuple[float, Frame]]
) -> Iterator[tuple[tuple[int, int], float]]:
    """Which session locked and when. It is then unlocked, unless the caller takes it away.

    Frames are skipped as `faceaa watch` skips them, and each is decoded once for all sessions."""
    not_before = dict.fromkeys(sessions, -math.inf)
    for time, frame in frames:
        for key, session in list(sessions.items()):
            if time >= not_before[key]:
                decision = session.update(frame, time)
                not_before[key] = decision.next_frame_time
                if decision.state == "locked":
                    session.reset()
                    yield key, decision.deadline
        if not sessions:
            return


def _watch(
    owner: Owner, features: str, thresholds: Sequence[float], settings: Extraction
) -> Arrays:
    """Locks and seconds are by enrolment, threshold and reel."""
    shape = len(owner.enrolments), len(thresholds)
    usable = np.zeros(shape[0], bool)
    false_locks = np.zeros((*shape, len(owner.own)), int)
    seconds = np.full((*shape, len(owner.strangers)), np.inf)
    sessions, leads = {}, {}
    for row, reel in enumerate(owner.enrolments):
        try:
            template, leads[row] = _enrolled(reel, features, settings)
        except InputError:
            continue
        usable[row] = True
        for column, threshold in enumerate(thresholds):
            sessions[row, column] = Session(
                template, liveness=False, threshold=threshold, min_window=settings.min_window
            )
    for place, reel in enumerate(owner.own):
        for session in sessions.values():
            session.reset()
        for key, _ in _locks(sessions, _played(reel, settings)):
            false_locks[*key, place] += 1
    for place, reel in enumerate(owner.strangers):
        for (row, _), session in sessions.items():
            session.reset()
            for frame, time in zip(leads[row], LEAD_TIMES[-len(leads[row]) :], strict=True):
                session.update(frame, time)
        repeated = takewhile(lambda at: at[0] <= TAKEOVER_SECONDS, _played(cycle(reel), settings))
        unlocked = dict(sessions)
        for key, time in _locks(unlocked, ((CUT_TIME + t, frame) for t, frame in repeated)):
            seconds[*key, place] = max(round(time - CUT_TIME, 6), 0)
            del unlocked[key]
    return {"usable": usable, "false_locks": false_locks, "seconds": seconds}


def _fetch(
    features: str,
    thresholds: Sequence[float],
    settings: Extraction,
    cache: FeatureCache,
    owner: Owner,
) -> Arrays:
    content = [
        [[(take.digests, is_photo(take.files[0])) for take in reel] for reel in its_reels]
        for its_reels in owner
    ]
    rule = {"model": fingerprint(features), "code": code_digest(*SESSION_CODE), "at": thresholds}
    compute = partial(_watch, owner, features, thresholds, settings)
    return cache.fetch(key_of(content), vars(settings) | rule, compute)


def _takeovers_of(owner: int, reels: Sequence[tuple[int, str]]) -> list[tuple[int, str]]:
    """A seeded choice among the others' reels, in which no one comes twice before all came once."""
    others = [key for key in reels if key[0] != owner]
    turn_of, turns = {}, Counter[int]()
    for place in np.random.default_rng(owner).permutation(len(others)):
        turn_of[others[place]] = turns[others[place][0]]
        turns[others[place][0]] += 1
    return sorted(turn_of, key=turn_of.__getitem__)[:TAKEOVERS_PER_TEMPLATE]


@dataclass
class RealSessions:
    """`refused` collects the recordings from which `enroll` makes no template."""

    study: Study
    features: str
    settings: Extraction
    cache: FeatureCache
    workers: Workers
    refused: set[str] = field(default_factory=set)

    def _reels(self, people: Collection[int], *, enrols: bool) -> Reels:
        found = reels(self.study, self.features, enrols=enrols)
        return {key: reel for key, reel in found.items() if key[0] in people}

    def _takes(self, source: Reels, keys: Iterable[tuple[int, str]]) -> list[Reel]:
        extracted = self.study.recordings
        return [
            [Take(r.files, extracted[r].digests, duration(f), f.found) for r, f in source[key]]
            for key in keys
        ]

    def run(self, people: Collection[int], thresholds: Sequence[float], own: bool = True) -> Runs:
        """Takeovers among these people and, if `own`, their own test footage."""
        enrolled, tested = self._reels(people, enrols=True), self._reels(people, enrols=False)
        showing = [key for key in tested if can_take_over(joined([f for _, f in tested[key]])[1])]
        plans = [
            (
                [key for key in enrolled if key[0] == owner],
                [key for key in tested if own and key[0] == owner],
                _takeovers_of(owner, showing),
            )
            for owner in sorted({person for person, _ in enrolled})
        ]
        jobs = [Owner(*map(self._takes, (enrolled, tested, tested), plan)) for plan in plans]
        rule = self.features, thresholds, self.settings, self.cache
        results = self.workers.map(partial(_fetch, *rule), jobs, "sessions", "owner")
        owners, takeovers = [], []
        for (enrolments, tests, others), job, found in zip(plans, jobs, results, strict=True):
            hours = [sum(take.seconds for take in reel) / 3600 for reel in job.own]
            for row, (owner, session) in enumerate(enrolments):
                if not found["usable"][row]:
                    self.refused.add(enrolled[owner, session][0][0].name)
                    continue
                for place, (_, shown) in enumerate(tests):
                    locks = found["false_locks"][row, :, place]
                    owners.append((owner, shown == session, hours[place], locks))
                for place, (stranger, shown) in enumerate(others):
                    delays = found["seconds"][row, :, place]
                    takeovers.append((owner, shown == session, stranger, delays))
        return Runs.of(thresholds, owners, takeovers)
