"""Finding the camera to guard with."""

import sys
from contextlib import closing
from pathlib import Path

from faceaa_fast import media
from faceaa_fast._base.errors import InputError
from faceaa_fast.cli.setup.asking import choice, say

UNLISTED_CAMERAS = 3  # to try, where the system has no list of them


def candidates() -> list[str]:
    """On Linux, by the names that stay the same when cameras are plugged in another order."""
    if sys.platform != "linux":
        return [f"camera:{number}" for number in range(UNLISTED_CAMERAS)]
    lasting = {link.resolve(): link for link in Path("/dev/v4l/by-id").glob("*")}
    devices = sorted(Path("/dev").glob("video*"))
    return [str(lasting.get(device, device)) for device in devices] or ["camera:0"]


def picture_size(source: str) -> str:
    with closing(media.read_frames(source)) as frames:
        return "{1}x{0}".format(*next(frames).gray.shape)


def choose(given: str | None, earlier: str | None) -> str:
    """The one that was asked for, or the earlier one if it still works, or the user's choice."""
    if given and not media.is_camera(given):
        raise InputError(f"{given}: is not a camera; name one like camera:0 or /dev/video0")
    failures = []
    for sources in [[given]] if given else [[earlier] if earlier else [], candidates()]:
        working = {}
        for source in sources:
            try:
                working[source] = f"{source}, {picture_size(source)}"
            except (InputError, OSError) as error:
                failures.append(str(error))
        if working:
            place = choice("Which camera?", list(working.values())) if len(working) > 1 else 0
            say(f"Using {list(working.values())[place]}.")
            return list(working)[place]
    raise InputError(f"no camera works ({failures[0]}); `faceaa demo` needs none")
