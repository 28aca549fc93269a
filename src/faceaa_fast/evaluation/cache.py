"""Features kept on disk by file content and settings, so that a killed run resumes.

Pixel features are small pictures of faces. They go to the user's own cache folder, readable by
nobody else and marked for backups to skip, and never among the results, which get shared.
"""

import hashlib
import json
import sys
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from faceaa_fast._base.files import BUNDLED, StrPath, atomic_writer, write_atomically

Arrays = dict[str, NDArray[Any]]
Settings = Mapping[str, Any]

# The Cache Directory Tagging convention, which tar, borg and restic can honour.
BACKUP_TAG = b"Signature: 8a477f597d28d172789f06886806bc55\n"


def default_folder() -> Path:
    return user_cache_path("faceaa") / "features"


def content_digest(path: StrPath) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def key_of(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


@cache
def code_digest(*patterns: str) -> str:
    """Of the package's own files that match, so that no entry outlives the code that made it."""
    files = []
    for pattern in patterns:
        if not (matches := sorted(BUNDLED.parent.glob(pattern))):
            raise LookupError(
                f"{pattern} matches no file of the package, so a cache could go stale"
            )
        files += matches
    return key_of(*map(content_digest, files))


@dataclass(frozen=True)
class FeatureCache:
    """With no folder, nothing is stored. Many processes may share one folder."""

    folder: Path | None

    def fetch(self, digest: str, settings: Settings, compute: Callable[[], Arrays]) -> Arrays:
        """The arrays stored for this content and these settings, or else those of `compute`.

        `settings` is JSON and holds all else that the arrays depend on, model fingerprints too."""
        return self.fetch_many(digest, {"": settings}, lambda _: {"": compute()})[""]

    def fetch_many(
        self,
        digest: str,
        settings: Mapping[str, Settings],
        compute: Callable[[list[str]], Mapping[str, Arrays]],
    ) -> dict[str, Arrays]:
        """Several named entries. `compute` gets the missing names, so a video is decoded once."""
        if self.folder is None:
            return dict(compute(list(settings)))
        entries = {name: self.folder / f"{key_of(digest, settings[name])}.npz" for name in settings}
        found = {name: arrays for name in entries if (arrays := _load(entries[name])) is not None}
        missing = [name for name in entries if name not in found]
        found.update(compute(missing) if missing else {})
        try:
            for name in missing:
                _store(entries[name], found[name])
        except OSError as error:
            print(f"faceaa: not cached in {self.folder}: {error.strerror}", file=sys.stderr)
        return found


def open_cache(chosen: StrPath | bool) -> FeatureCache:
    """In a folder; True is the user's own cache folder, and False stores nothing."""
    if isinstance(chosen, bool):
        return FeatureCache(default_folder().absolute() if chosen else None)
    return FeatureCache(Path(chosen).absolute())


def _load(entry: Path) -> Arrays | None:
    """None for an entry that is missing or damaged."""
    try:
        with zipfile.ZipFile(entry) as archive:
            if archive.testzip() or archive.comment.decode() != ",".join(archive.namelist()):
                return None
            return {
                name: np.lib.format.read_array(archive.open(name), allow_pickle=False)
                for name in archive.namelist()
            }
    except (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error):
        return None


def _store(entry: Path, arrays: Arrays) -> None:
    if not entry.parent.is_dir():  # a folder of the user's own making is not ours to tag
        entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(entry.with_name("CACHEDIR.TAG"), BACKUP_TAG)
    with atomic_writer(entry) as file, zipfile.ZipFile(file, "w") as archive:
        archive.comment = ",".join(arrays).encode()  # no checksum covers a zip's list of members
        for name, array in arrays.items():
            with archive.open(name, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)
