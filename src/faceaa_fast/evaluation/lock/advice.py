"""Whether a threshold is fit to use, and what a report says about it."""

from collections.abc import Iterator

from faceaa_fast.evaluation.lock import figures as lock
from faceaa_fast.evaluation.lock.figures import (
    MOST_FALSE_LOCKS_PER_HOUR,
    LockFigures,
    LockResults,
    Suggestion,
)

MOST_NEVER_LOCKED = 0.05  # with more, an owner could not rely on the lock; our judgement
LIMITS = (
    f"{MOST_FALSE_LOCKS_PER_HOUR:g} false locks an hour and {MOST_NEVER_LOCKED:.0%} of takeovers "
    "never locked"
)


def _rows(results: LockResults) -> Iterator[LockFigures]:
    for table in (results.held_out, *results.sweeps.values()):
        yield from table


def is_usable(results: LockResults, threshold: float) -> bool:
    """Whether no table of the report shows it past the limits."""
    return all(
        row.false_locks_per_hour.value <= MOST_FALSE_LOCKS_PER_HOUR
        and row.never_locked.value <= MOST_NEVER_LOCKED
        for row in _rows(results)
        if row.threshold == threshold
    )


def suggestion(results: LockResults) -> Suggestion | None:
    """The threshold that half of the people chose, unless it proved unusable."""
    found = results.suggestion
    return found if found and is_usable(results, found.threshold) else None


def advice(results: LockResults) -> str:
    if not results.sweeps:
        return "The lock's figures need test video of two people or more."
    if not any(is_usable(results, row.threshold) for row in _rows(results)):
        return (
            f"No threshold is usable with {results.features} features, and none is suggested: "
            f"of those tried, none keeps within both {LIMITS}."
        )
    if results.suggestion is None:
        return "No threshold is suggested: that takes four people who enrol and have test video."
    found = suggestion(results)
    if found is None:
        return (
            f"No threshold is suggested: the one that half of the people chose is not usable, as "
            f"it does not keep within both {LIMITS}."
        )
    aims = (
        f"{1 - lock.NEVER_LOCKED_AIM:.0%} of takeovers, and 95% within "
        f"{lock.SLOW_LOCK_AIM_SECONDS:g} s"
    )
    verdict = f"it {'met' if found.meets_aims else 'missed'} the aim of locking {aims}"
    (row,) = (row for row in results.held_out if row.threshold == found.threshold)
    few = len(found.chosen_on) < lock.PEOPLE_TO_LOOSEN
    return (
        f"Suggested: faceaa watch --threshold {found.threshold:g}, for a template with "
        f"{results.features} features. On the {len(found.chosen_on)} people who chose it, "
        f"{verdict}. On the others it left {round(row.never_locked.value * row.takeovers)} of "
        f"{row.takeovers} takeovers unlocked, with {row.false_locks} false locks in "
        f"{row.owner_minutes:.1f} minutes."
        + f" It takes {2 * lock.PEOPLE_TO_LOOSEN} people in all to suggest one below 0."
        * few
    )
