"""Fits a method on the training people, and judges it on the others."""

import hashlib
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from faceaa_fast._base.errors import InputError
from faceaa_fast._core import LBP_MIN_FACE
from faceaa_fast.evaluation import metrics
from faceaa_fast.evaluation.cache import Arrays, FeatureCache, code_digest
from faceaa_fast.evaluation.metrics import Floats
from faceaa_fast.evaluation.spoof.features import FeatureKind
from faceaa_fast.evaluation.spoof.measuring import MEASURING_CODE, Measured
from faceaa_fast.evaluation.spoof.presets import Method
from faceaa_fast.evaluation.spoof.videos import DEVELOPMENT, SPLITS, TEST, TRAIN, Video

BATCH_VIDEOS = 32  # scored at once: enough for quick matrix products, in little memory
HIDDEN_UNITS = 5  # of the motion baseline's network


@dataclass(frozen=True)
class Scores:
    """Frames, or whole videos, each with the video that it came from."""

    values: Floats
    kinds: np.ndarray
    people: np.ndarray
    live: np.ndarray

    @classmethod
    def of(cls, videos: Sequence[Video], scores: Sequence[Floats]) -> "Scores":
        counts = [len(each) for each in scores]
        labels = zip(*((video.kind, video.person, video.live) for video in videos), strict=True)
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
    videos: Sequence[Video]  # of the development and test sets
    frame_scores: Sequence[Floats]
    fixed_threshold: float | None = None  # a stored model's

    def scores(self, split: str, per_video: bool) -> Scores | None:
        """A video scores the mean of its frames. One with no window is refused, as a lock would."""
        pairs = [
            pair
            for pair in zip(self.videos, self.frame_scores, strict=True)
            if pair[0].split == split
        ]
        if per_video:
            pairs = [(video, np.array([s.mean() if s.size else -np.inf])) for video, s in pairs]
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


def _check_windows(features: FeatureKind, measured: Sequence[Measured], split: str) -> None:
    for live, name in ((True, "live video"), (False, "attack")):
        videos = [each for each in measured if (each.video.split, each.video.live) == (split, live)]
        if any(len(features.vectors(each.arrays)) for each in videos):
            continue
        cause = "none of them could be read"
        if videos and max(each.frames for each in videos) < features.window:
            cause = f"they are shorter than the window of {features.window} frames"
        elif videos and all(each.frames == each.frames_without_face for each in videos):
            cause = f"they show no face of {LBP_MIN_FACE} pixels or more"
        elif videos:
            cause = (
                f"they have no window of {features.window} frames with a face; "
                f"if they are slower than the rest, lower --frame-rate"
            )
        raise InputError(f"the {split} set has no usable {name}: {cause}")


def _classifier(name: str) -> Any:
    if name != "MLP":
        from faceaa_fast.liveness import classifiers

        return getattr(classifiers, name)()
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    network = MLPClassifier([HIDDEN_UNITS], "tanh", solver="lbfgs", max_iter=300, random_state=0)
    return make_pipeline(StandardScaler(), network)


def fit(method: Method, measured: Sequence[Measured]) -> Any:
    from sklearn.exceptions import ConvergenceWarning

    for split in SPLITS:
        if split != TEST or any(each.video.split == TEST for each in measured):
            _check_windows(method.features, measured, split)
    training = [each for each in measured if each.video.split == TRAIN]
    vectors = [method.features.vectors(each.arrays) for each in training]
    labels = np.repeat([int(each.video.live) for each in training], list(map(len, vectors)))
    samples = np.concatenate(vectors)
    del vectors
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the network stops early on purpose
        return _classifier(method.classifier).fit(samples, labels)


def judge(
    method: Method, model: Any, measured: Sequence[Measured], threshold: float | None = None
) -> Outcome:
    def scores_of(videos: Sequence[Measured]) -> list[Floats]:
        vectors = [method.features.vectors(each.arrays) for each in videos]
        samples = np.concatenate(vectors)
        if not len(samples):
            scores = np.empty(0)
        elif method.classifier == "MLP":
            scores = model.predict_proba(samples.astype(float))[:, 1]
        else:
            scores = model.decision_function(samples)
        return np.split(scores.astype(float), np.cumsum(list(map(len, vectors)))[:-1])

    if threshold is not None:
        _check_windows(method.features, measured, TEST)
    judged = [each for each in measured if each.video.split != TRAIN]
    batches = (
        judged[first : first + BATCH_VIDEOS] for first in range(0, len(judged), BATCH_VIDEOS)
    )
    scores = [each for batch in batches for each in scores_of(batch)]
    return Outcome(method, [each.video for each in judged], scores, threshold)


def run_method(
    method: Method, measured: Sequence[Measured], store: FeatureCache, key: str
) -> Outcome:
    """`fit` and `judge`. The scores are cached too, as fitting can take the longest."""

    def compute() -> Arrays:
        scores = judge(method, fit(method, measured), measured).frame_scores
        return {"scores": np.concatenate(scores), "ends": np.cumsum(list(map(len, scores)))}

    stored = store.fetch(key, {"spoof scores": repr(method)}, compute)
    videos = [each.video for each in measured if each.video.split != TRAIN]
    return Outcome(method, videos, np.split(stored["scores"], stored["ends"][:-1]))


def data_key(measured: Sequence[Measured]) -> str:
    """A digest of all that scores depend on but the method."""
    digest = hashlib.sha256(code_digest(*MEASURING_CODE, "_base/estimator.py").encode())
    for each in measured:
        digest.update(repr([each.origin, each.video.split, each.video.live]).encode())
    return digest.hexdigest()
