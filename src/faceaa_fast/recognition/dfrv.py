"""Dictionary-based face recognition from video (Chen, Patel, Phillips and Chellappa 2012)."""

from typing import ClassVar

import numpy as np

from faceaa_fast._base.estimator import Array, Range, blocks, squared_lengths
from faceaa_fast.recognition.algebra import principal_axes, stacked, unit_rows, working_type
from faceaa_fast.recognition.base import Label, Recogniser, in_parallel, spans, vote

# Lloyd's steps. Later ones move only a few frames on the borders of partitions.
CLUSTERING_STEPS = 20
# A dictionary spans at most one direction in this many, or it would explain anybody.
FEATURES_PER_ATOM = 4


def partition(frames: Array, count: int) -> list[Array]:
    """The row numbers of up to `count` groups of like frames, by k-means from far-apart seeds."""
    frames = frames - frames.mean(axis=0)
    seeds = [squared_lengths(frames).argmin()]
    apart = np.full(len(frames), np.inf)
    for _ in range(min(count, len(frames)) - 1):
        apart = np.minimum(apart, squared_lengths(frames - frames[seeds[-1]]))
        seeds.append(apart.argmax())
    centres, groups = frames[seeds], np.full(len(frames), -1)
    for _ in range(CLUSTERING_STEPS):
        before, groups = groups, (squared_lengths(centres) - 2 * frames @ centres.T).argmin(axis=1)
        members = groups == np.unique(groups)[:, None]
        if (groups == before).all():
            break
        centres = (members / members.sum(axis=1, keepdims=True)).astype(frames.dtype) @ frames
    return [np.flatnonzero(member) for member in members]


def matching_pursuit(atoms: Array, frames: Array, sparsity: int) -> Array:
    """Codes (frames, atoms) with `sparsity` entries each, by orthogonal matching pursuit."""
    gram, products = atoms @ atoms.T, frames @ atoms.T
    gram += 1e-10 * np.eye(len(atoms))  # frames may be copies of each other
    codes = np.zeros_like(products)
    chosen = np.empty((len(frames), 0), int)
    for _ in range(min(sparsity, len(atoms))):
        pulls = abs(products - codes @ gram)
        np.put_along_axis(pulls, chosen, -1, axis=1)
        chosen = np.column_stack([chosen, pulls.argmax(axis=1)])
        systems = gram[chosen[:, :, None], chosen[:, None]]
        solved = np.linalg.solve(systems, np.take_along_axis(products, chosen, axis=1)[..., None])
        np.put_along_axis(codes, chosen, solved[..., 0], axis=1)
    return codes


def k_svd(frames: Array, count: int, sparsity: int, sweeps: int) -> Array:
    """`count` unit atoms, of which any `sparsity` approximate each of the unit-length frames."""
    if len(frames) <= count:
        return frames
    atoms = frames[np.linspace(0, len(frames) - 1, count).round().astype(int)]
    for _ in range(sweeps):
        codes = matching_pursuit(atoms, frames, sparsity)
        errors = frames - codes @ atoms
        for atom, code in zip(atoms, codes.T, strict=True):
            users = np.flatnonzero(code)
            if len(users):
                unexplained = errors[users] + code[users, None] * atom
                # Of unit frames that share an atom, the second singular value is so far below
                # the first that one power step from the atom gives the leading vector.
                leading = (unexplained @ atom) @ unexplained
                atom[:] = leading / max(np.linalg.norm(leading), 1e-300)
                errors[users] = unexplained - (unexplained @ atom)[:, None] * atom
    return atoms


class DFRV(Recogniser):
    """Splits each person's frames by pose and light, and learns a dictionary for each group.

    A clip is split likewise. Each part votes for the dictionary that leaves one of its frames the
    least residual; scores are minus that residual, of frames at unit length.

    Parameters
    ----------
    n_partitions : int
        The groups of each person.
    n_atoms : int
        The atoms of each dictionary.
    sparsity : int
        The atoms that code one frame.
    n_sweeps : int
        The sweeps of K-SVD.
    threshold : float, optional
        A query whose best score is below this is a stranger. By default nobody is.
    stranger_label : optional
        The label that a stranger gets.

    Examples
    --------
    >>> X = np.eye(2, 32).repeat(20, 0) + np.random.default_rng(0).normal(0, 0.01, (40, 32))
    >>> model = DFRV().fit(X, np.repeat(["ann", "bo"], 20))
    >>> print(model.predict_set(X[-5:]))
    bo
    """

    _settings: ClassVar = {
        **Recogniser._settings,
        "n_partitions": Range(1, 1000),
        "n_atoms": Range(1, 10_000),
        "sparsity": Range(1, 1000),
        "n_sweeps": Range(0, 1_000_000),
    }
    _learned: ClassVar = {"bases_": "float32 people partitions atoms features"}

    def __init__(
        self,
        n_partitions: int = 3,
        n_atoms: int = 16,
        sparsity: int = 4,
        n_sweeps: int = 20,
        threshold: float | None = None,
        stranger_label: Label = None,
    ) -> None:
        self.n_partitions = n_partitions
        self.n_atoms = n_atoms
        self.sparsity = sparsity
        self.n_sweeps = n_sweeps
        self.threshold = threshold
        self.stranger_label = stranger_label

    def _fit(self, X: Array, counts: Array) -> None:
        size = min(self.n_atoms, max(1, X.shape[1] // FEATURES_PER_ATOM))

        def learn(own: Array) -> list[Array]:
            frames = unit_rows(own).astype(np.float64)
            dictionaries = [
                k_svd(frames[rows], size, self.sparsity, self.n_sweeps)
                for rows in partition(frames, self.n_partitions)
            ]
            missing = [frames[:0]] * (self.n_partitions - len(dictionaries))
            return [principal_axes(atoms, size)[1] for atoms in dictionaries] + missing

        people = in_parallel(learn, (X[rows] for rows in spans(counts)))
        bases = stacked([basis for person in people for basis in person]).astype(np.float32)
        self.bases_ = bases.reshape(len(counts), self.n_partitions, *bases.shape[1:])

    def _photo_scores(self, X: Array) -> Array:
        directions: Array = np.asarray(self.bases_, working_type(self.bases_))
        directions = directions.reshape(-1, X.shape[1])
        explained = np.empty((len(X), len(self.classes_)))
        for rows in blocks(len(X), max(directions.shape)):
            along = (unit_rows(X[rows]) @ directions.T).reshape(-1, *self.bases_.shape[:3])
            explained[rows] = squared_lengths(along).max(axis=2)
        return -np.sqrt(np.maximum(1 - explained, 0))

    def _clip_scores(self, X: Array) -> Array:
        scores = self._photo_scores(X)
        parts = partition(unit_rows(X), self.n_partitions)
        return vote(np.array([scores[rows].max(axis=0) for rows in parts]))
