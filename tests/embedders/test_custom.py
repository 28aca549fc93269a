import json
import shutil
import subprocess
import sys

import cv2
import numpy as np
import onnx
import pytest

import faceaa_fast as fa
from faceaa_fast import _core, embedders
from faceaa_fast.embedders.description import parse_description
from faceaa_fast.evaluation import calibration
from testbed.platforms import needs_posix
from testbed.samples import filmed
from testbed.stand_ins import FIELDS, network, painted, portrait, saved_model
from tests.cli.running import run


def uncalibrated(path):
    return embedders.load(path, calibrated=False)


@pytest.fixture(scope="module")
def calibrated_folder(tmp_path_factory):
    people, folder = tmp_path_factory.mktemp("people"), tmp_path_factory.mktemp("model")
    for person in range(26):
        (people / f"p{person}").mkdir()
        (people / f"p{person}" / "._0.jpg").write_bytes(b"clutter")
        for index in range(2):
            photo = filmed(painted(person), index)
            cv2.imwrite(str(people / f"p{person}" / f"{index}.JPG"), photo)
    calibration.calibrate(saved_model(folder), people)
    return folder


@pytest.fixture
def path(calibrated_folder, tmp_path):
    return shutil.copytree(calibrated_folder, tmp_path / "modèle") / "my net.onnx"


def test_a_calibrated_model_tells_new_people_apart(path):
    template = fa.enroll([filmed(painted(100), index) for index in range(3)], features=path)
    evidence = [
        fa.Session(template, liveness=False).update(filmed(painted(person), 9), 0).evidence
        for person in (100, 101)
    ]
    assert evidence[0] > 0 > evidence[1]


def test_its_name_finds_it_from_any_folder(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    model = embedders.load("my net.json")
    monkeypatch.chdir("/")
    assert embedders.load(model.name) is model
    assert model.network_path == path.resolve()


def test_an_uncalibrated_model_describes_but_cannot_lock(tmp_path):
    path = saved_model(tmp_path)
    with pytest.raises(
        fa.InputError, match=r"run `faceaa models calibrate '.*my net.onnx' FOLDER`"
    ):
        fa.enroll([painted(0)], features=path)
    assert np.linalg.norm(uncalibrated(path).describe(*portrait())) == pytest.approx(1)
    assert uncalibrated(path).calibration == (0, 0)


@pytest.mark.parametrize("change", [{"content": network(seed=1)}, {"channels": "bgr"}], ids=len)
def test_a_change_of_network_or_input_needs_a_new_calibration(path, change):
    before = uncalibrated(path).fingerprint
    embedders.load(path)
    saved_model(path.parent, **change)
    assert uncalibrated(path).fingerprint != before
    with pytest.raises(fa.InputError, match=r"made for another.*faceaa models calibrate"):
        embedders.load(path)


def test_a_damaged_calibration_is_refused(path):
    stored = path.with_suffix(".calibration")
    stored.write_bytes(stored.read_bytes()[:-9])
    with pytest.raises(fa.InputError, match=r"damaged.*faceaa models calibrate"):
        embedders.load(path)


def test_the_description_bytes_are_all_that_the_core_needs(path):
    model = embedders.load(path)
    copy = _core.Embedder(model.description_bytes, path.read_bytes(), print, "copy")
    assert (copy.fingerprint, copy.calibration) == (model.fingerprint, model.calibration)


def test_loading_imports_no_library_but_the_runtime(path):
    script = (
        "import sys; from faceaa_fast import embedders; embedders.load(sys.argv[1]); "
        "sys.exit(any(m in sys.modules for m in ('onnx', 'sklearn', 'cv2', 'pooch')))"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == 0


def test_a_folder_with_too_few_people_keeps_the_old_calibration(capsys, path, tmp_path):
    before, people = embedders.load(path), tmp_path / "people"
    (people / "a").mkdir(parents=True)
    assert run(capsys, "models", "calibrate", path, people).is_refusal("a folder of photos for")
    cv2.imwrite(str(people / "a" / "1.png"), painted(0))
    assert run(capsys, "models", "calibrate", path, people).is_refusal("calibration needs 20")
    assert embedders.load(path) is before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"content": b"<html>"}, "not an ONNX network"),
        ({"content": network(dimension=1)}, "not one vector"),
        ({"content": network(dimension=2049)}, "not one vector"),
        ({"content": network(gain=0)}, "only zeros"),
        ({"content": network(gain=np.nan)}, "NaN"),
        ({"size": 96}, r"takes shape \[1, 3, 112, 112\].*\[1, 3, 96, 96\]"),
        ({"layout": "nhwc"}, "takes shape"),
    ],
)
def test_an_unfit_network_is_refused(tmp_path, arguments, cause):
    with pytest.raises(fa.InputError, match=f"my net.onnx: .*{cause}"):
        uncalibrated(saved_model(tmp_path, **arguments)).describe(*portrait())


def test_weights_in_a_second_file_are_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = saved_model(tmp_path)
    onnx.save(onnx.load(path), path, save_as_external_data=True, location="weights.data")
    with pytest.raises(fa.InputError, match="with its weights inside it"):
        uncalibrated(path)


def test_missing_files_and_unknown_names_are_explained(tmp_path):
    saved_model(tmp_path).with_suffix(".json").unlink()
    for name, cause in {
        "arcface": "unknown features",
        tmp_path / "other.onnx": "no such file",
        tmp_path / "my net.onnx": "my net.json: missing",
    }.items():
        with pytest.raises(fa.InputError, match=cause):
            embedders.load(name)


@needs_posix("paths past 260 characters by default")
def test_a_path_too_long_for_a_template_is_refused(tmp_path):
    (tmp_path / ("x" * 250)).mkdir()
    with pytest.raises(fa.InputError, match="at most 255 bytes"):
        embedders.load(saved_model(tmp_path / ("x" * 250)))


def test_a_description_as_people_type_it_is_read(tmp_path):
    path = saved_model(tmp_path)
    expected = uncalibrated(path).fingerprint
    typed = FIELDS | {"size": [112.0, 112], "channels": "RGB", "layout": "NCHW"}
    path.with_suffix(".json").write_text(json.dumps(typed, indent=1), "utf-8-sig")
    assert uncalibrated(path).fingerprint == expected


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"std": 128}, "unknown key 'std'"),
        ({"size": 5000}, '"size" must be a number from 8 to'),
        ({"size": 99.5}, "whole pixels"),
        ({"size": [96, 112]}, '"anchors" is needed'),
        ({"scale": 128}, '"scale" must be'),
        ({"mean": [1, 2]}, '"mean" must be'),
        ({"mean": float("nan")}, '"mean" must be'),
        ({"channels": "yuv"}, '"channels" must be one of'),
        ({"interval_seconds": 30}, '"interval_seconds" must be'),
        ({"anchors": {"chin": [1, 2], "mouth": [3, 4]}}, "two or more of"),
        ({"anchors": {"left_eye": [0.3, 0.4], "right_eye": [0.7, 0.4]}}, "in pixels"),
        ({"anchors": {"left_eye": [70, 50], "right_eye": [40, 50]}}, "swapped"),
    ],
)
def test_a_wrong_description_is_explained(change, cause):
    with pytest.raises(fa.InputError, match=cause):
        parse_description(FIELDS | change)


@pytest.mark.parametrize(("stranger_edge", "verified_from"), [(0.2, 0.32), (0.5, 0.5)])
def test_the_lock_verifies_from_midway_but_never_among_strangers(stranger_edge, verified_from):
    owners = np.random.default_rng(0).normal(0.6, 0.1, 20_000)  # whose edge is 0.44
    even_score, slope = calibration.line_between(owners, stranger_edge)
    assert even_score + 1 / slope == pytest.approx(verified_from, abs=0.005)


def test_what_many_people_share_is_taken_out_when_there_are_enough_of_them():
    rng = np.random.default_rng(0)
    people = rng.normal(size=(240, 1, 1, 64))
    people[..., 0] = rng.choice([-6, 6], (240, 1, 1))  # two kinds of people
    vectors = np.float32(people + 0.3 * rng.normal(size=(240, 2, 2, 64))).reshape(480, 2, 64)
    vectors /= np.linalg.norm(vectors, axis=2, keepdims=True)
    fitted = calibration.fit([f"p{i // 2}" for i in range(480)], vectors).calibration
    kind = vectors[vectors[:, 0, 0] > 0, 0]
    whitened = calibration.whitened(kind, fitted.mean, fitted.axes)
    assert (kind @ kind.T).mean() > 0.3 and (whitened @ whitened.T).mean() < 0.12


def unit_vectors(spread_of_people):
    """Two copies of two photos of 60 people."""
    rng = np.random.default_rng(0)
    people = spread_of_people * rng.normal(size=(60, 1, 1, 32))
    vectors = np.float32(1 + people + 0.3 * rng.normal(size=(60, 2, 2, 32))).reshape(120, 2, 32)
    return [f"p{i // 2}" for i in range(120)], vectors / np.linalg.norm(vectors, axis=2)[..., None]


def test_the_cohort_has_each_person_once():
    cohort = calibration.fit(*unit_vectors(1)).calibration.cohort
    assert len(cohort) == 60
    assert (cohort @ cohort.T - np.eye(60)).max() < 0.75


def test_a_network_that_cannot_tell_people_apart_gets_no_calibration():
    people, vectors = unit_vectors(0)
    with pytest.raises(fa.InputError, match="hardly tells these people apart"):
        calibration.fit(people, vectors)
    with pytest.raises(fa.InputError, match="every face the same vector"):
        calibration.fit(people, vectors * 0 + vectors[0, 0])
