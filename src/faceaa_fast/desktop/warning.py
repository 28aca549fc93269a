"""The warning before a clock runs out."""

import subprocess
from collections.abc import Callable

from faceaa_fast.decision import Decision, Objection, Reason
from faceaa_fast.desktop.command_words import command_words
from faceaa_fast.desktop.lock_command import command_output, spawn

WARNING_SECONDS = 4.0  # time to read a line, look up and be verified
STRANGER_SUSPICION = 0.5  # half way to a lock; an owner who turns away leaves less behind
ADVICE = {
    Reason.ABSENT: "Look at the camera",
    Reason.UNVERIFIED: "Look at the camera",
    Reason.SPOOF: "Blink or turn your head",
    Reason.CAMERA: "Free or reconnect the camera",
}
# Blinking would not help against these.
OBJECTION_ADVICE = {
    Objection.SCREEN: "Face the camera in good light",
    Objection.NO_COLOR: "Turn on a light",
    Objection.SPOOF_MODEL: "Face the camera from nearer",
    Objection.FRAME_RATE: "Turn on a light, to speed up the camera",
}


def shortest_clock(rule: dict[str, float]) -> float:
    return min(rule[name] for name in rule if name.endswith("_seconds"))


def advice_for(decision: Decision, shortest_clock_seconds: float) -> str | None:
    """What would put off a lock that is near. A face that looks like a stranger's gets none."""
    lead_seconds = min(WARNING_SECONDS, shortest_clock_seconds / 2)
    if decision.reason or decision.deadline - decision.time > lead_seconds:
        return None
    is_against = decision.suspicion > 0 and (decision.evidence or 0) < 0
    if is_against or decision.suspicion >= STRANGER_SUSPICION:
        return None
    return OBJECTION_ADVICE[decision.objection] if decision.objection else ADVICE[decision.pending]


class Warner:
    """Follows decisions, and runs the user's command as each warning begins."""

    def __init__(
        self, command: str | None, option: str, rule: dict[str, float], say: Callable[[str], None]
    ) -> None:
        self._words = None if command is None else command_words(command, option)
        self._clock_seconds = shortest_clock(rule)
        self._say = say
        self._process: subprocess.Popen[bytes] | None = None
        self.advice: str | None = None

    def observe(self, decision: Decision) -> bool:
        """Whether `advice` has changed."""
        before, self.advice = self.advice, advice_for(decision, self._clock_seconds)
        is_running = self._process and self._process.poll() is None
        if self._words and self.advice and not before and not is_running:
            try:
                self._process = spawn(
                    self._words, decision.pending, subprocess.DEVNULL, command_output()
                )
            except OSError as error:
                self._say(f"the warning command {self._words[0]} could not start: {error.strerror}")
        return self.advice != before
