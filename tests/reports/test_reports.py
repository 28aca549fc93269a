import base64
import csv
import json
import re
from xml.etree import ElementTree

import numpy as np

from faceaa_fast.reports import page, plots, tables

HOSTILE = "<script>$x$ & \x1b[2J"


def test_text_stays_text_in_csv(tmp_path):
    names = ["=1+1", " @SUM(A1)", "-2", "007", 'Zoë, "Z"']
    tables.write_csv(tmp_path / "t.csv", ["+name", "x"], [[name, -0.5] for name in names])
    with (tmp_path / "t.csv").open(encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)
    assert header == ["'+name", "x"]
    assert rows == [[name, -0.5] for name in ["'=1+1", "' @SUM(A1)", "'-2", *names[3:]]]


def test_json_is_strict(tmp_path):
    tables.write_json(tmp_path / "t.json", {"a": np.array([1, np.nan]), "b": (np.inf, np.int8(2))})
    assert json.loads((tmp_path / "t.json").read_text()) == {"a": [1, None], "b": [None, 2]}


def test_the_terminal_table_is_aligned_and_holds_no_control_codes():
    rows = [["\x1b[2J", tables.percent(0.5, (0.25, 1))], ["b", tables.percent(np.nan)]]
    assert tables.terminal_text(tables.Table("T", ["who", "%"], rows)).splitlines() == [
        "T",
        "who       %",
        "----  -----",
        "?[2J  50.00",
        "b         -",
    ]


def test_the_page_escapes_text_and_fetches_nothing(tmp_path):
    table = tables.Table(HOSTILE, [HOSTILE], [[tables.Cell(HOSTILE, HOSTILE)]], HOSTILE)
    plot = plots.line_plot(HOSTILE, {HOSTILE: ([0, 1], [0, 1])})
    section = page.Section(HOSTILE, [HOSTILE, table, plot])
    page.write_page(tmp_path / "r.html", HOSTILE, [section], {HOSTILE: HOSTILE}, HOSTILE, [HOSTILE])
    html = (tmp_path / "r.html").read_text("utf-8")
    assert "<script" not in html
    assert "&lt;script&gt;" in html
    assert f"<dd>{np.__version__}</dd>" in html
    (picture,) = re.findall(r'(?:src|href)="([^#"]*?)"', html)
    svg = ElementTree.fromstring(
        base64.b64decode(picture.removeprefix("data:image/svg+xml;base64,"))
    )
    assert "<script>$x$ & ?[2J" in "".join(svg.itertext())
