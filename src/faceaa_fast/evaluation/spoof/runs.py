"""From a data set to a report or a spoof model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from faceaa_fast._base.errors import InputError, naming
from faceaa_fast._base.progress import progress
from faceaa_fast.evaluation.cache import FeatureCache
from faceaa_fast.evaluation.parallel import Workers
from faceaa_fast.evaluation.spoof import scoring
from faceaa_fast.evaluation.spoof.features import Planes
from faceaa_fast.evaluation.spoof.layouts import find_videos
from faceaa_fast.evaluation.spoof.measuring import Measured, Sampling, measure, usual_frame_rate
from faceaa_fast.evaluation.spoof.presets import Figure, Method
from faceaa_fast.evaluation.spoof.report import Report
from faceaa_fast.evaluation.spoof.videos import (
    DEVELOPMENT,
    TEST,
    Video,
    check_classes,
    divided,
    person_digest,
)
from faceaa_fast.face.tracker import DEFAULT_MIN_WINDOW
from faceaa_fast.liveness.lbp import LBPTop

# With fewer people than this behind the model or its threshold, the report says so.
FEW_PEOPLE = 5
POOR_EER = 0.15  # about the worst row of the paper's table


@dataclass
class Study:
    """One data set, and how to read it. `frame_rate` is the videos' own unless given."""

    source: Path
    store: FeatureCache
    workers: Workers
    frame_rate: float | None = None
    own_boxes: bool = False
    min_window: float = DEFAULT_MIN_WINDOW
    every: int = 1

    def __post_init__(self) -> None:
        self.data = find_videos(self.source)
        self.notices = list(self.data.notices)

    def _measure(self, videos: Sequence[Video], methods: Sequence[Method]) -> list[Measured]:
        with naming(self.source):
            self.frame_rate = self.frame_rate or usual_frame_rate(
                [v for v in videos if v.split != TEST]
            )
        sampling = Sampling(self.frame_rate, self.own_boxes, self.min_window, self.every)
        kinds = [method.features for method in methods]
        measured, failures = measure(videos, kinds, sampling, self.store, self.workers)
        if failures:
            self.notices.append(
                f"{len(failures)} videos were skipped, such as {failures[0].message}"
            )
        widest = max(kinds, key=lambda kind: kind.window)
        if lost := [each.video.path for each in measured if not len(widest.vectors(each.arrays))]:
            self.notices.append(
                f"{len(lost)} videos, such as {lost[0]}, have no window of {widest.window} frames "
                f"with a face at {self.frame_rate:g} fps. Nothing is learned from them, and they "
                f"count in no figure per frame."
            )
        return measured

    def _divided(self, needs_test: bool) -> list[Video]:
        with naming(self.source):
            videos = divided(self.data.videos, needs_test)
        people = len({video.person for video in videos if video.split != TEST})
        if people < FEW_PEOPLE:
            self.notices.append(
                f"Only {people} people stand behind the model and its threshold: "
                f"it may have learned their looks instead of the attack's."
            )
        return videos

    def _report(
        self,
        rows: Sequence[Method],
        figures: Sequence[Figure],
        outcomes: Sequence[scoring.Outcome],
        measured: Sequence[Measured],
    ) -> Report:
        settings = {
            "data": str(self.source),
            "layout": self.data.layout,
            "frame_rate": self.frame_rate,
            "boxes": "the data set's"
            if self.own_boxes
            else f"tracked, min_window {self.min_window}",
            "every": self.every,
        }
        by_method = {outcome.method: outcome for outcome in outcomes}
        return Report(rows, figures, by_method, measured, settings, self.notices)

    def evaluate(self, rows: Sequence[Method], figures: Sequence[Figure] = ()) -> Report:
        """A method whose window the videos cannot fill is left blank, unless all are."""
        swept = [method for figure in figures for line in figure.lines.values() for method in line]
        methods = list(dict.fromkeys([*rows, *swept]))
        measured = self._measure(self._divided(needs_test=True), methods)
        key, outcomes, causes = scoring.data_key(measured), [], dict[str, list[str]]()
        for method in progress(methods, "fitting", unit="model"):
            try:
                outcomes.append(scoring.run_method(method, measured, self.store, key))
            except InputError as error:
                causes.setdefault(str(error), []).append(method.name)
        if not outcomes:
            raise InputError(f"{self.source}: {next(iter(causes))}")
        for cause, names in causes.items():
            others = f" and {len(names) - 1} more" if len(names) > 1 else ""
            self.notices.append(f"Not run, {names[0]}{others}: {cause}.")
        return self._report(rows, figures, outcomes, measured)

    def train(self, setting: LBPTop, classifier: str) -> tuple[Any, Report]:
        from faceaa_fast.liveness.spoof import make_spoof_model

        method, videos = Method(Planes(setting), classifier), self._divided(needs_test=False)
        measured = self._measure(videos, [method])
        with naming(self.source):
            model = scoring.fit(method, measured)
            outcome = scoring.judge(method, model, measured)
            development = outcome.scores(DEVELOPMENT, per_video=False)
            assert development and self.frame_rate
            rates = outcome.rates()
            make_spoof_model(model, setting, self.frame_rate, rates.threshold, *development.sides)
        if rates.development_eer > POOR_EER:
            self.notices.append(
                "This model is weak: expect it to lock on live faces and to pass attacks. "
                "Record more people, with the same rooms and lights in both classes."
            )
        seen = {person_digest(video.person) for video in videos if video.split != TEST}
        model.metadata_["people"] = " ".join(sorted(seen))
        return model, self._report([method], [], [outcome], measured)

    def evaluate_model(self, path: Path) -> Report:
        """At the model's own threshold and frame rate, on people that it has not met."""
        from faceaa_fast._base.model_files import load_model
        from faceaa_fast.liveness.spoof import settings_pack, spoof_record

        model = load_model(path)
        with naming(path):
            record = model.metadata_["spoof"] = spoof_record(model)
            settings_pack(model)
        seen = str(model.metadata_.get("people", "")).split()
        videos = [v for v in self.data.videos if v.split == TEST] or self.data.videos
        fresh = [replace(v, split=TEST) for v in videos if person_digest(v.person) not in seen]
        if len(fresh) < len(videos):
            self.notices.append(
                f"{len(videos) - len(fresh)} videos were left out: "
                f"the model was made from people of the same names."
            )
        with naming(self.source):
            check_classes(
                fresh,
                "the data"
                if len(fresh) == len(videos)
                else "apart from the people that the model has met, the data",
            )
        self.frame_rate = float(record["frame_rate"])
        method = Method(Planes(LBPTop(**record["lbp"])), type(model).__name__)
        measured = self._measure(fresh, [method])
        with naming(self.source):
            outcome = scoring.judge(method, model, measured, float(record["threshold"]))
        return self._report([method], [], [outcome], measured)
