"""The session's verifier and lock rule, on vectors that were computed before. For evaluation."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from faceaa_fast import _core
from faceaa_fast._base.files import StrPath
from faceaa_fast.face.features import BUILTIN, describer
from faceaa_fast.session import Decision, core_settings


def rows(vectors: ArrayLike) -> NDArray[np.float32]:
    return np.ascontiguousarray(np.atleast_2d(vectors), np.float32)


class Verifier:
    """Scores unit vectors against one person's enrolled ones, as a session does."""

    def __init__(self, enrolled: ArrayLike, features: StrPath = BUILTIN) -> None:
        self._enrolled = rows(enrolled)
        self._describer = describer(features)

    def evidence(self, vectors: ArrayLike) -> NDArray[np.float32]:
        """A natural-log likelihood ratio, owner against stranger, for each vector."""
        return _core.verifier_evidence(self._describer, self._enrolled, rows(vectors))


def replay(times: ArrayLike, evidence: ArrayLike, threshold: float = 0.0) -> Decision:
    """Runs the lock rule, with liveness off, until it locks or the record ends.

    NaN evidence stands for a frame with no face."""
    return _core.replay(
        core_settings(threshold=threshold, liveness=False),
        np.ascontiguousarray(times, np.float64),
        np.ascontiguousarray(evidence, np.float32),
    )
