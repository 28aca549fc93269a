"""From a data set to a report or a spoof model."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from faceaa_fast._base.errors import InputError, naming
from faceaa_fast._base.files import StrPath
from faceaa_fast._base.progress import progress
from faceaa_fast.embedders.catalogue import known_location
from faceaa_fast.evaluation.cache import FeatureCache
from faceaa_fast.evaluation.datasets.names import distinct, likeness, some
from faceaa_fast.evaluation.datasets.reader import name_of
from faceaa_fast.evaluation.own_methods import OwnMethod
from faceaa_fast.evaluation.parallel import Workers
from faceaa_fast.evaluation.spoof import scoring
from faceaa_fast.evaluation.spoof.features import Own, Planes
from faceaa_fast.evaluation.spoof.measuring import Measured, Sampling, measure, usual_frame_rate
from faceaa_fast.evaluation.spoof.presets import STILL, Figure, Method, lbp_setting
from faceaa_fast.evaluation.spoof.pretrained import Pretrained
from faceaa_fast.evaluation.spoof.reading import read_takes
from faceaa_fast.evaluation.spoof.report import Report
from faceaa_fast.evaluation.spoof.splits import Division, check_classes, divided, name_digest
from faceaa_fast.evaluation.spoof.takes import DEVELOPMENT, TEST, Take
from faceaa_fast.face.tracker import DEFAULT_MIN_WINDOW
from faceaa_fast.liveness.lbp import LBPTop
from faceaa_fast.reports.page import left_out

# With fewer people than this behind the model or its threshold, the report says so.
FEW_PEOPLE = 5
POOR_EER = 0.15  # about the worst row of the paper's table


def _has_met(model: Any, person: str) -> bool:
    """A model lists its people by digest: of their names, or as 0.2.0 stored them, of what
    names such as 007 and 7 have in common."""
    lists = {"subjects": person, "people": likeness(person)}
    return any(
        name_digest(name) in str(model.metadata_.get(key, "")).split()
        for key, name in lists.items()
    )


@dataclass
class Study:
    """One data set, and how to read it. `frame_rate` is the videos' own unless given."""

    source: StrPath
    store: FeatureCache
    workers: Workers
    division: Division = field(default_factory=Division)
    note: str | None = None
    frame_rate: float | None = None
    dataset_boxes: bool = False
    cropped: bool = False
    min_window: float = DEFAULT_MIN_WINDOW
    every: int = 1

    def __post_init__(self) -> None:
        if self.frame_rate is not None and not 1 <= self.frame_rate <= 1000:
            raise InputError("--frame-rate must be from 1 to 1000")
        data = read_takes(self.source)
        self.layout, self.notices = data.layout, data.notices
        self.caveats = [self.note] if self.note else []  # what changes the meaning of the figures
        with naming(self.source):
            self.takes = self.division.by_session(data.takes)
        if len(self.takes) < len(data.takes):
            left = distinct({t.session for t in data.takes} - {t.session for t in self.takes})
            self.notices.append(f"Sessions that were not named are left out: {some(left)}.")

    @property
    def default_setting(self) -> LBPTop:
        """LBP-TOP where both classes have videos, and otherwise the LBP of one frame."""
        moving = {take.live for take in self.takes if not take.still}
        return lbp_setting({}) if len(moving) == 2 else STILL

    @property
    def _refits(self) -> bool:
        """A protocol by session trains on the whole of its training sessions."""
        return bool(self.division.test_sessions)

    def _takes_for(self, methods: Sequence[Method]) -> list[Take]:
        """Photos must not change who is dealt to which set, if no method can use them."""
        videos = [take for take in self.takes if not take.still]
        if len(videos) == len(self.takes) or any(m.features.window == 1 for m in methods):
            return self.takes
        if not videos:
            raise InputError(
                f"{self.source}: {methods[0].features.name} needs videos, and there are only "
                "photos; they suit --preset still"
            )
        self.notices.append("The photos are left out, as only still-frame methods can use them.")
        return videos

    def _measure(self, takes: Sequence[Take], methods: Sequence[Method]) -> list[Measured]:
        with naming(self.source):
            self.frame_rate = self.frame_rate or usual_frame_rate(
                [take for take in takes if take.split != TEST]
            )
        sampling = Sampling(
            self.frame_rate, self.dataset_boxes, self.cropped, self.min_window, self.every
        )
        kinds = [method.features for method in methods]
        if all(take.still for take in takes):
            kinds = [kind for kind in kinds if kind.window == 1]
        measured, failures = measure(takes, kinds, sampling, self.store, self.workers)
        causes = [failure.message for failure in failures]
        causes += [str(file) for each in measured for file in each.unreadable]
        if causes:
            self.notices.append(f"{len(causes)} files were skipped, such as {causes[0]}")
        counts = {
            "files that could not be read": len(causes),
            "frames with no face": sum(m.frames_without_face for m in measured),
        }
        self.caveats += left_out(counts)
        widest = max(kinds, key=lambda kind: (kind.window, bool(kind.blocks)))
        if lost := [
            m.take for m in scoring.usable(widest, measured) if not len(widest.vectors(m.arrays))
        ]:
            lack = "usable face"
            if widest.window > 1:
                lack = f"window of {widest.window} frames with a face at {self.frame_rate:g} fps"
            self.notices.append(
                f"{len(lost)} takes, such as {lost[0]}, have no {lack}. Nothing is learned from "
                "them, and they count in no figure per frame."
            )
        return measured

    def _tell_of_shared_people(self, shared: set[str], tested: set[str]) -> None:
        if shared:
            self.caveats.append(
                f"The sets have people in common, as asked: {len(shared)} of the {len(tested)} "
                "tested also stand behind the model or its threshold. Expect higher errors on "
                "new people."
            )

    def _divided(self, methods: Sequence[Method], needs_test: bool) -> list[Take]:
        takes = self._takes_for(methods)
        with naming(self.source):
            takes = divided(takes, needs_test, self.division.may_share)
        known = {take.person for take in takes if take.split != TEST}
        tested = {take.person for take in takes if take.split == TEST}
        self._tell_of_shared_people(known & tested, tested)
        if len(known) < FEW_PEOPLE:
            self.notices.append(
                f"Only {len(known)} people stand behind the model and its threshold: "
                f"it may have learned their looks instead of the attack's."
            )
        if self._refits:
            self.notices.append(
                "The threshold comes from a model fitted without the development people. The "
                "model that is tested was then fitted on all of the training sessions."
            )
        return takes

    def _report(
        self,
        rows: Sequence[Method],
        figures: Sequence[Figure],
        outcomes: Sequence[scoring.Outcome],
        measured: Sequence[Measured],
    ) -> Report:
        found = "the whole picture" if self.cropped else f"tracked, min_window {self.min_window}"
        settings = {
            "data": str(self.source),
            "layout": self.layout,
            "frame_rate": self.frame_rate,
            "boxes": "the data set's" if self.dataset_boxes else found,
            "every": self.every,
            "train_sessions": ", ".join(self.division.train_sessions) or None,
            "test_sessions": ", ".join(self.division.test_sessions) or None,
        }
        for method in rows:
            if isinstance(own := method.classifier, OwnMethod):
                settings[own.name] = own.description
            if isinstance(method.features, Own):
                settings[method.features.name] = method.features.features.code.mark
        by_method = {outcome.method: outcome for outcome in outcomes}
        title = f"Spoof evaluation on {name_of(self.source)}"
        return Report(
            title, rows, figures, by_method, measured, settings, self.caveats, self.notices
        )

    def _to_compare_with(self, rows: Sequence[Method]) -> list[Method]:
        """`minifasnet`, if it is installed and there is a table that lacks it."""
        is_asked_for = any(row.pretrained for row in rows)
        if is_asked_for and self.cropped:
            raise InputError(
                f"{Pretrained.name} looks around the face, so it cannot take --cropped"
            )
        if (
            rows
            and not is_asked_for
            and not self.cropped
            and known_location(Pretrained.name).network.exists()
        ):
            try:
                return [Method(Pretrained.installed())]
            except InputError as error:
                self.notices.append(f"Not run, {Pretrained.name}: {error}.")
        return []

    def _tell_of_colorless_frames(self, method: Method, measured: Sequence[Measured]) -> None:
        judged = scoring.judged(method, measured)
        faces = sum(int((each.arrays["box_distance"] == 0).sum()) for each in judged)
        if left := faces - sum(len(method.features.vectors(each.arrays)) for each in judged):
            self.caveats.append(
                f"{method.name} leaves out {left:,} of {faces:,} faces as too colourless to judge."
            )

    def evaluate(self, rows: Sequence[Method], figures: Sequence[Figure] = ()) -> Report:
        """A method whose window the videos cannot fill is left blank, unless all are."""
        swept = [method for figure in figures for line in figure.lines.values() for method in line]
        methods = list(dict.fromkeys([*rows, *swept]))
        compared = self._to_compare_with(rows)
        measured = self._measure(self._divided(methods, needs_test=True), methods + compared)
        key, outcomes, causes = scoring.data_key(measured), [], dict[str, list[str]]()
        for method in progress(methods + compared, "fitting", unit="model"):
            try:
                outcomes.append(scoring.run_method(method, measured, self._refits, self.store, key))
            except InputError as error:
                causes.setdefault(str(error), []).append(method.name)
        failed = set(methods) - {outcome.method for outcome in outcomes}
        if len(failed) == len(methods):
            raise InputError(f"{self.source}: {next(iter(causes))}")
        for cause, names in causes.items():
            others = f" and {len(names) - 1} more" if len(names) > 1 else ""
            self.notices.append(f"Not run, {names[0]}{others}: {cause}.")
        if failed:
            self.caveats.append(f"Methods that could not be run on this data: {len(failed)}.")
        for outcome in (outcome for outcome in outcomes if outcome.method.pretrained):
            self._tell_of_colorless_frames(outcome.method, measured)
        return self._report([*rows, *compared], figures, outcomes, measured)

    def train(self, setting: LBPTop, classifier: str) -> tuple[Any, Report]:
        from faceaa_fast.liveness.spoof import ASSUMED_FRAME_RATE, make_spoof_model

        method = Method(Planes(setting), classifier)
        takes = self._divided([method], needs_test=False)
        measured = self._measure(takes, [method])
        self.frame_rate = self.frame_rate or ASSUMED_FRAME_RATE
        with naming(self.source):
            model, outcome = scoring.fit_and_judge(method, measured, self._refits)
            development = outcome.scores(DEVELOPMENT, per_video=False)
            assert development and self.frame_rate
            rates = outcome.rates()
            make_spoof_model(model, setting, self.frame_rate, rates.threshold, *development.sides)
        if rates.development_eer > POOR_EER:
            self.caveats.append(
                "This model is weak: expect it to lock on live faces and to pass attacks. "
                "Record more people, with the same rooms and lights in both classes."
            )
        seen = {name_digest(take.person) for take in takes if take.split != TEST}
        model.metadata_["subjects"] = " ".join(sorted(seen))
        return model, self._report([method], [], [outcome], measured)

    def evaluate_model(self, path: Path) -> Report:
        """At the model's own threshold and frame rate, on people that it has not met."""
        from faceaa_fast._base.model_files import load_model
        from faceaa_fast.liveness.spoof import settings_pack, spoof_record

        model = load_model(path)
        with naming(path):
            record = model.metadata_["spoof"] = spoof_record(model)
            settings_pack(model)
        method = Method(Planes(LBPTop(**record["lbp"])), type(model).__name__)
        takes = self._takes_for([method])
        takes = [replace(t, split=TEST) for t in [t for t in takes if t.split == TEST] or takes]
        tested = {take.person for take in takes}
        met = {person for person in tested if _has_met(model, person)}
        where = "the data"
        if self.division.may_share:
            self._tell_of_shared_people(met, tested)
        elif met:
            self.caveats.append(
                "Left out, as the model was made from people of the same names: "
                f"{some(distinct(met))}."
            )
            takes = [take for take in takes if take.person not in met]
            where = "apart from the people that the model has met, the data"
        with naming(self.source):
            check_classes(takes, where)
        self.frame_rate = float(record["frame_rate"])
        measured = self._measure(takes, [method])
        with naming(self.source):
            outcome = scoring.judge(method, model, measured, float(record["threshold"]))
        return self._report([method], [], [outcome], measured)
