"""The warning before a clock runs out."""

import subprocess
from collections.abc import Callable

from faceaa_fast._core import Warnings
from faceaa_fast.decision import OBJECTIONS, REASONS, Decision
from faceaa_fast.desktop.command_words import command_words
from faceaa_fast.desktop.lock_command import command_output, spawn


def advice_for(decision: Decision, warnings: Warnings) -> str | None:
    """What would put off a lock that is near. A face that looks like a stranger's gets none."""
    if decision.reason:
        return None
    codes = REASONS.index(decision.pending), OBJECTIONS.index(decision.objection)
    return warnings.text(decision, *codes)


class Warner:
    """Follows decisions, and runs the user's command as each warning begins."""

    def __init__(
        self, command: str | None, option: str, rule: dict[str, float], say: Callable[[str], None]
    ) -> None:
        self._words = None if command is None else command_words(command, option)
        self._warnings = Warnings(rule)
        self._say = say
        self._process: subprocess.Popen[bytes] | None = None
        self.advice: str | None = None

    def observe(self, decision: Decision) -> bool:
        """Whether `advice` has changed."""
        before, self.advice = self.advice, advice_for(decision, self._warnings)
        is_running = self._process and self._process.poll() is None
        if self._words and self.advice and not before and not is_running:
            try:
                self._process = spawn(
                    self._words, decision.pending, subprocess.DEVNULL, command_output()
                )
            except OSError as error:
                self._say(f"the warning command {self._words[0]} could not start: {error.strerror}")
        return self.advice != before
