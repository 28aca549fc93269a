"""A researcher's own classifier or pipeline, made to score as the bundled ones do."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib import metadata
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from faceaa_fast._base.errors import InputError, naming
from faceaa_fast.evaluation.metrics import Floats
from faceaa_fast.evaluation.own_code import OwnCode, blaming

Model = TypeVar("Model")

# How far a clip's other scores are kept below its winner's: more than float32 rounding.
WINNING_MARGIN = 1e-6


@dataclass(frozen=True, eq=False)
class OwnMethod:
    """`code` is an estimator, its class, or a function that makes one."""

    name: str
    code: OwnCode
    changes: Mapping[str, Any] = field(default_factory=dict)

    @property
    def key(self) -> list[Any]:
        """What its scores depend on, besides the data."""
        versions = [metadata.version(name) for name in ("numpy", "scikit-learn")]
        return [self.code.name, self.code.digest, repr(sorted(self.changes.items())), versions]

    @property
    def description(self) -> str:
        """Without the addresses in objects' names, which differ from run to run."""
        text = re.sub(r" at 0x\w+", "", " ".join(repr(self.unfitted()).split()))
        return f"{text}; {self.code.mark}"

    def unfitted(self) -> Any:
        """A new one. An unset `random_state` is 0, so that every run gives the same tables."""
        from sklearn.base import clone

        target = self.code.load()
        with blaming(self.code.name):
            is_made = hasattr(target, "fit") and not isinstance(target, type)
            model = clone(target, safe=False) if is_made or not callable(target) else target()
            answers = hasattr(model, "predict") or hasattr(model, "predict_set")
            if not (hasattr(model, "fit") and answers):
                raise InputError("it lacks fit or predict; name a classifier or a pipeline")
            seeds = {
                name: 0
                for name, value in settings_of(model).items()
                if name.rpartition("__")[2] == "random_state" and value is None
            }
            if changes := seeds | dict(self.changes):
                model.set_params(**changes)
        return model

    def score_clips(self, X: NDArray[Any], y: NDArray[Any], clips: Iterable[Any]) -> Floats:
        """Fits, and gives (clips, people). The best of each row is the classifier's own choice."""
        people, labels = np.unique(y, return_inverse=True)
        with blaming(self.code.name):
            model = self.unfitted()
            model.fit(X, labels)
            return np.array([_clip_scores(model, clip, len(people)) for clip in clips])


def own_methods(methods: Sequence[Any]) -> dict[str, OwnMethod]:
    """Those of `methods` that are objects or `module:name`, by name. Each is tried out."""
    found: dict[str, OwnMethod] = {}
    for code in (OwnCode.of(m) for m in methods if not isinstance(m, str) or ":" in m):
        is_second = code.name in found and code.digest is None  # as two pipelines are
        name = f"{code.name} {len(found) + 1}" if is_second else code.name
        found[name] = OwnMethod(name, code)
        found[name].unfitted()
    return found


def settings_of(model: Any) -> dict[str, Any]:
    model = model.unfitted() if isinstance(model, OwnMethod) else model
    return dict(model.get_params()) if hasattr(model, "get_params") else {}


def _changed(model: Any, setting: str, value: Any) -> Any:
    if isinstance(model, OwnMethod):
        return replace(model, changes={**model.changes, setting: value})
    model.set_params(**{setting: value})._check_settings()
    return model


def apply_settings(
    models: Mapping[str, Model], changes: Mapping[str, Any], short_names: Mapping[str, str] = {}
) -> dict[str, Model]:
    """`changes` maps `setting` or `method.setting` to a value. An own method answers to
    `module:Class` and to `Class`."""
    changed = dict(models)
    for target, value in changes.items():
        owner, _, setting = target.rpartition(".")
        known = {
            name: settings_of(model)
            for name, model in changed.items()
            if owner.lower()
            in ("", name.lower(), short_names.get(name, name).split(":")[-1].lower())
        }
        with naming(f"--set {target}={value}"):
            if not any(setting in settings for settings in known.values()):
                names = sorted({name for settings in known.values() for name in settings})
                raise InputError(f"the chosen methods' settings are: {', '.join(names) or 'none'}")
            for name in (name for name, settings in known.items() if setting in settings):
                changed[name] = _changed(changed[name], setting, value)
    return changed


def _checked(scores: Any) -> Floats:
    values = np.asarray(scores, np.float64)
    if np.isnan(values).any():
        raise InputError("its scores hold NaN")
    return values


def _labels(predicted: Any, people: int) -> NDArray[np.intp]:
    labels = np.ravel(predicted)
    if not np.isin(labels, np.arange(people)).all():
        raise InputError(f"it predicted {labels[:3].tolist()}, not labels that it was fitted on")
    return labels.astype(np.intp)


def frame_scores(model: Any, X: NDArray[Any], classes: int) -> Floats:
    """(frames, classes) from `decision_function`, or else `predict_proba`, or else `predict`."""
    for name in ("decision_function", "predict_proba"):
        if hasattr(model, name):
            scores = _checked(getattr(model, name)(X.copy()))
            if classes == 2 and scores.size == len(X):
                return np.column_stack([-scores.ravel(), scores.ravel()])
            # A one-against-one machine gives a column for each pair, not for each class.
            last = model[-1] if hasattr(model, "steps") else model
            by_pair = getattr(last, "decision_function_shape", None) == "ovo"
            if scores.shape == (len(X), classes) and not by_pair:
                return scores
    return np.eye(classes)[_labels(model.predict(X.copy()), classes)]


def _clip_scores(model: Any, clip: NDArray[Any], people: int) -> Floats:
    """The mean of the frames' scores, with everyone else's held below the chosen person's.

    The model may work in place, so it gets a copy of the clip until its last use."""
    if hasattr(model, "steps") and hasattr(model[-1], "predict_set"):  # a pipeline
        model, clip = model[-1], model[:-1].transform(clip) if len(model) > 1 else clip
    if hasattr(model, "decision_function_set"):
        scores = _checked(model.decision_function_set(clip.copy())).reshape(people)
    elif any(hasattr(model, name) for name in ("decision_function", "predict_proba", "predict")):
        scores = frame_scores(model, clip, people).mean(axis=0)
    else:
        scores = np.eye(people)[_labels(model.predict_set(clip.copy()), people)[0]]
    if hasattr(model, "predict_set"):
        (winner,) = _labels(model.predict_set(clip), people)
    else:
        votes = np.bincount(_labels(model.predict(clip), people), minlength=people)
        winner = np.where(votes == votes.max(), np.nan_to_num(scores), -np.inf).argmax()
    largest = float(np.finfo(np.float32).max) / 2
    scores = scores.clip(-largest, largest)
    best = scores[winner]
    held = np.minimum(scores, best - WINNING_MARGIN * max(abs(best), WINNING_MARGIN))
    held[winner] = best
    return held
