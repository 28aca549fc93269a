"""The spoof benchmark as one call. `faceaa spoof evaluate` is this, and prints the result."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import StrPath
from faceaa_fast.evaluation.cache import open_cache
from faceaa_fast.evaluation.own_code import as_list
from faceaa_fast.evaluation.own_features import OwnFeatures
from faceaa_fast.evaluation.own_methods import OwnMethod, apply_settings, own_methods
from faceaa_fast.evaluation.parallel import open_workers
from faceaa_fast.evaluation.spoof import presets
from faceaa_fast.evaluation.spoof.features import FeatureKind, Own, Planes
from faceaa_fast.evaluation.spoof.presets import CLASSIFIERS, Method
from faceaa_fast.evaluation.spoof.report import Report
from faceaa_fast.evaluation.spoof.runs import Study
from faceaa_fast.evaluation.spoof.splits import Division


def _features(chosen: Any, place: int) -> FeatureKind:
    if isinstance(chosen, str) and ":" not in chosen:
        if chosen.lower() not in presets.TABLE_1:
            known = ", ".join(presets.TABLE_1)
            raise InputError(
                f"no features are called {chosen!r}; there are {known}, or module:function"
            )
        return presets.TABLE_1[chosen.lower()][0].features
    found = OwnFeatures.of(chosen)
    is_later_object = place and found.code.digest is None  # two lambdas have one name
    return Own(found, found.code.name + f" {place + 1}" * bool(is_later_object))


def _classifiers(methods: Sequence[Any], settings: Mapping[str, Any]) -> list[str | OwnMethod]:
    bundled = [name.lower() for name in methods if isinstance(name, str) and ":" not in name]
    if unknown := set(bundled) - set(CLASSIFIERS):
        known = ", ".join(CLASSIFIERS)
        raise InputError(
            f"no method is called {min(unknown)!r}; there are {known}, or module:Class"
        )
    own = apply_settings(own_methods(methods), settings)
    return [*map(CLASSIFIERS.__getitem__, bundled), *own.values()]


def evaluate(
    source: StrPath,
    methods: Any = (),
    features: Any = (),
    *,
    preset: str | Sequence[str] = (),
    lbp: Mapping[str, Any] | None = None,
    settings: Mapping[str, Any] | None = None,
    model: StrPath | None = None,
    train_sessions: Any = (),
    test_sessions: Any = (),
    shared_people: bool = False,
    note: str | None = None,
    cache: StrPath | bool = True,
    jobs: int | None = None,
    dask: str | None = None,
    on_read: Callable[[str], None] | None = None,
    **frames: Any,
) -> Report:
    """Measure how well methods tell live faces from attacks.

    Parameters
    ----------
    source : path
        A folder, a manifest or a pattern.
    methods : one or a list
        Names of classifiers, ``"module:Class"``, or scikit-learn classifiers and pipelines.
    features : one or a list
        Rows of the paper's table by name, ``"module:function"``, or functions of the equalised
        grey crop. Each is tried with each method.
    preset : one or a list
        The paper's experiments. With nothing else chosen, its Table 1.
    lbp : dict, optional
        Keywords of `lbp_top`, as one more kind of features.
    settings : dict, optional
        Changes to the methods that you bring, such as ``{"SVC.C": 10}``.
    model : path, optional
        A stored spoof model, judged at its own threshold.
    cache : path or bool
        The cache's folder; True for the user's own, False for none.
    on_read : function, optional
        Is told how the source was read, before the long work.
    **frames
        ``frame_rate``, ``every``, ``dataset_boxes``, ``cropped`` and ``min_window``. These and the
        other keywords are the options of ``faceaa spoof evaluate``.

    Returns
    -------
    Report
        With ``tables``, ``answer``, ``notices`` and ``write(folder)``.
    """
    classifiers = _classifiers(as_list(methods), settings or {})
    kinds = [_features(each, place) for place, each in enumerate(as_list(features))]
    kinds += [Planes(presets.lbp_setting(lbp))] if lbp else []
    if model and (classifiers or kinds or preset or frames.get("frame_rate")):
        raise InputError("--model brings its own method and frame rate; leave those options out")
    names = as_list(preset) or ([] if classifiers or kinds else ["table1"])
    rows, figures = presets.chosen_experiments(names)
    sessions = ([*map(str, as_list(each))] for each in (train_sessions, test_sessions))
    division = Division(next(sessions), next(sessions), shared_people)
    with open_workers(jobs, dask) as workers:
        study = Study(source, open_cache(cache), workers, division, note, **frames)
        if on_read:
            on_read(study.notices[0])
        if model:
            return study.evaluate_model(Path(model))
        if classifiers and not kinds:
            kinds = [row.features for row in rows if not row.pretrained]
            kinds = kinds or [Planes(study.default_setting)]
        for kind, classifier in product(kinds, classifiers or [""]):
            rows.append(Method(kind, classifier or presets.default_classifier(kind)))
        return study.evaluate(list(dict.fromkeys(rows)), figures)
