import bz2

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast import embedders
from faceaa_fast.embedders.catalogue import KNOWN
from faceaa_fast.embedders.dlib_file import read_resnet
from faceaa_fast.embedders.install import import_model, unpacked
from faceaa_fast.embedders.network import Network
from testbed.samples import OWNER, STRANGER, filmed, footage, gray, picture
from testbed.stand_ins import dlib_source, portrait
from tests.cli.running import run


@pytest.fixture(scope="module")
def installed_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FACEAA_MODELS", str(folder))
        import_model("dlib", dlib_source().parent)
    return folder


@pytest.fixture
def model(installed_folder, monkeypatch):
    monkeypatch.setenv("FACEAA_MODELS", str(installed_folder))
    return embedders.load("dlib")


@pytest.fixture(scope="module")
def theirs():
    recogniser = pytest.importorskip("dlib").face_recognition_model_v1(str(dlib_source()))
    return lambda *arguments: np.array(recogniser.compute_face_descriptor(*arguments))


def test_the_network_agrees_with_dlib_on_the_same_chip(model, theirs):
    description = KNOWN["dlib"].description
    network = Network("dlib", model.network_path.read_bytes(), description.shape)
    chips = [cv2.resize(picture(name), (150, 150)) for name in (OWNER, STRANGER)]
    for chip in [*chips, np.random.default_rng(0).integers(0, 256, (150, 150, 3), np.uint8)]:
        tensor = np.float32((chip - description.mean) * description.scale).transpose(2, 0, 1)
        assert abs(network(tensor[None])[0] - theirs(chip)).max() < 1e-5


@pytest.mark.parametrize("name", [OWNER, STRANGER])
def test_our_alignment_gives_nearly_the_vector_of_dlibs_own(model, theirs, name):
    dlib = pytest.importorskip("dlib")
    photo = _, face, color = portrait(name)
    rgb, (x, y, side, _) = color[..., ::-1].copy(), face.box
    predictor = dlib.shape_predictor(str(dlib_source("shape_predictor_5_face_landmarks.dat")))
    expected = theirs(rgb, predictor(rgb, dlib.rectangle(x, y, x + side, y + side)))
    vector = embedders.load("dlib", calibrated=False).describe(*photo)
    # dlib's threshold for one person is a distance of 0.6.
    assert np.linalg.norm(vector * np.linalg.norm(expected) - expected) < 0.2


@pytest.mark.parametrize("shown", [np.asarray, gray])
def test_a_template_moves_to_dlib_and_locks_out_a_stranger(model, shown):
    template = fa.enroll(footage(OWNER, 3)).with_features("dlib")
    session = fa.Session(fa.Template.from_bytes(template.to_bytes()), liveness=False)
    states = [
        session.update(shown(filmed(picture(name), step)), step / 5).state
        for step, name in enumerate([OWNER] * 10 + [STRANGER] * 15)
    ]
    assert (states[9], states[-1]) == ("owner", "locked")


def test_the_bundled_calibration_is_loaded(model):
    even_score, slope = model.calibration
    assert (model.name, model.dimension, model.wants_color) == ("dlib", 128, True)
    assert model.describe(*portrait(OWNER)) @ model.describe(*portrait(STRANGER)) < even_score < 1
    assert slope > 0


def flipped(content, position):
    return content[:position] + bytes([content[position] ^ 1]) + content[position + 1 :]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda content: content[:1_000_000], "SHA-256"),
        (lambda content: content + b"\0", "SHA-256"),
        (lambda content: flipped(content, 1000), "SHA-256"),
        (lambda _: dlib_source("mmod_human_face_detector.dat").read_bytes(), "SHA-256"),
        (lambda _: b"<!DOCTYPE html>", "SHA-256"),
        (lambda content: bz2.compress(content[:1000])[:-20], "archive is cut short"),
        (lambda _: b"BZh9 and no more of that", "archive is damaged"),
    ],
)
def test_any_other_file_is_refused(capsys, tmp_path, models_folder, change, cause):
    path = tmp_path / KNOWN["dlib"].file_name
    path.write_bytes(change(dlib_source().read_bytes()))
    assert run(capsys, "models", "import", "dlib", tmp_path).is_refusal(cause)
    assert not models_folder.exists()


def test_the_file_may_stay_compressed_as_its_maker_ships_it():
    assert unpacked(bz2.compress(b"weights")) == b"weights"


def test_the_pixel_mean_is_the_one_in_the_file():
    mean = read_resnet(dlib_source().read_bytes()).pixel_mean
    assert mean == pytest.approx(KNOWN["dlib"].description.mean)
