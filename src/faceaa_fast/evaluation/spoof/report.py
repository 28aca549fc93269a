"""The tables, plots and files of a spoof evaluation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from faceaa_fast._base.files import StrPath, write_atomically
from faceaa_fast._core import LBP_MIN_FACE
from faceaa_fast.evaluation import metrics
from faceaa_fast.evaluation.spoof.features import Planes
from faceaa_fast.evaluation.spoof.measuring import Measured
from faceaa_fast.evaluation.spoof.presets import PUBLISHED, RADII, Figure, Method
from faceaa_fast.evaluation.spoof.score_files import write_scores
from faceaa_fast.evaluation.spoof.scoring import Outcome, Rates
from faceaa_fast.evaluation.spoof.takes import SPLITS, TEST
from faceaa_fast.reports.folder import PAGE, replacing_results
from faceaa_fast.reports.page import Headline, Section, versions, write_page
from faceaa_fast.reports.plots import Plot, det_plot, line_plot
from faceaa_fast.reports.tables import Cell, Table, number, percent, write_csv

LEVELS = {"frame": False, "video": True}
RATE_COLUMNS = ["development_eer", "eer", "hter", "far", "bpcer"]
RADIUS_AXIS = {"xlabel": "largest radius in time (frames)", "xticks": list(RADII)}
CURVE_POINTS = 400


@dataclass(frozen=True)
class Report:
    """`tables` has the figures, `answer` their gist, and `write` makes the folder of results."""

    title: str
    rows: Sequence[Method]
    figures: Sequence[Figure]
    outcomes: Mapping[Method, Outcome]  # lacks the methods that the data could not support
    measured: Sequence[Measured]
    settings: Mapping[str, Any]
    caveats: Sequence[str]  # what changes the meaning of the answer
    notes: Sequence[str]

    @property
    def notices(self) -> list[str]:
        return [*self.notes, *self.caveats]

    @cached_property
    def rates(self) -> dict[str, dict[Method, Rates]]:
        return {
            level: {method: outcome.rates(per_video) for method, outcome in self.outcomes.items()}
            for level, per_video in LEVELS.items()
        }

    @cached_property
    def kinds(self) -> list[str]:
        takes = (each.take for each in self.measured)
        return sorted({take.kind for take in takes if take.split == TEST and not take.live})

    @cached_property
    def _unit(self) -> str:
        """What to call a take."""
        return "take" if any(each.take.still for each in self.measured) else "video"

    @cached_property
    def _shown_levels(self) -> list[str]:
        """Where every take is one photo, both levels say the same."""
        return list(LEVELS)[: 1 + any(each.frames > 1 for each in self.measured)]

    @cached_property
    def headlines(self) -> list[Headline]:
        """Of the method with the least development error, so that the test set chooses nothing."""
        by_method = self.rates["frame"]
        best = min(by_method, key=lambda m: (by_method[m].development_eer, m not in self.rows))
        rates, test = by_method[best], self.outcomes[best].scores(TEST, per_video=False)
        label = f"{'Best method' if len(by_method) > 1 else 'Method'}: {best.name}"
        if test is None:
            value = f"{percent(rates.development_eer).text}% EER"
            return [Headline(label, value, "per frame, on the people who set its threshold.")]
        hter = percent(rates.hter, rates.hter_interval)
        remark = "per frame of the test set." + f" 95% interval {hter.remark}." * bool(hter.remark)
        remark += " Chosen by its development EER." * (len(by_method) > 1)
        live, attacks = (side.size for side in test.sides)
        return [
            Headline(label, f"{hter.text}% HTER", remark),
            *(
                Headline(
                    name, f"{percent(share).text}%", f"{round(share * of):,} of {of:,} frames."
                )
                for name, share, of in [
                    ("Attacks accepted", rates.far, attacks),
                    ("Live faces refused", rates.bpcer, live),
                ]
            ),
        ]

    @property
    def answer(self) -> list[str]:
        return list(map(str, self.headlines))

    @property
    def _run_rows(self) -> list[Method]:
        return [method for method in self.rows if method in self.outcomes]

    def _named(self, level: str) -> str:
        return self._unit if LEVELS[level] else level

    def _rates(self, level: str, method: Method) -> Rates:
        return self.rates[level].get(method, Rates(np.nan))

    def _unscored_videos(self, method: Method) -> str:
        outcome = self.outcomes.get(method)
        return str(sum(not scores.size for scores in outcome.frame_scores)) if outcome else "-"

    def data_table(self) -> Table:
        rows = []
        for split in SPLITS:
            for live in (True, False):
                group = [m for m in self.measured if (m.take.split, m.take.live) == (split, live)]
                counts = [
                    len({each.take.person for each in group}),
                    len(group),
                    sum(each.frames for each in group),
                    sum(each.frames_without_face for each in group),
                    sum(each.frames_without_face == each.frames for each in group),
                ]
                if group:
                    rows.append([split, "live" if live else "attack", *map(str, counts)])
        columns = [
            "set",
            "class",
            "people",
            f"{self._unit}s",
            "frames",
            "frames, no face",
            f"{self._unit}s, no face",
        ]
        note = f"A face under {LBP_MIN_FACE} pixels a side counts as missed."
        return Table("Data", columns, rows, note, label_columns=2)

    def error_table(self, level: str) -> Table:
        columns = ["method", "dev EER", "test EER", "test HTER", "APCER, worst", "BPCER"]
        published = level == "frame" and any(method in PUBLISHED for method in self.rows)
        columns += ["paper, dev", "paper, test"] if published else []
        columns += ["not scored"] if level == "video" else []
        rows = []
        for method in self._run_rows:
            rates = self._rates(level, method)
            worst = max((share for _, share in rates.apcer), default=np.nan)
            row: list[Cell | str] = [
                method.name,
                percent(rates.development_eer),
                percent(rates.eer),
            ]
            row += [
                percent(rates.hter, rates.hter_interval, True),
                percent(worst),
                percent(rates.bpcer),
            ]
            row += map(number, PUBLISHED.get(method, (np.nan, np.nan))) if published else []
            rows.append(row + ([self._unscored_videos(method)] if level == "video" else []))
        note = "The threshold is that of the development set's EER. Intervals are 95%, over people."
        if published:
            note += " The paper's figures are quoted, and are for the real Replay-Attack."
        if level == "video":
            note += (
                f" A {self._unit} scores the mean of its frames; one with none counts as refused."
            )
        return Table(f"Error per {self._named(level)} (%)", columns, rows, note)

    def attack_table(self, level: str) -> Table:
        shares = {method: dict(self._rates(level, method).apcer) for method in self.rows}
        rows: list[list[Cell | str]] = [
            [method.name, *(percent(shares[method].get(kind, np.nan)) for kind in self.kinds)]
            for method in self._run_rows
        ]
        return Table(
            f"Attacks accepted (APCER) per {self._named(level)} (%)", ["method", *self.kinds], rows
        )

    def _sweep(self, figure: Figure) -> dict[str, list[float]]:
        return {
            name: [100 * self._rates("frame", method).hter for method in methods]
            for name, methods in figure.lines.items()
        }

    def figure_table(self, figure: Figure) -> Table:
        rows: list[list[Cell | str]] = [
            [name, *map(number, errors)] for name, errors in self._sweep(figure).items()
        ]
        columns = ["test HTER (%)", *(f"Rt {radius}" for radius in RADII)]
        return Table(figure.title, columns, rows, figure.note)

    def figure_plots(self, figure: Figure) -> Iterator[Plot]:
        lines = {name: (RADII, errors) for name, errors in self._sweep(figure).items()}
        yield line_plot(
            figure.title, lines, "", "o", ylabel="test HTER (%)", ylim=(0, None), **RADIUS_AXIS
        )
        if figure.with_sizes:
            sizes = {
                name: (
                    RADII,
                    [
                        m.features.setting.dimension
                        for m in methods
                        if isinstance(m.features, Planes)
                    ],
                )
                for name, methods in figure.lines.items()
            }
            yield line_plot(
                "Figure 6b: histogram size", sizes, "", "o", ylabel="bins", **RADIUS_AXIS
            )

    def row_tables(self) -> list[Table]:
        if not self.kinds:  # there is no test set
            errors = {
                method.name: [
                    percent(self._rates(level, method).development_eer) for level in LEVELS
                ]
                for method in self.rows
            }
            rows: list[list[Cell | str]] = [[name, *cells] for name, cells in errors.items()]
            note = "These people set the threshold. Test on others: faceaa spoof evaluate --model."
            return [Table("Development EER (%)", ["method", "per frame", "per video"], rows, note)]
        makers = [self.error_table, *[self.attack_table] * (len(self.kinds) > 1)]
        return [make(level) for level in self._shown_levels for make in makers] if self.rows else []

    def printed_tables(self) -> list[Table]:
        return [*self.row_tables(), *map(self.figure_table, self.figures), self.data_table()]

    def _det_plots(self) -> Iterator[Plot]:
        curves = {
            method.name.removeprefix("LBP-TOP "): metrics.error_curve(*scores.sides, CURVE_POINTS)
            for method in self.rows
            if method in self.outcomes and (scores := self.outcomes[method].scores(TEST, False))
        }
        if curves:
            yield det_plot("DET: test frames", curves)

    @cached_property
    def tables(self) -> dict[str, list[dict[str, Any]]]:
        """`results`: a row for each method, per frame and per video, for `pandas.DataFrame`."""
        results = [
            {"method": method.name, "per": level, **asdict(rates), "apcer": dict(rates.apcer)}
            for level, by_method in self.rates.items()
            for method, rates in by_method.items()
        ]
        return {"results": results}

    def _write_rates(self, folder: Path) -> None:
        columns = ["method", "per", "threshold", *RATE_COLUMNS]
        write_csv(
            folder / "results.csv",
            [*columns, *(f"apcer {kind}" for kind in self.kinds)],
            (
                [*(row[name] for name in columns), *map(row["apcer"].get, self.kinds)]
                for row in self.tables["results"]
            ),
        )

    def write(self, folder: StrPath) -> None:
        """The report, the plots, the rates and the scores, in place of an earlier run's."""
        sweeps: list[Table | Plot] = []
        for figure in self.figures:
            sweeps += [*self.figure_plots(figure), self.figure_table(figure)]
        sections = [
            Section("Results", [*self.row_tables(), *self._det_plots()]),
            Section("Sweeps", sweeps),
            Section("Data", [self.data_table()]),
        ]
        summary = {
            "answer": self.answer,
            "settings": self.settings,
            "versions": versions(),
            "notices": self.notices,
            **self.tables,
        }
        with replacing_results(folder, summary) as staging:
            self._write_rates(staging)
            write_scores(staging, self.outcomes, self._run_rows or [*self.outcomes], self.measured)
            for plot in (p for each in sections for p in each.parts if isinstance(p, Plot)):
                name = plot.title.partition(":")[0].lower().replace(" ", "")
                write_atomically(staging / f"{name}.svg", plot.svg)
            write_page(
                staging / PAGE,
                self.title,
                [section for section in sections if section.parts],
                {k.replace("_", " "): v for k, v in self.settings.items() if v is not None},
                notices=self.caveats,
                headlines=self.headlines,
                notes=self.notes,
            )
