"""The decisions of a watch of any length, in bounded memory."""

from faceaa_fast.decision import Decision

MAX_DECISIONS = 4000  # about two to each pixel across a report


class History:
    """Keeps each change of state, and decisions in between at a spacing that grows with time."""

    def __init__(self) -> None:
        self._kept: list[Decision] = []
        self._newest: Decision | None = None
        self._spacing_seconds = 0.0

    def add(self, decision: Decision) -> None:
        self._newest = decision
        self._keep(decision)
        if len(self._kept) >= MAX_DECISIONS:
            crowded, self._kept = self._kept, []
            self._spacing_seconds = (decision.time - crowded[0].time) / (MAX_DECISIONS / 2)
            for earlier in crowded:
                self._keep(earlier)
            del self._kept[: -MAX_DECISIONS * 3 // 4]  # only if changes alone are too many

    @property
    def decisions(self) -> list[Decision]:
        if self._newest is None or self._kept[-1] is self._newest:
            return list(self._kept)
        return [*self._kept, self._newest]

    def _keep(self, decision: Decision) -> None:
        last = self._kept[-1] if self._kept else None
        if (
            not last
            or last.state != decision.state
            or (decision.time >= last.time + self._spacing_seconds)
        ):
            self._kept.append(decision)
