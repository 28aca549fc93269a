"""Continuous face authentication: lock the device when its live owner no longer holds it."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# ONNX Runtime reads this when it loads, and would otherwise report usage.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Each name is imported at first use, so that a command pays only for what it needs.
_HOMES = {
    "Decision": "decision",
    "Face": "_core",
    "FaceTracker": "face.tracker",
    "Frame": "media",
    "HaarDetector": "face.detector",
    "InputError": "_base.errors",
    "LANDMARK_NAMES": "face.landmarks",
    "Reason": "decision",
    "Session": "session",
    "State": "decision",
    "Template": "template",
    "describe": "face.features",
    "enroll": "enrolment",
    "equalized_crop": "face.crops",
    "lbp_top": "liveness.lbp",
    "load_model": "_base.model_files",
    "read_frames": "media",
    "save_model": "_base.model_files",
}
__all__ = sorted(_HOMES)

if TYPE_CHECKING:
    from faceaa_fast._base.errors import InputError as InputError
    from faceaa_fast._base.model_files import load_model as load_model
    from faceaa_fast._base.model_files import save_model as save_model
    from faceaa_fast._core import Face as Face
    from faceaa_fast.decision import Decision as Decision
    from faceaa_fast.decision import Reason as Reason
    from faceaa_fast.decision import State as State
    from faceaa_fast.enrolment import enroll as enroll
    from faceaa_fast.face.crops import equalized_crop as equalized_crop
    from faceaa_fast.face.detector import HaarDetector as HaarDetector
    from faceaa_fast.face.features import describe as describe
    from faceaa_fast.face.landmarks import LANDMARK_NAMES as LANDMARK_NAMES
    from faceaa_fast.face.tracker import FaceTracker as FaceTracker
    from faceaa_fast.liveness.lbp import lbp_top as lbp_top
    from faceaa_fast.media import Frame as Frame
    from faceaa_fast.media import read_frames as read_frames
    from faceaa_fast.session import Session as Session
    from faceaa_fast.template import Template as Template
else:

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module("importlib.metadata").version("faceaa-fast")
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return __all__
