from dataclasses import replace

import pytest

from faceaa_fast.desktop import journal
from faceaa_fast.verifier import replay
from testbed.platforms import is_private
from tests.cli.running import run

pytestmark = pytest.mark.usefixtures("home")


def test_the_log_keeps_the_last_minute_of_the_last_locks(monkeypatch):
    monkeypatch.setattr(journal, "KEPT_LOCKS", 2)
    recent, decision = journal.Recent(), replay([0.0], [9.0])
    for index in range(8000):
        recent.add(replace(decision, time=index / 8))
    for reason in ("absent", "spoof", "camera"):
        journal.note(reason, "x" * 9999, 1.5, recent)
    entries = journal.read()
    assert [(entry.reason, entry.threshold) for entry in entries] == [
        ("spoof", 1.5),
        ("camera", 1.5),
    ]
    first, *_, last = entries[-1].decisions
    assert (first.time, last.time, last.evidence) == (-74.75, 0, 9)
    assert 10 * journal.log_file().stat().st_size < journal.MAX_BYTES / 2
    assert is_private(journal.log_file()) and is_private(journal.log_file().parent)


@pytest.mark.parametrize("content", ["{", "[]", '{"version": 2, "locks": []}'])
def test_a_damaged_log_is_named_and_then_replaced(capsys, content):
    journal.note(journal.ERROR)
    journal.log_file().write_text(content)
    assert run(capsys, "why").is_refusal("locks.json: is damaged")
    journal.note(journal.ERROR)
    assert "hung or was killed" in run(capsys, "why").out
