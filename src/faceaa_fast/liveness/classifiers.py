"""Live against attack, from histograms: chi-square, LDA and RBF SVM. Higher scores are live."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve
from sklearn.utils import Tags

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.estimator import Array, Classifier, Range, blocks
from faceaa_fast.liveness import support_vectors

# Element-wise passes over this many values stay in the processor's cache.
CACHED_VALUES = 1 << 15
# Room in a model file or a graph for what is not an array: headers, settings and metadata.
HEADER_BYTES = 16_000


class LivenessClassifier(Classifier):
    """Two classes, of which the greater label is live: 1 against 0."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from `X` (samples, features), with `y` 1 for live and 0 for an attack."""
        samples, places = self._training_data(X, y)
        if len(self.classes_) == 1:
            raise InputError("training needs live samples and attacks, but got one class only")
        if len(self.classes_) > 2:
            raise InputError("Only binary classification is supported: use 1 for live, 0 otherwise")
        if str(self.classes_[0]).lower() in ("live", "real", "genuine"):
            raise InputError(f"'{self.classes_[0]}' would count as the attack: use 1 for live")
        self._fit(samples, places == 1)
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """One score per row of `X`, higher for a live face."""
        return self._scores(self._query_data(X))

    def predict(self, X: ArrayLike) -> Array:
        live = self.decision_function(X) > self._boundary()
        return self.classes_[live.astype(int)]

    def _is_consistent(self) -> bool:
        return len(self.classes_) == 2

    def _boundary(self) -> float:
        return 0.0

    def _margin(self) -> float:
        """How far from the boundary a score is plainly on one side: an SVM's margin, or one nat."""
        return 1.0

    def _fit(self, X: Array, live: Array) -> None:
        raise NotImplementedError

    def _scores(self, X: Array) -> Array:
        raise NotImplementedError


class ChiSquare(LivenessClassifier):
    """Minus the chi-square distance to the mean live histogram.

    Attributes
    ----------
    reference_ : ndarray, shape (features,)
        The mean live histogram.
    threshold_ : float
        No score is above 0, so `predict` compares with this. At it, the half total error on the
        training data is least.

    Examples
    --------
    >>> X = np.array([[0.8, 0.2], [0.7, 0.3], [0.2, 0.8], [0.1, 0.9]])
    >>> ChiSquare().fit(X, [1, 1, 0, 0]).predict([[0.75, 0.25]]).tolist()
    [1]
    """

    _learned: ClassVar = {"reference_": "float64 features", "threshold_": "float64"}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True
        return tags

    def _is_consistent(self) -> bool:
        return super()._is_consistent() and self.reference_.min() >= 0

    def _boundary(self) -> float:
        return float(self.threshold_)

    def _margin(self) -> float:
        return abs(float(self.threshold_)) / 4  # live scores lie between it and 0

    def _fit(self, X: Array, live: Array) -> None:
        self.reference_ = X.mean(axis=0, where=live[:, None], dtype=np.float64)
        levels, level_of = np.unique(self._scores(X), return_inverse=True)
        harm = np.where(live, 1 / live.sum(), -1 / (~live).sum())
        last_refused = np.bincount(level_of, harm).cumsum().argmin()
        self.threshold_ = levels[last_refused : last_refused + 2].mean()

    def _scores(self, X: Array) -> Array:
        if X.min() < 0:
            raise InputError("Negative values in data: chi-square compares histograms")
        scores = np.empty(len(X))
        reference = self.reference_.astype(X.dtype)
        floor = reference + np.finfo(X.dtype).tiny  # so that 0/0 gives 0
        for rows in blocks(len(X), X.shape[1], CACHED_VALUES):
            difference = X[rows] - reference
            scores[rows] = -np.einsum("ij,ij->i", difference, difference / (X[rows] + floor))
        return scores


class LDA(LivenessClassifier):
    """Fisher's discriminant, scaled to be the log-likelihood ratio of two Gaussians.

    Parameters
    ----------
    shrinkage : float
        The share of each feature's variance that is added to the covariance's diagonal. The
        default only makes it invertible, which that of histograms that sum to 1 never is.

    Examples
    --------
    >>> X = np.array([[0.8, 0.2], [0.7, 0.3], [0.2, 0.8], [0.1, 0.9]])
    >>> LDA().fit(X, [1, 1, 0, 0]).predict([[0.75, 0.25]]).tolist()
    [1]
    """

    _settings: ClassVar = {"shrinkage": Range(1e-12, 1e6)}
    _learned: ClassVar = {"centre_": "float64 features", "weights_": "float64 features"}

    def __init__(self, shrinkage: float = 1e-6) -> None:
        self.shrinkage = shrinkage

    def _fit(self, X: Array, live: Array) -> None:
        count, width = X.shape
        means = np.array([X.mean(0, where=m[:, None], dtype=np.float64) for m in (~live, live)])
        overall = means[0] + live.mean() * (means[1] - means[0])
        variance = sum(np.square(X[rows] - overall).sum(0) for rows in blocks(count, width)) / count
        varies = np.ptp(X, axis=0) > 0
        scale = np.divide(1, np.sqrt(variance), out=np.zeros(width), where=varies)
        gap = (means[1] - means[0]) * scale

        def within(rows: slice) -> Array:
            return (X[rows] - means[live[rows].astype(int)]) * (scale / np.sqrt(count))

        if count < width:  # Woodbury's identity keeps the system at the smaller size
            spread = within(slice(None))
            system = spread @ spread.T + self.shrinkage * np.eye(count)
            weights = (gap - solve(system, spread @ gap, assume_a="sym") @ spread) / self.shrinkage
        else:
            system = self.shrinkage * np.eye(width)
            for spread in map(within, blocks(count, width)):
                system += spread.T @ spread
            weights = solve(system, gap, assume_a="sym")
        self.centre_, self.weights_ = means.mean(axis=0), weights * scale

    def _scores(self, X: Array) -> Array:
        parts = blocks(len(X), X.shape[1], CACHED_VALUES)
        return np.concatenate([(X[rows] - self.centre_) @ self.weights_ for rows in parts])


class SVM(LivenessClassifier):
    """An RBF support vector machine on features scaled to [-1, 1] by their training range.

    Parameters
    ----------
    C : float
        The penalty on each error.
    gamma : float, optional
        Of the kernel; by default 1 / features.
    tol : float
        Bounds the violation of the optimality conditions, as in scikit-learn's SVC.

    Attributes
    ----------
    vectors_ : ndarray, shape (vectors, features)
        The support vectors as (x - centre_) * scale_. There the kernel is exp(-distance² / 2).

    Examples
    --------
    >>> X = np.array([[0.8, 0.2], [0.7, 0.3], [0.2, 0.8], [0.1, 0.9]])
    >>> SVM().fit(X, [1, 1, 0, 0]).predict([[0.75, 0.25]]).tolist()
    [1]
    """

    _settings: ClassVar = {
        "C": Range(1e-6, 1e6),
        "gamma": Range(1e-12, 1e6, optional=True),
        "tol": Range(1e-6, 1.0),
    }
    _learned: ClassVar = {
        "centre_": "float32 features",
        "scale_": "float32 features",
        "vectors_": "float32 vectors features",
        "offsets_": "float32 vectors",
        "weights_": "float32 vectors",
        "intercept_": "float64",
    }

    def __init__(self, C: float = 1.0, gamma: float | None = None, tol: float = 1e-4) -> None:
        self.C = C
        self.gamma = gamma
        self.tol = tol

    def _scaled(self, X: Array) -> Array:
        return ((X - self.centre_) * self.scale_).astype(np.float32, copy=False)

    def _keep(self, vectors: Array, weights: Array, intercept: float) -> None:
        self.vectors_ = vectors
        self.offsets_ = support_vectors.offsets(vectors)
        self.weights_ = weights.astype(np.float32)
        self.intercept_ = np.float64(intercept)

    def _fit(self, X: Array, live: Array) -> None:
        span = np.ptp(X, axis=0)
        span[span < 1e-12] = 1
        self.centre_ = X.mean(axis=0, dtype=np.float64).astype(np.float32)
        self.scale_ = (2 * np.sqrt(2 * (self.gamma or 1 / X.shape[1])) / span).astype(np.float32)
        points = self._scaled(X)
        weights, intercept = support_vectors.train(points, live, self.C, self.tol)
        # Samples come grouped by class; mixing the signs keeps float32 partial sums small.
        kept = np.random.default_rng(0).permutation(np.flatnonzero(weights))
        self._keep(points[kept], weights[kept], intercept)

    def _scores(self, X: Array) -> Array:
        sums = support_vectors.expand(self._scaled(X), self.vectors_, self.offsets_, self.weights_)
        return sums + self.intercept_


class CompactSVM(SVM):
    """An `SVM`, approximated by so few vectors that its file is small.

    Parameters
    ----------
    C, gamma, tol
        As in `SVM`.
    max_bytes : int
        The most that its file may take.

    Examples
    --------
    >>> X = np.array([[0.8, 0.2], [0.7, 0.3], [0.2, 0.8], [0.1, 0.9]])
    >>> CompactSVM().fit(X, [1, 1, 0, 0]).predict([[0.75, 0.25]]).tolist()
    [1]
    """

    _settings: ClassVar = {**SVM._settings, "max_bytes": Range(HEADER_BYTES, 1 << 30)}

    def __init__(
        self,
        C: float = 1.0,
        gamma: float | None = None,
        tol: float = 1e-4,
        max_bytes: int = 2_000_000,
    ) -> None:
        super().__init__(C, gamma, tol)
        self.max_bytes = max_bytes

    @classmethod
    def from_svm(cls, full: SVM, X: ArrayLike, max_bytes: int = 2_000_000) -> Self:
        """The compact form of a fitted `SVM`, given the samples it was trained on."""
        samples = full._query_data(X)
        compact = cls()
        compact.__dict__.update(vars(full), max_bytes=max_bytes)
        compact._check_settings()
        compact._shrink(samples)
        return compact

    def _fit(self, X: Array, live: Array) -> None:
        super()._fit(X, live)
        self._shrink(X)

    def _shrink(self, X: Array) -> None:
        count = (self.max_bytes - HEADER_BYTES) // (4 * (X.shape[1] + 2)) - 2
        if count < 2:
            raise InputError(f"{self.max_bytes} bytes cannot hold vectors of {X.shape[1]} features")
        if count < len(self.vectors_):
            vectors, weights, shift = support_vectors.reduce(
                self.vectors_, self.weights_, self._scaled(X), count
            )
            self._keep(vectors, weights, self.intercept_ + shift)
