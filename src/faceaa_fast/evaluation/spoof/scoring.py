"""Fits a method on the training people, and judges it on the others."""

import hashlib
import warnings
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from faceaa_fast._base.errors import InputError
from faceaa_fast._core import LBP_MIN_FACE
from faceaa_fast.evaluation import metrics
from faceaa_fast.evaluation.cache import Arrays, FeatureCache, code_digest
from faceaa_fast.evaluation.metrics import Floats
from faceaa_fast.evaluation.own_code import blaming
from faceaa_fast.evaluation.own_methods import OwnMethod, frame_scores
from faceaa_fast.evaluation.spoof.features import FeatureKind, is_cacheable
from faceaa_fast.evaluation.spoof.measuring import MEASURING_CODE, Measured
from faceaa_fast.evaluation.spoof.presets import Method
from faceaa_fast.evaluation.spoof.pretrained import Pretrained
from faceaa_fast.evaluation.spoof.takes import DEVELOPMENT, SPLITS, TEST, TRAIN, Take

BATCH_TAKES = 32  # scored at once: enough for quick matrix products, in little memory
HIDDEN_UNITS = 5  # of the motion baseline's network


@dataclass(frozen=True)
class Scores:
    """Of frames or of whole takes, each with the labels of its take."""

    values: Floats
    kinds: np.ndarray
    people: np.ndarray
    live: np.ndarray

    @classmethod
    def of(cls, takes: Sequence[Take], scores: Sequence[Floats]) -> "Scores":
        counts = [len(each) for each in scores]
        labels = zip(*((take.kind, take.person, take.live) for take in takes), strict=True)
        return cls(np.concatenate(scores), *(np.repeat(label, counts) for label in labels))

    @property
    def sides(self) -> tuple[Floats, Floats]:
        return self.values[self.live], self.values[~self.live]


@dataclass(frozen=True)
class Rates:
    """Shares of 1. Those of a split that the data lacks are NaN."""

    threshold: float
    development_eer: float = np.nan
    eer: float = np.nan
    hter: float = np.nan
    hter_interval: tuple[float, float] = (np.nan, np.nan)
    far: float = np.nan
    bpcer: float = np.nan
    apcer: tuple[tuple[str, float], ...] = ()


@dataclass(frozen=True)
class Outcome:
    method: Method
    takes: Sequence[Take]  # of the development and test sets
    frame_scores: Sequence[Floats]
    fixed_threshold: float | None = None  # a stored model's

    def scores(self, split: str, per_video: bool) -> Scores | None:
        """A take scores the mean of its frames. One with no window is refused, as a lock would."""
        pairs = [
            pair
            for pair in zip(self.takes, self.frame_scores, strict=True)
            if pair[0].split == split
        ]
        if per_video:
            pairs = [(take, np.array([s.mean() if s.size else -np.inf])) for take, s in pairs]
        return Scores.of(*zip(*pairs, strict=True)) if pairs else None

    def rates(self, per_video: bool = False) -> Rates:
        development, test = self.scores(DEVELOPMENT, per_video), self.scores(TEST, per_video)
        if development:
            development_eer, threshold = metrics.equal_error(*development.sides)
        else:
            assert self.fixed_threshold is not None
            development_eer, threshold = np.nan, self.fixed_threshold
        if not test:
            return Rates(threshold, development_eer)
        far, frr, hter = metrics.error_rates(*test.sides, threshold)
        people = test.people[test.live], test.people[~test.live]
        accepted, kinds = test.values >= threshold, np.unique(test.kinds[~test.live])
        return Rates(
            threshold,
            development_eer,
            metrics.equal_error(*test.sides).rate,
            hter,
            metrics.hter_interval(*test.sides, *people, threshold),
            far,
            frr,
            tuple((str(kind), float(accepted[test.kinds == kind].mean())) for kind in kinds),
        )


def usable(features: FeatureKind, measured: Sequence[Measured]) -> list[Measured]:
    """Photos are left out of a method that needs time, where they would all count as refused.
    A pretrained network has no use for the training set."""
    if isinstance(features, Pretrained):
        return [each for each in measured if each.take.split != TRAIN]
    return [each for each in measured if features.window == 1 or not each.take.still]


def _check_windows(features: FeatureKind, measured: Sequence[Measured], split: str) -> None:
    for live, name in ((True, "live face"), (False, "attack")):
        videos = [each for each in measured if (each.take.split, each.take.live) == (split, live)]
        if any(len(features.vectors(each.arrays)) for each in usable(features, videos)):
            continue
        cause = "none of them could be read"
        if videos and not usable(features, videos):
            cause = "photos have no motion; they suit --preset still and multiscale"
        elif videos and max(each.frames for each in videos) < features.window:
            cause = f"they are shorter than the window of {features.window} frames"
        elif videos and all(each.frames == each.frames_without_face for each in videos):
            cause = f"they show no face of {LBP_MIN_FACE} pixels or more"
        elif videos and isinstance(features, Pretrained):
            cause = "they are grey or nearly colourless, and it judges only colour"
        elif videos and features.window == 1:
            cause = "no frame that --every keeps shows a face"
        elif videos:
            cause = (
                f"they have no window of {features.window} frames with a face; "
                f"if they are slower than the rest, lower --frame-rate"
            )
        raise InputError(f"the {split} set has no usable {name}: {cause}")


def _classifier(name: str | OwnMethod) -> Any:
    if isinstance(name, OwnMethod):
        return name.unfitted()
    if name != "MLP":
        from faceaa_fast.liveness import classifiers

        return getattr(classifiers, name)()
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    network = MLPClassifier([HIDDEN_UNITS], "tanh", solver="lbfgs", max_iter=300, random_state=0)
    return make_pipeline(StandardScaler(), network)


def _blaming(method: Method) -> AbstractContextManager[None]:
    own = method.classifier
    return blaming(own.code.name) if isinstance(own, OwnMethod) else nullcontext()


def fit(method: Method, measured: Sequence[Measured], splits: Sequence[str] = (TRAIN,)) -> Any:
    from sklearn.exceptions import ConvergenceWarning

    for split in SPLITS[method.pretrained :]:
        if split != TEST or any(each.take.split == TEST for each in measured):
            _check_windows(method.features, measured, split)
    if method.pretrained:
        return None
    training = [each for each in measured if each.take.split in splits]
    vectors = [method.features.vectors(each.arrays) for each in training]
    labels = np.repeat([int(each.take.live) for each in training], list(map(len, vectors)))
    samples = np.concatenate(vectors)
    del vectors
    with warnings.catch_warnings(), _blaming(method):
        if method.classifier == "MLP":  # it stops early on purpose
            warnings.simplefilter("ignore", ConvergenceWarning)
        model = _classifier(method.classifier)
        model.fit(samples, labels)
    return model


def _scores(method: Method, model: Any, measured: Sequence[Measured]) -> list[Floats]:
    """Of each take's frames."""
    found = []
    for first in range(0, len(measured), BATCH_TAKES):
        vectors = [method.features.vectors(m.arrays) for m in measured[first : first + BATCH_TAKES]]
        samples = np.concatenate(vectors)
        if method.classifier == "MLP":
            samples = samples.astype(float)  # or its probabilities round to 0 and 1
        if method.pretrained or not len(samples):
            scores = samples.ravel().astype(float)
        else:
            with _blaming(method):
                scores = frame_scores(model, samples, 2)[:, 1]
        found += np.split(scores, np.cumsum(list(map(len, vectors)))[:-1])
    return found


def judged(method: Method, measured: Sequence[Measured]) -> list[Measured]:
    """The development set, and then the test set."""
    kept = usable(method.features, measured)
    return [each for split in (DEVELOPMENT, TEST) for each in kept if each.take.split == split]


def judge(
    method: Method, model: Any, measured: Sequence[Measured], threshold: float | None = None
) -> Outcome:
    if threshold is not None:
        _check_windows(method.features, measured, TEST)
    chosen = judged(method, measured)
    return Outcome(method, [m.take for m in chosen], _scores(method, model, chosen), threshold)


def fit_and_judge(method: Method, measured: Sequence[Measured], refit: bool) -> tuple[Any, Outcome]:
    """With `refit`, the model that meets the test set has also learned the development set."""
    model = fit(method, measured)
    if not refit:
        return model, judge(method, model, measured)
    first = judge(method, model, [each for each in measured if each.take.split != TEST])
    model = fit(method, measured, (TRAIN, DEVELOPMENT))
    second = judge(method, model, [each for each in measured if each.take.split == TEST])
    scores = [*first.frame_scores, *second.frame_scores]
    return model, Outcome(method, [*first.takes, *second.takes], scores)


def run_method(
    method: Method, measured: Sequence[Measured], refit: bool, store: FeatureCache, key: str
) -> Outcome:
    """`fit_and_judge`. The scores are cached too, as fitting can take the longest."""

    def compute() -> Arrays:
        scores = fit_and_judge(method, measured, refit)[1].frame_scores
        return {"scores": np.concatenate(scores), "ends": np.cumsum(list(map(len, scores)))}

    features, own = method.features, method.classifier
    if not is_cacheable(features) or (isinstance(own, OwnMethod) and not own.code.digest):
        store = FeatureCache(None)
    identity = [getattr(features, "key", repr(features)), getattr(own, "key", own), refit]
    stored = store.fetch(key, {"spoof scores": identity}, compute)
    takes = [each.take for each in judged(method, measured)]
    return Outcome(method, takes, np.split(stored["scores"], stored["ends"][:-1]))


def data_key(measured: Sequence[Measured]) -> str:
    """A digest of all that scores depend on but the method."""
    digest = hashlib.sha256(
        code_digest(*MEASURING_CODE, "_base/estimator.py", "evaluation/own_methods.py").encode()
    )
    for each in measured:
        digest.update(repr([each.origin, each.take.split, each.take.live]).encode())
    return digest.hexdigest()
