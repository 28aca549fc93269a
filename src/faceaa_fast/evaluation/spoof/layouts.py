"""The folders of the published spoof data sets."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from faceaa_fast._base.errors import InputError
from faceaa_fast.evaluation.datasets.reader import Entry, Listing, photos_joined
from faceaa_fast.evaluation.spoof.class_folders import ASK_FOR_PATTERN, in_class_folders
from faceaa_fast.evaluation.spoof.takes import LIVE, SPLIT_NAMES, SPLITS
from faceaa_fast.media import is_photo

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
    photos: bool = False  # then a take is the frames whose names differ only in `frame`
    notice: str = ""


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
        r"(?P<split>train|dev|test)_files/\d+_(?P<session>\d+)_(?P<person>\d+)_(?P<kind>[1-5])",
        lambda fields: OULU_KINDS[fields["kind"]],
    ),
    Layout(
        "NUAA",
        r"(raw/)?(clientraw|(?P<attack>imposterraw))/(?P<person>[^/]+)/"
        r"[^/_]+_\d+_\d+_(?P<session>\d+)_(?P<frame>\d+)",
        lambda fields: "print" if fields["attack"] else LIVE,
        photos=True,
        notice="NUAA's published protocol is --train-sessions 1 2 --test-sessions 3.",
    ),
]


def _entry(layout: Layout, root: Path, path: Path) -> Entry | None:
    name = path.as_posix()
    match = re.fullmatch(layout.pattern, name.removesuffix(path.suffix), re.IGNORECASE)
    if not match or is_photo(path) != layout.photos:
        return None
    fields = {field: text.lower() for field, text in match.groupdict("").items()}
    kind = layout.kind(fields)
    labels = {
        "subject": layout.person.format(**fields),
        "label": LIVE if kind == LIVE else "attack",
        "kind": kind,
        "split": SPLIT_NAMES.get(fields.get("split", ""), ""),
        "session": fields.get("session", ""),
    }
    if layout.photos:
        name = f"{name[: match.start('frame')]}*"
    else:
        labels["boxes"] = str((root / layout.face_folder / path).with_suffix(".face"))
    return Entry((root / path,), name, labels)


def _in_layout(layout: Layout, root: Path, paths: Sequence[Path]) -> Listing:
    entries = photos_joined(filter(None, (_entry(layout, root, path) for path in paths)))
    counts = Counter((entry["label"] == LIVE, entry["split"]) for entry in entries)
    found = tuple(counts[live, split] for live in (True, False) for split in SPLITS)
    listing = Listing(entries, layout.name, [layout.notice] if layout.notice else [])
    if layout.totals and found != layout.totals:
        listing.notices.append(
            "This is not the whole of {}, so its figures cannot be compared with published ones: "
            "it has {}/{}/{} live videos and {}/{}/{} attacks for {}/{}/{} and {}/{}/{}.".format(
                layout.name, *found, *layout.totals
            )
        )
    return listing


def takes_in_folders(root: Path, paths: Sequence[Path]) -> Listing:
    """The published layout that fits most files, or else live and attack folders."""
    listing = max((_in_layout(each, root, paths) for each in LAYOUTS), key=lambda x: len(x.entries))
    if not listing.entries:
        listing = in_class_folders(root, paths)
    if not listing.entries:
        names = ", ".join(layout.name for layout in LAYOUTS)
        raise InputError(
            f"no videos or photos in a layout that is known ({names}); {ASK_FOR_PATTERN}"
        )
    return listing
