import json
import threading
import time

import pytest

from faceaa_fast.cli.long_runs import output_folder
from faceaa_fast.reports.folder import replacing_results


def write(folder, mark, names, pause=0.0):
    with replacing_results(folder, {"mark": mark}) as staging:
        for name in names:
            (staging / name).write_text(mark)
            time.sleep(pause)


def shown(folder):
    return {p.name: p.read_text() for p in folder.glob("[!.]*") if p.name != "results.json"}


def test_runs_at_the_same_time_leave_the_files_of_one(tmp_path):
    runs = {mark: ["report.html", f"{mark}.svg", "scores.csv"] for mark in "abc"}
    threads = [threading.Thread(target=write, args=(tmp_path, *run, 0.02)) for run in runs.items()]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    last = json.loads((tmp_path / "results.json").read_text())["mark"]
    assert shown(tmp_path) == dict.fromkeys(runs[last], last)


def test_a_run_that_fails_leaves_the_last_one_whole(tmp_path):
    write(tmp_path, "a", ["report.html", "scores.csv"])
    with pytest.raises(OSError, match="nowhere"):
        write(tmp_path, "b", ["scores.csv", "nowhere/report.html"])
    assert shown(tmp_path) == {"report.html": "a", "scores.csv": "a"}


def test_only_results_within_the_folder_are_taken_away(tmp_path):
    (tmp_path / "out").mkdir()
    kept = [tmp_path / "mine.csv", tmp_path / "out/notes.txt", tmp_path / "out/unlisted.csv"]
    for path in kept:
        path.touch()
    listed = {"files": ["../mine.csv", str(kept[0]), "notes.txt"]}
    (tmp_path / "out/results.json").write_text(json.dumps(listed))
    write(tmp_path / "out", "a", ["report.html"])
    assert all(path.exists() for path in kept)


def test_runs_that_start_together_get_a_new_folder_each(tmp_path):
    arguments = None, str(tmp_path / "results"), tmp_path / "data", ()
    with output_folder(*arguments) as first, output_folder(*arguments) as second:
        assert (first.name, second.name) == ("results", "results-2")
