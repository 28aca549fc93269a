"""The screen check's network, Minivision's MiniFASNetV2. The rest of the check is in the C core."""

from functools import lru_cache

from faceaa_fast._base.errors import naming
from faceaa_fast._core import ScreenCheck
from faceaa_fast.embedders.catalogue import MINIFASNET, known_location


def installed_network() -> bytes | None:
    """Its file. A damaged one raises InputError, so the check never drops out unnoticed."""
    location = known_location(MINIFASNET)
    return location.read_network()[0] if location.network.exists() else None


@lru_cache(1)
def screen_check(content: bytes) -> ScreenCheck:
    """The check that runs this network. Threads and sessions may share it."""
    with naming(MINIFASNET):
        return ScreenCheck(content)


def installed_check() -> ScreenCheck | None:
    content = installed_network()
    return screen_check(content) if content else None
