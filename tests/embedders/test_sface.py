"""SFace's loading path, with a stand-in network under its name and a local server."""

import hashlib
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast import embedders
from faceaa_fast.embedders.catalogue import KNOWN
from faceaa_fast.embedders.description import Calibration, pack
from testbed.samples import OWNER, STRANGER, footage
from testbed.stand_ins import NETWORK_CHECKSUM, input_tensor, network, portrait
from tests.cli.running import run

SFACE = KNOWN["sface"]


@pytest.fixture
def downloads(published):
    files, asked = published
    files["/sface"] = network()
    return asked


@pytest.fixture
def pinned(monkeypatch, published):
    sha256 = hashlib.sha256(network()).hexdigest()
    monkeypatch.setitem(KNOWN, "sface", replace(KNOWN["sface"], sha256=sha256))


@pytest.fixture
def model(capsys, downloads, pinned):
    assert run(capsys, "models", "pull", "sface").status == 0
    return embedders.load("sface")


@pytest.mark.parametrize("name", [OWNER, STRANGER])
def test_alignment_and_preprocessing_agree_with_opencv(model, name):
    photo = _, face, color = portrait(name)
    theirs = cv2.FaceRecognizerSF.create(str(model.network_path), "")
    points = face.landmarks
    five = [points[:4].mean(0), points[4:8].mean(0), points[9], points[13], points[15]]
    chip = theirs.alignCrop(color, np.float32([[*face.box, *np.ravel(five), 1]]))

    tensor = input_tensor(pack(SFACE.description, Calibration(), 4, NETWORK_CHECKSUM), *photo)
    assert abs(tensor[0] - chip[..., ::-1].transpose(2, 0, 1)).mean() < 0.5
    expected = theirs.feature(chip)[0]
    assert model.describe(*photo) @ expected / np.linalg.norm(expected) > 0.9999


def test_it_locks_by_its_makers_threshold(model):
    assert model.calibration[0] == pytest.approx(0.363)
    session = fa.Session(fa.enroll(footage(OWNER, 3), features="sface"), liveness=False)
    decisions = [session.update(image, step / 5) for step, image in enumerate(footage(OWNER, 8))]
    assert decisions[-1].state == "owner"


def test_only_pull_downloads(capsys, downloads, pinned):
    with pytest.raises(fa.InputError, match="run `faceaa models pull sface`"):
        embedders.load("sface")
    assert run(capsys, "models", "list").out.count("not installed") >= len(KNOWN)
    assert run(capsys, "models", "pull", "dlib").is_refusal("faceaa models import dlib FOLDER")
    assert not downloads
    run(capsys, "models", "pull", "SFace")
    assert downloads == ["/sface"]
    assert "ready" in run(capsys, "models", "list").out


def test_a_download_with_another_checksum_is_not_installed(capsys, downloads, models_folder):
    assert run(capsys, "models", "pull", "sface").is_refusal("SHA-256")
    assert not models_folder.exists()


def test_a_failed_download_tells_how_to_import(capsys, published):
    refusal = run(capsys, "models", "pull", "sface")
    assert refusal.is_refusal("404") and refusal.is_refusal("faceaa models import sface FOLDER")


def test_import_finds_the_file_in_a_folder(capsys, tmp_path, pinned):
    assert run(capsys, "models", "import", "sface", tmp_path).is_refusal("holds no face_recog")
    (tmp_path / SFACE.file_name).write_bytes(network())
    installed = run(capsys, "models", "import", "sface", tmp_path).out.strip()
    assert embedders.load("sface").network_path == Path(installed)


@pytest.mark.parametrize("content", [b"", network()[:-1], network(seed=1)], ids=len)
def test_a_corrupt_model_names_the_command_that_mends_it(capsys, model, content):
    model.network_path.write_bytes(content)
    with pytest.raises(fa.InputError, match="run `faceaa models pull sface`"):
        embedders.load("sface")
    assert "unusable" in run(capsys, "models", "list").out
    run(capsys, "models", "pull", "sface")
    assert embedders.load("sface").fingerprint == model.fingerprint
