"""The guard's settings file."""

import difflib
import json
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from faceaa_fast._base.errors import InputError, naming
from faceaa_fast._base.files import read_limited, write_atomically
from faceaa_fast.desktop import places
from faceaa_fast.desktop.command_words import command_words
from faceaa_fast.media import is_camera
from faceaa_fast.media.cameras import device_of
from faceaa_fast.media.frame import ROTATIONS
from faceaa_fast.settings import DEFAULTS, MEANINGS, core_settings

MAX_BYTES = 1 << 20
# The default and the meaning of each setting that is not a session's.
OWN: dict[str, tuple[Any, str]] = {
    "camera": ("camera:0", "the camera, as camera:N or a video device"),
    "rotate": (0, "turn each frame clockwise by 0, 90, 180 or 270 degrees"),
    "locker": ("", "on Linux, a command that locks the screen and ends when it is unlocked"),
    "on_warn": ("", "a command to run with each warning, such as one that plays a sound"),
}
EVERY = OWN | {name: (default, MEANINGS[name]) for name, default in DEFAULTS.items()}
KINDS = {bool: "true or false", str: "text in quotes", int: "a whole number", float: "a number"}
HEADING = (
    "# Settings of the faceaa guard. To change one, take the # from its line,\n"
    "# and then run `faceaa resume --restart`.\n"
)
CAMERA_LINE = re.compile(r"""^[ \t]*["']?camera["']?[ \t]*=.*$""", re.MULTILINE)


@dataclass(frozen=True)
class Config:
    camera: str = OWN["camera"][0]
    rotate: int = 0
    locker: str = ""
    on_warn: str = ""
    rule: dict[str, Any] = field(default_factory=DEFAULTS.copy)  # keywords for `Session`


def parse(text: str) -> Config:
    try:
        values = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}") from error
    for name, value in values.items():
        if name not in EVERY:
            near = difflib.get_close_matches(name.lower(), EVERY, 1)
            advice = f"did you mean {near[0]}?" if near else f"they are {', '.join(EVERY)}"
            raise InputError(f"{name!r} is not a setting; {advice}")
        kind = type(EVERY[name][0])
        if type(value) is not kind and (kind, type(value)) != (float, int):
            raise InputError(f"{name} must be {KINDS[kind]}; got {value!r}")
        if type(value) is int and abs(value) >= 1 << 63:
            raise InputError(f"{name} is too large")
    rule = {name: values.pop(name, default) for name, default in DEFAULTS.items()}
    core_settings(**rule)
    config = Config(**values, rule=rule)
    if config.rotate not in ROTATIONS:
        raise InputError(f"rotate must be 0, 90, 180 or 270; got {config.rotate}")
    if "\0" in config.camera + config.locker + config.on_warn:
        raise InputError("a setting holds a null character")
    if not is_camera(config.camera):
        raise InputError(f"camera must be like camera:0 or /dev/video0; got {config.camera!r}")
    device_of(config.camera)
    return config


def text_of(path: Path) -> str:
    if not path.exists() or not path.stat().st_size:
        return ""
    try:
        return read_limited(path, MAX_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: is not UTF-8 text; save it as that") from error


def load(path: Path | None = None) -> Config:
    """With no file, the defaults."""
    path = path or places.settings_file()
    text = text_of(path)
    with naming(path):
        config = parse(text)
        for name in ("locker", "on_warn"):
            if command := getattr(config, name):
                command_words(command, name)
    return config


def save_camera(camera: str) -> None:
    """Writes the commented file, or changes that one line of the user's."""
    path = places.settings_file()
    text = text_of(path).replace("\r\n", "\n") or HEADING + "".join(
        f"\n# {meaning[0].upper()}{meaning[1:]}.\n{'# ' * (name != 'camera')}"
        f"{name} = {json.dumps(default)}\n"
        for name, (default, meaning) in EVERY.items()
    )
    if parse(text).camera != camera:
        line = f"camera = {json.dumps(camera, ensure_ascii=False)}"
        text, count = CAMERA_LINE.subn(lambda _: line, text, 1)
        text = text if count else f"{line}\n{text}"
    parse(text)
    write_atomically(places.made(path), text.encode())
