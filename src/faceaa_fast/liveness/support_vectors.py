"""Training, scoring and shrinking a Gaussian kernel machine, all by matrix products.

Points are float32 rows, scaled so that the kernel is exp(-distance² / 2)."""

import warnings

import numpy as np
from scipy.linalg import solve
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning

from faceaa_fast import _core
from faceaa_fast._base.estimator import Array, blocks, squared_lengths

# Samples optimised together. Their kernel matrix, 4 MiB, is all that training keeps.
WORKING_SET = 1024
# A kernel tile of this many rows and columns is still in the cache when it is exponentiated.
TILE = 1024
# Training has stalled, at float32's precision, after this many rounds for each working set.
ROUNDS_PER_SET = 200
# Training samples per kept vector, on which a reduced machine is fitted to the full one.
SAMPLES_PER_VECTOR = 16
# Steps that move the kept vectors. Ten cut the error tenfold; later ones gain ever less.
PLACING_STEPS = 15
# Penalties on the squared weights of kept vectors. Larger weights would cancel badly in float32.
PLACING_RIDGE = 1e-4
FITTING_RIDGE = 1e-9


def offsets(points: Array) -> Array:
    """Each point's own term in the kernel's exponent."""
    return -0.5 * squared_lengths(points)


def kernel(points: Array, vectors: Array, vector_offsets: Array) -> Array:
    exponents = points @ vectors.T
    exponents += vector_offsets
    exponents += offsets(points)[:, None]
    # Above 0 is rounding. Far below, denormal results would slow the product that follows.
    return np.exp(np.clip(exponents, -60, 0, out=exponents), out=exponents)


def expand(points: Array, vectors: Array, vector_offsets: Array, weights: Array) -> Array:
    """For each point, the weighted sum of its kernel with every vector."""
    sums = np.zeros(len(points))
    for rows in blocks(len(points), 1, TILE):
        for columns in blocks(len(vectors), rows.stop - rows.start, TILE * TILE):
            tile = kernel(points[rows], vectors[columns], vector_offsets[columns])
            sums[rows] += tile @ weights[columns]
    return sums


def _worst(values: Array, count: int) -> Array:
    places = np.argpartition(values, min(count, len(values) - 1))[:count]
    return places[np.isfinite(values[places])]


def train(points: Array, positive: Array, cost: float, tolerance: float) -> tuple[Array, float]:
    """The signed dual weights and the intercept of the soft-margin machine.

    Each round takes the samples that most violate the optimality conditions, solves for them
    by sequential minimal optimisation, and updates every sample's error with one product."""
    lower, upper = np.where(positive, 0.0, -cost), np.where(positive, cost, 0.0)
    weights = np.zeros(len(points))
    errors = np.where(positive, -1.0, 1.0)
    own = offsets(points)
    fresh = np.empty(0, np.intp)
    for _ in range(ROUNDS_PER_SET * (1 + len(points) // WORKING_SET)):
        rising = np.where(weights < upper, errors, np.inf)
        falling = np.where(weights > lower, -errors, np.inf)
        violation = -falling.min() - rising.min()
        if violation < tolerance:
            break
        if len(points) <= WORKING_SET:
            chosen = np.arange(len(points))
        else:
            # Half of the last set stays: wholly new sets would undo each other's work.
            last = fresh
            rising[last] = falling[last] = np.inf
            fresh = np.union1d(_worst(rising, WORKING_SET // 4), _worst(falling, WORKING_SET // 4))
            chosen = np.union1d(last, fresh)
        solved = weights[chosen]
        _core.minimise_in_pairs(
            kernel(points[chosen], points[chosen], own[chosen]),
            errors[chosen],
            solved,
            lower[chosen],
            upper[chosen],
            max(tolerance / 2, violation / 10),
        )
        changes = solved - weights[chosen]
        weights[chosen] = solved
        moved = chosen[changes != 0]
        errors += expand(points, points[moved], own[moved], changes[changes != 0].astype("f4"))
    else:
        warnings.warn("the SVM did not converge; lower C", ConvergenceWarning, stacklevel=2)
    free = (lower < weights) & (weights < upper)
    if free.any():
        return weights, -errors[free].mean()
    return weights, -(errors[weights < upper].min() + errors[weights > lower].max()) / 2


def _reduced_set(vectors: Array, weights: Array, count: int) -> Array:
    """`count` new vectors whose span comes nearest the machine, in the kernel's own space."""
    own = offsets(vectors)

    def distance(flat: Array) -> tuple[float, Array]:
        kept = flat.reshape(count, -1)
        overlaps, pulls = np.zeros(count), np.zeros_like(kept)
        for rows in blocks(len(vectors), count):
            weighted = kernel(kept.astype(np.float32), vectors[rows], own[rows]) * weights[rows]
            overlaps += weighted.sum(axis=1, dtype=np.float64)
            pulls += weighted @ vectors[rows]
        mutual = kernel(kept, kept, offsets(kept))
        best = np.linalg.solve(mutual + PLACING_RIDGE * np.eye(count), overlaps)
        pulls -= (mutual * best) @ kept + (overlaps - mutual @ best)[:, None] * kept
        return -float(overlaps @ best), (-2 * best[:, None] * pulls).ravel()

    start = vectors[:count].astype(np.float64).ravel()
    placed = minimize(distance, start, (), "L-BFGS-B", jac=True, options={"maxiter": PLACING_STEPS})
    return placed.x.reshape(count, -1).astype(np.float32)


def reduce(vectors: Array, weights: Array, points: Array, count: int) -> tuple[Array, Array, float]:
    """`count` vectors, their weights and a constant, that stand for the whole sum near `points`."""
    kept = _reduced_set(vectors, weights, count)
    points = points[np.random.default_rng(0).permutation(len(points))[: SAMPLES_PER_VECTOR * count]]
    targets = expand(points, vectors, offsets(vectors), weights)
    design = kernel(points, kept, offsets(kept)).astype(np.float64)
    means = design.mean(axis=0)
    design -= means
    system = design.T @ design + FITTING_RIDGE * len(points) * np.eye(count)
    fitted = solve(system, targets @ design, assume_a="sym")
    return kept, fitted, targets.mean() - means @ fitted
