"""The command-line options that `faceaa train` and `faceaa evaluate` share."""

import argparse
import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from faceaa_fast._base.errors import InputError, naming
from faceaa_fast.cli.long_runs import add_scale_arguments
from faceaa_fast.cli.options import add_min_window, count, positive
from faceaa_fast.evaluation.extraction import Extraction
from faceaa_fast.evaluation.identification.paper import HEADINGS
from faceaa_fast.face.tracker import core_window

if TYPE_CHECKING:
    from faceaa_fast.recognition import Recogniser


def add_study_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "manifest",
        metavar="MANIFEST",
        help="a table with the columns path, subject, session, task; a folder of person/session/ "
        "folders; or a pattern such as 'data/{subject}/{session}/{task}.mp4'",
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="[METHOD.]NAME=VALUE",
        help="change a recogniser's setting; may be repeated",
    )
    group = parser.add_argument_group("footage")
    enrolling = group.add_mutually_exclusive_group()
    enrolling.add_argument(
        "--enroll-task",
        action="append",
        default=[],
        metavar="TASK",
        help="the task that enrols (default: any called enroll, enrolment or train)",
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
    core_window(arguments.min_window)
    return Extraction(
        arguments.min_window, arguments.cropped, arguments.photo_fps, arguments.max_fps
    )


def _method(name: str) -> str:
    for method, heading in HEADINGS.items():
        if name.strip().lower() in (method, heading.lower()):
            return method
    raise InputError(f"no method is called {name!r}; there are {', '.join(HEADINGS)}")


def chosen_models(names: Sequence[str], changes: Sequence[str]) -> dict[str, "Recogniser"]:
    """Unfitted recognisers by name, with the changes of `--set`."""
    from faceaa_fast.recognition import METHODS

    models = {method: METHODS[method]() for method in map(_method, names)}
    for change in changes:
        with naming(f"--set {change}"):
            target, _, text = change.partition("=")
            owner, _, setting = target.rpartition(".")
            meant = [m for name, m in models.items() if not owner or name == _method(owner)]
            having = [model for model in meant if setting in model.get_params()]
            if not having:
                known = sorted({name for model in meant for name in model.get_params()})
                raise InputError(f"the chosen methods' settings are: {', '.join(known) or 'none'}")
            try:
                value = json.loads(text)
            except ValueError:
                value = text
            for model in having:
                model.set_params(**{setting: value})._check_settings()
    return models


def few_people_notices(models: Mapping[str, "Recogniser"], people: int) -> list[str]:
    """N people differ along N - 1 directions, of which Eigenfaces may drop a third or more."""
    dropped = getattr(models.get("eigenfaces"), "n_dropped", 0)
    if people - 1 > 3 * dropped:
        return []
    return [
        f"Eigenfaces drops its first {dropped} components, which hold much of what tells "
        f"{people} people apart; --set eigenfaces.n_dropped=0 keeps them."
    ]


def settings_text(model: "Recogniser") -> str:
    unused = ("threshold", "stranger_label")
    return ", ".join(f"{k}={v}" for k, v in model.get_params().items() if k not in unused)
