"""A session's verifier and lock rule, on vectors or evidence that were computed before."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from faceaa_fast import _core
from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import StrPath
from faceaa_fast.decision import Decision, decision_from
from faceaa_fast.face.features import BUILTIN, describer
from faceaa_fast.record import OBSERVATION, Record, Spoof, View
from faceaa_fast.settings import DEFAULTS


def rows(vectors: ArrayLike) -> NDArray[np.float32]:
    return np.ascontiguousarray(np.atleast_2d(vectors), np.float32)


class Verifier:
    """Scores unit vectors against one person's enrolled ones, as a session does.

    Parameters
    ----------
    enrolled : array, shape (views, dimension)
        Such as a template's `vectors`.
    features : str or path
        The features of those vectors.

    Examples
    --------
    >>> import faceaa_fast as fa
    >>> from faceaa_fast.demo.render import clip
    >>> owner, stranger = (next(clip(name))[0] for name in ("collins", "hopper"))
    >>> verifier = Verifier(fa.describe(owner))
    >>> (verifier.evidence([fa.describe(owner), fa.describe(stranger)]) > 0).tolist()
    [True, False]
    """

    def __init__(self, enrolled: ArrayLike, features: StrPath = BUILTIN) -> None:
        self._enrolled = rows(enrolled)
        self._describer = describer(features)

    def evidence(self, vectors: ArrayLike) -> NDArray[np.float32]:
        """Gives a natural-log likelihood ratio, owner against stranger, for each vector.

        Parameters
        ----------
        vectors : array, shape (n, dimension) or (dimension,)

        Returns
        -------
        ndarray of float32, shape (n,)
        """
        return _core.verifier_evidence(self._describer, self._enrolled, rows(vectors))


def record_of(times: ArrayLike, evidence: ArrayLike) -> Record:
    """A record of clear views on fresh frames, with NaN evidence for a frame with no face."""
    times, evidence = np.asarray(times, np.float64), np.ascontiguousarray(evidence, np.float32)
    if times.ndim != 1 or times.shape != evidence.shape or not times.size:
        raise InputError("a replay needs at least one time, and one piece of evidence for each")
    observations = np.zeros(times.size, OBSERVATION)
    observations["time"], observations["vector"] = times, range(times.size)
    observations["view"] = np.where(np.isnan(evidence), View.EMPTY, View.FACE)
    observations["likeness"] = observations["quality"] = 1
    observations["spoof"] = Spoof.LIVE
    return Record(observations, evidence[:, None], None)


def replay(
    times: ArrayLike, evidence: ArrayLike, threshold: float = DEFAULTS["threshold"], **settings: Any
) -> Decision:
    """Runs a session's own rule on bare evidence, with liveness off.

    Every view counts as clear. `record.Record` replays all that a session saw.

    Parameters
    ----------
    times : array, shape (n,)
        Of each frame, in seconds.
    evidence : array, shape (n,)
        The log-likelihood ratio of each frame, or NaN where it has no face.
    threshold : float
    **settings
        Others of a session's, such as `absent_seconds`.

    Returns
    -------
    Decision
        The first lock, or else the decision on the last frame.

    Examples
    --------
    >>> times = np.arange(50) / 5
    >>> replay(times, np.where(times < 4, 9, -9))
    Decision(time=5.600, state='locked', reason='stranger', deadline=5.600)
    """
    verdicts = record_of(times, evidence).verdicts(
        until_lock=True, threshold=threshold, liveness=False, **settings
    )
    return decision_from((*verdicts[-1].item(), None, 0))
