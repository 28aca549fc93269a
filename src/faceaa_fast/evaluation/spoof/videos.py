"""The labelled videos of a spoof data set, and their division between people."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from faceaa_fast._base.errors import InputError
from faceaa_fast.evaluation.datasets.sheet import folded

LIVE = "live"
SPLITS = TRAIN, DEVELOPMENT, TEST = "train", "development", "test"
SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("dev", "devel", "development", "val", "valid", "validation"), DEVELOPMENT),
    **dict.fromkeys(("test", "testing"), TEST),
}
LIVE_NAMES = {"live", "real", "genuine", "bonafide", "bona fide", "bona-fide", "bona_fide"}
ATTACK_NAMES = {"attack", "attacks", "spoof", "fake"}
SHARES = {TRAIN: 4, DEVELOPMENT: 2, TEST: 3}  # of the people, where the data gives no split


@dataclass(frozen=True)
class Video:
    path: Path
    person: str
    kind: str  # LIVE, or the kind of attack
    split: str  # empty where the data gives none
    face_locations: Path

    @property
    def live(self) -> bool:
        return self.kind == LIVE


@dataclass(frozen=True)
class DataSet:
    layout: str
    videos: Sequence[Video]
    notices: list[str] = field(default_factory=list)


def person_named(name: str) -> str:
    """One spelling for P01, p1 and "p 1", so that nobody passes for two people."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", re.sub(r"[\s_-]+(?=\d)(?<!\d[\s_-])", "", folded(name)))


def person_digest(person: str) -> str:
    return hashlib.sha256(person.encode(errors="replace")).hexdigest()[:8]


def _dealt(videos: Sequence[Video], splits: Sequence[str]) -> Mapping[str, str]:
    """Each person's split. People with both classes go first, so that every split gets one."""
    classes: dict[str, set[bool]] = {}
    for video in videos:
        classes.setdefault(video.person, set()).add(video.live)
    if len(classes) < len(splits):
        raise InputError(
            f"too few people: the {', '.join(splits)} sets never share one, so they need "
            f"{len(splits)}, and there are {len(classes)} ({', '.join(sorted(classes))})"
        )
    held = Counter[tuple[str, bool]]()
    chosen = {}
    for person in sorted(classes, key=lambda name: (-len(classes[name]), person_digest(name))):
        shown = classes[person]
        chosen[person] = min(splits, key=lambda s: min(held[s, live] for live in shown) / SHARES[s])
        held.update((chosen[person], live) for live in shown)
    return chosen


def check_classes(videos: Sequence[Video], where: str) -> None:
    for live, name in ((True, "live video"), (False, "attack")):
        if not any(video.live == live for video in videos):
            raise InputError(f"{where} has no {name}; both classes are needed")


def divided(videos: Sequence[Video], needs_test: bool) -> list[Video]:
    """Keeps the given splits, and takes any that is missing out of the training people."""
    check_classes(videos, "the data")
    given = {video.split or TRAIN for video in videos}
    missing = [split for split in SPLITS[1 : 2 + needs_test] if split not in given]
    videos = [replace(video, split=video.split or TRAIN) for video in videos]
    first_split: dict[str, str] = {}
    for video in videos:
        if first_split.setdefault(video.person, video.split) != video.split:
            raise InputError(
                f"{video.person} is in both the {first_split[video.person]} set and the "
                f"{video.split} set ({video.path}); splits must not share a person"
            )
    if missing and TRAIN in given:
        chosen = _dealt([video for video in videos if video.split == TRAIN], [TRAIN, *missing])
        videos = [replace(video, split=chosen.get(video.person, video.split)) for video in videos]
    for split in SPLITS[: 2 + (needs_test or TEST in given)]:
        check_classes([video for video in videos if video.split == split], f"the {split} set")
    return videos
