"""Tables 1 to 3 and the authentication figures, as parts of a report."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from faceaa_fast.evaluation.datasets.names import some
from faceaa_fast.evaluation.identification import paper
from faceaa_fast.evaluation.identification.trials import (
    STRICT_FAR,
    Identification,
    Outcome,
    authentication,
    recognition_rate,
)
from faceaa_fast.evaluation.metrics import Estimate
from faceaa_fast.evaluation.protocols import TITLES, Trial
from faceaa_fast.reports import plots
from faceaa_fast.reports.page import Headline, Section
from faceaa_fast.reports.tables import MISSING, Cell, Table, number, percent

NAMES = {1: "protocol 1", 2: "protocol 2", 3: "same session"}
WHERE_TESTED = {1: "in another session", 2: "in another session", 3: "in the enrolled session"}
WHY_EMPTY = {
    1: "Table 1 needs test clips from a session other than the enrolled one.",
    2: "Table 2 needs enrolment in two sessions and test clips from a third.",
    3: "Table 3 needs test clips from an enrolled session.",
}
BOLD_PLACES = 3  # as in the paper


def heading(method: str) -> str:
    return paper.HEADINGS.get(method, method)


def _grouped(outcomes: Sequence[Outcome], field: str) -> dict[Any, list[Outcome]]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[getattr(outcome, field)].append(outcome)
    return dict(groups)


def _sessions(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{{{', '.join(names)}}}"


def _rate_cells(rates: Mapping[str, Estimate], methods: Sequence[str]) -> list[Cell | str]:
    values = sorted((rate.value for rate in rates.values()), reverse=True)
    ranked = len(values) > BOLD_PLACES and values[0] > values[-1]
    return [
        percent(*rates[method], strong=ranked and rates[method].value >= values[BOLD_PLACES - 1])
        if method in rates
        else MISSING
        for method in methods
    ]


def _recognition_table(
    table: int, outcomes: Sequence[Outcome], features: str, sessions: Sequence[str], quote: bool
) -> Table:
    methods = list(_grouped(outcomes, "method"))
    by_trial = _grouped(outcomes, "trial")
    quoted = {trial: row for trial, row in paper.RATES.items() if quote and trial.table == table}
    renamed = dict(zip(sessions, paper.SESSIONS, strict=True)) if len(sessions) == 3 else {}
    rows: list[list[Cell | str]] = []
    faint = []

    def add_quoted(tested: str, printed: Sequence[Mapping[str, float]], label: str = "") -> None:
        faint.append(len(rows))
        rates = [
            number(float(np.mean([row.get(method, np.nan) for row in printed])))
            for method in methods
        ]
        rows.append([f"paper {label}".strip(), tested, "", *rates])

    for trial, group in by_trial.items():
        rates = {outcome.method: recognition_rate([outcome]) for outcome in group}
        labels = [_sessions(trial.enrolled), trial.tested, str(len(group[0].clips))]
        rows.append([*labels, *_rate_cells(rates, methods)])
        if renamed and quote:
            twin = Trial(
                table, tuple(map(renamed.__getitem__, trial.enrolled)), renamed[trial.tested]
            )
            add_quoted(twin.tested, [quoted[twin]], _sessions(twin.enrolled))
    if len(by_trial) > 1:
        means = {
            method: recognition_rate(group)
            for method, group in _grouped(outcomes, "method").items()
            if len(group) == len(by_trial)
        }
        rows.append(["mean", "", "", *_rate_cells(means, methods)])
    if quote:
        add_quoted("", list(quoted.values()), "mean")
    return Table(
        f"{TITLES[table]} ({features}, % of clips identified)",
        ["enrolled", "tested", "clips", *(heading(method) for method in methods)],
        rows,
        "Rows marked “paper” are quoted from Fathy, Patel and Chellappa (2015): MEEN features "
        "on UMDAA-01, 50 people." * quote,
        label_columns=2,
        faint_rows=faint,
    )


def _authentication_parts(
    table: int, outcomes: Sequence[Outcome], features: str
) -> Iterator[Table | plots.Plot]:
    found = {
        heading(method): authentication(group)
        for method, group in _grouped(outcomes, "method").items()
    }
    which = f"{NAMES[table]} ({features})"
    yield Table(
        f"Authentication, {which}",
        ["%", *found],
        [
            ["equal error", *(percent(*f.equal_error) for f in found.values())],
            [
                f"FRR at {STRICT_FAR:.0%} FAR",
                *(percent(f.strict_frr) for f in found.values()),
            ],
            ["area under ROC", *(percent(f.area_under_roc) for f in found.values())],
        ],
    )
    curves = {name: figures.curve for name, figures in found.items()}
    yield plots.roc_plot(f"ROC, {which}", curves)
    yield plots.det_plot(f"DET, {which}", curves)
    yield plots.cmc_plot(f"CMC, {which}", {name: figures.cmc for name, figures in found.items()})


def headline(identifications: Sequence[Identification]) -> Headline:
    """The best mean of the hardest table that has rows, among the methods that fill most rows."""
    table = min(outcome.trial.table for found in identifications for outcome in found.outcomes)
    entrants = {
        (heading(method), found.features): group
        for found in identifications
        for method, group in _grouped(
            [outcome for outcome in found.outcomes if outcome.trial.table == table], "method"
        ).items()
    }
    rows = max(map(len, entrants.values()))
    rates = {
        name: recognition_rate(group) for name, group in entrants.items() if len(group) == rows
    }
    best = max(rates, key=lambda name: rates[name].value)
    level = [name for name in rates if rates[name].value == rates[best].value and name != best]
    several = len(identifications) > 1
    others = [f"{method} on {features}" if several else method for method, features in level]
    rate = percent(*rates[best])
    return Headline(
        f"{'Best method' if len(entrants) > 1 else 'Method'}: {best[0]} on {best[1]}",
        f"{rate.text}%",
        f"of {sum(len(outcome.clips) for outcome in entrants[best]):,} clips identified, "
        f"{WHERE_TESTED[table]} (Table {table})."
        + f" 95% interval {rate.remark}." * bool(rate.remark)
        + f" Level with {some(others, 3)}." * bool(others),
    )


def missing_tables(found: Identification) -> list[str]:
    filled = {outcome.trial.table for outcome in found.outcomes}
    return [why for table, why in WHY_EMPTY.items() if table not in filled]


def sections(found: Identification, sessions: Sequence[str], quote_paper: bool) -> list[Section]:
    tables = {
        n: [outcome for outcome in found.outcomes if outcome.trial.table == n] for n in TITLES
    }
    recognition = [
        _recognition_table(table, outcomes, found.features, sessions, quote_paper)
        for table, outcomes in tables.items()
        if outcomes
    ]
    claims = [
        part
        for table, outcomes in tables.items()
        if outcomes
        for part in _authentication_parts(table, outcomes, found.features)
    ]
    return [
        Section(
            f"Identification: {found.features}",
            [
                "The small figures are 95% intervals, from resampling people. Among more than "
                "three methods, the three best of each row are bold.",
                *recognition,
            ],
        ),
        Section(
            f"Authentication: {found.features}",
            [
                "Each clip claims to be each enrolled person in turn, so the impostors are people "
                "whom the recogniser knows. A table's rows are pooled under one threshold.",
                *claims,
            ],
        ),
    ]
