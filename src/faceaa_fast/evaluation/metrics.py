"""Error rates as plain functions of genuine and impostor scores.

Scores are higher for the owner, or for a live face. The tie rule: a score equal to the threshold
is accepted. A score of minus infinity is a sure rejection; NaN is refused. Rates are shares of 1.
"""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from faceaa_fast._base.errors import InputError

Floats = NDArray[np.float64]
Interval = tuple[float, float]

RESAMPLING_ROUNDS = 1000
INTERVAL_ENDS = [0.025, 0.975]


class Rates(NamedTuple):
    far: float
    frr: float
    hter: float


class Estimate(NamedTuple):
    value: float
    interval: Interval


class EqualError(NamedTuple):
    rate: float
    threshold: float


class Curve(NamedTuple):
    """Rising thresholds with their rates. ROC is 1 - frr against far; DET is frr against far."""

    thresholds: Floats
    far: Floats
    frr: Floats


def _checked(scores: ArrayLike, kind: str) -> Floats:
    values = np.asarray(scores, np.float64).ravel()
    if not values.size:
        raise InputError(f"there are no {kind} scores")
    if np.isnan(values).any():
        raise InputError(f"the {kind} scores hold NaN")
    return values


def _sorted(genuine: ArrayLike, impostor: ArrayLike) -> tuple[Floats, Floats]:
    return np.sort(_checked(genuine, "genuine")), np.sort(_checked(impostor, "impostor"))


def _curve_at(genuine: Floats, impostor: Floats, thresholds: Floats) -> Curve:
    accepted = impostor.size - impostor.searchsorted(thresholds)
    return Curve(
        thresholds, accepted / impostor.size, genuine.searchsorted(thresholds) / genuine.size
    )


def error_rates(genuine: ArrayLike, impostor: ArrayLike, threshold: float) -> Rates:
    """False accepts, false rejects and their mean, the half total error rate."""
    far = float(np.mean(_checked(impostor, "impostor") >= threshold))
    frr = float(np.mean(_checked(genuine, "genuine") < threshold))
    return Rates(far, frr, (far + frr) / 2)


def equal_error(genuine: ArrayLike, impostor: ArrayLike) -> EqualError:
    """The mean of FAR and FRR at the threshold that brings them closest.

    Of two equally close thresholds, the one with the smaller mean wins, then the stricter. It lies
    midway between neighbouring scores, so that it carries over to other data."""
    genuine, impostor = _sorted(genuine, impostor)

    def rejects_more(threshold: float) -> bool:
        accepted = impostor.size - impostor.searchsorted(threshold)
        return bool(genuine.searchsorted(threshold) * impostor.size >= accepted * genuine.size)

    # The gap between the rates only grows with the threshold, so a few scores around the
    # crossing are the only candidates.
    near = [np.nextafter([max(genuine[-1], impostor[-1])], np.inf)]
    for scores in (genuine, impostor):
        crossing = bisect_left(scores, True, key=rejects_more)
        near.append(scores[max(crossing - 1, 0) : crossing + 1])
    thresholds, far, frr = _curve_at(genuine, impostor, np.unique(np.concatenate(near)))
    best = np.lexsort((-thresholds, (far + frr).round(14), abs(far - frr).round(14)))[0]
    above = thresholds[best]
    below = max(scores[: scores.searchsorted(above)][-1:].max(initial=-np.inf)
                for scores in (genuine, impostor))  # fmt: skip
    midway = below / 2 + above / 2 if np.isfinite(below) else above
    return EqualError(float(far[best] + frr[best]) / 2, float(midway if midway > below else above))


def threshold_at_far(impostor: ArrayLike, far: float) -> float:
    """The lowest threshold that accepts at most the share `far` of the impostor scores."""
    scores = _checked(impostor, "impostor")
    last_rejected = scores.size - 1 - int(far * scores.size + 1e-9)
    if last_rejected < 0:
        return -np.inf
    return float(np.nextafter(np.partition(scores, last_rejected)[last_rejected], np.inf))


def _spread(scores: Floats, count: int) -> Floats:
    """About `count` of the sorted scores: half evenly spaced, half crowding into the tails."""
    if scores.size <= count:
        return scores
    tail = np.geomspace(1, scores.size, count // 4).astype(int) - 1
    return scores[np.r_[tail, -1 - tail, np.linspace(0, scores.size - 1, count // 2).astype(int)]]


def error_curve(genuine: ArrayLike, impostor: ArrayLike, points: int | None = None) -> Curve:
    """FAR and FRR at every distinct score and past the last, or at about `points` of them."""
    genuine, impostor = _sorted(genuine, impostor)
    kept = [_spread(side, points // 2) if points else side for side in (genuine, impostor)]
    return _curve_at(genuine, impostor, np.unique(np.concatenate([*kept, [np.inf]])))


def area_under_roc(genuine: ArrayLike, impostor: ArrayLike) -> float:
    """The chance that a genuine score beats an impostor's; a tie counts a half."""
    genuine, impostor = _sorted(genuine, impostor)
    beaten = impostor.searchsorted(genuine, "left") + impostor.searchsorted(genuine, "right")
    return float(beaten.mean() / (2 * impostor.size))


def ranks(scores: ArrayLike, truth: ArrayLike) -> NDArray[np.intp]:
    """The place, from 1, of column `truth[i]` in row i of (probes, people). Ties count against."""
    table = _checked(scores, "identification").reshape(np.shape(scores))
    own = np.take_along_axis(table, np.asarray(truth)[:, None], axis=1)
    return np.asarray((table >= own).sum(axis=1))


def cmc(places: NDArray[np.intp], people: int) -> Floats:
    """Cumulative match curve of `ranks`: item k is the share of probes ranked k + 1 or better."""
    return np.bincount(places - 1, minlength=people).cumsum() / places.size


def resample_people(people: ArrayLike) -> tuple[NDArray[np.intp], Floats]:
    """Each item's person as an index, and how often each round draws each: (rounds, people).

    One person's samples are alike, so it is people who are drawn, with replacement and a fixed
    seed."""
    names, index = np.unique(np.asarray(people), return_inverse=True)
    chances = np.full(names.size, 1 / names.size)
    draws = np.random.default_rng(0).multinomial(names.size, chances, RESAMPLING_ROUNDS)
    return index.ravel(), draws.astype(np.float64)


def _central(values: Floats, draws: Floats) -> Interval:
    values = values[~np.isnan(values)]
    if draws.shape[1] < 2 or not values.size:
        return np.nan, np.nan
    low, high = np.quantile(values, INTERVAL_ENDS, method="inverted_cdf")
    return float(low), float(high)


def _running_shares(
    index: NDArray[np.intp], bins: NDArray[np.intp], size: int, draws: Floats
) -> Floats:
    """(rounds, size): the share of each round's items that fall in each bin or an earlier one."""
    counts = np.bincount(index * size + bins, minlength=draws.shape[1] * size).reshape(-1, size)
    running = draws @ counts.cumsum(axis=1, dtype=np.float64)
    with np.errstate(invalid="ignore"):
        return running / running[:, -1:]


def ratio_interval(
    counts: ArrayLike, people: ArrayLike, totals: ArrayLike | None = None
) -> Interval:
    """95% interval of sum(counts) / sum(totals), or of the mean. NaN for a single person."""
    index, draws = resample_people(people)
    above = draws @ np.bincount(index, np.asarray(counts, np.float64))
    below = draws @ np.bincount(index, None if totals is None else np.asarray(totals, np.float64))
    with np.errstate(invalid="ignore"):
        return _central(above / below, draws)


def centile(values: ArrayLike, share: float) -> float:
    """The least of the values that `share` of them do not exceed. It may be infinite."""
    return float(np.quantile(np.asarray(values, np.float64), share, method="inverted_cdf"))


def centile_interval(values: ArrayLike, people: ArrayLike, share: float) -> Interval:
    """95% interval of `centile`."""
    index, draws = resample_people(people)
    values = np.asarray(values, np.float64)
    levels = np.unique(_spread(np.sort(values), 2000))
    shares = _running_shares(index, levels.searchsorted(values), levels.size, draws)
    return _central(levels[(shares >= share - 1e-12).argmax(axis=1)], draws)


def _resampled_rates(
    genuine: ArrayLike,
    impostor: ArrayLike,
    genuine_people: ArrayLike,
    impostor_people: ArrayLike,
    thresholds: Floats,
) -> tuple[Floats, Floats, Floats]:
    """FAR and FRR as (rounds, thresholds), and the draws."""
    index, draws = resample_people(np.r_[np.ravel(genuine_people), np.ravel(impostor_people)])
    sides = _checked(genuine, "genuine"), _checked(impostor, "impostor")
    frr, rejected = (
        _running_shares(who, thresholds.searchsorted(side, "right"), thresholds.size + 1, draws)
        for side, who in zip(sides, np.split(index, [sides[0].size]), strict=True)
    )
    return 1 - rejected[:, :-1], frr[:, :-1], draws


def equal_error_interval(
    genuine: ArrayLike, impostor: ArrayLike, genuine_people: ArrayLike, impostor_people: ArrayLike
) -> Interval:
    """95% interval of the EER. The people arrays name who is in front of the camera."""
    grid = error_curve(genuine, impostor, points=600).thresholds
    grid = np.union1d(grid, [equal_error(genuine, impostor).threshold])
    far, frr, draws = _resampled_rates(genuine, impostor, genuine_people, impostor_people, grid)
    closest = abs(far - frr).argmin(axis=1)[:, None]
    return _central(np.take_along_axis(far + frr, closest, axis=1).ravel() / 2, draws)


def hter_interval(
    genuine: ArrayLike,
    impostor: ArrayLike,
    genuine_people: ArrayLike,
    impostor_people: ArrayLike,
    threshold: float,
) -> Interval:
    """95% interval of the half total error rate at a threshold that was chosen elsewhere."""
    grid = np.array([threshold], np.float64)
    far, frr, draws = _resampled_rates(genuine, impostor, genuine_people, impostor_people, grid)
    return _central((far + frr).ravel() / 2, draws)
