"""The first paper's benchmark as one call. `faceaa evaluate` is this, and prints the result."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from faceaa_fast._base.errors import InputError, naming
from faceaa_fast._base.files import StrPath
from faceaa_fast.evaluation.cache import FeatureCache, open_cache
from faceaa_fast.evaluation.datasets.manifest import read_manifest
from faceaa_fast.evaluation.datasets.reader import name_of
from faceaa_fast.evaluation.extraction import Extraction, chosen_features, fingerprint
from faceaa_fast.evaluation.identification.methods import (
    chosen_models,
    few_people_notices,
    settings_text,
)
from faceaa_fast.evaluation.lock import figures as lock
from faceaa_fast.evaluation.lock.replay import LockStudy
from faceaa_fast.evaluation.lock.runs import can_be_footage
from faceaa_fast.evaluation.own_code import as_list
from faceaa_fast.evaluation.parallel import Workers, open_workers
from faceaa_fast.evaluation.protocols import CLIP_SECONDS
from faceaa_fast.evaluation.study import NO_FACE_HINT, Study, load_study
from faceaa_fast.face.features import BUILTIN, PIXEL_FEATURES

if TYPE_CHECKING:
    from faceaa_fast.evaluation.results import Results


def _locks(
    study: Study,
    features: Sequence[str],
    thresholds: Sequence[float],
    extraction: Extraction,
    store: FeatureCache,
    workers: Workers,
) -> list[lock.LockResults]:
    return [
        lock.measure(LockStudy(study, name, extraction, store, workers), thresholds)
        for name in features
    ]


def evaluate(
    source: StrPath,
    methods: Any = "all",
    features: Any = "meen",
    *,
    settings: Mapping[str, Any] | None = None,
    enroll_task: str | Sequence[str] = (),
    enroll_first: int | None = None,
    pool_photos: bool = False,
    clip_seconds: float = CLIP_SECONDS,
    thresholds: Sequence[float] = lock.THRESHOLDS,
    no_lock: bool = False,
    paper: bool = False,
    note: str | None = None,
    cache: StrPath | bool = True,
    jobs: int | None = None,
    dask: str | None = None,
    on_read: Callable[[str], None] | None = None,
    **faces: Any,
) -> "Results":
    """Run the protocols of Fathy, Patel and Chellappa (2015), and measure the product as a lock.

    Parameters
    ----------
    source : path
        A manifest, a pattern or a folder.
    methods : one or a list
        Names of recognisers, ``"module:Class"``, or scikit-learn classifiers and pipelines.
    features : one or a list
        Names of features, ``"module:function"``, or functions of the equalised grey crop.
    settings : dict, optional
        Changes to the methods, such as ``{"src.alpha": 0.01}``.
    cache : path or bool
        The cache's folder; True for the user's own, False for none.
    on_read : function, optional
        Is told how the source was read, before the long work.
    **faces
        ``cropped``, ``min_window``, ``photo_fps`` and ``max_fps``. These and the other keywords
        are the options of ``faceaa evaluate``.

    Returns
    -------
    Results
        With ``tables``, ``answer``, ``notices`` and ``write(folder)``.
    """
    tasks = [enroll_task] if isinstance(enroll_task, str) else enroll_task
    manifest = read_manifest(
        source, enrolment_tasks=tasks, enrol_first=enroll_first, pool_photos=pool_photos
    )
    if len({recording.subject for recording in manifest.recordings}) < 2:
        raise InputError(f"{source}: one person only; an evaluation needs two or more")
    if all(recording.enrols for recording in manifest.recordings):
        raise InputError(f"{source}: every recording enrols, so there is nothing to test")
    models = chosen_models(as_list(methods), settings or {})
    if any(getattr(model, "threshold", None) is not None for model in models.values()):
        raise InputError("--set threshold has no place here: every clip is of an enrolled person")
    names, own = chosen_features(as_list(features))
    if not models or not names:
        raise InputError("name one method and one kind of features at least")
    lock_features = [name for name in names if name not in (*PIXEL_FEATURES, *own)] or [BUILTIN]
    if no_lock or pool_photos or not any(map(can_be_footage, manifest.recordings)):
        lock_features = []
    marks = {
        name: own[name].code.mark if name in own else f"{fingerprint(name):08x}"
        for name in names + lock_features
    }
    extraction, store = Extraction(**faces), open_cache(cache)
    if on_read:
        on_read(manifest.reading)

    # These load scikit-learn, which a refused manifest need not wait for.
    from faceaa_fast.evaluation.identification.trials import identify
    from faceaa_fast.evaluation.results import Results

    with open_workers(jobs, dask) as workers, naming(source):
        study = load_study(manifest.recordings, list(marks), extraction, store, workers, own)
        found = [identify(study, name, models, clip_seconds, store, workers) for name in names]
        if not any(each.outcomes for each in found):
            causes = found[0].notices or [f"too few faces; {NO_FACE_HINT}"]
            raise InputError(f"nothing could be tested: {causes[0]}")
        locks = _locks(study, lock_features, thresholds, extraction, store, workers)
    used = {
        "manifest": name_of(source),
        "features": ", ".join(f"{name} ({mark})" for name, mark in marks.items()),
        "liveness": "off",
        "clip_seconds": clip_seconds,
        "enroll_task": ", ".join(tasks) or None,
        "enroll_first": enroll_first,
        "pool_photos": pool_photos,
        **vars(extraction),
        **{name: settings_text(model) for name, model in models.items()},
    }
    notices = [manifest.reading, *manifest.notices]
    notices += few_people_notices(models, len(study.subjects))
    return Results(study, found, locks, used, notices, paper, note)
