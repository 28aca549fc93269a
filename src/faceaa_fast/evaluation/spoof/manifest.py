"""A table of videos, with the columns path, subject and label; and kind, split and boxes."""

from pathlib import Path

from faceaa_fast.evaluation.datasets.sheet import Row, folded, read_sheet
from faceaa_fast.evaluation.spoof.videos import (
    ATTACK_NAMES,
    LIVE,
    LIVE_NAMES,
    SPLIT_NAMES,
    Video,
    person_named,
)

ALIASES = {
    **dict.fromkeys(("file", "filename", "file_name", "video"), "path"),
    **dict.fromkeys(("person", "client", "subject_id", "user"), "subject"),
    **dict.fromkeys(("attack_kind", "attack_type", "type"), "kind"),
    **dict.fromkeys(("set", "partition"), "split"),
    "class": "label",
}
ATTACK_KINDS = {"print", "photo", "replay", "screen", "video", "mask"}


def _kind(row: Row) -> str:
    label, kind = folded(row["label"]), folded(row["kind"])
    if label not in LIVE_NAMES | ATTACK_NAMES | ATTACK_KINDS:
        # Public sets disagree on whether 1 is the live face, and a guess could invert the model.
        raise row.error(f"the label is {row['label']!r}; write live or attack")
    if kind in (ATTACK_NAMES | ATTACK_KINDS if label in LIVE_NAMES else LIVE_NAMES):
        raise row.error(f"the label {row['label']!r} contradicts the kind {row['kind']!r}")
    return LIVE if label in LIVE_NAMES else kind or (label if label in ATTACK_KINDS else "attack")


def read_manifest(path: Path) -> list[Video]:
    rows = read_sheet(path, ["path", "subject", "label"], ["kind", "split", "boxes"], ALIASES)
    has_splits = any(row["split"] for row in rows)
    videos, first_row = [], dict[Path, int]()
    for row in rows:
        video, split = row.path(), folded(row["split"])
        if video.is_dir():
            raise row.error(f"{row['path']} is a folder; name each video")
        if (earlier := first_row.setdefault(video.resolve(), row.number)) != row.number:
            raise row.error(f"{row['path']} is in row {earlier} too")
        if has_splits and split not in SPLIT_NAMES:
            raise row.error(f"the split is {row['split']!r}; write train, devel or test")
        boxes = row.path("boxes") if row["boxes"] else video.with_suffix(".face")
        person = person_named(row["subject"])
        videos.append(Video(video, person, _kind(row), SPLIT_NAMES.get(split, ""), boxes))
    return videos
