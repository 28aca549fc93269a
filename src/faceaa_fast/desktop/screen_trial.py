"""Tries the screen check on an owner who is being enrolled, and so is known to be live."""

import math

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.images import as_color
from faceaa_fast._core import EVEN_SCREEN_SCORE, Face, ScreenCheck
from faceaa_fast.liveness.screen import installed_check
from faceaa_fast.media import Frame

INTERVAL_SECONDS = 0.2  # as often as a session looks
MOST_REFUSED_SHARE = 0.25  # a session locks from about a half, and other light may be worse


class ScreenTrial:
    def __init__(self) -> None:
        self._scores: list[float | None] = []
        self._next_time = -math.inf
        self._check: ScreenCheck | None = None
        self._failure: str | None = None
        try:
            self._check = installed_check()
        except InputError as error:  # enrolment itself does not need it
            self._failure = f"The screen check could not be tried: {error}"

    def add(self, frame: Frame, face: Face) -> None:
        if self._check and frame.time >= self._next_time:
            self._next_time = frame.time + INTERVAL_SECONDS
            self._scores.append(self._check.score(as_color(frame), face.box))

    def finding(self) -> str | None:
        """What the owner needs to be told, if anything."""
        judged = [score for score in self._scores if score is not None]
        refused = sum(score < EVEN_SCREEN_SCORE for score in judged)
        if refused > MOST_REFUSED_SHARE * len(judged):
            return (
                f"The screen check does not suit this camera or light: it took you for a print or "
                f"a screen in {refused} of {len(judged)} frames, and may lock you out. Turn it off "
                "with --no-screen, or with screen = false in the guard's settings."
            )
        if 2 * len(judged) < len(self._scores):
            return (
                "The screen check does not suit this camera or light: the picture has too little "
                "colour for it, so a replayed video of you would pass."
            )
        return self._failure
