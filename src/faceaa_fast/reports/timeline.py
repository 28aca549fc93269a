"""The page of `faceaa watch --report`: trust over time, and why it locked. It holds no frame."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from faceaa_fast._base.files import StrPath
from faceaa_fast._core import VERIFYING_EVIDENCE
from faceaa_fast.decision import Decision
from faceaa_fast.reports.page import Section, write_page
from faceaa_fast.reports.plots import COLORS, draw
from faceaa_fast.reports.tables import Table, number

STATE_COLORS = {"owner": "#44aa77", "unsure": "#ddaa33", "absent": "#aab0b8", "locked": "#bb3344"}
WHY_LOCKED = {
    "stranger": "the evidence that the face was not the owner's added up to the limit",
    "spoof": "the face showed no sign of life in time, or the spoof model took it for an attack",
    "absent": "no face was in view, and the time since the owner was last recognised ran out",
    "unverified": "a face was in view, but it was not recognised as the owner's in time",
    "camera": "no new frames came, and the time since the owner was last recognised ran out",
}
DRAWN_POINTS = 1000  # about one to a pixel
LISTED_CHANGES = 200


def _extremes(times: Any, values: Any) -> tuple[Any, Any]:
    """The least and the greatest of each stretch, so that a long session keeps its spikes."""
    if len(times) <= 2 * DRAWN_POINTS:
        return times, values
    starts = np.linspace(0, len(times), DRAWN_POINTS, endpoint=False).astype(int)
    both = [np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)]
    return times[starts].repeat(2), np.transpose(both).ravel()


def _paint(
    decisions: Sequence[Decision], changes: Sequence[Decision], threshold: float, figure: Any
) -> None:
    times, evidence, suspicion, deadlines = np.array(
        [(d.time, d.evidence, d.suspicion, d.deadline) for d in decisions], np.float64
    ).T
    deadlines[[decision.reason == "stranger" for decision in decisions]] = np.nan
    band, *panels = figure.subplots(4, sharex=True, height_ratios=[1, 4, 4, 4])
    end = times[-1] + 0.02 * (times[-1] - times[0] or 1)  # so that a closing lock shows
    edges = [*(change.time for change in changes), end]
    for state, color in STATE_COLORS.items():
        spans = [
            (edges[i], edges[i + 1] - edges[i]) for i, c in enumerate(changes) if c.state == state
        ]
        band.broken_barh(spans, (0, 1), facecolor=color, label=state)
    band.set(xlim=(times[0], end), ylim=(0, 1))
    band.set_axis_off()
    figure.legend(loc="outside upper right", ncols=len(STATE_COLORS))
    series = {
        "evidence\n(log ratio)": evidence,
        "trust\n(locks at 0)": 1 - suspicion,
        "seconds left\n(locks at 0)": np.maximum(deadlines - times, 0),
    }
    for axes, (label, values) in zip(panels, series.items(), strict=True):
        axes.plot(*_extremes(times, values), color=COLORS[0], marker="." * (len(times) < 30))
        axes.axhline(threshold if axes is panels[0] else 0, color="#57606a", linewidth=0.8)
        axes.set_ylabel(label)
        for lock in [change for change in changes if change.state == "locked"][:LISTED_CHANGES]:
            axes.axvline(lock.time, color=STATE_COLORS["locked"], linestyle="--", linewidth=1)
    doubtful = threshold - VERIFYING_EVIDENCE, threshold + VERIFYING_EVIDENCE
    panels[0].axhspan(*doubtful, color="#57606a", alpha=0.15, linewidth=0)
    panels[1].set_ylim(-0.05, 1.05)
    panels[-1].set_xlabel("time (s)")
    figure.align_ylabels()


def _verdict(decisions: Sequence[Decision], changes: Sequence[Decision]) -> tuple[str, str]:
    """The page's title, and the sentences under it."""
    last, locks = decisions[-1], [change for change in changes if change.state == "locked"]
    if not locks:
        ending = f"It ended in the state “{last.state}” at {last.time:.1f} s"
        return "Not locked", f"{ending}; with nothing more seen, it locks at {last.deadline:.1f} s."
    lock = locks[-1]
    trusted = [d.time for d in decisions if d.state == "owner" and d.time <= lock.time]
    before = (
        f"The state was last “owner” at {trusted[-1]:.1f} s."
        if trusted
        else "The state never reached “owner”."
    )
    count = f" This is the last of {len(locks)} locks." if len(locks) > 1 else ""
    return (
        f"Locked at {lock.time:.1f} s: {lock.reason}",
        f"It locked because {WHY_LOCKED[str(lock.reason)]}. {before}{count}",
    )


def write_timeline(
    path: StrPath, decisions: Iterable[Decision], source: StrPath, threshold: float = 0.0
) -> None:
    """`decisions` and `threshold` are a session's; `source` names what it watched."""
    decisions = list(decisions)
    if not decisions:
        write_page(path, "Nothing was watched", [], {"source": source})
        return
    changes = [next(run) for _, run in groupby(decisions, lambda d: (d.state, d.reason))]
    checked = sorted({check for decision in decisions for check in decision.checked})
    notices = []
    if "life" not in checked and "spoof" not in checked:
        notices.append("Liveness was not checked: a photo of the owner would pass.")
    if crowded := sum(decision.others > 0 for decision in decisions):
        notices.append(f"Other faces were in view at {crowded} of {len(decisions)} decisions.")
    plot = draw(
        "Trust over time",
        partial(_paint, decisions, changes, threshold),
        "Evidence is the log-likelihood ratio of owner against stranger; a gap means no face. "
        "Its line is the threshold. Evidence under the grey band wears trust down, and only "
        "evidence above it renews the seconds left.",
        inches=(10, 5.4),
    )
    table = Table(
        "Changes of state",
        ["state", "reason", "from (s)"],
        [[str(c.state), str(c.reason or ""), number(c.time)] for c in changes[-LISTED_CHANGES:]],
        f"The last {LISTED_CHANGES} of {len(changes)}." if len(changes) > LISTED_CHANGES else "",
        label_columns=2,
    )
    title, summary = _verdict(decisions, changes)
    settings = {"source": source, "checked": ", ".join(checked) or "nothing"}
    write_page(path, title, [Section("Timeline", [plot, table])], settings, summary, notices)
