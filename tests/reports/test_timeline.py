import numpy as np
import pytest

from faceaa_fast.reports.timeline import _paint, write_timeline
from faceaa_fast.verifier import replay


@pytest.mark.parametrize(
    ("later", "words"),
    [(20, "<h1>Not locked"), (-20, "s: stranger</h1>"), (np.nan, "because no face was in view")],
)
def test_the_page_says_why_it_locked(tmp_path, later, words):
    times = np.arange(70) / 5
    evidence = np.where(times < 2, 20, later)
    decisions = (replay(times[:end], evidence[:end]) for end in range(1, 71))
    write_timeline(tmp_path / "t.html", decisions, "<clip>.mp4")
    html = (tmp_path / "t.html").read_text("utf-8")
    assert words in html
    assert "&lt;clip&gt;.mp4" in html
    assert "Liveness was not checked" in html


def test_the_line_of_the_evidence_is_where_it_is_neutral():
    from matplotlib.figure import Figure

    figure, decisions = Figure(layout="constrained"), [replay([0.0], [9.0])]
    _paint(decisions, decisions, 2.5, figure)
    assert [axes.lines[1].get_ydata()[0] for axes in figure.axes[1:]] == [2.5, 0, 0]
