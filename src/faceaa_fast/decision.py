"""What a session makes of one moment."""

import math
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import Any, TypeVar

import numpy as np

from faceaa_fast._core import GUEST, Face


class _Word(StrEnum):
    """It equals its string, and prints as that."""

    def __repr__(self) -> str:
        return repr(self.value)


class State(_Word):
    """Who holds the device, as far as the session knows.

    Examples
    --------
    >>> State.OWNER == "owner"
    True
    """

    UNSURE = "unsure"
    OWNER = "owner"
    ABSENT = "absent"
    LOCKED = "locked"


class Reason(_Word):
    """Why a session locks. docs/decision.md gives the cause of each.

    Examples
    --------
    >>> Reason("camera") is Reason.CAMERA
    True
    """

    STRANGER = "stranger"
    SPOOF = "spoof"
    ABSENT = "absent"
    UNVERIFIED = "unverified"
    CAMERA = "camera"


class Objection(_Word):
    """What a spoof check holds against the face in view, which is not verified meanwhile."""

    SCREEN = "screen"
    NO_COLOR = "no_color"
    SPOOF_MODEL = "spoof_model"
    FRAME_RATE = "frame_rate"

    @property
    def cause(self) -> str:
        """In words, to follow "because"."""
        return _CAUSES[self]


_CAUSES = {
    Objection.SCREEN: "the screen check took the face for a print or a screen",
    Objection.NO_COLOR: "the picture lost its colour, which the screen check needs",
    Objection.SPOOF_MODEL: "the spoof model found the face not live, or too small to judge",
    Objection.FRAME_RATE: "the camera gave too few frames a second for the spoof model",
}


class Check(_Word):
    """A check that a session runs."""

    IDENTITY = "identity"
    LIFE = "life"
    SPOOF = "spoof"
    SCREEN = "screen"


class Sign(_Word):
    """A sign of life."""

    BLINK = "blink"
    MOUTH = "mouth"
    GAZE = "gaze"
    TURN = "turn"


Flag = TypeVar("Flag", Check, Sign)

# The members above are in the order of the C core's codes and bits.
STATES = tuple(State)
REASONS = (None, *Reason)
OBJECTIONS = (None, *Objection)
# The part of a decision that the rule makes, in the C core's codes.
VERDICT = np.dtype(
    [
        ("time", "f8"),
        *((name, "i4") for name in ("state", "reason", "pending")),
        *((name, "f8") for name in ("deadline", "next_frame_time")),
        *((name, "f4") for name in ("evidence", "suspicion")),
        ("signs", "u4"),
        *((name, "i4") for name in ("person", "objection")),
        ("checked", "u4"),
    ]
)


@cache
def _flags(kind: type[Flag], bits: int) -> tuple[Flag, ...]:
    return tuple(flag for place, flag in enumerate(kind) if bits >> place & 1)


@dataclass(frozen=True, slots=True, repr=False)
class Decision:
    """What a session makes of one moment. It can be copied, and sent to another process.

    Attributes
    ----------
    time : float
        The latest time that the session knows of, in seconds.
    state : State
        ``"owner"``, ``"unsure"``, ``"absent"`` or ``"locked"``.
    reason : Reason or None
        Why it locked; None until it does.
    pending : Reason
        Why it will lock at `deadline`, if the view stays as it is. Once locked, it is `reason`.
    deadline : float
        When it locks if nothing renews its trust. Once locked, when it did.
    next_frame_time : float
        Frames before this time may be skipped, to save power.
    evidence : float or None
        This face's last log-likelihood ratio, before the threshold is taken off.
    suspicion : float
        From 0 to 1, where it locks.
    signs : tuple of Sign
        The signs of life accepted on this frame.
    person : int or None
        In the state ``"owner"``, the place of that owner among the session's templates.
    guest : bool
        Whether the state is ``"owner"`` for a vouched guest, whom no template verifies.
    checked : tuple of Check
        The checks that this session runs; ``"screen"`` once it has had a face in colour.
    face : Face or None
        The dominant face of this frame.
    others : int
        The number of other faces.
    objection : Objection or None
        What a spoof check holds against the face: ``"screen"``, ``"no_color"``, ``"spoof_model"``
        or ``"frame_rate"``. Its `cause` is in words. Once locked, as it was then.

    Examples
    --------
    >>> from faceaa_fast.verifier import replay
    >>> decision = replay([0.0, 1.0], [9.0, float("nan")])
    >>> decision
    Decision(time=1.000, state='absent', reason=None, deadline=10.000)
    >>> decision.pending
    'absent'
    """

    time: float
    state: State
    reason: Reason | None
    pending: Reason
    deadline: float
    next_frame_time: float
    evidence: float | None
    suspicion: float
    signs: tuple[Sign, ...]
    person: int | None
    guest: bool
    checked: tuple[Check, ...]
    face: Face | None
    others: int
    objection: Objection | None = None

    def as_dict(self) -> dict[str, Any]:
        """Gives the main fields as plain values, fit for JSON."""
        return {
            "time": round(self.time, 6),
            "state": self.state.value,
            "reason": self.reason and self.reason.value,
            "pending": self.pending.value,
            "objection": self.objection and self.objection.value,
            "deadline": round(self.deadline, 6),
            "checked": [check.value for check in self.checked],
            "evidence": None if self.evidence is None else round(self.evidence, 2),
            "suspicion": round(self.suspicion, 3),
            "box": None if self.face is None else list(self.face.box),
            "others": self.others,
        }

    def __repr__(self) -> str:
        return (
            f"Decision(time={self.time:.3f}, state={self.state!r}, reason={self.reason!r}, "
            f"deadline={self.deadline:.3f})"
        )


def decision_from(values: tuple[Any, ...]) -> Decision:
    """From the fields of a `VERDICT`, and then the face and the other faces."""
    time, state, reason, pending, deadline, next_time, evidence, suspicion = values[:8]
    signs, person, objection, checked, face, others = values[8:]
    return Decision(
        time,
        STATES[state],
        REASONS[reason],
        REASONS[1:][pending - 1],
        deadline,
        next_time,
        None if math.isnan(evidence) else evidence,
        suspicion,
        _flags(Sign, signs),
        person if person >= 0 else None,
        person == GUEST,
        _flags(Check, checked),
        face,
        others,
        OBJECTIONS[objection],
    )
