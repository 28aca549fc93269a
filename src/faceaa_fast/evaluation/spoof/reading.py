"""A spoof data set's takes, from a manifest, a pattern or a folder."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import StrPath
from faceaa_fast.evaluation.datasets.names import distinct, folded, some
from faceaa_fast.evaluation.datasets.reader import Columns, Entry, read_listing
from faceaa_fast.evaluation.spoof.layouts import takes_in_folders
from faceaa_fast.evaluation.spoof.takes import (
    ATTACK_KINDS,
    ATTACK_NAMES,
    LIVE,
    LIVE_NAMES,
    SPLIT_NAMES,
    DataSet,
    Take,
)

COLUMNS = Columns(
    ["label"],
    ["kind", "split", "session", "boxes"],
    {
        "video": "path",
        **dict.fromkeys(("client", "user"), "subject"),
        **dict.fromkeys(("attack_kind", "attack_type", "type"), "kind"),
        **dict.fromkeys(("set", "partition"), "split"),
        "class": "label",
    },
)


def _kind(entry: Entry) -> str:
    label, kind = folded(entry["label"]), folded(entry["kind"])
    if label not in LIVE_NAMES | ATTACK_NAMES | ATTACK_KINDS:
        # Public sets disagree on whether 1 is the live face, and a guess could invert the model.
        raise entry.error(f"the label is {entry['label']!r}; write live or attack")
    if kind in (ATTACK_NAMES | ATTACK_KINDS if label in LIVE_NAMES else LIVE_NAMES):
        raise entry.error(f"the label {entry['label']!r} contradicts the kind {entry['kind']!r}")
    return LIVE if label in LIVE_NAMES else kind or (label if label in ATTACK_KINDS else "attack")


def _take(entry: Entry, has_splits: bool) -> Take:
    split, first = folded(entry["split"]), entry.files[0]
    if has_splits and split not in SPLIT_NAMES:
        raise entry.error(f"the split is {entry['split']!r}; write train, devel or test")
    last_name = Path(entry.name).name
    path = (
        first.parent if last_name == first.parent.name != first.name else first.parent / last_name
    )
    boxes = Path(entry["boxes"] or path.with_suffix(".face"))
    if entry.row and entry["boxes"]:
        boxes = entry.row.path("boxes")
    labels = entry["subject"], _kind(entry), SPLIT_NAMES.get(split, ""), entry["session"]
    return Take(path, entry.files, *labels, boxes)


def _check_used_once(entries: Sequence[Entry]) -> None:
    first: dict[Path, Entry] = {}
    for entry in (entry for entry in entries if entry.row):
        for file in entry.files:
            if (earlier := first.setdefault(file.resolve(), entry)) is not entry and earlier.row:
                raise entry.error(f"{file.name} is in row {earlier.row.number} too")


def _reading(form: str, takes: Sequence[Take]) -> str:
    people = distinct(take.person for take in takes)
    parts = [f"Read as {form}", f"People: {len(people)} ({some(people)})"]
    if sessions := distinct(take.session for take in takes if take.session):
        parts.append(f"Sessions: {some(sessions)}")
    for name, live in {"Live": True, "Attacks": False}.items():
        group = [take for take in takes if take.live == live]
        counts = Counter(take.medium for take in group)
        held = ", ".join(f"{count} {what}{'s' * (count > 1)}" for what, count in counts.items())
        kinds = distinct(take.kind for take in group if take.kind not in (LIVE, "attack"))
        parts.append(f"{name}: {held or 'none'}" + f" ({some(kinds)})" * bool(kinds))
    return ". ".join(parts) + "."


def read_takes(source: StrPath) -> DataSet:
    listing = read_listing(source, COLUMNS, takes_in_folders)
    if not any(entry["label"] for entry in listing.entries):
        raise InputError(f"{source}: the pattern lacks {{label}}, which matches live or attack")
    _check_used_once(listing.entries)
    has_splits = any(entry.row and entry["split"] for entry in listing.entries)
    takes = [_take(entry, has_splits or bool(entry["split"])) for entry in listing.entries]
    takes.sort(key=lambda take: take.path)
    return DataSet(listing.form, takes, [_reading(listing.form, takes), *listing.notices])
