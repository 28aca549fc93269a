"""A quick estimate of the lock at many thresholds: its verifier and rule, on stored vectors."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from faceaa_fast._core import MAX_CROPS
from faceaa_fast.evaluation import metrics
from faceaa_fast.evaluation.extraction import TIME_SLACK_SECONDS, Faces
from faceaa_fast.evaluation.lock.runs import (
    TAKEOVER_SECONDS,
    Runs,
    can_take_over,
    joined,
    reels,
)
from faceaa_fast.evaluation.metrics import Estimate, Floats
from faceaa_fast.evaluation.parallel import Workers
from faceaa_fast.evaluation.study import Study
from faceaa_fast.verifier import Verifier, replay

LEAD_TIMES = np.arange(-30, 0) / 10  # the owner's three seconds before the cut
REPLAYED_FPS = 10  # the rule weighs evidence by time, so more frames would only cost more
TEMPLATE_VIEWS = MAX_CROPS  # more than a template keeps would raise everybody's scores
STRANGERS_PER_OWNER = 50  # all pairs at the paper's size, and linear growth past it
SAMPLED_FRAMES = 40  # from each owner or stranger, for the frame-level error


class Footage(NamedTuple):
    """One person's test recordings of one session, end to end."""

    subject: int
    session: str
    seconds: float
    faces: Faces


def _thinned(parts: Sequence[Faces]) -> tuple[float, Faces]:
    seconds, whole = joined(parts)
    kept = np.diff(np.floor((whole.times + TIME_SLACK_SECONDS) * REPLAYED_FPS), prepend=-1) > 0
    return seconds, Faces(whole.times[kept], whole.found[kept], whole.vectors[kept[whole.found]])


def _opening(faces: Faces, seconds: float) -> Faces:
    found = faces.found[: faces.times.searchsorted(seconds, "right")]
    return Faces(faces.times[: found.size], found, faces.vectors[: found.sum()])


def _evidence(verifier: Verifier, parts: Sequence[Faces]) -> list[Floats]:
    """For each frame of each part, NaN where there is no face; in one call, which is faster."""
    found = np.concatenate([part.found for part in parts])
    evidence = np.full(found.size, np.nan)
    evidence[found] = verifier.evidence(np.concatenate([part.vectors for part in parts]))
    return np.split(evidence, np.cumsum([part.found.size for part in parts[:-1]], dtype=int))


def _evenly(values: NDArray[Any], count: int) -> NDArray[Any]:
    return values[np.linspace(0, len(values) - 1, count).round().astype(int)]


def _sample(evidence: Floats) -> Floats:
    """Evenly spread frames that have a face; all NaN if none has."""
    seen = evidence[~np.isnan(evidence)]
    return _evenly(seen, SAMPLED_FRAMES) if seen.size else np.full(SAMPLED_FRAMES, np.nan)


def count_locks(times: Floats, evidence: Floats, threshold: float) -> int:
    """After each lock the owner unlocks at once, and the footage goes on."""
    locks = 0
    while times.size and (last := replay(times, evidence, threshold)).state == "locked":
        locks += 1
        resumed = max(1, times.searchsorted(last.time, "right"))
        times, evidence = times[resumed:], evidence[resumed:]
    return locks


def seconds_to_lock(
    lead: Floats, times: Floats, evidence: Floats, seconds: float, thresholds: Sequence[float]
) -> list[float]:
    """From the cut, at each threshold. Footage that is too short plays again from its start."""
    rounds = np.arange(np.ceil(TAKEOVER_SECONDS / seconds))
    played = (times + seconds * rounds[:, None]).ravel()
    kept = played.searchsorted(TAKEOVER_SECONDS, "right")
    spliced = (
        np.r_[LEAD_TIMES, played[:kept]] - LEAD_TIMES[0],
        np.r_[lead, np.resize(evidence, kept)],
    )
    ends = [replay(*spliced, threshold) for threshold in thresholds]
    return [max(d.deadline + LEAD_TIMES[0], 0) if d.state == "locked" else np.inf for d in ends]


def _replay_owner(
    enrolment: tuple[int, str, NDArray[np.float32]],
    footage: Sequence[Footage],
    features: str,
    thresholds: Sequence[float],
) -> tuple[list[Any], list[Any]]:
    owner, session, vectors = enrolment
    verifier = Verifier(vectors, features)
    others = sorted({part.subject for part in footage} - {owner})
    strangers = set(np.random.default_rng(owner).permutation(others)[:STRANGERS_PER_OWNER])
    shown = [part for part in footage if part.subject == owner]
    shown += [
        part._replace(faces=_opening(part.faces, TAKEOVER_SECONDS))
        for part in footage
        if part.subject in strangers and can_take_over(part.faces)
    ]
    before = Faces(LEAD_TIMES, np.ones(LEAD_TIMES.size, bool), _evenly(vectors, LEAD_TIMES.size))
    lead, *evidences = _evidence(verifier, [before, *(part.faces for part in shown)])
    owners, takeovers = [], []
    for (subject, tested, seconds, faces), evidence in zip(shown, evidences, strict=True):
        if subject == owner:
            locks = [count_locks(faces.times, evidence, threshold) for threshold in thresholds]
            owners.append((owner, tested == session, seconds / 3600, locks, _sample(evidence)))
        else:
            delays = seconds_to_lock(lead, faces.times, evidence, seconds, thresholds)
            takeovers.append((owner, tested == session, subject, delays, _sample(evidence)))
    return owners, takeovers


def replay_study(
    study: Study, features: str, thresholds: Sequence[float], workers: Workers
) -> Runs:
    """Each person's enrolment in each session, against the test footage of every session."""
    footage = [
        Footage(*key, *_thinned([faces for _, faces in reel]))
        for key, reel in reels(study, features, enrols=False).items()
    ]
    enrolments = []
    for key, reel in reels(study, features, enrols=True).items() if footage else ():
        views = np.concatenate([faces.vectors for _, faces in reel])
        enrolments.append((*key, _evenly(views, min(len(views), TEMPLATE_VIEWS))))
    work = partial(_replay_owner, features=features, thresholds=thresholds)
    results = list(workers.map(work, enrolments, "lock", "owner", shared=[footage]))
    return Runs.of(
        thresholds,
        [run for owners, _ in results for run in owners],
        [run for _, takeovers in results for run in takeovers],
        ("evidence", "f4", (SAMPLED_FRAMES,)),
    )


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
