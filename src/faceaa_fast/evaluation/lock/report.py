"""The lock's figures, as parts of a report."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from faceaa_fast.evaluation.datasets.names import some
from faceaa_fast.evaluation.lock import figures as lock
from faceaa_fast.evaluation.lock.advice import advice
from faceaa_fast.evaluation.lock.figures import LockFigures, LockResults
from faceaa_fast.evaluation.lock.runs import TAKEOVER_SECONDS
from faceaa_fast.reports import plots
from faceaa_fast.reports.page import Headline, Section
from faceaa_fast.reports.tables import Cell, Table, number, percent

LIVENESS_OFF = "Liveness is off: these figures say nothing about photos or replays of the owner."
METHOD = (
    "An owner's test footage gives the false locks; each is followed by an unlock. In a takeover "
    "the owner is fully trusted, and then the picture cuts to another person for "
    f"{TAKEOVER_SECONDS:g} s (shorter footage is repeated). Unlocked for all that time counts "
    "as never locked."
)
REPLAY = (
    "Each recording is observed once, and a session's own rule is replayed on it at each "
    "threshold. The tables below cover everyone, including the people who chose a threshold."
)
COLUMNS = ["threshold", "false locks", "per hour", "median s", "95th centile s", "never locked %"]


def _table(title: str, rows: Sequence[LockFigures], note: str = "") -> Table:
    def cells(row: LockFigures) -> list[Cell | str]:
        default = " (default)" * (row.threshold == lock.DEFAULT_THRESHOLD)
        return [
            Cell(f"{row.threshold:g}{default}", strong=bool(default)),
            str(row.false_locks),
            number(*row.false_locks_per_hour, digits=1),
            number(*row.median_seconds),
            number(*row.centile_95_seconds),
            percent(*row.never_locked),
        ]

    counts = f"{rows[0].owner_minutes:.1f} owner minutes and {rows[0].takeovers} takeovers."
    return Table(title, COLUMNS, [cells(row) for row in rows], f"{counts} {note}".strip())


def _trade_off(title: str, rows: Sequence[LockFigures]) -> plots.Plot:
    per_hour, median, slow, never = np.array(
        [
            [
                row.false_locks_per_hour.value,
                row.median_seconds.value,
                row.centile_95_seconds.value,
                100 * row.never_locked.value,
            ]
            for row in rows
        ]
    ).T
    default = [row.threshold for row in rows].index(lock.DEFAULT_THRESHOLD)

    def paint(figure: Any) -> None:
        delay, missed = figure.subplots(2, sharex=True, height_ratios=[3, 2])
        lines = (delay, slow, "95th centile"), (delay, median, "median"), (missed, never, None)
        for (axes, values, label), color in zip(lines, plots.COLORS, strict=False):
            shown = np.where(np.isfinite(values), values, np.nan)
            axes.plot(per_hour, shown, ".-", color=color, label=label, clip_on=False)
            axes.plot(per_hour[default], shown[default], "ko", fillstyle="none", clip_on=False)
        delay.set(ylabel="seconds to lock", ylim=(0, None))
        delay.legend()
        missed.set(ylabel="never locked (%)", ylim=(0, max(1, 1.1 * never.max())))
        missed.set(
            xlabel="false locks per hour", xlim=np.array([-0.03, 1.05]) * max(1, per_hour.max())
        )
        figure.align_ylabels()

    return plots.draw(title, paint, "A point for each threshold; the ring marks the default.")


def headlines(results: LockResults) -> list[Headline]:
    """The two error rates at the default threshold, which no figure of this study has chosen."""
    rows = [row for row in results.held_out if row.threshold == lock.DEFAULT_THRESHOLD]
    if not rows:
        return []
    row, which = rows[0], f"{results.features}, default threshold"
    median = row.median_seconds.value
    return [
        Headline(
            "False locks of the owner",
            f"{row.false_locks_per_hour.value:.1f} an hour",
            f"{row.false_locks} in {row.owner_minutes:.1f} minutes ({which}).",
        ),
        Headline(
            "Takeovers never locked",
            f"{row.never_locked.value:.1%}",
            f"{round(row.never_locked.value * row.takeovers)} of {row.takeovers} ({which})."
            + f" Half locked within {median:.1f} s." * bool(np.isfinite(median)),
        ),
    ]


def section(results: LockResults) -> Section:
    title = f"As a lock: {results.features}"
    if not results.sweeps:
        return Section(title, [advice(results)])
    parts: list[str | Table | plots.Plot] = [LIVENESS_OFF, METHOD]
    which = f"{results.features}, liveness off"
    if results.held_out:
        found = results.suggestion
        heading = f"The {len(found.reported_on)} held-out people" if found else "Everyone"
        parts.append(_table(f"{heading} ({which})", results.held_out, advice(results)))
    parts.append(REPLAY)
    for name, rows in results.sweeps.items():
        error = percent(*results.frame_errors[name])
        interval = f" ({error.remark})" if error.remark else ""
        note = f"Equal error on single frames: {error.text}%{interval}."
        parts.append(_table(f"Everyone, tested in {name} ({which})", rows, note))
    parts += [
        _trade_off(f"Takeovers against false locks, {name}", rows)
        for name, rows in results.sweeps.items()
    ]
    return Section(title, parts)


def notices(results: LockResults) -> list[str]:
    if not results.refused:
        return []
    return [
        f"The lock's figures leave out the owners whose footage `faceaa enroll` refuses: "
        f"{some(results.refused)}."
    ]
