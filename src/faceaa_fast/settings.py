"""A session's settings. Their names, defaults and meanings come from the C core's one list."""

import math
from typing import Any

from faceaa_fast import _core
from faceaa_fast._base.errors import InputError
from faceaa_fast.face.tracker import core_window

DEFAULTS: dict[str, Any] = {name: default for name, default, _ in _core.SETTINGS}
MEANINGS = {name: meaning for name, _, meaning in _core.SETTINGS}
SWITCHES = tuple(name for name, default in DEFAULTS.items() if isinstance(default, bool))
NUMBERS = tuple(name for name in DEFAULTS if name not in SWITCHES)
# The core and a phone's bundle hold them in 32 bits.
SMALLEST, LARGEST = 2.0**-126, 2.0**127


def core_settings(**changes: Any) -> dict[str, Any]:
    """Every setting as the C core takes it: the defaults, with these changes checked."""
    if unknown := changes.keys() - DEFAULTS:
        raise TypeError(f"{min(unknown)!r} is not a setting; they are {', '.join(DEFAULTS)}")
    settings = DEFAULTS | changes
    settings["min_window"] = core_window(settings["min_window"])
    for name in NUMBERS:
        value, is_clock = settings[name], name.endswith("_seconds")
        if not math.isfinite(value):
            raise InputError(f"{name} must be a finite number; got {value}")
        if is_clock and value <= 0:
            raise InputError(f"{name} must be above 0; got {value}")
        if abs(value) > LARGEST or (is_clock and value < SMALLEST):
            raise InputError(f"{name} is too large or too small for 32-bit floats; got {value}")
    return settings | {name: bool(settings[name]) for name in SWITCHES}
