import csv
import pickle
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from onnx import TensorProto, helper

import faceaa_fast as fa
from faceaa_fast._base.files import BUNDLED
from faceaa_fast.embedders.catalogue import KNOWN, MINIFASNET, SPOOF_NETWORKS, known_location
from faceaa_fast.embedders.minifasnet import MiniFASNet, surroundings
from faceaa_fast.face.tracker import find_face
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


def stand_in():
    """A network whose logits are the crop's mean blue, green and red: green passes for live."""
    graph = helper.make_graph(
        [helper.make_node("ReduceMean", ["crop"], ["logits"], axes=[2, 3], keepdims=0)],
        "means",
        [helper.make_tensor_value_info("crop", TensorProto.FLOAT, [1, 3, 80, 80])],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, [1, 3])],
    )
    opsets = [helper.make_opsetid("", 13)]
    return helper.make_model(graph, ir_version=7, opset_imports=opsets).SerializeToString()


def test_the_converted_network_gives_the_makers_answers(capsys, makers, monkeypatch):
    for name in ("load", "loads", "Unpickler"):
        monkeypatch.setattr(pickle, name, None)
    assert run(capsys, "models", "import", MINIFASNET, makers).status == 0
    model = MiniFASNet(known_location(MINIFASNET).read_network()[0])
    golden = np.load(makers / "golden.npz")
    np.testing.assert_allclose([*map(model.logits, golden["inputs"])], golden["logits"], atol=1e-4)
    for photo in (makers / "samples").glob("*.jpg"):
        frame = next(fa.read_frames(photo))
        score = model.score(frame.color, find_face(frame.gray).box)
        assert score > 2 if photo.stem.endswith("T1") else score < -2


def test_it_is_pulled_and_listed(capsys, makers, served):
    assert f"faceaa models pull {MINIFASNET}" in run(capsys, "models", "list").out
    served[f"/{MINIFASNET}"] = (makers / FILE_NAME).read_bytes()
    assert run(capsys, "models", "pull", MINIFASNET).status == 0
    assert "ready; sessions do not use it" in run(capsys, "models", "list").out


def test_another_file_is_refused_before_it_is_read(
    capsys, tmp_path, served, models_folder, monkeypatch
):
    monkeypatch.setattr("faceaa_fast.embedders.minifasnet_file.read_tensors", None)
    served[f"/{MINIFASNET}"] = content = pickle.dumps({"other": "weights"})
    (tmp_path / FILE_NAME).write_bytes(content)
    assert run(capsys, "models", "import", MINIFASNET, tmp_path).is_refusal("SHA-256")
    assert run(capsys, "models", "pull", MINIFASNET).is_refusal("SHA-256")
    assert not models_folder.exists()


@pytest.mark.parametrize(
    ("box", "corners"),
    [
        ((100, 100, 20, 20), (83, 83, 137, 137)),
        ((0, 170, 20, 20), (0, 145, 54, 199)),  # slid back inside
        ((70, 50, 100, 100), (20, 0, 219, 199)),  # grown only as far as the frame allows
    ],
)
def test_the_crop_is_the_grown_box(box, corners):
    frame = np.random.default_rng(0).integers(0, 256, (200, 240, 3), np.uint8)
    left, top, right, bottom = corners
    expected = cv2.resize(frame[top : bottom + 1, left : right + 1], (80, 80))
    np.testing.assert_array_equal(surroundings(frame, box), expected)


def test_grey_tinted_and_faded_frames_are_never_judged():
    model, gray = MiniFASNet(stand_in()), cv2.cvtColor(PORTRAIT, cv2.COLOR_BGR2GRAY)
    box, flat = find_face(gray).box, np.dstack([gray] * 3)
    noise = np.random.default_rng(0).normal(0, 6, flat.shape)
    frames = [gray, flat, flat * [1.2, 0.8, 1.1], flat + noise, 0.96 * flat + 0.04 * PORTRAIT]
    assert [model.score(np.uint8(frame.clip(0, 255)), box) for frame in frames] == [None] * 5
    assert model.score(PORTRAIT, box) is not None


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
    known_location(MINIFASNET).install(stand_in())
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
