"""Runs the recognisers over the paper's trials, and sums up their scores."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from faceaa_fast._base.errors import InputError
from faceaa_fast.evaluation import metrics
from faceaa_fast.evaluation.cache import Arrays, FeatureCache, code_digest
from faceaa_fast.evaluation.datasets.manifest import Recording
from faceaa_fast.evaluation.datasets.names import some
from faceaa_fast.evaluation.identification.methods import Model
from faceaa_fast.evaluation.metrics import Estimate, Floats
from faceaa_fast.evaluation.own_methods import OwnMethod
from faceaa_fast.evaluation.parallel import Failure, Workers
from faceaa_fast.evaluation.protocols import Trial, clips, trials
from faceaa_fast.evaluation.study import Study

RECOGNISER_CODE = (
    "_core.*",
    "_base/estimator.py",
    "recognition/*.py",
    "evaluation/identification/trials.py",
)
STRICT_FAR = 0.01

Vectors = NDArray[Any]


class Clip(NamedTuple):
    recording: Recording
    start_seconds: float
    first: int  # rows of the test vectors
    end: int


class Job(NamedTuple):
    """One model to fit on some rows of the enrolment vectors, and the clips to score with it."""

    model: Model
    rows: NDArray[np.intp]
    subjects: NDArray[np.intp]
    bounds: NDArray[np.intp]


@dataclass(frozen=True)
class Outcome:
    """One method's `scores` in one trial: a row for each clip, a column for each person."""

    trial: Trial
    method: str
    people: list[str]
    clips: list[Clip]
    scores: Floats

    @cached_property
    def truth(self) -> NDArray[np.intp]:
        columns = {person: column for column, person in enumerate(self.people)}
        return np.array([columns[clip.recording.subject] for clip in self.clips])

    @property
    def subjects(self) -> NDArray[np.str_]:
        return np.array(self.people)[self.truth]

    @property
    def correct(self) -> NDArray[np.bool_]:
        return self.scores.argmax(axis=1) == self.truth


@dataclass(frozen=True)
class Identification:
    """All that was found with one kind of features."""

    features: str
    clips: list[Clip]  # with a face or without
    outcomes: list[Outcome]
    notices: list[str]
    failed: list[str]  # the methods that could not be fitted; the notices say why


class Authentication(NamedTuple):
    equal_error: Estimate
    strict_frr: float  # at STRICT_FAR
    area_under_roc: float
    curve: metrics.Curve
    cmc: Floats


def _score(
    job: Job, enrolled: Vectors, tested: Vectors, digest: str, cache: FeatureCache
) -> Floats | Failure:
    model = job.model

    def compute() -> Arrays:
        samples = enrolled[job.rows].astype(np.float32)
        queries = (np.array(tested[first:end], np.float32) for first, end in job.bounds)
        if isinstance(model, OwnMethod):
            return {"scores": model.score_clips(samples, job.subjects, queries)}
        return {"scores": clone(model).fit(samples, job.subjects).decision_function_sets(queries)}

    if isinstance(model, OwnMethod):
        identity, cache = model.key, cache if model.code.digest else FeatureCache(None)
    else:
        identity = [type(model).__name__, model.get_params()]
    settings = {
        "model": identity,
        "code": code_digest(*RECOGNISER_CODE, "evaluation/own_methods.py"),
        "trial": _digest(*job[1:]),
    }
    try:
        return cache.fetch(digest, settings, compute)["scores"]
    except InputError as error:
        return Failure(str(error))


def _digest(*arrays: NDArray[Any]) -> str:
    return " ".join(
        hashlib.sha256(np.ascontiguousarray(array).data).hexdigest() for array in arrays
    )


def _test_clips(study: Study, features: str, clip_seconds: float) -> tuple[list[Clip], Vectors]:
    found, rows = [], 0
    tests = study.faces(features, enrols=False)
    for recording, faces in tests:
        found += [Clip(recording, t, rows + a, rows + b) for t, a, b in clips(faces, clip_seconds)]
        rows += len(faces.vectors)
    return found, np.concatenate([faces.vectors for _, faces in tests])


def identify(
    study: Study,
    features: str,
    models: Mapping[str, Model],
    clip_seconds: float,
    cache: FeatureCache,
    workers: Workers,
) -> Identification:
    """Every trial with every model. Each is fitted once for all trials with the same enrolment."""
    names = study.subjects
    enrolled, subjects, sessions = study.enrolment(features)
    every_clip, tested = _test_clips(study, features, clip_seconds)
    with_face = [clip for clip in every_clip if clip.end > clip.first]
    rows = trials(study.sessions, set(sessions), {clip.recording.session for clip in with_face})
    plans, jobs, notices = [], [], []
    for enrolment in dict.fromkeys(trial.enrolled for trial in rows):
        kept = np.flatnonzero(np.isin(sessions, enrolment))
        people = [names[place] for place in np.unique(subjects[kept])]
        if len(people) < 2:
            notices.append(f"Session {enrolment[0]} enrols one person only, and is not used so.")
            continue
        own, known = [trial for trial in rows if trial.enrolled == enrolment], set(people)
        wanted = [c for c in with_face if c.recording.session in {trial.tested for trial in own}]
        scored = [clip for clip in wanted if clip.recording.subject in known]
        if len(scored) < len(wanted):
            notices.append(
                f"Enrolling on session {', '.join(enrolment)} leaves out "
                f"{len(wanted) - len(scored)} clips of people with no enrolled face there: "
                f"{some(sorted({clip.recording.subject for clip in wanted} - known))}."
            )
        bounds = np.array([(clip.first, clip.end) for clip in scored])
        for method, model in models.items() if scored else ():
            plans.append((method, own, people, scored))
            jobs.append(Job(model, kept, subjects[kept], bounds))
    work = partial(_score, digest=_digest(enrolled, tested), cache=cache)
    results = workers.map(work, jobs, "recognisers", "model", shared=[enrolled, tested])
    outcomes, failed = [], []
    for (method, own, people, scored), scores in zip(plans, results, strict=True):
        if isinstance(scores, Failure):
            cause = scores.message.removeprefix(f"{method}: ").rstrip(".")
            notices.append(f"{method} could not be fitted: {cause}.")
            failed.append(method)
            continue
        for trial in own:
            places = [i for i, clip in enumerate(scored) if clip.recording.session == trial.tested]
            if places:
                its_clips = [scored[place] for place in places]
                outcomes.append(Outcome(trial, method, people, its_clips, scores[places]))
    outcomes.sort(key=lambda outcome: rows.index(outcome.trial))
    return Identification(
        features, every_clip, outcomes, list(dict.fromkeys(notices)), list(dict.fromkeys(failed))
    )


def recognition_rate(outcomes: Sequence[Outcome]) -> Estimate:
    """The mean of the trials' rates, each trial weighing the same."""
    hits = np.concatenate([o.correct / len(o.clips) for o in outcomes])
    weights = np.concatenate([np.full(len(o.clips), 1 / len(o.clips)) for o in outcomes])
    people = np.concatenate([outcome.subjects for outcome in outcomes])
    rate = np.mean([outcome.correct.mean() for outcome in outcomes])
    return Estimate(float(rate), metrics.ratio_interval(hits, people, weights))


def authentication(outcomes: Sequence[Outcome]) -> Authentication:
    """Each clip claims to be each enrolled person in turn. The trials share one threshold."""
    pairs = [(o, o.truth[:, None] == np.arange(len(o.people))) for o in outcomes]
    genuine = np.concatenate([outcome.scores[own] for outcome, own in pairs])
    impostor = np.concatenate([outcome.scores[~own] for outcome, own in pairs])
    people = np.unique(np.concatenate([o.subjects for o in outcomes]), return_inverse=True)[1]
    claims = np.concatenate([(~own).sum(axis=1) for _, own in pairs])
    ranks = np.concatenate([metrics.ranks(o.scores, o.truth) for o in outcomes])
    return Authentication(
        Estimate(
            metrics.equal_error(genuine, impostor).rate,
            metrics.equal_error_interval(genuine, impostor, people, people.repeat(claims)),
        ),
        metrics.error_rates(genuine, impostor, metrics.threshold_at_far(impostor, STRICT_FAR)).frr,
        metrics.area_under_roc(genuine, impostor),
        metrics.error_curve(genuine, impostor, points=300),
        metrics.cmc(ranks, max(len(outcome.people) for outcome in outcomes)),
    )
