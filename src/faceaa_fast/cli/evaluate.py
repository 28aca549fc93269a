"""`faceaa evaluate`: the first paper's tables, and the product as a lock."""

import argparse
import sys
from pathlib import Path

from faceaa_fast.cli import long_runs, options, study_options
from faceaa_fast.evaluation.benchmark import evaluate
from faceaa_fast.evaluation.identification.paper import HEADINGS
from faceaa_fast.evaluation.lock import figures as lock
from faceaa_fast.evaluation.protocols import CLIP_SECONDS
from faceaa_fast.reports.tables import Table, terminal_text

DEFAULT_FOLDER = "faceaa-results"
FILE_NAMES = ("report.html", "results.json", "rates.csv", "lock.csv", "scores.csv", "scores.json")
PASSED_ON = (
    "enroll_task",
    "enroll_first",
    "pool_photos",
    "clip_seconds",
    "thresholds",
    "no_lock",
    "paper",
    "note",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    long_runs.add_output_folder(parser, DEFAULT_FOLDER)
    for option, meaning in {
        "--features": f"{options.FEATURE_NAMES}; or module:function (default: meen)",
        "--methods": f"of {', '.join(HEADINGS)}; or module:Class (default: all)",
    }.items():
        parser.add_argument(option, nargs="+", action="extend", metavar="NAME", help=meaning)
    parser.add_argument(
        "--paper", action="store_true", help="quote the paper's figures beside ours"
    )
    parser.add_argument(
        "--clip-seconds",
        type=options.positive,
        default=CLIP_SECONDS,
        metavar="SECONDS",
        help="the length of a test clip (default: %(default)g)",
    )
    parser.add_argument(
        "--pool-photos", action="store_true", help="test each person's photos of a session as a set"
    )
    parser.add_argument("--note", metavar="TEXT", help="a line for the top of the report")
    locking = parser.add_mutually_exclusive_group()
    locking.add_argument(
        "--thresholds",
        type=options.finite,
        nargs="+",
        default=lock.THRESHOLDS,
        metavar="T",
        help="the lock's thresholds to try; higher is stricter",
    )
    locking.add_argument("--no-lock", action="store_true", help="leave out the lock's figures")
    study_options.add_study_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    source = Path(arguments.manifest)
    with long_runs.output_folder(arguments.output, DEFAULT_FOLDER, source, FILE_NAMES) as folder:
        results = evaluate(
            arguments.manifest,
            study_options.listed(arguments.methods) or "all",
            [*map(options.feature_name, study_options.listed(arguments.features))] or "meen",
            settings=study_options.chosen_settings(arguments),
            **{name: getattr(arguments, name) for name in PASSED_ON},
            **vars(study_options.chosen_extraction(arguments)),
            **long_runs.scale_options(arguments),
        )
        results.write(folder)
    long_runs.print_answer(results.answer)
    for section in results.sections:
        for table in (part for part in section.parts if isinstance(part, Table)):
            print(terminal_text(table))
    long_runs.print_notices(results.notices, long_runs.chosen_cache(arguments))
    print(f"Liveness was off. Plots and intervals: {folder / 'report.html'}", file=sys.stderr)
    return 0
