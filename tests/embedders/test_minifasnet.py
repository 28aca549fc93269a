import csv
import pickle
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast import _core
from faceaa_fast._base.files import BUNDLED
from faceaa_fast.embedders.catalogue import KNOWN, MINIFASNET, SPOOF_NETWORKS, known_location
from faceaa_fast.embedders.network import Network
from testbed.float_networks import float_model
from testbed.footage import noisy
from testbed.people import play
from testbed.stand_ins import screen_network
from tests.cli.running import run

FILE_NAME = SPOOF_NETWORKS[MINIFASNET].file_name
PORTRAIT = cv2.imread(str(BUNDLED / "portraits" / "hopper.jpg"))


@pytest.fixture
def makers(shared_data):
    folder = shared_data.parent / "models" / MINIFASNET
    if not folder.is_dir():
        pytest.skip("needs the makers' file in ../shared/models")
    return folder


@pytest.fixture
def served(published, monkeypatch):
    """The local server's files, with the model's download pointed at it."""
    url = KNOWN["sface"].url.replace("sface", MINIFASNET)
    monkeypatch.setitem(SPOOF_NETWORKS, MINIFASNET, replace(SPOOF_NETWORKS[MINIFASNET], url=url))
    return published[0]


def test_the_converted_network_gives_the_makers_answers(capsys, makers, monkeypatch):
    for name in ("load", "loads", "Unpickler"):
        monkeypatch.setattr(pickle, name, None)
    assert run(capsys, "models", "import", MINIFASNET, makers).status == 0
    network = Network(
        MINIFASNET, float_model(MINIFASNET, makers).SerializeToString(), (1, 3, 80, 80)
    )
    golden = np.load(makers / "golden.npz")
    logits = [network(np.float32([crop.transpose(2, 0, 1)]))[0] for crop in golden["inputs"]]
    np.testing.assert_allclose(logits, golden["logits"], atol=1e-4)
    engine = _core.Engine(known_location(MINIFASNET).read_network()[0])
    np.testing.assert_allclose([engine(crop)[:3] for crop in golden["inputs"]], logits, atol=0.3)
    for photo in (makers / "samples").glob("*.jpg"):
        color = next(fa.read_frames(photo)).color
        last = play(fa.Session(fa.enroll([color])), (noisy(color, n) for n in range(25)), 5)[-1]
        expected = (None, None) if photo.stem.endswith("T1") else ("spoof", "screen")
        assert (last.reason, last.objection, last.checked[-1]) == (*expected, "screen")


def test_it_is_pulled_and_listed(capsys, makers, served):
    assert f"faceaa models pull {MINIFASNET}" in run(capsys, "models", "list").out
    served[f"/{MINIFASNET}"] = (makers / FILE_NAME).read_bytes()
    assert run(capsys, "models", "pull", MINIFASNET).status == 0
    assert "ready; sessions that get colour use it" in run(capsys, "models", "list").out


def test_another_file_is_refused_before_it_is_read(
    capsys, tmp_path, served, models_folder, monkeypatch
):
    monkeypatch.setattr("faceaa_fast.embedders.minifasnet_file.read_tensors", None)
    served[f"/{MINIFASNET}"] = content = pickle.dumps({"other": "weights"})
    (tmp_path / FILE_NAME).write_bytes(content)
    assert run(capsys, "models", "import", MINIFASNET, tmp_path).is_refusal("SHA-256")
    assert run(capsys, "models", "pull", MINIFASNET).is_refusal("SHA-256")
    assert not models_folder.exists()


def write_set(grey):
    for number, (label, person) in enumerate((x, y) for x in ("live", "attack") for y in "abc"):
        Path("set", label, person).mkdir(parents=True, exist_ok=True)
        photo = np.uint8(PORTRAIT[number:] * [0.7, 0.9 if label == "live" else 0.6, 0.7])
        cv2.imwrite(f"set/{label}/{person}/1.png", photo[..., 1] if grey else photo)
        cv2.imwrite(f"set/{label}/{person}/2.png", photo[:, 1:, 1])


def test_once_installed_it_is_a_row_of_the_spoof_table(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("faceaa_fast.evaluation.spoof.report.Report._det_plots", lambda _: [])
    words = ["spoof", "evaluate", "set", "-o", "out", "--no-cache", "--jobs", "1", "--preset"]

    def errors():
        with Path("out/results.csv").open(encoding="utf-8-sig") as file:
            return {
                r["method"]: float(r["hter"]) for r in csv.DictReader(file) if r["per"] == "frame"
            }

    write_set(grey=False)
    assert run(capsys, *words, MINIFASNET).is_refusal(f"faceaa models pull {MINIFASNET}")
    known_location(MINIFASNET).install(screen_network())
    assert "leaves out 4 of 8 faces" in run(capsys, *words, "still").err
    assert (len(errors()), errors()[MINIFASNET]) == (2, 0)
    assert run(capsys, *words, MINIFASNET).status == 0
    assert errors() == {MINIFASNET: 0}

    write_set(grey=True)
    assert "it judges only colour" in run(capsys, *words, "still").err
    assert MINIFASNET not in errors()
    assert run(capsys, *words, MINIFASNET).is_refusal("it judges only colour")

    known_location(MINIFASNET).network.write_bytes(b"damaged")
    outcome = run(capsys, *words, "still")
    assert (outcome.status, "damaged" in outcome.err) == (0, True)
