"""The lock at many thresholds: a session's own rule, replayed on what was observed once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from faceaa_fast.evaluation import metrics
from faceaa_fast.evaluation.cache import FeatureCache
from faceaa_fast.evaluation.extraction import Extraction
from faceaa_fast.evaluation.lock.observing import Observing, Reel, Take
from faceaa_fast.evaluation.lock.runs import TAKEOVER_SECONDS, Reels, Runs, reels
from faceaa_fast.evaluation.metrics import Estimate, Floats
from faceaa_fast.evaluation.parallel import Workers
from faceaa_fast.evaluation.protocols import duration
from faceaa_fast.evaluation.study import Study
from faceaa_fast.record import Enrolled, Record, scored
from faceaa_fast.verifier import record_of

LEAD_TIMES = np.arange(-10, 0) / 5  # the owner's two seconds before the cut
OWNERS_PER_JOB = 16  # they share the costly half of the scoring
STRANGERS_PER_OWNER = 50  # all pairs at the paper's size, and linear growth past it
SAMPLED_FRAMES = 40  # from each owner or stranger, for the frame-level error


class Footage(NamedTuple):
    """One person's test recordings of one session, end to end."""

    subject: int
    session: str
    seconds: float
    record: Record


def count_locks(record: Record, owner: Sequence[Enrolled], threshold: float) -> int:
    """After each lock the owner unlocks at once, and the footage goes on."""
    locks = 0
    while len(record):
        verdicts = record.verdicts(owner, until_lock=True, threshold=threshold, liveness=False)
        locks += bool(verdicts["reason"][-1])
        record = record[len(verdicts) :]
    return locks


def seconds_to_lock(
    lead: Record, footage: Footage, owner: Sequence[Enrolled], thresholds: Sequence[float]
) -> list[float]:
    """From the cut, at each threshold. Footage that is too short plays again from its start."""
    spliced = lead.cut_to(footage.record.looped(footage.seconds, TAKEOVER_SECONDS))
    ends = [
        spliced.verdicts(owner, until_lock=True, threshold=threshold, liveness=False)[-1]
        for threshold in thresholds
    ]
    return [max(round(end["deadline"], 6), 0) if end["reason"] else np.inf for end in ends]


def _sample(record: Record) -> Floats:
    """The evidence of evenly spread faces; all NaN if there is none."""
    if not len(record.vectors):
        return np.full(SAMPLED_FRAMES, np.nan)
    chosen = np.linspace(0, len(record.vectors) - 1, SAMPLED_FRAMES).round().astype(int)
    return record.vectors[chosen, 0].astype(float)


def _opening(record: Record) -> Record:
    """As much as a takeover uses, with only those vectors."""
    opening = record[record.observations["time"] <= TAKEOVER_SECONDS]
    return replace(
        opening, vectors=record.vectors[: opening.observations["vector"].max(initial=-1) + 1]
    )


def _replay_owners(
    enrolments: Sequence[tuple[int, str, Enrolled]],
    footage: Sequence[Footage],
    thresholds: Sequence[float],
) -> tuple[list[Any], list[Any]]:
    people = {owner for owner, _, _ in enrolments}
    others = sorted({part.subject for part in footage} - people)
    people_shown = people | set(
        np.random.default_rng(min(people)).permutation(others)[:STRANGERS_PER_OWNER]
    )
    shown = [part for part in footage if part.subject in people_shown]
    records = [p.record if p.subject in people else _opening(p.record) for p in shown]
    lead = record_of(LEAD_TIMES, np.full(LEAD_TIMES.size, np.inf))
    owners, takeovers = [], []
    for (owner, session, enrolled), row in zip(
        enrolments, scored(records, [enrolled for _, _, enrolled in enrolments]), strict=True
    ):
        for part, record in zip(shown, row, strict=True):
            labels = owner, part.session == session
            if part.subject == owner:
                locks = [count_locks(record, [enrolled], threshold) for threshold in thresholds]
                owners.append((*labels, part.seconds / 3600, locks, _sample(record)))
            elif len((opening := _opening(record)).vectors):  # an empty room would flatter the lock
                delays = seconds_to_lock(
                    lead, part._replace(record=opening), [enrolled], thresholds
                )
                takeovers.append((*labels, part.subject, delays, _sample(opening)))
    return owners, takeovers


@dataclass(frozen=True)
class LockStudy:
    """A study, with all else that the lock's figures need."""

    study: Study
    features: str
    settings: Extraction
    cache: FeatureCache
    workers: Workers

    def _takes(self, source: Reels) -> list[Reel]:
        extracted = self.study.recordings
        return [
            [Take(r.files, extracted[r].digests, duration(faces)) for r, faces in reel]
            for reel in source.values()
        ]

    def run(self, thresholds: Sequence[float]) -> tuple[Runs, list[str]]:
        """Each person's enrolment in each session, against the test footage of every session.

        Also gives the recordings from which `enroll` makes no template."""
        observing = Observing(self.features, self.settings, self.cache)
        tested = reels(self.study, self.features, enrols=False)
        enrolling = reels(self.study, self.features, enrols=True) if tested else {}
        takes = self._takes(tested)
        records = self.workers.map(observing.record, takes, "observing", "reel")
        footage = [
            Footage(*key, sum(take.seconds for take in reel), record)
            for key, reel, record in zip(tested, takes, list(records), strict=True)
        ]
        made = self.workers.map(observing.enrolled, self._takes(enrolling), "enrolling", "reel")
        templates = dict(zip(enrolling, list(made), strict=True))
        enrolments = [(*key, enrolled) for key, enrolled in templates.items() if enrolled]
        jobs = [
            enrolments[at : at + OWNERS_PER_JOB] for at in range(0, len(enrolments), OWNERS_PER_JOB)
        ]
        work = partial(_replay_owners, thresholds=thresholds)
        results = list(self.workers.map(work, jobs, "lock", "batch", shared=[footage]))
        runs = Runs.of(
            thresholds,
            [run for owners, _ in results for run in owners],
            [run for _, takeovers in results for run in takeovers],
            ("evidence", "f4", (SAMPLED_FRAMES,)),
        )
        return runs, sorted(enrolling[key][0][0].name for key in templates if not templates[key])


def frame_error(replays: Runs) -> Estimate:
    """The verifier's equal error rate on single frames."""
    scores, people = [], []
    for runs, seen in ((replays.owners, "owner"), (replays.takeovers, "stranger")):
        runs = runs[~np.isnan(runs["evidence"][:, 0])]
        if not runs.size:
            return Estimate(np.nan, (np.nan, np.nan))
        scores.append(runs["evidence"].ravel())
        people.append(runs[seen].repeat(SAMPLED_FRAMES))
    return Estimate(
        metrics.equal_error(*scores).rate, metrics.equal_error_interval(*scores, *people)
    )
