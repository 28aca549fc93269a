"""The log of the last locks. It holds times and scores, and no picture and no vector."""

import json
import math
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import read_limited, write_atomically
from faceaa_fast.decision import Check, Decision, Objection, Reason, State
from faceaa_fast.desktop import places

VERSION = 1
KEPT_LOCKS = 20
KEPT_DECISIONS, SPACING_SECONDS = 300, 0.2  # the minute before each lock
MAX_BYTES = 1 << 20  # three times the fullest log
ERROR = "error"
REASONS = (*Reason, Objection.SCREEN, Objection.NO_COLOR, ERROR)  # the guard has no spoof model


class Entry(NamedTuple):
    when: float  # since the epoch
    reason: str  # one of REASONS; an objection says more than the reason that it locks for
    detail: str  # what was wrong with the camera
    threshold: float
    decisions: list[Decision]


class Recent:
    """The decisions that led up to now."""

    def __init__(self) -> None:
        self.decisions: deque[Decision] = deque(maxlen=KEPT_DECISIONS)

    def add(self, decision: Decision) -> None:
        last_time = self.decisions[-1].time if self.decisions else -math.inf
        if decision.reason or decision.time >= last_time + SPACING_SECONDS:
            self.decisions.append(decision)


def log_file() -> Path:
    return places.state_folder() / "locks.json"


def _stored(entry: Entry) -> dict[str, object]:
    """Times are counted from the lock."""
    end = entry.decisions[-1].time if entry.decisions else 0
    rows = [
        [
            *(d.state, d.pending, round(d.time - end, 2), round(d.deadline - end, 2)),
            *(None if d.evidence is None else round(d.evidence, 2), round(d.suspicion, 3)),
        ]
        for d in entry.decisions
    ]
    checked = entry.decisions[-1].checked if entry.decisions else ()
    return entry._asdict() | {"decisions": rows, "checked": checked}


def _decision(row: list[str], checked: tuple[Check, ...]) -> Decision:
    state, pending, now, deadline, evidence, suspicion = row
    return Decision(
        time=float(now),
        state=State(state),
        reason=Reason(pending) if state == State.LOCKED else None,
        pending=Reason(pending),
        deadline=float(deadline),
        next_frame_time=float(now),
        evidence=None if evidence is None else float(evidence),
        suspicion=float(suspicion),
        signs=(),
        person=None,
        guest=False,
        checked=checked,
        face=None,
        others=0,
    )


def read() -> list[Entry]:
    """Oldest first."""
    if not log_file().exists():
        return []
    content = read_limited(log_file(), MAX_BYTES)
    try:
        log = json.loads(content)
        if log["version"] != VERSION:
            raise ValueError
        return [
            Entry(
                float(lock["when"]),
                REASONS[REASONS.index(lock["reason"])],
                str(lock["detail"]),
                float(lock["threshold"]),
                [_decision(row, tuple(map(Check, lock["checked"]))) for row in lock["decisions"]],
            )
            for lock in log["locks"]
        ]
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"{log_file()}: is damaged, or from a later release; the next lock starts a new one"
        ) from error


def note(
    reason: str, detail: str = "", threshold: float = 0.0, recent: Recent | None = None
) -> None:
    entries = []
    with suppress(InputError):
        entries = read()
    decisions = list(recent.decisions) if recent else []
    entries.append(Entry(round(time.time(), 1), reason, detail[:500], threshold, decisions))
    log = {"version": VERSION, "locks": list(map(_stored, entries[-KEPT_LOCKS:]))}
    write_atomically(places.made(log_file()), json.dumps(log, separators=(",", ":")).encode())
