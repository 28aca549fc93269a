"""One self-contained HTML page: no script, and nothing fetched."""

import base64
import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from faceaa_fast import _core
from faceaa_fast._base.files import StrPath, write_atomically
from faceaa_fast.reports.plots import Plot
from faceaa_fast.reports.tables import Table

LIBRARIES = ["faceaa-fast", "numpy", "scipy", "scikit-learn", "av", "onnxruntime"]


@dataclass(frozen=True)
class Section:
    """Paragraphs, tables and plots in order. Plots that follow each other share a row."""

    title: str
    parts: Sequence[str | Table | Plot]


@dataclass(frozen=True)
class Headline:
    """One figure of the answer, in large type."""

    label: str
    value: str
    remark: str

    def __str__(self) -> str:
        return f"{self.label}: {self.value}; {self.remark}"


def left_out(counts: Mapping[str, int]) -> list[str]:
    """One line for all that a run could not use, or none."""
    listed = "; ".join(f"{what} ({count:,})" for what, count in counts.items() if count)
    return [f"Left out: {listed}."] if listed else []


def versions() -> dict[str, str]:
    import cv2

    installed = {
        name: found.version for name in LIBRARIES for found in metadata.distributions(name=name)
    }
    return installed | {
        "opencv": cv2.__version__,
        "python": platform.python_version(),
        "machine": f"{platform.system()} {platform.machine()}, {_core.instruction_set()}",
    }


def write_page(
    path: StrPath,
    title: str,
    sections: Sequence[Section],
    settings: Mapping[str, Any],
    summary: str = "",
    notices: Sequence[str] = (),
    *,
    headlines: Sequence[Headline] = (),
    notes: Sequence[str] = (),
) -> None:
    """The page leads with the `headlines` and the `summary`. `notices` change what those mean, and
    share one box under them. `notes`, the settings and the versions close the page."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    html = environment.get_template("page.html.jinja").render(
        title=title,
        summary=summary,
        notices=notices,
        headlines=headlines,
        notes=notes,
        sections=sections,
        facts={"Settings": settings, "Versions": versions()},
    )
    write_atomically(path, html.encode(errors="replace"))
