"""A spoof model: a liveness classifier, with what a session needs to know to use it."""

import logging
import os
from contextlib import nullcontext
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from faceaa_fast import _core
from faceaa_fast._base.errors import InputError, naming
from faceaa_fast._base.model_files import load_model
from faceaa_fast.liveness.classifiers import LDA, LivenessClassifier
from faceaa_fast.liveness.lbp import LBPTop

PACK_VERSION = 1
ASSUMED_FRAME_RATE = 25.0  # the paper's; a camera's 30 is near enough to be taken frame by frame

log = logging.getLogger(__name__)


def make_spoof_model(
    classifier: LivenessClassifier,
    setting: LBPTop,
    frame_rate: float,
    threshold: float,
    live_scores: ArrayLike,
    attack_scores: ArrayLike,
) -> LivenessClassifier:
    """Records the settings in the fitted classifier's `metadata_`, which `save_model` keeps.

    The threshold and the scores come from people that it was not trained on. The scores set how
    far from the threshold is full evidence: as far as the nearer of the two medians."""
    live, attack = np.asarray(live_scores, float), np.asarray(attack_scores, float)
    nearer = min(np.median(live) - threshold, threshold - np.median(attack))
    if not nearer > 0:
        raise InputError("the model does no better than chance on the development set")
    record = _record(setting, frame_rate, threshold, nearer)
    classifier.metadata_ = {**getattr(classifier, "metadata_", {}), "spoof": record}
    return classifier


def _record(setting: LBPTop, frame_rate: float, threshold: float, scale: float) -> dict[str, Any]:
    return {
        "lbp": asdict(setting),
        "frame_rate": float(frame_rate),
        "threshold": float(threshold),
        "score_scale": float(scale),
    }


def spoof_record(model: Any) -> Any:
    """What `make_spoof_model` recorded. A classifier without it is taken to be fitted on
    `lbp_top` with its defaults, at radii in time from 1 to as many as its features hold."""
    if not isinstance(model, LivenessClassifier):
        raise InputError(f"a {type(model).__name__} is not a spoof model")
    if not hasattr(model, "classes_"):
        raise InputError(f"the {type(model).__name__} is not fitted")
    if "spoof" in getattr(model, "metadata_", {}):
        return model.metadata_["spoof"]
    bins = LBPTop(planes="xy").dimension
    radii, rest = divmod(model.n_features_in_ - bins, 2 * bins)
    if rest or not 1 <= radii <= _core.LBP_MAX_RADII:
        raise InputError(
            f"the classifier records no LBP-TOP setting or frame rate, and lbp_top's defaults do "
            f"not give its {model.n_features_in_} features: make it with `faceaa spoof train`, "
            "or pass it through liveness.spoof.make_spoof_model"
        )
    setting = LBPTop(range(1, radii + 1))
    log.warning(
        "The spoof model records no settings, so it is run as lbp_top(radii_t=%s) of 64x64 faces "
        "at %g fps. Record others with liveness.spoof.make_spoof_model.",
        setting.radii_t,
        ASSUMED_FRAME_RATE,
    )
    return _record(setting, ASSUMED_FRAME_RATE, model._boundary(), model._margin())


def settings_pack(model: Any) -> bytes:
    """The bytes for the C core's faceaa_spoof_load. Those of an LDA model hold all of it."""
    record = spoof_record(model)
    try:
        setting = LBPTop(**record["lbp"])
        rule = [float(record[name]) for name in ("frame_rate", "threshold", "score_scale")]
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"the spoof model's settings are damaged: {error}") from error
    if setting.dimension != model.n_features_in_:
        raise InputError(
            f"the classifier takes {model.n_features_in_} features, "
            f"but its LBP-TOP setting gives {setting.dimension}"
        )
    arrays = {
        "lbp": setting.fields(),
        "dimension": np.array([setting.dimension], np.int32),
        "rule": np.array(rule, np.float32),
    }
    if isinstance(model, LDA):
        weights = model.weights_.astype(np.float32)
        arrays["linear"] = np.append(weights, np.float32(-model.centre_ @ weights))
    return _core.write_pack("spoof", PACK_VERSION, arrays)


def spoof_check(model_or_path: Any) -> _core.SpoofCheck:
    """A fresh check for one stream, from a spoof model or its file."""
    stored = isinstance(model_or_path, str | os.PathLike)
    model = load_model(model_or_path) if stored else model_or_path
    with naming(model_or_path) if stored else nullcontext():
        return _core.SpoofCheck(settings_pack(model), model.decision_function)
