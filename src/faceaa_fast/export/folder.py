"""Puts a bundle's files into a folder that is new, empty, or holds an earlier bundle."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from faceaa_fast import _core
from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import StrPath, read_limited, write_atomically

VERSION = 2
MANIFEST, CONTENTS, TEMPLATE = "bundle.bin", "contents.json", "owner.faceaa"
STAGING = ".faceaa-bundle-"


def check_folder(folder: StrPath, with_template: bool) -> set[str]:
    """The names of the earlier bundle's files. Refuses a folder where anything could be lost."""
    target = Path(folder)
    nearest = next(path for path in (target, *target.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest}: not a folder that can be written to")
    if nearest != target:
        return set()
    present = {path.name for path in target.iterdir() if not path.name.startswith(".")}
    listed: set[str] = set()
    with suppress(InputError, OSError):
        manifest = read_limited(target / MANIFEST, _core.MAX_PACK_BYTES)
        listed = {MANIFEST, *_core.read_pack(manifest, "bundle", VERSION)}
    if foreign := sorted(present - listed):
        raise InputError(
            f"{folder}: holds {foreign[0]}, which is not from a sound bundle; "
            "name a new or an empty folder"
        )
    if TEMPLATE in present and not with_template:
        raise InputError(f"{target / TEMPLATE}: this template would be lost; move it away first")
    return present


def write_folder(folder: StrPath, files: dict[str, bytes]) -> None:
    """An earlier bundle stays as it is until all of the new one is on the disk."""
    target = Path(folder)
    earlier = check_folder(folder, TEMPLATE in files)
    is_new = not target.exists()
    target.mkdir(parents=True, exist_ok=True)
    for left_by_a_kill in target.glob(f"{STAGING}*"):  # it could take a template into the app
        shutil.rmtree(left_by_a_kill)
    try:
        with tempfile.TemporaryDirectory(prefix=STAGING, dir=target) as staging:
            for name, content in files.items():
                write_atomically(Path(staging, name), content)
            for name in earlier - set(files):
                (target / name).unlink()
            for name in files:
                Path(staging, name).replace(target / name)
    finally:
        if is_new and not any(target.iterdir()):
            target.rmdir()
