"""Eigenfaces and Fisherfaces: a linear projection, then each person's nearest sample."""

from typing import ClassVar

import numpy as np

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.estimator import Array, Range, blocks, squared_lengths
from faceaa_fast.recognition.algebra import principal_axes, working_type
from faceaa_fast.recognition.base import Label, Recogniser, counts_cover, spans


def person_means(X: Array, counts: Array) -> Array:
    return np.array([X[rows].mean(axis=0, dtype=np.float64) for rows in spans(counts)])


def equal_weights(counts: Array) -> Array:
    """A column that scales the samples so that every person adds alike to a scatter matrix."""
    return np.repeat(1 / np.sqrt(counts * len(counts)), counts)[:, None]


class NearestInProjection(Recogniser):
    """Scores a person by minus the squared distance to their nearest projected sample."""

    _learned: ClassVar = {
        "mean_": "float32 features",
        "components_": "float32 components features",
        "gallery_": "float32 samples components",
        "counts_": "int64 people",
    }

    def _axes(self, centred: Array, counts: Array) -> Array:
        """The projection (components, features), from samples about the mean of the people."""
        raise NotImplementedError

    def _fit(self, X: Array, counts: Array) -> None:
        mean = person_means(X, counts).mean(axis=0)
        if all((row == X[0]).all() for row in X):
            raise InputError(f"the {len(X)} sample(s) are all the same, so there is no projection")
        self.mean_ = mean.astype(np.float32)
        # Large photos are far quicker in float32, and a few of them are well conditioned.
        centred = np.subtract(X, mean, dtype=np.float32 if X.shape[1] > 4 * len(X) else np.float64)
        self.components_ = np.ascontiguousarray(self._axes(centred, counts), np.float32)
        self.gallery_ = self._projected(X, np.float32)
        self.counts_ = counts

    def _is_consistent(self) -> bool:
        return counts_cover(self.counts_, self.gallery_)

    def _prepare(self) -> None:
        # With a 1 after the query, one product gives 2 q·g - |g|².
        self._terms = np.column_stack([2 * self.gallery_, -squared_lengths(self.gallery_)])
        self._starts = np.cumsum(self.counts_) - self.counts_

    def _projected(self, X: Array, dtype: type) -> Array:
        return np.subtract(X, self.mean_, dtype=dtype) @ self.components_.T

    def _photo_scores(self, X: Array) -> Array:
        scores = np.empty((len(X), len(self.classes_)))
        dtype = working_type(self.components_, self.gallery_)
        for rows in blocks(len(X), max(len(self.gallery_), X.shape[1])):
            points = self._projected(X[rows], dtype)
            closeness = np.column_stack([points, np.ones(len(points), "f4")]) @ self._terms.T
            scores[rows] = np.maximum.reduceat(closeness, self._starts, axis=1)
            scores[rows] -= squared_lengths(points)[:, None]
        return np.minimum(scores, 0, out=scores)


class Eigenfaces(NearestInProjection):
    """Principal components (Turk and Pentland 1991), with every person weighted equally.

    Parameters
    ----------
    n_components : int
        How many are kept, after those that are dropped.
    n_dropped : int
        The first components mostly follow the light, and this many are left out. If the data has
        no more dimensions than this, none is.
    threshold : float, optional
        A query whose best score is below this is a stranger. By default nobody is.
    stranger_label : optional
        The label that a stranger gets.

    Examples
    --------
    >>> X = np.eye(2, 32).repeat(20, 0) + np.random.default_rng(0).normal(0, 0.01, (40, 32))
    >>> model = Eigenfaces(n_dropped=0).fit(X, np.repeat(["ann", "bo"], 20))
    >>> print(model.predict_set(X[-5:]))
    bo
    """

    _settings: ClassVar = {
        **Recogniser._settings,
        "n_components": Range(1, 1 << 20),
        "n_dropped": Range(0, 1 << 20),
    }

    def __init__(
        self,
        n_components: int = 150,
        n_dropped: int = 3,
        threshold: float | None = None,
        stranger_label: Label = None,
    ) -> None:
        self.n_components = n_components
        self.n_dropped = n_dropped
        self.threshold = threshold
        self.stranger_label = stranger_label

    def _axes(self, centred: Array, counts: Array) -> Array:
        centred *= equal_weights(counts).astype(centred.dtype)
        _, axes = principal_axes(centred, self.n_dropped + self.n_components)
        return axes[self.n_dropped :] if len(axes) > self.n_dropped else axes[: self.n_components]


class Fisherfaces(NearestInProjection):
    """Principal components, then Fisher's discriminants (Belhumeur, Hespanha and Kriegman 1997).

    Every person is weighted equally.

    Parameters
    ----------
    n_components : int, optional
        At most, and by default, one less than the number of people.
    shrinkage : float
        This share of its mean eigenvalue is added to the within-person scatter.
    threshold : float, optional
        A query whose best score is below this is a stranger. By default nobody is.
    stranger_label : optional
        The label that a stranger gets.

    Examples
    --------
    >>> X = np.eye(2, 32).repeat(20, 0) + np.random.default_rng(0).normal(0, 0.01, (40, 32))
    >>> model = Fisherfaces().fit(X, np.repeat(["ann", "bo"], 20))
    >>> print(model.predict_set(X[-5:]))
    bo
    """

    _settings: ClassVar = {
        **Recogniser._settings,
        "n_components": Range(1, 1 << 20, optional=True),
        "shrinkage": Range(0.0, 1e6),
    }
    _fewest_people: ClassVar = 2

    def __init__(
        self,
        n_components: int | None = None,
        shrinkage: float = 0.1,
        threshold: float | None = None,
        stranger_label: Label = None,
    ) -> None:
        self.n_components = n_components
        self.shrinkage = shrinkage
        self.threshold = threshold
        self.stranger_label = stranger_label

    def _axes(self, centred: Array, counts: Array) -> Array:
        people = len(counts)
        means = person_means(centred, counts)
        centred *= equal_weights(counts).astype(centred.dtype)
        total, axes = principal_axes(centred, max(len(centred) - people, people - 1))
        # The total scatter T is diagonal here, and the within-person one is T - B. So the
        # directions that maximise B / T also maximise B / (T - B), and B has rank people - 1.
        total = total.astype(np.float64)
        between = (means.astype(axes.dtype) @ axes.T).astype(np.float64) / np.sqrt(people)
        within = max(total.sum() - np.square(between).sum(), 1e-6 * total.sum()) / len(total)
        whitening = 1 / np.sqrt(total + self.shrinkage * within)
        shares, directions = principal_axes(
            between * whitening, min(self.n_components or people, people - 1)
        )
        if not len(shares):
            raise InputError("every person has the same mean, so nothing tells them apart")
        directions *= whitening / np.sqrt(np.maximum(1 - shares, 1e-6))[:, None]
        return directions.astype(axes.dtype) @ axes
