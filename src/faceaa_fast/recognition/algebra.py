"""The pieces of linear algebra that several recognisers use."""

import numpy as np

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.estimator import Array, squared_lengths

# A direction with less than this share of the largest variance is rounding: of float32 products,
# or of float32 inputs.
NEGLIGIBLE_VARIANCE = {"float32": 1e-6, "float64": 1e-10}
# Columns are ranked in this many runs. Few enough to rank quickly; and as a run is a stretch of
# one video, its best column stands for all its near copies.
RUNS = 256
# Below this size, scoring a clip is all call overhead.
SMALL_MODEL_VALUES = 1024
# CHISD and SANP hold the dot products of every two frames within each set.
MAX_SET_FRAMES = 5000
MAX_PRODUCTS = 1 << 29


def working_type(*learned: Array) -> type:
    """float64 for a model so small that it costs nothing, and otherwise float32."""
    return np.float64 if sum(array.size for array in learned) < SMALL_MODEL_VALUES else np.float32


def unit_rows(X: Array) -> Array:
    """float32 rows of length 1. A row of zeros stays as it is."""
    lengths = np.sqrt(squared_lengths(X))[:, None]
    return (X / np.where(lengths > 0, lengths, 1)).astype(np.float32, copy=False)


def principal_axes(rows: Array, most: int, energy: float = 1.0) -> tuple[Array, Array]:
    """The leading eigenvalues of rowsᵀ rows, and their unit eigenvectors as rows.

    They stop at `most`, at the rank, or once they hold the share `energy` of the trace."""
    wide = rows.shape[1] > len(rows)
    values, vectors = np.linalg.eigh(rows @ rows.T if wide else rows.T @ rows)
    values, vectors = values[::-1], vectors.T[::-1]
    before = np.cumsum(values) - values
    needed = (values > NEGLIGIBLE_VARIANCE[rows.dtype.name] * values[0]) & (
        before < energy * values.sum()
    )
    count = min(most, int(needed.sum()))
    values, vectors = values[:count], np.ascontiguousarray(vectors[:count])
    return values, (vectors / np.sqrt(values)[:, None]) @ rows if wide else vectors


def padded_to_runs(rows: Array) -> Array:
    """float32 `rows`, then rows of zeros: at least one, and enough for `strongest`."""
    count = len(rows) + 1
    padded = np.zeros((count if count <= RUNS else -(-count // RUNS) * RUNS, rows.shape[1]), "f4")
    padded[: len(rows)] = rows
    return padded


def strongest(values: Array, count: int) -> tuple[Array, Array]:
    """Up to `count` large values of each row, its largest among them, and their columns."""
    length = max(1, values.shape[1] // RUNS)
    runs = values.reshape(len(values), values.shape[1] // length, length)
    columns = runs.argmax(axis=2) + np.arange(0, values.shape[1], length)
    best = np.take_along_axis(values, columns, axis=1)
    if count >= best.shape[1]:
        return best, columns
    top = np.argpartition(best, -count, axis=1)[:, -count:]
    return np.take_along_axis(best, top, axis=1), np.take_along_axis(columns, top, axis=1)


def gram_matrices(sets: list[Array]) -> list[Array]:
    """The dot products of the frames within each set."""
    if max(map(len, sets)) > MAX_SET_FRAMES or sum(len(s) ** 2 for s in sets) > MAX_PRODUCTS:
        raise InputError(
            f"too many frames: the limit is {MAX_SET_FRAMES} in a clip or for a person, and "
            f"{MAX_PRODUCTS:,} for the sum of their squares; keep every second or third frame"
        )
    return [frames @ frames.T for frames in sets]


def stacked(bases: list[Array]) -> Array:
    """Bases of unequal size as one array, filled up with rows of zeros."""
    stack = np.zeros((len(bases), max(1, *map(len, bases)), bases[0].shape[1]))
    for layer, basis in zip(stack, bases, strict=True):
        layer[: len(basis)] = basis
    return stack
