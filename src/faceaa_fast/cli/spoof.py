"""`faceaa spoof train` and `faceaa spoof evaluate`."""

import argparse
import re
import sys
from pathlib import Path
from typing import Any

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import check_writable
from faceaa_fast.cli import long_runs, study_options
from faceaa_fast.cli.options import add_min_window, count
from faceaa_fast.evaluation.parallel import open_workers
from faceaa_fast.evaluation.spoof import benchmark
from faceaa_fast.evaluation.spoof.features import Planes
from faceaa_fast.evaluation.spoof.presets import CLASSIFIERS, PRESETS, TABLE_1, lbp_setting
from faceaa_fast.evaluation.spoof.report import Report
from faceaa_fast.evaluation.spoof.runs import Study
from faceaa_fast.evaluation.spoof.splits import Division
from faceaa_fast.reports.tables import terminal_text

DEFAULT_CLASSIFIER = "compact-svm"
DEFAULT_FOLDER = "spoof-results"
FILE_NAMES = ("report.html", "results.csv", "results.json", "video-scores.csv", "frame-scores.csv")
SETTING_OPTIONS = ["radii_t", "points", "mapping", "circular", "radius_x", "radius_y", "planes"]
FRAME_OPTIONS = ["frame_rate", "dataset_boxes", "cropped", "min_window", "every"]
# The presets whose features a session can compute.
STORABLE = {
    name: row[0].features.setting
    for name, row in TABLE_1.items()
    if isinstance(row[0].features, Planes)
}


def words(text: str) -> list[str]:
    return re.findall(r"[^\s,+]+", text.lower())


def numbers(text: str) -> list[int]:
    """An argparse type for 2, 1,2,4 or 1-4."""
    runs = [re.fullmatch(r"(\d{1,3})(?:(?:-|\.\.)(\d{1,3}))?", word) for word in words(text)]
    ranges = [range(int(run[1]), int(run[2] or run[1]) + 1) if run else range(0) for run in runs]
    if not ranges or not all(ranges):
        raise argparse.ArgumentTypeError(f"{text!r} is not like 2, or 1,2,4, or 1-4")
    return [value for each in ranges for value in each]


def _add_names(parser: argparse._ActionsContainer, option: str, meaning: str) -> None:
    parser.add_argument(option, nargs="+", action="extend", metavar="NAME", help=meaning)


def _add_shared_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data",
        metavar="DATA",
        help="a folder with live/PERSON/ and attack/PERSON/, a manifest, a pattern, or the "
        "folder of Replay-Attack, Replay-Mobile, CASIA-FASD, OULU-NPU or NUAA",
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
    add = faces.add_mutually_exclusive_group().add_argument
    add("--dataset-boxes", action="store_true", help="take faces from the data's .face files")
    add("--cropped", action="store_true", help="the pictures are ready-cropped faces")
    add_min_window(faces)
    splits = parser.add_argument_group("splits with people in common")
    _add_names(splits, "--test-sessions", "test on these sessions, and train on the others")
    _add_names(splits, "--train-sessions", "train on these only")
    splits.add_argument(
        "--shared-people", action="store_true", help="let the data's own splits share people"
    )
    long_runs.add_scale_arguments(parser)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="ACTION")
    summary = "fit a model for `faceaa watch --spoof-model`"
    training = commands.add_parser("train", help=summary, description=summary)
    training.set_defaults(action=train)
    training.add_argument("-o", "--output", type=Path, required=True, metavar="FILE")
    training.add_argument("--force", action="store_true", help="replace FILE if it exists")
    training.add_argument(
        "--preset",
        type=str.lower,
        choices=STORABLE,
        help="the features of a row of the paper's table (default: u2, or still for photos)",
    )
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
    _add_names(judging, "--methods", f"of {', '.join(CLASSIFIERS)}; or module:Class")
    _add_names(judging, "--features", f"of {', '.join(TABLE_1)}; or module:function")
    study_options.add_settings(judging)
    judging.add_argument("--model", type=Path, metavar="FILE", help="made by `faceaa spoof train`")
    judging.add_argument("--note", default="", metavar="TEXT", help="shown at the report's top")
    _add_shared_arguments(judging)


def _given(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name in SETTING_OPTIONS if (value := vars(arguments)[name]) is not None}


def _division(arguments: argparse.Namespace) -> Division:
    sessions = map(study_options.listed, (arguments.train_sessions, arguments.test_sessions))
    return Division(next(sessions), next(sessions), arguments.shared_people)


def _frames(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in FRAME_OPTIONS}


def _show(report: Report, arguments: argparse.Namespace) -> None:
    long_runs.print_answer(report.answer)
    print(
        *(terminal_text(table, remarks=True) for table in report.printed_tables()), sep="\n", end=""
    )
    long_runs.print_notices(report.notices, long_runs.chosen_cache(arguments))


def train(arguments: argparse.Namespace) -> None:
    from faceaa_fast._base.model_files import save_model

    output, cache = arguments.output, long_runs.chosen_cache(arguments)
    setting = lbp_setting(given) if (given := _given(arguments)) else STORABLE.get(arguments.preset)
    check_writable(output)
    if output.exists() and not arguments.force:
        raise InputError(f"{output}: exists already; --force replaces it")
    with open_workers(arguments.jobs, arguments.dask) as workers:
        study = Study(arguments.data, cache, workers, _division(arguments), **_frames(arguments))
        long_runs.tell_early(study.notices[0])
        setting = setting or study.default_setting
        model, report = study.train(
            setting, CLASSIFIERS[arguments.classifier or DEFAULT_CLASSIFIER]
        )
    save_model(model, output)
    _show(report, arguments)
    cameras = f", for cameras of {study.frame_rate:g} fps or more" * bool(setting.reach)
    print(f"Wrote {output}{cameras}.", file=sys.stderr)


def evaluate(arguments: argparse.Namespace) -> None:
    source = Path(arguments.data)
    with long_runs.output_folder(arguments.output, DEFAULT_FOLDER, source, FILE_NAMES) as folder:
        report = benchmark.evaluate(
            arguments.data,
            [*filter(None, [arguments.classifier]), *study_options.listed(arguments.methods)],
            study_options.listed(arguments.features),
            preset=arguments.preset,
            lbp=_given(arguments),
            settings=study_options.chosen_settings(arguments),
            model=arguments.model,
            note=arguments.note,
            **vars(_division(arguments)),
            **_frames(arguments),
            **long_runs.scale_options(arguments),
        )
        report.write(folder)
    _show(report, arguments)
    print(f"Wrote {folder / 'report.html'}", file=sys.stderr)


def run(arguments: argparse.Namespace) -> int:
    if arguments.preset and _given(arguments):
        raise InputError("a preset brings its own features; leave out their options or --preset")
    arguments.action(arguments)
    return 0
