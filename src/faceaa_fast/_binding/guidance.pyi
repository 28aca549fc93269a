from collections.abc import Mapping

from faceaa_fast._binding.base import Face

GUIDE_PATIENCE_SECONDS: float
WARNING_SECONDS: float
POSE_TEXTS: list[str]

class Guide:
    def __init__(self, patience_seconds: float) -> None: ...
    def update(self, face: Face | None, time: float) -> tuple[int, int]: ...

class Warnings:
    def __init__(self, settings: Mapping[str, float]) -> None: ...
    def text(self, decision: object, pending: int, objection: int) -> str | None: ...
