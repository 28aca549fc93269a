"""The interface of every recogniser: photos or clips in, scores or labels out."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import chain, islice
from threading import Lock
from typing import ClassVar, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import ThreadpoolController

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.estimator import Array, Classifier, Range

Label = int | float | str | None
Job = TypeVar("Job")
Result = TypeVar("Result")

# How far a clip's other scores are kept below its winner's: more than float32 rounding.
WINNING_MARGIN = 1e-6

_sharing_threads = Lock()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def in_parallel(work: Callable[[Job], Result], jobs: Iterable[Job]) -> list[Result]:
    """Spends the threads that BLAS may use on whole jobs, and reads only a few jobs ahead."""
    jobs = iter(jobs)
    first = list(islice(jobs, 2))
    jobs = chain(first, jobs)
    threads = max((library["num_threads"] for library in _blas().info()), default=1)
    # The limit on BLAS is the whole process's, so only one caller at a time may change it.
    if threads == 1 or len(first) < 2 or not _sharing_threads.acquire(blocking=False):
        return [work(job) for job in jobs]
    try:
        results = []
        pending: deque[Future[Result]] = deque()
        with _blas().limit(limits=1), ThreadPoolExecutor(threads) as pool:
            for job in jobs:
                pending.append(pool.submit(work, job))
                if len(pending) > 2 * threads:
                    results.append(pending.popleft().result())
            return results + [future.result() for future in pending]
    finally:
        _sharing_threads.release()


def vote(scores: Array) -> Array:
    """One row from many: each person's mean, held below that of the one who wins most rows.

    A tie goes to the best single row. A share of the votes would be no score, since a stranger
    may give them all to one person."""
    means = scores.mean(axis=0)
    votes = np.bincount(scores.argmax(axis=1), minlength=len(means))
    winner = np.where(votes == votes.max(), scores.max(axis=0), -np.inf).argmax()
    held = np.minimum(means, np.nextafter(means[winner] * (1 + WINNING_MARGIN), -np.inf))
    held[winner] = means[winner]
    return held


class Recogniser(Classifier):
    """Names one of the enrolled people, from a photo or from a clip.

    Scores are minus a distance, so never above 0, with one column for each of `classes_`. If
    `threshold` is set, a query whose best score is below it gets `stranger_label`."""

    _settings: ClassVar = {"threshold": Range(-np.inf, np.inf, optional=True)}
    _fewest_people: ClassVar = 1

    threshold: float | None
    stranger_label: Label

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Enrol the rows of `X` (samples, features) under the labels `y`."""
        samples, people = self._training_data(X, y)
        if len(self.classes_) < self._fewest_people:
            raise InputError(f"{type(self).__name__} needs two people or more, but got one class")
        if len(self.classes_) == 1 and self.threshold is None:
            raise InputError(
                "got one class only, so every face would get that person's name: give two people "
                "or more, or a threshold; for a single owner, use enroll"
            )
        self._fit(samples[np.argsort(people, kind="stable")], np.bincount(people).astype(np.int64))
        self._prepare()
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """Scores (photos, people), each row of `X` judged alone."""
        return self._photo_scores(self._query_data(X))

    def decision_function_set(self, X: ArrayLike) -> Array:
        """Scores (people,) for the frames of one clip. The highest is `predict_set`'s choice."""
        return self._clip_scores(self._query_data(X))

    def decision_function_sets(self, clips: Iterable[ArrayLike]) -> Array:
        """Scores (clips, people). Clips may differ in length, and may come from a generator."""
        scores = in_parallel(self._clip_scores, self._query_clips(clips))
        return np.reshape(scores, (-1, len(self.classes_)))

    def predict(self, X: ArrayLike) -> Array:
        """A label for each row of `X`."""
        return self._labels(self.decision_function(X))

    def predict_set(self, X: ArrayLike) -> Label:
        """One label for the frames of one clip."""
        return self.predict_sets([X])[0]

    def predict_sets(self, clips: Iterable[ArrayLike]) -> Array:
        """A label for each clip."""
        return self._labels(self.decision_function_sets(clips))

    def _query_clips(self, clips: Iterable[ArrayLike]) -> Iterator[Array]:
        check_is_fitted(self, list(self._learned))
        return map(self._query_data, clips)

    def _labels(self, scores: Array, plausible: Array | None = None) -> Array:
        labels = self.classes_[scores.argmax(axis=1)]
        if self.threshold is None and plausible is None:
            return labels
        self._check_settings()
        if self.stranger_label in self.classes_.tolist():
            raise InputError(f"stranger_label {self.stranger_label!r} is an enrolled person's")
        known = scores.max(axis=1) >= (-np.inf if self.threshold is None else self.threshold)
        if plausible is not None:
            known &= plausible
        stranger = np.array(self.stranger_label)
        alike = {labels.dtype.kind, stranger.dtype.kind}
        if alike != {"U"} and not alike <= set("iuf"):
            stranger = stranger.astype(object)  # or NumPy would turn numbers into text
        return np.where(known, labels, stranger)

    def _fit(self, X: Array, counts: Array) -> None:
        """Learn from a private copy of the samples, grouped by person: `counts` of each."""
        raise NotImplementedError

    def _photo_scores(self, X: Array) -> Array:
        """Unless a method says otherwise, a photo is a clip of one frame."""
        return np.array(in_parallel(self._clip_scores, X[:, None]))

    def _clip_scores(self, X: Array) -> Array:
        """Unless a method says otherwise, the frames vote."""
        return vote(self._photo_scores(X))


def spans(counts: Array) -> list[slice]:
    """The rows of each person, among samples that are grouped by person."""
    ends = np.cumsum(counts).tolist()
    return [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]


def counts_cover(counts: Array, samples: Array) -> bool:
    return counts.min() > 0 and sum(counts.tolist()) == len(samples)
