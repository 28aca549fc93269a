"""The division of a data set into training, development and test."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from faceaa_fast._base.errors import InputError
from faceaa_fast.evaluation.datasets.names import distinct, folded, likeness, session_key, some
from faceaa_fast.evaluation.spoof.takes import DEVELOPMENT, SPLITS, TEST, TRAIN, Take

SHARES = {TRAIN: 4, DEVELOPMENT: 2, TEST: 3}  # of the people, where the data gives no split


@dataclass(frozen=True)
class Division:
    """What the user asked for. By default no two splits share a person."""

    train_sessions: Sequence[str] = ()
    test_sessions: Sequence[str] = ()
    shared_people: bool = False

    def __post_init__(self) -> None:
        if self.train_sessions and not self.test_sessions:
            raise InputError("--train-sessions needs --test-sessions")
        if both := {*map(session_key, self.train_sessions)} & {
            *map(session_key, self.test_sessions)
        }:
            raise InputError(f"session {min(both)} cannot both train and test")

    @property
    def may_share(self) -> bool:
        return self.shared_people or bool(self.test_sessions)

    def by_session(self, takes: Sequence[Take]) -> list[Take]:
        """The takes of the sessions that are named, split as asked; or all, as they are."""
        if not self.test_sessions:
            return list(takes)
        if lacking := [take.path for take in takes if not take.session]:
            raise InputError(
                f"{lacking[0]} has no session; give a manifest or a pattern that names them"
            )
        known = {session_key(take.session) for take in takes}
        splits = dict.fromkeys(map(session_key, self.train_sessions or known), TRAIN)
        splits |= dict.fromkeys(map(session_key, self.test_sessions), TEST)
        if unknown := splits.keys() - known:
            raise InputError(
                f"no session is called {min(unknown)}; there are {some(distinct(known))}"
            )
        return [
            replace(take, split=split)
            for take in takes
            if (split := splits.get(session_key(take.session)))
        ]


def name_digest(name: str) -> str:
    return hashlib.sha256(folded(name).encode(errors="replace")).hexdigest()[:8]


def _dealt(takes: Sequence[Take], splits: Sequence[str]) -> Mapping[str, str]:
    """Each person's split. People with both classes go first, so that every split gets one."""
    classes: dict[str, set[bool]] = {}
    for take in takes:
        classes.setdefault(take.person, set()).add(take.live)
    if len(classes) < len(splits):
        raise InputError(
            f"too few people: the {', '.join(splits)} sets never share one, so they need "
            f"{len(splits)}, and there are {len(classes)} ({', '.join(sorted(classes))})"
        )
    held = Counter[tuple[str, bool]]()
    chosen = {}
    for person in sorted(classes, key=lambda p: (-len(classes[p]), name_digest(likeness(p)), p)):
        shown = classes[person]
        chosen[person] = min(splits, key=lambda s: min(held[s, live] for live in shown) / SHARES[s])
        held.update((chosen[person], live) for live in shown)
    return chosen


def check_classes(takes: Sequence[Take], where: str) -> None:
    for live, name in ((True, "live video or photo"), (False, "attack")):
        if not any(take.live == live for take in takes):
            raise InputError(f"{where} has no {name}; both classes are needed")


def _check_apart(takes: Sequence[Take]) -> None:
    first_split: dict[str, str] = {}
    for take in takes:
        if first_split.setdefault(take.person, take.split) != take.split:
            raise InputError(
                f"{take.person} is in both the {first_split[take.person]} set and the "
                f"{take.split} set ({take.path}); splits must not share a person, unless you "
                "give --shared-people"
            )


def divided(takes: Sequence[Take], needs_test: bool, may_share: bool = False) -> list[Take]:
    """Keeps the given splits, and takes any that is missing out of the training people."""
    check_classes(takes, "the data")
    takes = [replace(take, split=take.split or TRAIN) for take in takes]
    given = {take.split for take in takes}
    missing = [split for split in SPLITS[1 : 2 + needs_test] if split not in given]
    if not may_share:
        _check_apart(takes)
    if missing and TRAIN in given:
        chosen = _dealt([take for take in takes if take.split == TRAIN], [TRAIN, *missing])
        takes = [replace(t, split=chosen[t.person]) if t.split == TRAIN else t for t in takes]
    for split in SPLITS[: 2 + (needs_test or TEST in given)]:
        check_classes([take for take in takes if take.split == split], f"the {split} set")
    return takes
