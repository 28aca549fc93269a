"""The command-line options that `faceaa train`, `evaluate` and `spoof` share."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from faceaa_fast.cli.long_runs import add_scale_arguments
from faceaa_fast.cli.options import add_min_window, count, positive
from faceaa_fast.evaluation.extraction import Extraction


def listed(words: Sequence[str] | None) -> list[str]:
    """Names may be parted by commas as well as by spaces."""
    split = ([word] if Path(word).exists() else word.split(",") for word in words or ())
    return list(dict.fromkeys(name for names in split for name in names if name))


def add_settings(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="[METHOD.]NAME=VALUE",
        help="change a method's setting; may be repeated",
    )


def chosen_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    """A value is JSON, or Python's None, True or False, or else text."""
    settings = {}
    for change in arguments.set:
        target, _, text = change.partition("=")
        try:
            settings[target] = json.loads(text)
        except ValueError:
            settings[target] = {"None": None, "True": True, "False": False}.get(text, text)
    return settings


def add_study_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "manifest",
        metavar="MANIFEST",
        help="a table with the columns path, subject, session, task; a folder of person/session/ "
        "folders; or a pattern such as 'data/{subject}/{session}/{task}.mp4'",
    )
    add_settings(parser)
    group = parser.add_argument_group("footage")
    enrolling = group.add_mutually_exclusive_group()
    enrolling.add_argument(
        "--enroll-task",
        action="append",
        default=[],
        metavar="TASK",
        help="the task that enrols (default: one whose whole name is enroll, enrolment or train)",
    )
    enrolling.add_argument(
        "--enroll-first", type=count, metavar="N", help="enrol each person's first N of a session"
    )
    group.add_argument(
        "--cropped", action="store_true", help="the pictures are ready-cropped faces"
    )
    add_min_window(group)
    group.add_argument(
        "--photo-fps",
        type=positive,
        default=Extraction.photo_fps,
        metavar="FPS",
        help="the rate of a folder of frames (default: %(default)g)",
    )
    group.add_argument(
        "--max-fps", type=positive, metavar="FPS", help="use at most this many frames a second"
    )
    add_scale_arguments(parser)


def chosen_extraction(arguments: argparse.Namespace) -> Extraction:
    return Extraction(
        arguments.min_window, arguments.cropped, arguments.photo_fps, arguments.max_fps
    )
