"""Sparse approximated nearest points (Hu, Mian and Owens 2011)."""

from collections.abc import Iterator
from typing import ClassVar, NamedTuple

import numpy as np

from faceaa_fast import _core
from faceaa_fast._base.estimator import Array, Range, squared_lengths
from faceaa_fast.recognition.algebra import gram_matrices
from faceaa_fast.recognition.base import Label, counts_cover, spans
from faceaa_fast.recognition.hulls import AffineHulls


class ImageSet(NamedTuple):
    frames: Array
    gram: Array
    mean: Array
    basis: Array
    coordinates: Array  # of the frames along the basis: (dimensions, frames)
    pulls: Array  # each frame's dot product with the mean

    @classmethod
    def of(cls, frames: Array, gram: Array, mean: Array, basis: Array) -> "ImageSet":
        return cls(frames, gram, mean, basis, basis.astype("f4") @ frames.T, frames @ mean)


class NearestPoints(NamedTuple):
    """Of a person and then of the clip: the points on their hulls, and the codes of those."""

    points: tuple[Array, Array]
    codes: tuple[Array, Array]
    misfit: float  # the objective without its l1 terms


class SANP(AffineHulls):
    """The nearest points of two affine hulls, each held near a sparse mix of its own frames.

    With p and q on the hulls of the frames X and Y, it minimises::

        |p - q|² + fidelity (|p - a X|² + |q - b Y|²) + l1 terms in a and b.

    The score is minus the first two terms, times the sum of the hulls' dimensions.

    Parameters
    ----------
    fidelity : float
        Weighs how near each point stays to the mix of its frames.
    sparsity : float
        Each l1 weight is this share of the one that would make the code of the set's mean zero.
    energy, max_dimension
        As in `AHISD`.
    threshold : float, optional
        A query whose best score is below this is a stranger. By default nobody is.
    stranger_label : optional
        The label that a stranger gets.

    Examples
    --------
    >>> X = np.eye(2, 32).repeat(20, 0) + np.random.default_rng(0).normal(0, 0.01, (40, 32))
    >>> model = SANP().fit(X, np.repeat(["ann", "bo"], 20))
    >>> print(model.predict_set(X[-5:]))
    bo
    """

    _settings: ClassVar = {
        **AffineHulls._settings,
        "fidelity": Range(1e-4, 1e4),
        "sparsity": Range(1e-4, 1.0),
    }
    _learned: ClassVar = {
        **AffineHulls._learned,
        "samples_": "float32 samples features",
        "counts_": "int64 people",
    }

    def __init__(
        self,
        fidelity: float = 0.01,
        sparsity: float = 0.01,
        energy: float = 1.0,
        max_dimension: int | None = None,
        threshold: float | None = None,
        stranger_label: Label = None,
    ) -> None:
        self.fidelity = fidelity
        self.sparsity = sparsity
        self.energy = energy
        self.max_dimension = max_dimension
        self.threshold = threshold
        self.stranger_label = stranger_label

    def _fit(self, X: Array, counts: Array) -> None:
        super()._fit(X, counts)
        self.samples_, self.counts_ = X.astype(np.float32), counts

    def _is_consistent(self) -> bool:
        return counts_cover(self.counts_, self.samples_) and (
            self.bases_.shape[1] <= min(self.counts_.max(), self.n_features_in_)
        )

    def _prepare(self) -> None:
        sets = [self.samples_[rows] for rows in spans(self.counts_)]
        self._people = list(map(ImageSet.of, sets, gram_matrices(sets), self.means_, self.bases_))
        self._dimensions = self.bases_.any(axis=2).sum(axis=1)

    def _image_set(self, X: Array) -> ImageSet:
        frames = np.ascontiguousarray(X, np.float32)
        return ImageSet.of(frames, gram_matrices([frames])[0], *self._hull(X))

    def _nearest_points(self, clip: ImageSet) -> Iterator[NearestPoints]:
        """For given codes the points follow by least squares, which leaves a lasso in the codes.

        The points' coordinates z solve M z = g, where g is affine in the codes. With M⁻¹ = RᵀR,
        they lower the objective by |R g|²: a low-rank term off the frames' Gram matrices."""
        weight = self.fidelity
        cosines = self._cosines(clip.basis)
        people, first, second = cosines.shape
        schur = (1 + weight) * np.eye(second) - cosines.swapaxes(1, 2) @ cosines / (1 + weight)
        roots = np.zeros((people, first + second, first + second))
        roots[:, :first, :first] = np.eye(first) / np.sqrt(1 + weight)
        roots[:, first:, first:] = np.linalg.inv(np.linalg.cholesky(schur))
        roots[:, first:, :first] = roots[:, first:, first:] @ cosines.swapaxes(1, 2) / (1 + weight)
        for own, root in zip(self._people, roots, strict=True):
            gap = own.mean - clip.mean
            constant = root @ np.concatenate(
                [own.basis @ (-gap - weight * own.mean), clip.basis @ (gap - weight * clip.mean)]
            )
            scaled = (np.sqrt(weight) * root).astype(np.float32)
            low_rank = np.hstack(
                [scaled[:, :first] @ own.coordinates, scaled[:, first:] @ clip.coordinates]
            )
            pulls = np.concatenate([own.pulls, clip.pulls]) + constant @ low_rank / np.sqrt(weight)
            codes = _core.solve_paired_lasso(
                own.gram,
                clip.gram,
                low_rank,
                pulls.astype(np.float32),
                self.sparsity * abs(own.pulls).max(),
                self.sparsity * abs(clip.pulls).max(),
            )
            places = (constant + np.sqrt(weight) * (low_rank @ codes)) @ root
            p, q = own.mean + places[:first] @ own.basis, clip.mean + places[first:] @ clip.basis
            a, b = codes[: len(own.frames)], codes[len(own.frames) :]
            strain = sum(
                squared_lengths(point - code[code != 0] @ frames[code != 0])
                for point, code, frames in ((p, a, own.frames), (q, b, clip.frames))
            )
            yield NearestPoints((p, q), (a, b), float(squared_lengths(p - q) + weight * strain))

    def _clip_scores(self, X: Array) -> Array:
        clip = self._image_set(X)
        misfits = [nearest.misfit for nearest in self._nearest_points(clip)]
        return -np.maximum(self._dimensions + len(clip.basis), 1) * misfits
