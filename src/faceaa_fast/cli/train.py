"""`faceaa train`: fit one recogniser on a manifest, and keep it."""

import argparse
from contextlib import suppress
from pathlib import Path

import numpy as np

from faceaa_fast._base.errors import InputError, naming
from faceaa_fast._base.files import check_writable
from faceaa_fast.cli import long_runs, options, study_options
from faceaa_fast.evaluation.datasets.manifest import Recording, read_manifest
from faceaa_fast.evaluation.datasets.names import session_key, some
from faceaa_fast.evaluation.extraction import fingerprint
from faceaa_fast.evaluation.identification.methods import chosen_models, few_people_notices
from faceaa_fast.evaluation.identification.paper import HEADINGS
from faceaa_fast.evaluation.own_code import names_code
from faceaa_fast.evaluation.own_methods import OwnMethod
from faceaa_fast.evaluation.parallel import open_workers
from faceaa_fast.evaluation.study import NO_FACE_HINT, load_study
from faceaa_fast.face.features import BUILTIN


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--method", required=True, metavar="NAME", help=", ".join(HEADINGS))
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="FILE", help="the model to write"
    )
    options.add_features(parser, BUILTIN)
    parser.set_defaults(features=BUILTIN)
    parser.add_argument(
        "--session",
        action="append",
        metavar="NAME",
        help="train on this session only; may be repeated",
    )
    study_options.add_study_arguments(parser)


def _check_output(path: Path) -> None:
    """Before the long work: the folder is there, and nothing but a recogniser would be replaced."""
    from faceaa_fast._base.model_files import load_model
    from faceaa_fast.recognition import Recogniser

    check_writable(path)
    if path.exists() and path.stat().st_size:
        with suppress(InputError):
            if isinstance(load_model(path), Recogniser):
                return
        raise InputError(f"{path}: exists and is not a recogniser, so it is not replaced")


def _in_sessions(recordings: list[Recording], sessions: list[str]) -> list[Recording]:
    known = {session_key(recording.session): recording.session for recording in recordings}
    for name in sessions:
        if session_key(name) not in known:
            raise InputError(f"session {name} enrols nobody; there are {some([*known.values()])}")
    return [r for r in recordings if session_key(r.session) in map(session_key, sessions)]


def run(arguments: argparse.Namespace) -> int:
    if ":" in arguments.method or names_code(arguments.features):
        raise InputError("a model file holds no code, so your own is for faceaa evaluate only")
    manifest = read_manifest(
        arguments.manifest,
        for_training=True,
        enrolment_tasks=arguments.enroll_task,
        enrol_first=arguments.enroll_first,
    )
    # This loads scikit-learn, which a refused manifest need not wait for.
    from faceaa_fast._base.model_files import save_model

    models = chosen_models([arguments.method], study_options.chosen_settings(arguments))
    if len(models) > 1:
        raise InputError("name one method")
    (model,), cache = models.values(), long_runs.chosen_cache(arguments)
    assert not isinstance(model, OwnMethod)
    _check_output(arguments.output)
    long_runs.tell_early(manifest.reading)
    features, extraction = arguments.features, study_options.chosen_extraction(arguments)
    metadata = {"features": features, "fingerprint": fingerprint(features), **vars(extraction)}
    recordings = [recording for recording in manifest.recordings if recording.enrols]
    with open_workers(arguments.jobs, arguments.dask) as workers, naming(arguments.manifest):
        if arguments.session:
            recordings = _in_sessions(recordings, arguments.session)
        if len({recording.subject for recording in recordings}) < 2:
            raise InputError("one person only; for a single owner, use faceaa enroll")
        study = load_study(recordings, [features], extraction, cache, workers)
    vectors, subjects, _ = study.enrolment(features)
    labels = np.array(study.subjects)[subjects]
    people = set(labels.tolist())
    with naming(arguments.manifest):
        # Whoever is missing from the model would be given another person's name.
        if missing := sorted({recording.subject for recording in recordings} - people):
            raise InputError(f"no usable face of {some(missing)}; {NO_FACE_HINT}")
        model.fit(vectors.astype(np.float32), labels)
    save_model(model, arguments.output, metadata)
    few_people = few_people_notices(models, len(people))
    long_runs.print_notices(
        [manifest.reading, *manifest.notices, *study.notices, *few_people], cache
    )
    print(
        f"{arguments.output}: {type(model).__name__} on {features} features; {len(people)} people, "
        f"{len(vectors)} faces from {len(study.recordings)} enrolment recordings"
    )
    return 0
