"""What `faceaa evaluate` leaves behind: the report, and the figures and scores as CSV and JSON."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from faceaa_fast._base.files import StrPath
from faceaa_fast.evaluation.identification import report as identification_report
from faceaa_fast.evaluation.identification.trials import (
    Identification,
    Outcome,
    authentication,
    recognition_rate,
)
from faceaa_fast.evaluation.lock import advice
from faceaa_fast.evaluation.lock import report as lock_report
from faceaa_fast.evaluation.lock.figures import LockFigures, LockResults
from faceaa_fast.evaluation.metrics import Estimate
from faceaa_fast.evaluation.study import NO_FACE_HINT, Study
from faceaa_fast.reports.folder import PAGE, replacing_results
from faceaa_fast.reports.page import Headline, Section, left_out, versions, write_page
from faceaa_fast.reports.tables import Table, write_csv, write_json

MANY_EMPTY_CLIPS = 0.25  # past this share the settings are a likelier cause than the footage
NO_LOCK = "The lock was not measured in this run."

Record = dict[str, Any]


def _flat(figures: Mapping[str, Any]) -> Record:
    """Each estimate as three numbers: NAME, NAME_low and NAME_high."""
    record: Record = {}
    for name, value in figures.items():
        if isinstance(value, Estimate):
            low, high = value.interval
            record |= {name: value.value, f"{name}_low": low, f"{name}_high": high}
        else:
            record[name] = value
    return record


def _labels(features: str, outcome: Outcome) -> Record:
    return {
        "features": features,
        "table": outcome.trial.table,
        "enrolled": " + ".join(outcome.trial.enrolled),
        "tested": outcome.trial.tested,
        "method": outcome.method,
    }


def _clip_records(outcome: Outcome) -> Iterator[Record]:
    # Through text, so that float32 scores keep their 8 digits and do not grow to 17.
    scores = outcome.scores.astype(np.float32).astype(str).astype(np.float64)
    for clip, row, best in zip(outcome.clips, scores, outcome.scores.argmax(axis=1), strict=True):
        yield {
            "path": clip.recording.name,
            "start_seconds": clip.start_seconds,
            "faces": clip.end - clip.first,
            "subject": clip.recording.subject,
            "predicted": outcome.people[best],
            "scores": row,
        }


@dataclass(frozen=True)
class Results:
    """`tables` has the figures, `answer` their gist, and `write` makes the folder of results."""

    study: Study
    identifications: Sequence[Identification]
    locks: Sequence[LockResults]
    settings: Mapping[str, Any]
    given_notices: Sequence[str]
    quote_paper: bool = False
    note: str | None = None

    @property
    def outcomes(self) -> list[tuple[str, Outcome]]:
        return [(found.features, o) for found in self.identifications for o in found.outcomes]

    @cached_property
    def counts(self) -> list[Record]:
        """Of the footage, for each kind of features and each session."""
        records = []
        for found in self.identifications:
            _, subjects, sessions = self.study.enrolment(found.features)
            for session in self.study.sessions:
                clips = [clip for clip in found.clips if clip.recording.session == session]
                records.append(
                    {
                        "features": found.features,
                        "session": session,
                        "people_enrolled": np.unique(subjects[sessions == session]).size,
                        "faces_enrolled": int((sessions == session).sum()),
                        "test_clips": len(clips),
                        "clips_with_no_face": sum(clip.end == clip.first for clip in clips),
                        "test_faces": sum(clip.end - clip.first for clip in clips),
                    }
                )
        return records

    @property
    def notices(self) -> list[str]:
        notices = [*filter(None, [self.note]), *self.given_notices, *self.study.notices]
        for found in self.identifications:
            empty = sum(clip.end == clip.first for clip in found.clips)
            if empty > MANY_EMPTY_CLIPS * len(found.clips):
                notices.append(
                    f"{found.features}: {empty} of {len(found.clips)} clips have no face; "
                    f"{NO_FACE_HINT}."
                )
            notices += [f"{found.features}: {notice}" for notice in found.notices]
            notices += identification_report.missing_tables(found)
        notices += [notice for results in self.locks for notice in lock_report.notices(results)]
        return list(dict.fromkeys(notices))

    @cached_property
    def headlines(self) -> list[Headline]:
        locks = [line for results in self.locks for line in lock_report.headlines(results)]
        return [identification_report.headline(self.identifications), *locks]

    @property
    def _lock_advice(self) -> list[str]:
        return [advice.advice(results) for results in self.locks] or [NO_LOCK]

    @property
    def _caveats(self) -> list[str]:
        """What changes the meaning of the answer, in a line or two. The notes have the causes."""
        empty = [sum(c.end == c.first for c in found.clips) for found in self.identifications]
        failed = {method for found in self.identifications for method in found.failed}
        counts = {
            "files that could not be read": len({p.name for p in self.study.problems if p.skipped}),
            "clips with no face": max(empty),
            "methods that could not be fitted": len(failed),
            "enrolments that the lock refuses": len({n for r in self.locks for n in r.refused}),
        }
        return [*filter(None, [self.note]), *left_out(counts), lock_report.LIVENESS_OFF]

    @property
    def answer(self) -> list[str]:
        """The best method and its rate, the lock's two error rates, and the threshold to use."""
        return [*map(str, self.headlines), *self._lock_advice]

    @cached_property
    def tables(self) -> dict[str, list[Record]]:
        """`rates`, `lock` and `footage`, each a list of rows as `pandas.DataFrame` takes it."""
        rates, locks = list(self._rate_records()), list(self._lock_records())
        return {"rates": rates, "lock": locks, "footage": self.counts}

    def _footage(self) -> Section:
        parts = [
            Table(
                "Faces and clips",
                [name.replace("_", " ") for name in self.counts[0]],
                [list(map(str, record.values())) for record in self.counts],
                "Clips with no face are left out of the recognisers' figures, as in the paper.",
                label_columns=2,
            )
        ]
        if self.study.problems:
            rows = [
                [name, "skipped" if skipped else "read in part", cause]
                for name, cause, skipped in self.study.problems
            ]
            parts.append(Table("Bad files", ["path", "use", "cause"], rows, label_columns=3))
        return Section("Footage", parts)

    @cached_property
    def sections(self) -> list[Section]:
        sections = []
        for found in self.identifications:
            sections += identification_report.sections(found, self.study.sessions, self.quote_paper)
        return (
            sections + [lock_report.section(results) for results in self.locks] + [self._footage()]
        )

    def _rate_records(self) -> Iterator[Record]:
        for features, outcome in self.outcomes:
            yield _labels(features, outcome) | _flat(
                {
                    "people": len(outcome.people),
                    "clips": len(outcome.clips),
                    "correct": int(outcome.correct.sum()),
                    "rate": recognition_rate([outcome]),
                    "equal_error": authentication([outcome]).equal_error,
                }
            )

    def _lock_records(self) -> Iterator[Record]:
        for results in self.locks:
            groups: dict[str, Sequence[LockFigures]] = {
                **results.sweeps,
                "held out": results.held_out,
            }
            for name, rows in groups.items():
                labels = {"features": results.features, "liveness": "off", "tested": name}
                source = {"source": "replay" if name in results.sweeps else "sessions"}
                yield from (labels | _flat(row._asdict()) | source for row in rows)

    def _write_scores(self, folder: Path) -> None:
        trials: list[Record] = [
            _labels(features, o) | {"people": o.people, "clips": list(_clip_records(o))}
            for features, o in self.outcomes
        ]
        write_json(folder / "scores.json", trials)
        labels = ["features", "table", "enrolled", "tested", "method"]
        facts = ["path", "start_seconds", "faces", "subject", "predicted"]
        everyone = self.study.subjects

        def rows() -> Iterator[list[Any]]:
            for trial in trials:
                for clip in trial["clips"]:
                    scores = dict(zip(trial["people"], clip["scores"].tolist(), strict=True))
                    yield [
                        *map(trial.get, labels),
                        *map(clip.get, facts),
                        *map(scores.get, everyone),
                    ]

        columns = [*labels, *facts, *(f"score {person}" for person in everyone)]
        write_csv(folder / "scores.csv", columns, rows())

    def write(self, folder: StrPath) -> None:
        """The report, the tables and the scores, in place of an earlier run's."""
        suggested = {results.features: advice.suggestion(results) for results in self.locks}
        summary = {
            "answer": self.answer,
            "settings": self.settings,
            "versions": versions(),
            "notices": self.notices,
            "bad_files": [problem._asdict() for problem in self.study.problems],
            "suggestions": {name: found._asdict() for name, found in suggested.items() if found},
            **self.tables,
        }
        with replacing_results(folder, summary) as staging:
            for name in ("rates", "lock"):
                records = self.tables[name]
                columns = list(records[0]) if records else ["features"]
                write_csv(staging / f"{name}.csv", columns, [list(r.values()) for r in records])
            self._write_scores(staging)
            write_page(
                staging / PAGE,
                f"Face authentication on {self.settings['manifest']}",
                self.sections,
                {k.replace("_", " "): v for k, v in self.settings.items() if v is not None},
                " ".join(self._lock_advice),
                self._caveats,
                headlines=self.headlines,
                notes=[notice for notice in self.notices if notice != self.note],
            )
