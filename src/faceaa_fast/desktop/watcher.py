"""The watch loop, for recordings and for live sources."""

import math
import os
from collections.abc import Callable, Iterable
from typing import Protocol

from faceaa_fast._base.errors import InputError
from faceaa_fast.decision import Decision
from faceaa_fast.media import Frame, is_photo
from faceaa_fast.session import Session

TICK_SECONDS = 0.25  # how late a lock or a signal can be noticed while no frame comes


class LiveSource(Protocol):
    source: str
    ended: bool

    @property
    def failure(self) -> str | None: ...
    def now(self) -> float: ...
    def next_frame(self, not_before: float, timeout_seconds: float) -> Frame | None: ...
    def pause(self) -> None: ...
    def resume(self) -> None: ...
    def close(self) -> None: ...


class Watcher:
    """Feeds a session and passes each decision to `observe`, and news of a camera to `warn`.

    `stop` and `resume` only set flags, so a signal handler or another thread may call them."""

    def __init__(
        self, session: Session, observe: Callable[[Decision], None], warn: Callable[[str], None]
    ) -> None:
        self.session, self._observe, self._warn = session, observe, warn
        self._stopping = self._resuming = self._has_seen_a_frame = False

    def stop(self) -> None:
        self._stopping = True

    def resume(self) -> None:
        """The host has unlocked. Unless the session is locked this does nothing."""
        self._resuming = True

    def replay(self, frames: Iterable[Frame]) -> None:
        """Watches a recording to its end, or to the lock, which nothing in it could undo.

        A video's frames are skipped as a camera's would be, except for its last."""
        not_before, skipped = -math.inf, None
        for frame in frames:
            if frame.time < not_before and not is_photo(frame.source):
                skipped = frame
                continue
            decision, skipped = self.session.update(frame, frame.time), None
            self._observe(decision)
            if decision.state == "locked" or self._stopping:
                return
            not_before = decision.next_frame_time
        if skipped:
            self._observe(self.session.update(skipped, skipped.time))

    def follow(self, live: LiveSource, *, once: bool = False, lock_at_end: bool = True) -> None:
        """Watches until stopped or the source ends; with `once`, only until the first lock."""
        while self._watch_until_locked(live, lock_at_end):
            if not self._has_seen_a_frame:
                raise InputError(live.failure or f"{live.source}: no frame ever came")
            if once or live.ended:
                return
            self._warn(f"nothing is guarded after you unlock, until: kill -USR1 {os.getpid()}")
            live.pause()
            while not (self._resuming or self._stopping or live.ended):
                live.next_frame(math.inf, TICK_SECONDS)
            if self._stopping or live.ended:
                return
            self.session.reset()
            self._observe(self.session.tick(live.now()))  # so that a failure to resume locks
            live.resume()

    def _watch_until_locked(self, live: LiveSource, lock_at_end: bool) -> bool:
        failure = None
        decision = self.session.tick(live.now())
        self._observe(decision)
        while decision.state != "locked" and not self._stopping:
            if frame := live.next_frame(decision.next_frame_time, TICK_SECONDS):
                self._has_seen_a_frame = True
                decision = self.session.update(frame, frame.time)
            elif not live.ended:
                decision = self.session.tick(live.now())
            elif lock_at_end:  # nothing more will come, so there is no need to wait for it
                decision = self.session.tick(math.nextafter(decision.deadline, math.inf))
            else:
                break
            self._resuming = False
            self._observe(decision)
            if live.failure != failure:
                failure = live.failure
                self._warn(failure or f"{live.source}: the camera works again")
        return decision.state == "locked"
