"""Finds the videos of a data set: in a known layout, in live/ and attack/, or in a manifest."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from faceaa_fast._base.errors import InputError, naming
from faceaa_fast.evaluation.datasets.manifest import some
from faceaa_fast.evaluation.datasets.sheet import folded
from faceaa_fast.evaluation.spoof.manifest import read_manifest
from faceaa_fast.evaluation.spoof.videos import (
    ATTACK_NAMES,
    LIVE,
    LIVE_NAMES,
    SPLIT_NAMES,
    SPLITS,
    DataSet,
    Video,
    person_named,
)
from faceaa_fast.media.paths import is_video

CASIA_KINDS = {
    **dict.fromkeys(("1", "2", "hr_1"), LIVE),
    **dict.fromkeys(("3", "4", "hr_2"), "warped photo"),
    **dict.fromkeys(("5", "6", "hr_3"), "cut photo"),
    **dict.fromkeys(("7", "8", "hr_4"), "replay"),
}
OULU_KINDS = {"1": LIVE, "2": "print", "3": "print", "4": "replay", "5": "replay"}


@dataclass(frozen=True)
class Layout:
    name: str
    pattern: str  # of the relative path, in lower case and without its suffix
    kind: Callable[[Mapping[str, str]], str]
    person: str = "{person}"
    face_folder: str = ""
    totals: tuple[int, ...] = ()  # live, then attack, videos of each split


def _medium(fields: Mapping[str, str]) -> str:
    if not fields["device"]:
        return LIVE
    return "print" if fields["device"] == "print" else f"{fields['device']} {fields['medium']}"


LAYOUTS = [
    Layout(
        "Replay-Attack",
        r"(?P<split>train|devel|test)/(real/|attack/(fixed|hand)/attack_(?P<device>[a-z]+)_)"
        r"(?P<person>client\d+)_session\d+_(?(device)[a-z]+_(?P<medium>photo|video)|webcam)_.*",
        _medium,
        face_folder="face-locations",
        totals=(60, 60, 80, 300, 300, 400),
    ),
    Layout(
        "Replay-Mobile",
        r"(?P<split>train|devel|test)/(real/|(?P<attack>attack/attack_))(?P<person>client\d+)"
        r"_session\d+_(?(attack)(?P<device>[a-z]+)_.*_(?P<medium>photo|video)|authenticate)_.*",
        _medium,
        face_folder="faceloc/rect",
        totals=(120, 160, 110, 192, 256, 192),
    ),
    Layout(
        "CASIA-FASD",
        r"(?P<split>train|test)_release/(?P<person>\d+)/(?P<kind>[1-8]|hr_[1-4])",
        lambda fields: CASIA_KINDS[fields["kind"]],
        person="{split}{person}",  # the numbers restart, but the people differ
        totals=(60, 0, 90, 180, 0, 270),
    ),
    Layout(
        "OULU-NPU",
        r"(?P<split>train|dev|test)_files/\d+_\d+_(?P<person>\d+)_(?P<kind>[1-5])",
        lambda fields: OULU_KINDS[fields["kind"]],
    ),
]


def _video_files(folder: Path, inside: frozenset[str] = frozenset()) -> Iterator[Path]:
    """Follows links, as data sets are often put together from them, but never in a circle."""
    if (real := os.path.realpath(folder)) in inside:
        return
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith((".", "__MACOSX")):
            continue
        if entry.is_dir():
            yield from _video_files(entry, inside | {real})
        elif is_video(entry):
            yield entry


def _in_layout(layout: Layout, root: Path, paths: Sequence[Path]) -> DataSet:
    videos = []
    for path in paths:
        relative = path.relative_to(root)
        if match := re.fullmatch(layout.pattern, relative.with_suffix("").as_posix().lower()):
            fields = match.groupdict("")
            person = person_named(layout.person.format(**fields))
            faces = (root / layout.face_folder / relative).with_suffix(".face")
            videos.append(
                Video(path, person, layout.kind(fields), SPLIT_NAMES[fields["split"]], faces)
            )
    counts = Counter((video.live, video.split) for video in videos)
    found = tuple(counts[live, split] for live in (True, False) for split in SPLITS)
    data = DataSet(layout.name, videos)
    if layout.totals and found != layout.totals:
        data.notices.append(
            "This is not the whole of {}, so its figures cannot be compared with published ones: "
            "it has {}/{}/{} live videos and {}/{}/{} attacks for {}/{}/{} and {}/{}/{}.".format(
                layout.name, *found, *layout.totals
            )
        )
    return data


def _class_folder(parts: Sequence[str]) -> tuple[str, bool, Sequence[str]] | None:
    """The split, whether it is live, and what follows, from [SPLIT/]CLASS/..."""
    split = SPLIT_NAMES.get(folded(parts[0]), "")
    name, *rest = parts[1:] if split and len(parts) > 1 else parts
    if not rest or folded(name) not in LIVE_NAMES | ATTACK_NAMES:
        return None
    return split, folded(name) in LIVE_NAMES, rest


def _names_in(parts: Sequence[str]) -> list[str]:
    """The folders, then the words of the file's name; a later number counts takes, not people."""
    stem = re.sub(r"(?i)(person|subject|client|user)[\s_-]+(?=\d)", r"\1", parts[-1].strip(" _-"))
    first, *later = re.split(r"[\s_.-]+", stem)
    return [*parts[:-1], first, *(word for word in later if not word.isdigit())]


def _in_class_folders(root: Path, paths: Sequence[Path]) -> DataSet:
    placed = {
        path: (place[0], place[1], _names_in(place[2]))
        for path in paths
        if (place := _class_folder(path.relative_to(root).with_suffix("").parts))
    }
    people = {person_named(names[0]) for _, live, names in placed.values() if live}
    videos = []
    for path, (split, live, names) in placed.items():
        named = [person_named(name) for name in names if person_named(name) in people]
        if people and not named:
            raise InputError(
                f"cannot tell whose face is in {path.relative_to(root)}: use live/PERSON/ and "
                f"attack/PERSON/, or start each name with PERSON_, or give a manifest"
            )
        words = [folded(name) for name in names if person_named(name) not in people]
        kinds = [word for word in words if word[:1].isalpha() and word not in LIVE_NAMES]
        kind = LIVE if live else kinds[0].rstrip("0123456789") if kinds else "attack"
        videos.append(
            Video(path, named[0] if named else "", kind, split, path.with_suffix(".face"))
        )
    listed = f"Going by the paths, the {len(people)} people are {some(sorted(people))}."
    return DataSet("live and attack folders", videos, [listed])


def find_videos(source: Path) -> DataSet:
    if not source.is_dir():
        if is_video(source):
            raise InputError(f"{source}: give a folder with live/ and attack/, or a manifest")
        return DataSet("manifest", read_manifest(source))
    paths = list(_video_files(source))
    with naming(source):
        data = max(
            (_in_layout(each, source, paths) for each in LAYOUTS), key=lambda d: len(d.videos)
        )
        if not data.videos:
            data = _in_class_folders(source, paths)
        if not data.videos:
            raise InputError(
                "no videos in live/ and attack/, nor in the layout of "
                + ", ".join(layout.name for layout in LAYOUTS)
            )
    if unused := sorted(set(paths) - {video.path for video in data.videos}):
        data.notices.append(
            f"{len(unused)} videos outside the layout were left out, "
            f"such as {unused[0].relative_to(source)}."
        )
    return data
