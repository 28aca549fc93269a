"""`faceaa spoof train` and `faceaa spoof evaluate`."""

import argparse
import re
import sys
from pathlib import Path
from typing import Any

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import check_writable
from faceaa_fast._core import LBP_CROP_SIDE
from faceaa_fast.cli import long_runs
from faceaa_fast.cli.options import add_min_window, count
from faceaa_fast.evaluation.parallel import Workers, open_workers
from faceaa_fast.evaluation.spoof.features import Planes
from faceaa_fast.evaluation.spoof.presets import CLASSIFIERS, PRESETS, Method, chosen_experiments
from faceaa_fast.evaluation.spoof.report import FILE_NAMES, Report
from faceaa_fast.evaluation.spoof.runs import Study
from faceaa_fast.liveness.lbp import LBPTop
from faceaa_fast.reports.tables import terminal_text

DEFAULT_RADII = (1, 2, 3, 4)  # the paper's balance of size and error
DEFAULT_CLASSIFIER = "compact-svm"
DEFAULT_FOLDER = "spoof-results"
SETTING_OPTIONS = ["radii_t", "points", "mapping", "circular", "radius_x", "radius_y", "planes"]


def words(text: str) -> list[str]:
    return re.findall(r"[^\s,+]+", text.lower())


def numbers(text: str) -> list[int]:
    """An argparse type for 2, 1,2,4 or 1-4."""
    runs = [re.fullmatch(r"(\d{1,3})(?:(?:-|\.\.)(\d{1,3}))?", word) for word in words(text)]
    ranges = [range(int(run[1]), int(run[2] or run[1]) + 1) if run else range(0) for run in runs]
    if not ranges or not all(ranges):
        raise argparse.ArgumentTypeError(f"{text!r} is not like 2, or 1,2,4, or 1-4")
    return [value for each in ranges for value in each]


def _add_shared_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data",
        type=Path,
        metavar="DATA",
        help="a folder with live/PERSON/ and attack/PERSON/, a manifest, or the folder of "
        "Replay-Attack, Replay-Mobile, CASIA-FASD or OULU-NPU",
    )
    add = parser.add_argument_group("method").add_argument
    add("--classifier", type=str.lower, choices=CLASSIFIERS, help=f"default: {DEFAULT_CLASSIFIER}")
    add("--radii-t", type=numbers, metavar="LIST", help="radii in time (default: 1-4)")
    add("--points", type=numbers, metavar="P", help="4, 8 or 16; or XY,XT,YT (default: 8)")
    add("--mapping", type=words, metavar="NAME", help="plain, u2, riu2 or ri (default: u2)")
    add("--planes", type=words, metavar="LIST", help="default: xy,xt,yt")
    add("--square", dest="circular", action="store_const", const=False, help="not circular")
    add("--radius-x", type=count, metavar="N", help="default: 1")
    add("--radius-y", type=count, metavar="N", help="default: 1")
    faces = parser.add_argument_group("frames and faces")
    add = faces.add_argument
    add(
        "--frame-rate", type=float, metavar="FPS", help="thin faster videos to it (default: theirs)"
    )
    add("--every", type=count, default=1, metavar="N", help="use every Nth window, to save time")
    add("--dataset-boxes", action="store_true", help="take faces from the data's .face files")
    add_min_window(faces)
    long_runs.add_scale_arguments(parser)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="ACTION")
    summary = "fit a model for `faceaa watch --spoof-model`"
    training = commands.add_parser("train", help=summary, description=summary)
    training.set_defaults(action=train)
    training.add_argument("-o", "--output", type=Path, required=True, metavar="FILE")
    training.add_argument("--force", action="store_true", help="replace FILE if it exists")
    _add_shared_arguments(training)

    summary = "measure a method, a stored model, or the paper's experiments (default: its Table 1)"
    judging = commands.add_parser("evaluate", help=summary, description=summary)
    judging.set_defaults(action=evaluate)
    long_runs.add_output_folder(judging, DEFAULT_FOLDER)
    judging.add_argument(
        "--preset",
        action="append",
        default=[],
        type=str.lower,
        choices=PRESETS,
        metavar="NAME",
        help=f"may be repeated: {', '.join(PRESETS)}",
    )
    judging.add_argument("--model", type=Path, metavar="FILE", help="made by `faceaa spoof train`")
    judging.add_argument("--note", default="", metavar="TEXT", help="shown at the report's top")
    _add_shared_arguments(judging)


def _given(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name in SETTING_OPTIONS if (value := vars(arguments)[name]) is not None}


def _method(arguments: argparse.Namespace) -> tuple[LBPTop, str]:
    setting = LBPTop(**{"radii_t": DEFAULT_RADII, **_given(arguments)})
    if 2 * setting.margin >= LBP_CROP_SIDE:
        raise InputError(
            f"a radius of {setting.margin} leaves nothing of a {LBP_CROP_SIDE}-pixel face"
        )
    return setting, CLASSIFIERS[arguments.classifier or DEFAULT_CLASSIFIER]


def _study(arguments: argparse.Namespace, workers: Workers) -> Study:
    return Study(
        arguments.data,
        long_runs.chosen_cache(arguments),
        workers,
        arguments.frame_rate,
        arguments.dataset_boxes,
        arguments.min_window,
        arguments.every,
    )


def _show(report: Report, study: Study) -> None:
    print("\n".join(terminal_text(table, remarks=True) for table in report.tables()), end="")
    long_runs.print_notices(report.notices, study.store)


def train(arguments: argparse.Namespace, workers: Workers) -> None:
    from faceaa_fast._base.model_files import save_model

    output, method = arguments.output, _method(arguments)
    check_writable(output)
    if output.exists() and not arguments.force:
        raise InputError(f"{output}: exists already; --force replaces it")
    study = _study(arguments, workers)
    model, report = study.train(*method)
    save_model(model, output)
    _show(report, study)
    print(f"Wrote {output}, for cameras of {study.frame_rate:g} fps or more.", file=sys.stderr)


def evaluate(arguments: argparse.Namespace, workers: Workers) -> None:
    custom = bool(_given(arguments) or arguments.classifier)
    if arguments.model and (custom or arguments.preset or arguments.frame_rate):
        raise InputError("--model brings its own method and frame rate; leave those options out")
    if custom and arguments.preset:
        raise InputError(
            "a preset brings its own method; leave out the method's options or --preset"
        )
    setting, classifier = _method(arguments)
    with long_runs.output_folder(
        arguments.output, DEFAULT_FOLDER, arguments.data, FILE_NAMES
    ) as output:
        study = _study(arguments, workers)
        study.notices[:0] = [arguments.note] if arguments.note else []
        if arguments.model:
            report = study.evaluate_model(arguments.model)
        elif custom:
            report = study.evaluate([Method(Planes(setting), classifier)])
        else:
            report = study.evaluate(*chosen_experiments(arguments.preset or ["table1"]))
        report.write(output)
    _show(report, study)
    print(f"Wrote {output / 'report.html'}", file=sys.stderr)


def run(arguments: argparse.Namespace) -> int:
    if arguments.frame_rate is not None and not 1 <= arguments.frame_rate <= 1000:
        raise InputError("--frame-rate must be from 1 to 1000")
    with open_workers(arguments.jobs, arguments.dask) as workers:
        arguments.action(arguments, workers)
    return 0
