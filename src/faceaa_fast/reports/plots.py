"""Plots as SVG, in one style. Matplotlib is loaded at the first plot."""

import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike

from faceaa_fast.reports.tables import printable

# Paul Tol's muted scheme, which colour-blind readers can tell apart; dashes help in print.
COLORS = ["#332288", "#cc6677", "#117733", "#ddaa33", "#66aadd",
           "#882255", "#44aa99", "#999933", "#aa4499"]  # fmt: skip
DASHES = ["-", "--", "-."]
STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",  # the browser draws the text, in any script
    "svg.hashsalt": "faceaa",
    "text.parse_math": False,
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "legend.fontsize": 8,
    "lines.linewidth": 1.4,
}
SHORT_NAME = 5  # letters; such a legend fits under a plot, and three plots share a row
DET_TICKS_PERCENT = [0.1, 1, 5, 20, 50, 80]

Lines = Mapping[str, tuple[ArrayLike, ArrayLike]]


class Curve(Protocol):
    """The rates of false accepts and of false rejects, at rising thresholds."""

    @property
    def far(self) -> Any: ...
    @property
    def frr(self) -> Any: ...


@dataclass(frozen=True)
class Plot:
    title: str
    svg: bytes
    note: str = ""
    sixths: int = 3  # of the page's width


def draw(
    title: str,
    paint: Callable[[Any], None],
    note: str = "",
    inches: tuple[float, float] = (5.2, 3.5),
    layout: Literal["constrained"] | None = "constrained",
) -> Plot:
    """Calls `paint` with an empty Matplotlib figure. The page is about 10 inches wide."""
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(inches, layout=layout)
        paint(figure)
        svg = io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return Plot(
        title, svg.getvalue(), note, sixths=6 if inches[0] > 7 else 3 if inches[0] > 4 else 2
    )


def line_plot(
    title: str, lines: Lines, note: str = "", marker: str = "", **axes_settings: Any
) -> Plot:
    """Named (x, y) lines. The settings go to `Axes.set`: xlabel, ylim, xscale and so on."""

    def paint(figure: Any) -> None:
        # Margins that are known beforehand spare a second drawing, which is half the time.
        below = 0.15 + 0.045 * -(-len(lines) // 3)
        axes = figure.add_axes((0.17, below, 0.79, 0.98 - below)) if narrow else figure.subplots()
        drawn = [
            axes.plot(
                x,
                y,
                color=COLORS[index % len(COLORS)],
                linestyle=DASHES[(index + index // len(COLORS)) % len(DASHES)],
                marker=marker,
                markersize=3.5,
            )[0]
            for index, (x, y) in enumerate(lines.values())
        ]
        axes.set(**axes_settings)
        axes.minorticks_off()
        place = "lower center" if narrow else "outside right upper"
        figure.legend(drawn, [*map(printable, lines)], loc=place, ncols=3 if narrow else 1)

    narrow = max(map(len, lines)) <= SHORT_NAME
    return draw(title, paint, note, (3.4, 3.7), None) if narrow else draw(title, paint, note)


def _ticks(axis: str, places: ArrayLike, labels: Sequence[float]) -> dict[str, Any]:
    return {f"{axis}ticks": places, f"{axis}ticklabels": [f"{label:g}" for label in labels]}


def roc_plot(title: str, curves: Mapping[str, Curve], note: str = "") -> Plot:
    ticks = [0.1, 1, 10, 100]
    return line_plot(
        title,
        {name: (np.maximum(100 * c.far, 1e-6), 100 - 100 * c.frr) for name, c in curves.items()},
        note,
        xlabel="false accepts (%)",
        ylabel="true accepts (%)",
        xscale="log",
        **_ticks("x", ticks, ticks),
        xlim=(0.05, 100),
        ylim=(0, 101),
    )


def det_plot(title: str, curves: Mapping[str, Curve], note: str = "") -> Plot:
    """Both axes are normal deviates. A rate of zero is drawn along the edge."""

    def deviates(shares: ArrayLike) -> list[float]:
        return [NormalDist().inv_cdf(share) for share in np.clip(shares, 5e-4, 1 - 5e-4).tolist()]

    places = deviates(np.divide(DET_TICKS_PERCENT, 100))
    limits = (places[0] - 0.25, places[-1] + 0.1)
    return line_plot(
        title,
        {name: (deviates(curve.far), deviates(curve.frr)) for name, curve in curves.items()},
        note,
        xlabel="false accepts (%)",
        ylabel="false rejects (%)",
        **_ticks("x", places, DET_TICKS_PERCENT),
        **_ticks("y", places, DET_TICKS_PERCENT),
        xlim=limits,
        ylim=limits,
    )


def cmc_plot(title: str, curves: Mapping[str, ArrayLike], note: str = "") -> Plot:
    last = max(np.size(curve) for curve in curves.values())
    ticks = sorted({1, *range(0, last + 1, -(-last // 10))} - {0})
    return line_plot(
        title,
        {name: (np.arange(np.size(c)) + 1, np.multiply(c, 100)) for name, c in curves.items()},
        note,
        xlabel="rank",
        ylabel="clips identified (%)",
        xticks=ticks,
        ylim=(0, 101),
    )
