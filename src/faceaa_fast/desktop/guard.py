"""The guard that is left on all day: it follows the desktop's lock, and never locks in a loop."""

import math
import os
from collections.abc import Callable, Sequence
from enum import StrEnum

from faceaa_fast._core import WARNING_SECONDS
from faceaa_fast.decision import Decision, Objection
from faceaa_fast.desktop import journal, screens
from faceaa_fast.desktop.config import Config
from faceaa_fast.desktop.control import MAX_PAUSE_MINUTES, Message
from faceaa_fast.desktop.screens import Screen, Showing
from faceaa_fast.desktop.warning import Warner
from faceaa_fast.desktop.watcher import TICK_SECONDS, LiveSource
from faceaa_fast.session import Session

BLIND_LOCKS = 2  # in a row, each with no face since the unlock; a third would be a loop
SCREEN_LOCKS = 2  # in a row, each by the screen check soon after an unlock; a third would be a loop
SOON_SECONDS = 30.0
GUEST_SECONDS = 3.0  # an owner may be taken for the guest until the camera has found its exposure
PAUSE_NOTICE_SECONDS = 60.0

NOT_RECOGNISED = (
    "You were not recognised, and are trusted until the next lock. "
    "To add this look, run: faceaa setup"
)
NO_FACE = "no face was seen after two unlocks; it starts again at the first face"
CANNOT_LOCK = "the screen is not seen to lock; see `faceaa doctor`"
UNSUITED = (
    "The screen check does not suit this camera or light, and is off until the guard restarts. "
    "See: faceaa why"
)


class Mode(StrEnum):
    GUARDING = "guarding"
    WAITING = "waiting"  # for a face, after the blind locks
    LOCKING = "locking"  # asked for, and not yet seen
    FAILING = "failing"  # never seen, though it may have come and gone
    LOCKED = "locked"
    PAUSED = "paused"
    STOPPED = "stopped"


class DesktopGuard:
    """Call `step` until `mode` is STOPPED. The camera must be open at the start.

    `new_session` takes a session's settings as keywords."""

    def __init__(
        self,
        new_session: Callable[..., Session],
        names: Sequence[str],
        camera: LiveSource,
        screen: Screen,
        config: Config,
        say: Callable[[str], None],
    ) -> None:
        self._new_session, self._rule = new_session, config.rule
        self._session = new_session(**config.rule)
        self._names, self._camera, self._screen = names, camera, screen
        self._threshold, self._say = config.rule["threshold"], say
        self._warner = Warner(config.on_warn or None, "on_warn", config.rule, say)
        self._blind_locks = self._screen_locks = self._attempts = 0
        self._has_seen_a_face = self._is_stopping = False
        self._next_attempt = self._pause_end = self._pause_notice = math.inf
        self.mode = Mode.GUARDING
        self._start(Mode.GUARDING)

    def stop(self) -> None:
        """Only sets a flag, so a signal handler may call it."""
        self._is_stopping = True

    def step(self) -> None:
        """Takes one frame, or one tick."""
        self._follow(self._screen.showing())
        now = self._camera.now()
        if self.mode is Mode.LOCKING and now >= self._next_attempt:
            self._insist()
        elif self.mode is Mode.PAUSED and now >= self._pause_end:
            self._start(Mode.GUARDING)
        elif self.mode is Mode.PAUSED and now >= self._pause_notice:
            self._pause_notice = math.inf
            self._screen.notify("The pause ends in a minute, and the camera is needed then.")
        if self._is_watching():
            self._look()
        elif self.mode is not Mode.STOPPED:
            self._camera.next_frame(math.inf, TICK_SECONDS)

    def handle(self, message: Message) -> Message:
        """Answers a client."""
        request, refusal = message.get("request"), None
        if request == "pause":
            refusal = self._pause(message.get("minutes"))
        elif request == "resume" and self.mode is Mode.PAUSED:
            self._start(Mode.GUARDING)
        elif request == "stop":
            self.stop()
        return self.status() | ({"refusal": refusal} if refusal else {})

    def status(self) -> Message:
        is_guarding = self.mode is Mode.GUARDING
        person = self._decision.person if is_guarding else None
        owner = None if person is None else self._names[person]
        left = max(self._pause_end - self._camera.now(), 0) if self.mode is Mode.PAUSED else None
        failure = self._camera.failure if self._is_watching() else None
        guest = is_guarding and self._decision.guest
        if owner or guest:
            detail = f"{owner} is there" if owner else "whoever unlocked is there, unrecognised"
        elif left is not None:
            detail = f"paused for {math.ceil(left / 60)} min more; `faceaa resume` ends that"
        elif is_guarding:
            detail = "no face is in view" if self._decision.state == "absent" else "not sure yet"
        elif self.mode is Mode.FAILING:
            detail = CANNOT_LOCK
        else:
            detail = NO_FACE if self.mode is Mode.WAITING else f"the screen is {self.mode}"
        summary = f"{'' if is_guarding else 'not '}guarding: {detail}"
        return {
            "guarding": is_guarding,
            "mode": self.mode.value,
            "summary": f"{summary} ({failure})" if failure else summary,
            "state": self._decision.state.value if is_guarding else None,
            "owner": owner,
            "guest": guest,
            "pause_seconds": left and round(left),
            "camera": self._camera.source,
            "pid": os.getpid(),
        }

    def _is_watching(self) -> bool:
        return self.mode in (Mode.GUARDING, Mode.WAITING, Mode.FAILING)

    def _enter(self, mode: Mode) -> None:
        was_watching, self.mode = self._is_watching(), mode
        self._warner.advice = None
        self._screen.withdraw()
        if was_watching and not self._is_watching():
            self._camera.pause()
        elif self._is_watching() and not was_watching:
            self._camera.resume()

    def _start(self, mode: Mode, vouched: bool = False) -> None:
        self._enter(mode)
        self._session.reset(vouched)
        self._decision = self._session.tick(self._camera.now())
        self._start_time = self._decision.time
        self._recent = journal.Recent()
        self._guest_since: float | None = None
        self._attempts = 0

    def _follow(self, showing: Showing) -> None:
        if self._is_stopping or showing is Showing.NOTHING:
            self._enter(Mode.STOPPED)
        elif showing is Showing.LOCK:
            if self.mode is not Mode.LOCKED:
                self._enter(Mode.LOCKED)
        elif self.mode is not Mode.LOCKED:
            return
        elif showing is Showing.BROKEN_LOCK and self._attempts:
            self._enter(Mode.LOCKING)
        elif showing is Showing.BROKEN_LOCK:
            self._start(Mode.GUARDING)
        else:
            self._unlocked()

    def _unlocked(self) -> None:
        if self._has_seen_a_face:
            self._blind_locks = 0
        elif self._attempts:  # it was our lock, and not the user's own
            self._blind_locks += 1
        self._has_seen_a_face = False
        last = self._decision
        was_refused = last.reason and last.objection is Objection.SCREEN
        is_soon = last.time - self._start_time < SOON_SECONDS
        self._screen_locks = self._screen_locks + 1 if was_refused and is_soon else 0
        if is_unsuited := self._screen_locks == SCREEN_LOCKS:
            self._session = self._new_session(**self._rule | {"screen": False})
        if self._blind_locks < BLIND_LOCKS:
            self._start(Mode.GUARDING, vouched=True)
            if is_unsuited:
                self._screen.notify(UNSUITED)
        else:
            self._start(Mode.WAITING)
            self._screen.notify(f"Not guarding: {NO_FACE}.")

    def _look(self) -> None:
        frame = self._camera.next_frame(self._decision.next_frame_time, TICK_SECONDS)
        session = self._session
        decision = session.update(frame, frame.time) if frame else session.tick(self._camera.now())
        self._decision = decision
        self._has_seen_a_face |= decision.face is not None
        if self.mode is Mode.WAITING:
            if decision.face is not None:
                self._start(Mode.GUARDING)
            elif decision.reason:
                session.reset()
            return
        if self.mode is Mode.FAILING:
            if decision.reason:
                self._ask_for_lock()
                session.reset()
            return
        self._recent.add(decision)
        if decision.reason:
            self._lock(decision.objection or decision.reason)
        elif not self._warner.observe(decision):
            self._mention_guest(decision)
        elif advice := self._warner.advice:
            self._screen.notify(f"{advice}, or the screen will lock.", WARNING_SECONDS + 1)
        else:
            self._screen.withdraw()

    def _mention_guest(self, decision: Decision) -> None:
        """Once for each unlock, and not at all if an owner is recognised first."""
        if decision.person is not None:
            self._guest_since = math.inf
        elif decision.guest and self._guest_since is None:
            self._guest_since = decision.time
        since = math.inf if self._guest_since is None else self._guest_since
        if decision.guest and not self._warner.advice and decision.time >= since + GUEST_SECONDS:
            self._guest_since = math.inf
            self._screen.notify(NOT_RECOGNISED)

    def _lock(self, reason: str) -> None:
        self._ask_for_lock()  # first, since a disk or a camera's driver may hang
        self._enter(Mode.LOCKING)
        try:
            journal.note(reason, self._camera.failure or "", self._threshold, self._recent)
        except (OSError, ValueError) as error:
            self._say(f"the lock was not logged: {error}")

    def _ask_for_lock(self) -> None:
        self._screen.lock(self._attempts)
        self._attempts += 1
        self._next_attempt = self._camera.now() + screens.CONFIRM_SECONDS

    def _insist(self) -> None:
        """A lock that works unseen would come again after each unlock, so in the end it looks."""
        if self._attempts < screens.FAILED_ATTEMPTS:
            self._ask_for_lock()
            return
        self._enter(Mode.FAILING)
        self._session.reset()
        self._decision = self._session.tick(self._camera.now())
        self._screen.notify(f"Not guarding: {CANNOT_LOCK}.")
        if self._attempts == screens.FAILED_ATTEMPTS:
            self._say(CANNOT_LOCK)

    def _pause(self, minutes: object) -> str | None:
        if not (isinstance(minutes, int | float) and 0 < minutes <= MAX_PAUSE_MINUTES):
            return f"a pause lasts more than 0 and at most {MAX_PAUSE_MINUTES} minutes"
        if self.mode is Mode.PAUSED:
            return "it is paused already, and cannot see you; run `faceaa resume` first"
        if self.mode is not Mode.GUARDING or self._decision.person is None:
            return "a pause needs an owner who is verified now; look at the camera and blink"
        self._enter(Mode.PAUSED)
        self._pause_end = self._camera.now() + 60 * minutes
        is_long = 60 * minutes > 2 * PAUSE_NOTICE_SECONDS
        self._pause_notice = self._pause_end - PAUSE_NOTICE_SECONDS if is_long else math.inf
        return None
