"""The labelled videos and photos of a spoof data set."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from faceaa_fast.media import is_photo

LIVE = "live"
SPLITS = TRAIN, DEVELOPMENT, TEST = "train", "development", "test"
SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("dev", "devel", "development", "val", "valid", "validation"), DEVELOPMENT),
    **dict.fromkeys(("test", "testing"), TEST),
}
LIVE_NAMES = {"live", "real", "genuine", "bonafide", "bona fide", "bona-fide", "bona_fide"}
ATTACK_NAMES = {"attack", "attacks", "spoof", "fake"}
ATTACK_KINDS = {"print", "photo", "replay", "screen", "video", "mask"}


@dataclass(frozen=True)
class Take:
    """A video, a photo, or a folder of frames."""

    path: Path  # what reports call it
    files: tuple[Path, ...]
    person: str
    kind: str  # LIVE, or the kind of attack
    split: str  # empty where the data gives none
    session: str  # likewise
    face_locations: Path

    def __str__(self) -> str:
        return str(self.path)

    @property
    def live(self) -> bool:
        return self.kind == LIVE

    @property
    def still(self) -> bool:
        """Photos carry no time, so only methods that look at one frame can use them."""
        return is_photo(self.files[0])

    @property
    def medium(self) -> str:
        return "photo sequence" if len(self.files) > 1 else "photo" if self.still else "video"


@dataclass(frozen=True)
class DataSet:
    layout: str
    takes: Sequence[Take]
    notices: list[str]  # the first says how it was read
