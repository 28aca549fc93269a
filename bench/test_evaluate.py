"""`faceaa evaluate` on the simulated three-lighting set, and the metrics on many scores."""

import json
import time

import numpy as np
import pytest
from sklearn.metrics import roc_curve

from bench.simulated.sessions import people_of, write_sessions
from faceaa_fast.cli import main
from faceaa_fast.evaluation.metrics import equal_error

PEOPLE = 6


@pytest.mark.long
def test_one_command_gives_the_tables_and_dask_agrees(shared_data, tmp_path, record):
    pytest.importorskip("distributed")
    people = dict(list(people_of(shared_data).items())[:PEOPLE])
    manifest = write_sessions(tmp_path / "videos", people, test_seconds=10, fps=2)
    for name, options in {"joblib": [], "dask": ["--dask", "local"]}.items():
        start = time.perf_counter()
        words = [str(manifest), "--no-cache", "--jobs", "2", "-o", str(tmp_path / name)]
        assert main(["evaluate", *words, *options]) == 0
        record(
            f"evaluate, {PEOPLE} simulated people, {name}", f"{time.perf_counter() - start:.1f} s"
        )
    for name in ("results.json", "scores.json"):
        assert (tmp_path / "joblib" / name).read_text() == (tmp_path / "dask" / name).read_text()
    found = json.loads((tmp_path / "dask" / "results.json").read_text())
    assert len(found["rates"]) == 18 * 9
    assert found["lock"]


def test_equal_error_of_two_million_scores(compare):
    rng = np.random.default_rng(0)
    genuine, impostor = rng.normal(3, 1, 40_000), rng.normal(0, 1, 1_960_000)
    scores = np.r_[genuine, impostor]
    truth = np.arange(scores.size) < genuine.size

    def peer():
        far, accepted, _ = roc_curve(truth, scores)
        return far[np.abs(far + accepted - 1).argmin()]

    assert equal_error(genuine, impostor).rate == pytest.approx(peer(), abs=1e-3)
    compare(
        "EER, 2 million scores",
        lambda: equal_error(genuine, impostor),
        "scikit-learn roc_curve",
        peer,
        target=2,
        rounds=3,
    )
