"""Large-margin nearest neighbour (Weinberger and Saul 2009)."""

from typing import ClassVar

import numpy as np
from scipy.optimize import minimize

from faceaa_fast import _core
from faceaa_fast._base.estimator import Array, Range, blocks, squared_lengths
from faceaa_fast.recognition.algebra import padded_to_runs, principal_axes, strongest
from faceaa_fast.recognition.base import Label, Recogniser, spans
from faceaa_fast.recognition.subspaces import NearestInProjection

# By default the map acts on this many principal components: as many as Eigenfaces keeps, but few
# enough that it cannot fold each person's samples onto one point.
FEWEST_COMPONENTS = 20
MOST_COMPONENTS = 150
SAMPLES_PER_COMPONENT = 8
# One search of all pairs adds this many impostors to each sample's list, and pays for this many
# steps of L-BFGS.
NEW_IMPOSTORS = 16
STEPS_PER_SEARCH = 40
# Samples of others are listed from this multiple of the margin's squared radius inwards, so that
# the next steps meet few that are not listed.
LOOKOUT = 1.25
# The hinge's corner is rounded over a width that starts here, and halves with each search.
FIRST_ROUNDING = 0.5


def target_neighbours(points: Array, counts: Array, count: int) -> Array:
    """For each point its `count` nearest of the same person; -1 where there are too few."""
    targets = np.full((len(points), count), -1, np.int32)
    for person in spans(counts):
        own = points[person]
        found = min(count, len(own) - 1)
        for rows in blocks(len(own), len(own)):
            remoteness = squared_lengths(own) - 2 * own[rows] @ own.T
            np.fill_diagonal(remoteness[:, rows], np.inf)
            nearest = np.argpartition(remoteness, found, axis=1)[:, :found]
            targets[person][rows, :found] = nearest + person.start
    return targets


def _with_new_impostors(
    points: Array, counts: Array, targets: Array, listed: Array, margin: float
) -> Array:
    """`listed`, and beside it the nearest unlisted points of others around each point's margin."""
    lengths = squared_lengths(points)
    reach = np.max([squared_lengths(points - points[t]) * (t >= 0) for t in targets.T], axis=0)
    # A product of the two is LOOKOUT * radius² - distance²; with the padding it is 0.
    ones = np.ones(len(points), np.float32)
    left = np.column_stack([points, ones, LOOKOUT * (reach + margin) - lengths]).astype(np.float32)
    right = padded_to_runs(np.column_stack([2 * points, -lengths, ones]))
    people = np.repeat(np.arange(len(counts)), counts)
    owners = spans(counts)
    found = []
    for rows in blocks(len(points), len(right)):
        depth = left[rows] @ right.T
        np.put_along_axis(depth, listed[rows], 0, axis=1)
        for own in owners[people[rows.start] : people[rows.stop - 1] + 1]:
            depth[max(own.start - rows.start, 0) : own.stop - rows.start, own] = 0
        depths, columns = strongest(depth, NEW_IMPOSTORS)
        found.append(np.where(depths > 0, columns, -1).astype(np.int32))
    table = np.sort(np.hstack([listed, np.vstack(found)]), axis=1)
    return np.ascontiguousarray(table[:, (table >= 0).any(axis=0)])


def learn_map(
    points: Array, counts: Array, targets: Array, push: float, searches: int, tolerance: float
) -> tuple[Array, int]:
    """The square map L that minimises LMNN's loss on `points @ L`, and the searches it took."""
    size = points.shape[1]
    pairs = np.nonzero(targets >= 0)
    steps = points[pairs[0]] - points[targets[pairs]]
    scatter = steps.T @ steps / max(1, len(steps))
    # L-BFGS works where the pull term is round, and starts there with targets at distance 1.
    scatter += (0.01 * scatter.trace() / size + 1e-6 * points.var()) * np.eye(size)
    whitening = np.linalg.inv(np.linalg.cholesky(scatter * size)).T
    points = (points @ whitening).astype(np.float32)
    gradient = np.empty_like(points)

    def loss(flat: Array, impostors: Array, rounding: float) -> tuple[float, Array]:
        mapped = points @ flat.reshape(size, size).astype(np.float32)
        value = _core.margin_loss(mapped, targets, impostors, push, rounding, gradient)
        return value / len(points), (points.T @ gradient).ravel().astype(float) / len(points)

    flat, impostors = np.eye(size).ravel(), np.empty((len(points), 0), np.int32)
    last = np.inf
    for search in range(searches):
        mapped = points @ flat.reshape(size, size).astype(np.float32)
        # The first search reaches everybody: with no one to push, the map would shrink to 0.
        margin = 1 if search else 1 + 4 * squared_lengths(mapped).mean()
        impostors = _with_new_impostors(mapped, counts, targets, impostors, margin)
        value = loss(flat, impostors, 0)[0]
        if abs(last - value) <= tolerance * value:
            break
        last = value
        flat = minimize(
            loss,
            flat,
            (impostors, FIRST_ROUNDING / 2**search),
            "L-BFGS-B",
            jac=True,
            options={"maxiter": STEPS_PER_SEARCH, "ftol": tolerance / 1000, "gtol": 0},
        ).x
    return whitening @ flat.reshape(size, size), search + 1


class LMNN(NearestInProjection):
    """A linear map that pulls a person's samples in, and pushes others' out by a unit margin.

    Parameters
    ----------
    n_neighbors : int
        How many samples of the same person each one pulls in.
    n_components : int, optional
        The principal components that the map acts on.
    push : float
        Weighs pushing out against pulling in.
    max_iter : int
        Training stops after this many searches for impostors.
    tol : float
        It also stops once the loss changes by less than this share between two searches.
    threshold : float, optional
        A query whose best score is below this is a stranger. By default nobody is.
    stranger_label : optional
        The label that a stranger gets.

    Examples
    --------
    >>> X = np.eye(2, 32).repeat(20, 0) + np.random.default_rng(0).normal(0, 0.01, (40, 32))
    >>> model = LMNN().fit(X, np.repeat(["ann", "bo"], 20))
    >>> print(model.predict_set(X[-5:]))
    bo
    """

    _settings: ClassVar = {
        **Recogniser._settings,
        "n_neighbors": Range(1, 100),
        "n_components": Range(1, 1 << 20, optional=True),
        "push": Range(1e-6, 1.0),
        "max_iter": Range(1, 1_000_000),
        "tol": Range(0.0, 1.0),
    }
    _learned: ClassVar = {**NearestInProjection._learned, "n_iter_": "int64"}
    _fewest_people: ClassVar = 2

    def __init__(
        self,
        n_neighbors: int = 3,
        n_components: int | None = None,
        push: float = 0.5,
        max_iter: int = 20,
        tol: float = 3e-4,
        threshold: float | None = None,
        stranger_label: Label = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.n_components = n_components
        self.push = push
        self.max_iter = max_iter
        self.tol = tol
        self.threshold = threshold
        self.stranger_label = stranger_label

    def _axes(self, centred: Array, counts: Array) -> Array:
        learnable = max((len(centred) - len(counts)) // SAMPLES_PER_COMPONENT, FEWEST_COMPONENTS)
        _, axes = principal_axes(centred, self.n_components or min(MOST_COMPONENTS, learnable))
        points = centred @ axes.T
        targets = target_neighbours(points, counts, self.n_neighbors)
        mapping, searches = learn_map(points, counts, targets, self.push, self.max_iter, self.tol)
        self.n_iter_ = np.int64(searches)
        return mapping.T @ axes
