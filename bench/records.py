"""Footage that is observed once and replayed for every owner, with liveness off.

A replay gives a session's own decisions. What it leaves out is the fresh noise that each round of
looped footage would have."""

import argparse
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

import faceaa_fast as fa
from faceaa_fast.decision import STATES
from faceaa_fast.record import Enrolled, observe, scored
from testbed.conditions import clip
from testbed.people import gray_and_box

RATE, SECONDS = 5, 60
DISTINCT_FRAMES = 6  # 1.2 s, which is a whole number of turns at an interval of 0.2 or 0.4 s


class Outcome(NamedTuple):
    seconds: float  # until the lock; infinite if there was none
    last_owner: float  # the last time at which the state was `owner`; minus infinity if never


def parser_for(description):
    cv2.setNumThreads(1)
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--features", default="builtin")
    return parser


def run_parts(description, *parts):
    """Runs the parts that the command line names, or all."""
    named = {part.__name__: part for part in parts}
    parser = parser_for(description)
    parser.add_argument("parts", nargs="*", default=list(named), help=", ".join(named))
    arguments = parser.parse_intermixed_args()
    for name in arguments.parts:
        named[name](arguments.data, arguments.features)


def enrolled(sources, features):
    """None if enrolment refuses the footage."""
    try:
        return Enrolled.of(fa.enroll(sources, features), features)
    except fa.InputError as error:
        print(f"  not enrolled: {error}")
        return None


def first_face(paths):
    """The first photo that shows a face, and its box; or None."""
    return next((photo for photo in map(gray_and_box, paths) if photo[1]), None)


def hand_held(photo, condition, seed):
    return clip(*photo, condition, DISTINCT_FRAMES, seed)[0]


def recorded(frames, features):
    """The frames at 5 fps, looped for a minute."""
    record = observe(((frame, index / RATE) for index, frame in enumerate(frames)), features)
    return record.looped(len(frames) / RATE, SECONDS)


def after(lead, seconds, record):
    """The first seconds of `lead`, which end at the time 0, and then a cut to `record`."""
    return lead[: round(seconds * RATE)].delayed(-seconds).cut_to(record)


def outcome(record, owner):
    verdicts = record.verdicts([owner], until_lock=True, liveness=False)
    as_owner = verdicts["time"][verdicts["state"] == STATES.index("owner")]
    last = verdicts[-1]
    return Outcome(last["deadline"] if last["reason"] else np.inf, as_owner.max(initial=-np.inf))


def score_all(records, owners):
    """Bare evidence by owner and by record; None for an owner who is not enrolled."""
    rows = iter(scored(records, list(filter(None, owners))))
    return [owner and next(rows) for owner in owners]
