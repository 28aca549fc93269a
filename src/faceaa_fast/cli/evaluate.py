"""`faceaa evaluate`: the first paper's tables, and the product as a lock."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from faceaa_fast._base.errors import InputError, naming
from faceaa_fast.cli import long_runs, options, study_options
from faceaa_fast.evaluation.datasets.manifest import read_manifest
from faceaa_fast.evaluation.extraction import fingerprint
from faceaa_fast.evaluation.identification.paper import HEADINGS
from faceaa_fast.evaluation.lock import figures as lock
from faceaa_fast.evaluation.lock.runs import can_be_footage
from faceaa_fast.evaluation.lock.sessions import RealSessions
from faceaa_fast.evaluation.parallel import open_workers
from faceaa_fast.evaluation.protocols import CLIP_SECONDS
from faceaa_fast.evaluation.study import NO_FACE_HINT, load_study
from faceaa_fast.face.features import PIXEL_FEATURES
from faceaa_fast.reports.tables import Table, terminal_text

DEFAULT_FOLDER = "faceaa-results"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    long_runs.add_output_folder(parser, DEFAULT_FOLDER)
    for option, meaning in {
        "--features": f"{options.FEATURE_NAMES} (default: meen, as in the paper)",
        "--methods": f"of {', '.join(HEADINGS)} (default: all)",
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


def _listed(words: Sequence[str] | None, default: Sequence[str]) -> list[str]:
    """Names may be parted by commas as well as by spaces."""
    split = ([word] if Path(word).exists() else word.split(",") for word in words or ())
    return list(dict.fromkeys(name for names in split for name in names if name)) or list(default)


def run(arguments: argparse.Namespace) -> int:
    source = Path(arguments.manifest)
    manifest = read_manifest(
        arguments.manifest,
        enrolment_tasks=arguments.enroll_task,
        enrol_first=arguments.enroll_first,
        pool_photos=arguments.pool_photos,
    )
    if len({recording.subject for recording in manifest.recordings}) < 2:
        raise InputError(f"{source}: one person only; an evaluation needs two or more")
    if all(recording.enrols for recording in manifest.recordings):
        raise InputError(f"{source}: every recording enrols, so there is nothing to test")
    methods = [name for name in _listed(arguments.methods, ()) if name.lower() != "all"]
    models = study_options.chosen_models(methods or list(HEADINGS), arguments.set)
    if any(model.threshold is not None for model in models.values()):
        raise InputError("--set threshold has no place here: every clip is of an enrolled person")
    features = [options.feature_name(name) for name in _listed(arguments.features, ["meen"])]
    lock_features = [name for name in features if name not in PIXEL_FEATURES] or ["builtin"]
    has_footage = any(map(can_be_footage, manifest.recordings)) and not arguments.pool_photos
    if arguments.no_lock or not has_footage:
        lock_features = []
    fingerprints = {name: f"{fingerprint(name):08x}" for name in features + lock_features}
    extraction = study_options.chosen_extraction(arguments)

    # These load scikit-learn, which a refused manifest need not wait for.
    from faceaa_fast.evaluation.identification.trials import identify
    from faceaa_fast.evaluation.results import FILE_NAMES, Results

    with long_runs.output_folder(arguments.output, DEFAULT_FOLDER, source, FILE_NAMES) as folder:
        cache = long_runs.chosen_cache(arguments)
        with open_workers(arguments.jobs, arguments.dask) as workers, naming(source):
            study = load_study(manifest.recordings, list(fingerprints), extraction, cache, workers)
            identifications = [
                identify(study, name, models, arguments.clip_seconds, cache, workers)
                for name in dict.fromkeys(features)
            ]
            if not any(found.outcomes for found in identifications):
                causes = identifications[0].notices or [f"too few faces; {NO_FACE_HINT}"]
                raise InputError(f"nothing could be tested: {causes[0]}")
            locks = [
                lock.measure(
                    RealSessions(study, name, extraction, cache, workers), arguments.thresholds
                )
                for name in lock_features
            ]
        settings = {
            "manifest": source.resolve().name if source.exists() else "a path pattern",
            "features": ", ".join(f"{name} ({mark})" for name, mark in fingerprints.items()),
            "liveness": "off",
            "clip_seconds": arguments.clip_seconds,
            "enroll_task": ", ".join(arguments.enroll_task) or None,
            "enroll_first": arguments.enroll_first,
            "pool_photos": arguments.pool_photos,
            **vars(extraction),
            **{name: study_options.settings_text(model) for name, model in models.items()},
        }
        notices = [*filter(None, [arguments.note]), *manifest.notices]
        notices += study_options.few_people_notices(models, len(study.subjects))
        results = Results(study, identifications, locks, settings, notices, arguments.paper)
        results.write(folder)
    for section in results.sections:
        tables = [part for part in section.parts if isinstance(part, Table)]
        print(*(map(terminal_text, tables) if tables else section.parts[-1:]), sep="\n")
    long_runs.print_notices(results.notices, cache)
    print(f"Liveness was off. Plots and intervals: {folder / 'report.html'}", file=sys.stderr)
    return 0
