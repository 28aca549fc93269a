import hashlib
import json

import numpy as np
import onnx
import pytest

import faceaa_fast as fa
from faceaa_fast.export import converters, to_onnx
from faceaa_fast.export import folder as bundle_folder
from faceaa_fast.export.bundle import write_bundle
from faceaa_fast.liveness import LDA, SVM
from faceaa_fast.recognition import SRC, Eigenfaces
from testbed.phone_scenes import recogniser, rendered_scenes, spoof_model
from tests.cli.running import run, saved_template
from tests.recognition.people import enrolment


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def saved(model, folder):
    fa.save_model(model, folder / "trained.model")
    return folder / "trained.model"


def test_the_default_bundle_is_small_lists_its_checksums_and_has_no_owner(default_bundle):
    files = snapshot(default_bundle)
    assert sum(map(len, files.values())) <= 8_000_000
    listed = json.loads(files.pop("contents.json"))["sha256"]
    del files["bundle.bin"]
    assert listed == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    assert "owner.faceaa" not in files


def test_models_and_a_template_go_in_when_asked_for(capsys, tmp_path):
    folder = tmp_path / "app" / "assets"
    fa.save_model(spoof_model(SVM(), rendered_scenes()), tmp_path / "spoof")
    words = ["--model", saved(recogniser(Eigenfaces, "meen")[0], tmp_path), "--fixed-batch"]
    words += ["--spoof-model", tmp_path / "spoof", "--template", saved_template(tmp_path)]
    outcome = run(capsys, "export", "-o", folder, *words)
    assert outcome.status == 0 and outcome.out.count("parity") == 2
    assert fa.Template.load(folder / "owner.faceaa").crop_count
    assert not (folder / "owner.faceaa").stat().st_mode & 0o077
    for name in ("model.onnx", "spoof.onnx"):
        assert onnx.load(folder / name).graph.input[0].type.tensor_type.shape.dim[0].dim_value == 1

    assert run(capsys, "export", "-o", folder).is_refusal("template would be lost")
    (folder / "owner.faceaa").unlink()
    assert run(capsys, "export", "-o", folder).status == 0
    assert not list(folder.glob("*.onnx"))


def test_a_graph_that_fails_the_parity_check_leaves_no_bundle(capsys, tmp_path, monkeypatch):
    X, y = enrolment()
    wrong = to_onnx(Eigenfaces().fit(X + 0.1, y))
    monkeypatch.setattr(converters, "to_onnx", lambda *_: wrong)
    model = saved(Eigenfaces().fit(X, y), tmp_path)
    assert run(capsys, "export", "--model", model, "-o", tmp_path / "out").is_refusal("off by")
    assert not (tmp_path / "out").exists()


def test_a_full_disk_leaves_the_earlier_bundle(capsys, bundle, monkeypatch):
    def write(path, content):
        if path.name == "bundle.bin":
            raise OSError(28, "No space left on device", str(path))
        path.write_bytes(content)

    before = snapshot(bundle)
    monkeypatch.setattr(bundle_folder, "write_atomically", write)
    assert run(capsys, "export", "--threshold", 1, "-o", bundle).is_refusal("No space")
    assert snapshot(bundle) == before
    assert run(capsys, "export", "-o", bundle / "new").is_refusal("No space")
    assert not (bundle / "new").exists()


def test_other_files_are_never_replaced(capsys, tmp_path):
    (tmp_path / "model.onnx").write_text("mine")
    assert run(capsys, "export", "-o", tmp_path).is_refusal("model.onnx")
    assert run(capsys, "export", "-o", tmp_path / "model.onnx").is_refusal("not a folder")
    assert snapshot(tmp_path) == {"model.onnx": b"mine"}


def test_models_that_a_phone_cannot_use_are_refused_by_name(capsys, tmp_path):
    X, y = enrolment()
    stale = recogniser(Eigenfaces, "builtin")[0]
    stale.metadata_["fingerprint"] += 1
    bare = LDA().fit(X, np.arange(len(X)) % 2)
    for option, model, cause in [
        ("--model", SRC().fit(X, y), "SRC has no ONNX form"),
        ("--model", stale, "trained on other builtin features"),
        ("--model", bare, "a LDA is no recogniser"),
        ("--spoof-model", bare, "the classifier records no LBP-TOP setting"),
        ("--spoof-model", stale, "a Eigenfaces is not a spoof model"),
    ]:
        outcome = run(capsys, "export", option, saved(model, tmp_path), "-o", tmp_path / "out")
        assert outcome.is_refusal(f"trained.model: {cause}"), outcome.err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("seconds", "cause"), [("1e300", "32-bit"), ("1e-300", "above 0")])
def test_a_clock_that_a_phone_cannot_hold_is_refused(capsys, tmp_path, seconds, cause):
    assert run(capsys, "export", "--absent-seconds", seconds, "-o", tmp_path).is_refusal(cause)


def test_settings_reach_the_bundle_and_a_misspelt_one_is_refused(tmp_path):
    settings = {"life_seconds": 12, "threshold": 1, "min_window": 80, "learn": False}
    assert write_bundle(tmp_path, **settings)["settings"].items() >= settings.items()
    with pytest.raises(TypeError, match="'life_second'"):
        write_bundle(tmp_path, life_second=12)


def test_what_a_killed_export_left_does_not_ship_with_the_next(capsys, bundle):
    before, left = snapshot(bundle), bundle / f"{bundle_folder.STAGING}killed"
    left.mkdir()
    saved_template(left)
    assert run(capsys, "export", "-o", bundle).status == 0
    assert snapshot(bundle) == before
