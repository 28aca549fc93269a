"""Distances between the affine and the convex hulls of image sets (Cevikalp and Triggs 2010)."""

from typing import ClassVar

import numpy as np

from faceaa_fast import _core
from faceaa_fast._base.estimator import Array, Range, blocks, squared_lengths
from faceaa_fast.recognition.algebra import gram_matrices, principal_axes, stacked
from faceaa_fast.recognition.base import Label, Recogniser, counts_cover, spans

# By default a hull spans at most one direction in this many. Sensor noise alone would otherwise
# grow two hulls until they meet.
FEATURES_PER_DIMENSION = 16
# Directions that two hulls share to within this squared sine count as one.
PARALLEL = 1e-10


class AffineHulls(Recogniser):
    """Models each set by its mean and the leading directions of its spread."""

    _settings: ClassVar = {
        **Recogniser._settings,
        "energy": Range(0.0, 1.0),
        "max_dimension": Range(0, 1 << 20, optional=True),
    }
    _learned: ClassVar = {
        "means_": "float64 people features",
        "bases_": "float64 people dimensions features",
    }

    energy: float
    max_dimension: int | None

    def _hull(self, frames: Array) -> tuple[Array, Array]:
        most = self.max_dimension
        if most is None:
            most = frames.shape[1] // FEATURES_PER_DIMENSION
        # Measured from the first frame, copies of one frame differ from their mean by exactly 0.
        offsets = np.subtract(frames, frames[0], dtype=np.float64)
        shift = offsets.mean(axis=0)
        return frames[0] + shift, principal_axes(offsets - shift, most, self.energy)[1]

    def _fit(self, X: Array, counts: Array) -> None:
        means, bases = zip(*(self._hull(X[rows]) for rows in spans(counts)), strict=True)
        self.means_, self.bases_ = np.array(means), stacked(list(bases))

    def _cosines(self, basis: Array) -> Array:
        """(people, their dimensions, dimensions of `basis`)"""
        products = self.bases_.reshape(-1, basis.shape[1]) @ basis.T
        return products.reshape(*self.bases_.shape[:2], len(basis))


class AHISD(AffineHulls):
    """Scores a person by minus the squared distance between their affine hull and the clip's.

    Parameters
    ----------
    energy : float
        The share of its set's variance that a hull keeps. Where the light varies it holds nearly
        all the variance, so a share below 1 cuts off what tells people apart.
    max_dimension : int, optional
        The most directions in a hull: by default a sixteenth of the features.
    threshold : float, optional
        A query whose best score is below this is a stranger. By default nobody is.
    stranger_label : optional
        The label that a stranger gets.

    Examples
    --------
    >>> X = np.eye(2, 32).repeat(20, 0) + np.random.default_rng(0).normal(0, 0.01, (40, 32))
    >>> model = AHISD().fit(X, np.repeat(["ann", "bo"], 20))
    >>> print(model.predict_set(X[-5:]))
    bo
    """

    def __init__(
        self,
        energy: float = 1.0,
        max_dimension: int | None = None,
        threshold: float | None = None,
        stranger_label: Label = None,
    ) -> None:
        self.energy = energy
        self.max_dimension = max_dimension
        self.threshold = threshold
        self.stranger_label = stranger_label

    def _photo_scores(self, X: Array) -> Array:
        centre = self.means_.mean(axis=0)
        means = self.means_ - centre
        own = (self.bases_ @ means[..., None])[..., 0]
        scores = np.empty((len(X), len(means)))
        for rows in blocks(len(X), max(own.size, X.shape[1])):
            points = X[rows] - centre
            along = np.square(self._cosines(points) - own[..., None]).sum(axis=1).T
            apart = squared_lengths(points)[:, None] - 2 * points @ means.T + squared_lengths(means)
            scores[rows] = along - apart
        return np.minimum(scores, 0)

    def _clip_scores(self, X: Array) -> Array:
        mean, basis = self._hull(X)
        gaps = self.means_ - mean
        # Least squares: remove the person's directions, then what is left of the clip's.
        along = self.bases_ @ gaps[..., None]
        cosines = self._cosines(basis).swapaxes(1, 2)
        left = (gaps @ basis.T)[..., None] - cosines @ along
        overlap = (1 + PARALLEL) * np.eye(len(basis)) - cosines @ cosines.swapaxes(1, 2)
        closed = np.square(along).sum((1, 2)) + (left * np.linalg.solve(overlap, left)).sum((1, 2))
        return np.minimum(closed - squared_lengths(gaps), 0)


class CHISD(Recogniser):
    """Scores a person by minus the squared distance between their convex hull and the clip's.

    Parameters
    ----------
    max_steps : int
        The most steps for one distance.
    tol : float
        Each distance is proved to be within this share of the least, unless the steps run out.
    threshold : float, optional
        A query whose best score is below this is a stranger. By default nobody is.
    stranger_label : optional
        The label that a stranger gets.

    Examples
    --------
    >>> X = np.eye(2, 32).repeat(20, 0) + np.random.default_rng(0).normal(0, 0.01, (40, 32))
    >>> model = CHISD().fit(X, np.repeat(["ann", "bo"], 20))
    >>> print(model.predict_set(X[-5:]))
    bo
    """

    _settings: ClassVar = {
        **Recogniser._settings,
        "max_steps": Range(1, 1_000_000_000),
        "tol": Range(0.0, 1.0),
    }
    _learned: ClassVar = {
        "means_": "float64 people features",
        "deviations_": "float32 samples features",
        "counts_": "int64 people",
    }

    def __init__(
        self,
        max_steps: int = 5000,
        tol: float = 1e-3,
        threshold: float | None = None,
        stranger_label: Label = None,
    ) -> None:
        self.max_steps = max_steps
        self.tol = tol
        self.threshold = threshold
        self.stranger_label = stranger_label

    def _fit(self, X: Array, counts: Array) -> None:
        self.means_ = np.array([X[rows].mean(axis=0, dtype=np.float64) for rows in spans(counts)])
        self.deviations_ = (X - np.repeat(self.means_, counts, axis=0)).astype(np.float32)
        self.counts_ = counts

    def _is_consistent(self) -> bool:
        return counts_cover(self.counts_, self.deviations_)

    def _prepare(self) -> None:
        self._sets = [self.deviations_[rows] for rows in spans(self.counts_)]
        self._grams = gram_matrices(self._sets)

    def _clip_scores(self, X: Array) -> Array:
        mean = X.mean(axis=0, dtype=np.float64)
        frames = (X - mean).astype(np.float32)
        [frames_gram] = gram_matrices([frames])
        gaps = (self.means_ - mean).astype(np.float32)
        distances = [
            _core.convex_hull_distance(
                gram,
                frames_gram,
                own @ frames.T,
                own @ gap,
                slopes,
                apart,
                self.tol,
                self.max_steps,
            )
            for own, gram, gap, slopes, apart in zip(
                self._sets, self._grams, gaps, -gaps @ frames.T, squared_lengths(gaps), strict=True
            )
        ]
        return -np.array(distances)
