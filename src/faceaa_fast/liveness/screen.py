"""The screen check's network, Minivision's MiniFASNetV2. The rest of the check is in the C core."""

from functools import lru_cache

from faceaa_fast._base.errors import InputError
from faceaa_fast._core import SCREEN_SIDE, ScreenCheck
from faceaa_fast.embedders.catalogue import MINIFASNET, known_location

LOGIT_COUNT = 3


def installed_network() -> bytes | None:
    """Its ONNX file. A damaged one raises InputError, so the check never drops out unnoticed."""
    location = known_location(MINIFASNET)
    return location.read_network()[0] if location.network.exists() else None


@lru_cache(1)
def screen_check(content: bytes) -> ScreenCheck:
    """The check that runs this ONNX file. Threads and sessions may share it."""
    from faceaa_fast.embedders.network import Network

    network = Network(MINIFASNET, content, (1, 3, SCREEN_SIDE, SCREEN_SIDE))
    if network.dimension != LOGIT_COUNT:
        raise InputError(f"{MINIFASNET}: gives {network.dimension} values, not {LOGIT_COUNT}")
    return ScreenCheck(network)


def installed_check() -> ScreenCheck | None:
    content = installed_network()
    return screen_check(content) if content else None
