"""The continuous decision. The rule itself is in the C core; docs/decision.md explains it."""

import math
import threading
from typing import Any

from faceaa_fast import _core
from faceaa_fast._base.bundled import bundled_model
from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import StrPath
from faceaa_fast._base.images import as_colour, as_gray
from faceaa_fast._core import Decision
from faceaa_fast.face.features import models
from faceaa_fast.face.tracker import DEFAULT_MIN_WINDOW, core_window, frame_time
from faceaa_fast.template import Template

__all__ = ["Decision", "Session"]

DEFAULTS = _core.SESSION_DEFAULTS


def core_settings(**changes: float) -> dict[str, float]:
    for name, value in changes.items():
        if not math.isfinite(value):
            raise InputError(f"{name} must be a finite number; got {value}")
        if name.endswith("_seconds") and value <= 0:
            raise InputError(f"{name} must be above 0; got {value}")
    return {**DEFAULTS, **changes}


class Session:
    """Decides, frame by frame, whether the live owner still holds the device.

    Its methods may be called from several threads, so a timer can `tick` while a camera hangs.

    liveness: require signs of life, the first within `first_life_seconds` and each later one
        within `life_seconds`. Turn it off only for footage made from stills.
    spoof_model: a model from `faceaa spoof train`, or its path.
    features: describe the template's crops by these features, rather than by its own.
    absent_seconds: how long it stays unlocked without evidence for the owner.
    threshold: taken off every log-likelihood ratio, so higher is stricter.
    min_window: the smallest face of the ordinary search; see FaceTracker.
    learn: follow the owner into new light, for this session only. It needs liveness.
    """

    def __init__(
        self,
        template: Template,
        liveness: bool = True,
        spoof_model: Any = None,
        features: StrPath | None = None,
        absent_seconds: float = DEFAULTS["absent_seconds"],
        threshold: float = 0.0,
        min_window: float = DEFAULT_MIN_WINDOW,
        learn: bool = True,
        first_life_seconds: float = DEFAULTS["first_life_seconds"],
        life_seconds: float = DEFAULTS["life_seconds"],
    ) -> None:
        if not isinstance(template, Template):
            raise TypeError("a session needs a Template, from enroll or Template.load")
        settings = core_settings(
            absent_seconds=absent_seconds,
            first_life_seconds=first_life_seconds,
            life_seconds=life_seconds,
            threshold=threshold,
            min_window=core_window(min_window),
            liveness=bool(liveness),
            learn=bool(learn),
        )
        spoof = None
        if spoof_model is not None:
            from faceaa_fast.liveness.spoof import spoof_check

            spoof = spoof_check(spoof_model)
        life = bundled_model("life.bin", _core.LifeModel) if liveness else None
        chosen = models(features or template.features)
        self._core = _core.Session(chosen, template.core, settings, life, spoof)
        self._lock = threading.Lock()

    def update(self, image: Any, time: float | None = None) -> Decision:
        """Looks at a grey array, a BGR array or a Frame, taken at `time` in seconds."""
        gray, time = as_gray(image), frame_time(image, time)
        with self._lock:
            colour = as_colour(image) if self._core.wants_colour(time) else None
            return self._core.update(gray, colour, time)

    def tick(self, time: float) -> Decision:
        """Time has passed with no frame."""
        with self._lock:
            return self._core.tick(time)

    def reset(self) -> None:
        """The host has unlocked again. Both clocks start anew at the next update or tick."""
        with self._lock:
            self._core.reset()

    def learned_template(self) -> Template:
        """The enrolled template with the looks learned so far, to save if the user asks."""
        with self._lock:
            return Template(self._core.learned_template())
