"""Sparse representation: SRC (Wright et al. 2009) and MSSRC (Ortiz, Wright and Shah 2013)."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, vstack

from faceaa_fast import _core
from faceaa_fast._base.estimator import Array, Range, blocks, squared_lengths
from faceaa_fast.recognition.algebra import padded_to_runs, strongest, unit_rows
from faceaa_fast.recognition.base import Label, Recogniser, counts_cover, in_parallel, spans, vote

# The default l1 weight, as a share of the variance that lies between people. A code ignores
# differences that are small beside the weight, so it must follow those and not the light's. On the
# ORL faces, shares from 0.1 to 0.15 do alike.
PENALTY_PER_VARIANCE = 0.125
# At least this share of all the variance counts as lying between people. The estimate can fall to
# zero when everyone has the same few lights, and a code takes ever longer as its weight falls.
LEAST_PERSONAL_SHARE = 0.02
SMALLEST_PENALTY = 1e-5
# Atoms offered to a query in each round. Their Gram matrix then costs less than the search.
NEW_ATOMS = 32
# Queries coded together: a clip, and enough for BLAS to reach its speed.
BATCH_VALUES = 1 << 23
BATCH_QUERIES = 512
# Values of gathered atoms that stay in the processor's cache.
GATHERED_VALUES = 1 << 18
# The frames of a clip that are coded before its vote is first counted; then twice as many.
FIRST_VOTERS = 32


def _improve(atoms: Array, queries: Array, chosen: Array, codes: Array, penalty: float) -> Array:
    """Solves each query's lasso over its `chosen` atoms, in `codes`. Returns the residuals."""
    residuals = np.empty_like(queries)
    for rows in blocks(len(queries), chosen.shape[1] * atoms.shape[1], GATHERED_VALUES):
        gathered = atoms[chosen[rows]]
        products = (gathered @ queries[rows, :, None])[..., 0]
        _core.solve_lassos(gathered @ gathered.swapaxes(1, 2), products, penalty, codes[rows])
        residuals[rows] = queries[rows] - (codes[rows, None].astype("f4") @ gathered)[:, 0]
    return residuals


def encode(atoms: Array, queries: Array, penalty: float, rounds: int, tol: float) -> csr_array:
    """The codes x that minimise |query - x atoms|² / 2 + penalty |x|₁, one row for each query.

    `atoms` comes from `padded_to_runs`. In a round, one product finds the atoms that best explain
    each residual, and the lasso is solved exactly over those and the ones in use. A query is done
    when no atom would enter, or a round lowers its objective by less than the share `tol`."""
    blank = len(atoms) - 1
    chosen, codes = np.full((len(queries), 0), blank), np.zeros((len(queries), 0))
    residuals, objectives = queries.copy(), np.full(len(queries), np.inf)
    unsolved = np.arange(len(queries))
    for _ in range(rounds):
        pulls = residuals[unsolved] @ atoms.T
        np.put_along_axis(np.abs(pulls, out=pulls), chosen[unsolved], 0, axis=1)
        pulls, offered = strongest(pulls, NEW_ATOMS)
        entering = pulls.max(axis=1) > penalty * 1.001
        unsolved, offered = unsolved[entering], offered[entering]
        if not len(unsolved):
            break
        chosen = np.pad(chosen, ((0, 0), (0, offered.shape[1])), constant_values=blank)
        codes = np.pad(codes, ((0, 0), (0, offered.shape[1])))
        chosen[unsolved, -offered.shape[1] :] = offered
        improved = codes[unsolved]
        residuals[unsolved] = _improve(
            atoms, queries[unsolved], chosen[unsolved], improved, penalty
        )
        codes[unsolved] = improved
        in_use = np.argsort(codes == 0, axis=1, kind="stable")[:, : (codes != 0).sum(axis=1).max()]
        codes = np.take_along_axis(codes, in_use, axis=1)
        chosen = np.where(codes != 0, np.take_along_axis(chosen, in_use, axis=1), blank)
        before, objectives = (
            objectives,
            squared_lengths(residuals) / 2 + penalty * abs(codes).sum(1),
        )
        unsolved = unsolved[(before - objectives > tol * objectives)[unsolved]]
    used = np.nonzero(codes)
    return csr_array((codes[used], (used[0], chosen[used])), (len(queries), len(atoms)))


def variance_between_people(atoms: Array, counts: Array) -> float:
    """Of unit rows grouped by person: their variance, less that within one person's rows."""
    sums = np.array([atoms[rows].sum(axis=0, dtype=np.float64) for rows in spans(counts)])
    energy = squared_lengths(atoms).sum(dtype=np.float64)
    total = (energy - squared_lengths(sums.sum(axis=0)) / len(atoms)) / max(len(atoms) - 1, 1)
    within = (energy - (squared_lengths(sums) / counts).sum()) / max(len(atoms) - len(counts), 1)
    return float(max(total - within, LEAST_PERSONAL_SHARE * total) if len(counts) > 1 else total)


def _in_groups(items: Iterator[Array], size: int) -> Iterator[list[Array]]:
    return iter(lambda: list(islice(items, size)), [])


def _is_settled(scores: Array, frame_count: int, certainty: float) -> bool:
    """Whether the lead among these frames, drawn at random, is `certainty` standard errors."""
    second, first = np.sort(np.bincount(scores.argmax(axis=1), minlength=2))[-2:]
    undrawn = 1 - len(scores) / frame_count
    return not undrawn or first - second > certainty * np.sqrt((first + second) * undrawn)


class SRC(Recogniser):
    """Codes a unit-length query sparsely over everyone's unit-length samples.

    A person's score is minus the residual that their coefficients leave. The frames of a clip vote.

    Parameters
    ----------
    alpha : float, optional
        Weighs the l1 norm, as in scikit-learn's `sparse_encode`. By default it is an eighth of the
        variance between the people, and `alpha_` has its value.
    max_rounds : int
        The most rounds that a query gets.
    tol : float
        A query stops once a round gains less than this share.
    certainty : float or None
        A clip's frames are coded in random order, until the leader is this many standard errors
        ahead of the runner-up. With None every frame is coded.
    min_concentration : float, optional
        A query whose sparsity concentration index, from 0 to 1, is below this is a stranger.
    threshold : float, optional
        A query whose best score is below this is a stranger. By default nobody is.
    stranger_label : optional
        The label that a stranger gets.

    Examples
    --------
    >>> X = np.eye(2, 32).repeat(20, 0) + np.random.default_rng(0).normal(0, 0.01, (40, 32))
    >>> model = SRC().fit(X, np.repeat(["ann", "bo"], 20))
    >>> print(model.predict_set(X[-5:]))
    bo
    """

    _settings: ClassVar = {
        **Recogniser._settings,
        "alpha": Range(1e-8, 1.0, optional=True),
        "max_rounds": Range(1, 1_000_000),
        "tol": Range(0.0, 1.0),
        "certainty": Range(0.0, 1e6, optional=True),
        "min_concentration": Range(0.0, 1.0, optional=True),
    }
    _learned: ClassVar = {
        "atoms_": "float32 samples features",
        "counts_": "int64 people",
        "alpha_": "float64",
    }

    def __init__(
        self,
        alpha: float | None = None,
        max_rounds: int = 50,
        tol: float = 1e-3,
        certainty: float | None = 3.5,
        min_concentration: float | None = None,
        threshold: float | None = None,
        stranger_label: Label = None,
    ) -> None:
        self.alpha = alpha
        self.max_rounds = max_rounds
        self.tol = tol
        self.certainty = certainty
        self.min_concentration = min_concentration
        self.threshold = threshold
        self.stranger_label = stranger_label

    def sparse_code(self, X: ArrayLike) -> csr_array:
        """The codes (photos, samples) of the rows of `X`, over the rows of `atoms_`."""
        codes = vstack(in_parallel(self._encode, self._batches(self._query_data(X))), "csr")
        return codes[:, : len(self.atoms_)]

    def concentration(self, X: ArrayLike) -> Array:
        """Each row's sparsity concentration index: 1 if its code lies on one person, 0 if evenly
        on all."""
        return self._judge_photos(self._query_data(X))[1]

    def decision_function_sets(self, clips: Iterable[ArrayLike]) -> Array:
        return self._judge_clips(self._query_clips(clips))[0]

    def predict(self, X: ArrayLike) -> Array:
        return self._named(*self._judge_photos(self._query_data(X)))

    def predict_sets(self, clips: Iterable[ArrayLike]) -> Array:
        return self._named(*self._judge_clips(self._query_clips(clips)))

    def _named(self, scores: Array, concentrations: Array) -> Array:
        least = self.min_concentration
        return self._labels(scores, None if least is None else concentrations >= least)

    def _fit(self, X: Array, counts: Array) -> None:
        self.atoms_, self.counts_ = unit_rows(X), counts
        variance = variance_between_people(self.atoms_, counts)
        self.alpha_ = np.float64(
            self.alpha or max(PENALTY_PER_VARIANCE * variance, SMALLEST_PENALTY)
        )

    def _is_consistent(self) -> bool:
        return counts_cover(self.counts_, self.atoms_) and float(self.alpha_) > 0

    def _prepare(self) -> None:
        self._padded = padded_to_runs(self.atoms_)
        self.atoms_ = self._padded[: len(self.atoms_)]
        self._owners = np.repeat(np.arange(len(self.counts_), dtype=np.int32), self.counts_)

    def _batches(self, X: Array) -> Iterator[Array]:
        width = max(*self._padded.shape, BATCH_VALUES // BATCH_QUERIES)
        return (unit_rows(X[rows]) for rows in blocks(len(X), width, BATCH_VALUES))

    def _encode(self, queries: Array) -> csr_array:
        return encode(self._padded, queries, float(self.alpha_), self.max_rounds, self.tol)

    def _judge_batch(self, queries: Array) -> tuple[Array, Array]:
        codes, people = self._encode(queries), len(self.classes_)
        residuals, masses = np.ones((len(queries), people)), np.zeros((len(queries), people))
        _core.residuals_by_person(
            self._padded,
            self._owners,
            queries,
            codes.indptr.astype(np.int32),
            codes.indices.astype(np.int32),
            codes.data,
            residuals,
            masses,
        )
        shares = masses.max(axis=1) / np.maximum(masses.sum(axis=1), 1e-300)
        return -residuals, np.maximum(people * shares - 1, 0) / max(people - 1, 1)

    def _judge_photos(self, X: Array) -> tuple[Array, Array]:
        return self._joined(in_parallel(self._judge_batch, self._batches(X)))

    def _judge_clips(self, clips: Iterator[Array]) -> tuple[Array, Array]:
        groups = _in_groups(clips, BATCH_QUERIES // FIRST_VOTERS)
        return self._joined(in_parallel(self._hold_votes, groups))

    def _hold_votes(self, clips: list[Array]) -> tuple[Array, Array]:
        """Judges several clips at once, so that their few frames still make a full batch."""
        orders = [np.random.default_rng(0).permutation(len(clip)) for clip in clips]
        judged = [self._joined([])] * len(clips)
        undecided = list(range(len(clips)))
        turn = slice(0, FIRST_VOTERS)
        while undecided:
            voters = [clips[n][orders[n][turn]] for n in undecided]
            scores, concentrations = self._judge_photos(np.concatenate(voters))
            for n, rows in zip(undecided, spans(np.array(list(map(len, voters)))), strict=True):
                judged[n] = self._joined([judged[n], (scores[rows], concentrations[rows])])
            certainty = np.inf if self.certainty is None else self.certainty
            undecided = [
                n for n in undecided if not _is_settled(judged[n][0], len(clips[n]), certainty)
            ]
            turn = slice(turn.stop, 2 * turn.stop)
        return np.array([vote(s) for s, _ in judged]), np.array([c.mean() for _, c in judged])

    def _joined(self, parts: list[tuple[Array, Array]]) -> tuple[Array, Array]:
        scores, concentrations = zip((np.empty((0, len(self.classes_))), []), *parts, strict=True)
        return np.concatenate(scores), np.concatenate(concentrations)

    def _photo_scores(self, X: Array) -> Array:
        return self._judge_photos(X)[0]

    def _clip_scores(self, X: Array) -> Array:
        return self._judge_clips(iter([X]))[0][0]


class MSSRC(SRC):
    """SRC on the mean of a clip's unit-length frames.

    Its parameters are those of `SRC`. As nothing votes, `certainty` has no effect.

    Examples
    --------
    >>> X = np.eye(2, 32).repeat(20, 0) + np.random.default_rng(0).normal(0, 0.01, (40, 32))
    >>> print(MSSRC().fit(X, np.repeat(["ann", "bo"], 20)).predict_set(X[-5:]))
    bo
    """

    def _judge_clips(self, clips: Iterator[Array]) -> tuple[Array, Array]:
        means = (unit_rows(clip).mean(axis=0) for clip in clips)
        batches = _in_groups(means, BATCH_QUERIES)
        return self._joined(in_parallel(self._judge_photos, map(np.array, batches)))
