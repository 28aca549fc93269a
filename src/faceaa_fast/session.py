"""The continuous decision. The rule itself is in the C core; docs/decision.md explains it."""

import os
import threading
import weakref
from collections.abc import Sequence
from typing import Any, NoReturn

from faceaa_fast import _core
from faceaa_fast._base.bundled import bundled_model
from faceaa_fast._base.errors import InputError
from faceaa_fast._base.images import at_hand, color_maker
from faceaa_fast.decision import Decision, decision_from
from faceaa_fast.face.features import Features, models
from faceaa_fast.face.tracker import frame_time
from faceaa_fast.liveness.screen import installed_check
from faceaa_fast.record import Record
from faceaa_fast.settings import DEFAULTS, core_settings
from faceaa_fast.template import Template

_sessions: "weakref.WeakSet[Session]" = weakref.WeakSet()


class Session:
    """Decides, frame by frame, whether a live owner still holds the device.

    Any thread or signal handler may call it, so a timer can `tick` while a camera hangs. It cannot
    be copied. It goes on working after a fork, unless another thread was in the middle of a frame:
    then it raises RuntimeError.

    Parameters
    ----------
    template : Template or list of Template
        The owner, or up to eight people who share the device.
    liveness : bool
        Ask for signs of life. Turn it off only for footage made from stills.
    spoof_model : estimator or path, optional
        A model from ``faceaa spoof train``.
    features : str or path, optional
        Describe the templates' crops by these features, and not by the first template's.
    absent_seconds : float
        Lock after this long with no evidence for an owner.
    threshold : float
        Taken off every log-likelihood ratio, so higher is stricter.
    min_window : float or int
        The smallest face of the ordinary search; see `FaceTracker`.
    learn : bool
        Follow an owner into new light, for this session only. It needs liveness.
    first_life_seconds : float
        Lock if the first sign of life takes this long.
    life_seconds : float
        Lock after this long with no further sign of life.
    screen : bool
        Look for prints and screens in colour frames, if ``minifasnet`` is installed. It needs
        liveness.
    record : bool
        Keep every observation for `record`. The memory that this takes grows until `reset`.

    Examples
    --------
    >>> import faceaa_fast as fa
    >>> from faceaa_fast.demo.render import clip
    >>> session = fa.Session(fa.enroll([frame for frame, _ in clip("collins", 0.1)]))
    >>> for frame, time in clip("collins", seconds=2, fps=15):
    ...     decision = session.update(frame, time)
    >>> decision.state
    'owner'
    >>> session.tick(60).reason
    'camera'
    """

    def __init__(
        self,
        template: Template | Sequence[Template],
        liveness: bool = DEFAULTS["liveness"],
        spoof_model: Any = None,
        features: Features | None = None,
        absent_seconds: float = DEFAULTS["absent_seconds"],
        threshold: float = DEFAULTS["threshold"],
        min_window: float = DEFAULTS["min_window"],
        learn: bool = DEFAULTS["learn"],
        first_life_seconds: float = DEFAULTS["first_life_seconds"],
        life_seconds: float = DEFAULTS["life_seconds"],
        *,
        screen: bool = DEFAULTS["screen"],
        record: bool = False,
    ) -> None:
        given = locals()
        settings = core_settings(**{name: given[name] for name in DEFAULTS})
        owners = list(template) if isinstance(template, Sequence) else [template]
        if not all(isinstance(owner, Template) for owner in owners):
            raise TypeError("a session needs a Template, from enroll or Template.load, or a list")
        if not 1 <= len(owners) <= _core.MAX_OWNERS:
            raise InputError(
                f"a session takes 1 to {_core.MAX_OWNERS} templates; got {len(owners)}"
            )
        spoof = None
        if spoof_model is not None:
            from faceaa_fast.liveness.spoof import spoof_check

            spoof = spoof_check(spoof_model)
        life = bundled_model("life.bin", _core.LifeModel) if liveness else None
        network = installed_check() if liveness and screen else None
        self._features, self._owner_count = features or owners[0].features, len(owners)
        cores = [owner.core for owner in owners]
        self._core = _core.Session(
            models(self._features), cores, settings, life, spoof, network, record
        )
        # A signal handler runs on a thread that may hold the lock already.
        self._lock = threading.RLock()
        self._is_torn = False
        _sessions.add(self)

    def update(self, image: Any, time: float | None = None) -> Decision:
        """Looks at one frame.

        Parameters
        ----------
        image : ndarray of uint8, shape (h, w) or (h, w, 3), or Frame
            Grey or BGR, and upright. BGR is converted only where it is read.
        time : float, optional
            When it was taken, in seconds. A Frame has its own.

        Returns
        -------
        Decision
        """
        pixels, time = at_hand(image), frame_time(image, time)
        with self._turn():
            return decision_from(self._core.update(pixels, color_maker(image), time))

    def tick(self, time: float) -> Decision:
        """Lets time pass with no frame. Call it from a timer, so that a hung camera locks.

        Parameters
        ----------
        time : float
            In seconds, on the clock of the frames.

        Returns
        -------
        Decision
        """
        with self._turn():
            return decision_from(self._core.tick(time))

    def reset(self, vouched: bool = False) -> None:
        """Starts afresh. Both clocks start at the next update or tick; learned looks are kept.

        Parameters
        ----------
        vouched : bool
            The system has just authenticated whoever is there. The first clear face of the next
            five seconds is then trusted beside the owners, in memory, until the next reset.
        """
        with self._turn():
            self._core.reset(vouched)

    def learned_template(self, person: int = 0) -> Template:
        """Gives an owner's template with the looks learned so far, to save if the user asks.

        Parameters
        ----------
        person : int
            That owner's place among the session's templates.

        Returns
        -------
        Template
        """
        if not 0 <= person < self._owner_count:
            raise InputError(f"person must be from 0 to {self._owner_count - 1}; got {person}")
        with self._turn():
            return Template(self._core.learned_template(person))

    def record(self) -> Record:
        """Gives what was observed since the last reset, in a session made with ``record=True``.

        Returns
        -------
        Record
            Its replay gives this session's decisions again. A replay starts with no learned looks.
        """
        with self._turn():
            if self._core.observations is None:
                raise InputError("this session keeps no record; make it with record=True")
            return Record.of(list(self._core.observations), self._features)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Session cannot be copied or pickled; make another from the Template")

    def _turn(self) -> threading.RLock:
        if self._is_torn:
            raise RuntimeError("the process forked in the middle of a frame; make a new Session")
        return self._lock

    def _after_fork(self) -> None:
        """The thread that held the lock, or that was in the core, is not in this process."""
        self._lock = threading.RLock()
        self._is_torn = self._core.busy


def _mend_sessions() -> None:
    for session in _sessions:
        session._after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_mend_sessions)
