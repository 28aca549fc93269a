import json

import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast import _core
from faceaa_fast.export.migration import KEPT_FILES, migrate_bundle
from faceaa_fast.face.features import describer
from faceaa_fast.recognition import Eigenfaces
from testbed.phone_scenes import released_bundle
from tests.cli.running import run

OLD_FINGERPRINT = 0x1234  # any but this release's


@pytest.fixture
def old(tmp_path):
    return released_bundle(tmp_path / "old")


def manifest(folder):
    return _core.read_pack((folder / "bundle.bin").read_bytes(), "bundle", 2)


def rewrite(folder, **changes):
    (folder / "bundle.bin").write_bytes(_core.write_pack("bundle", 1, manifest(folder) | changes))


def crops(folder):
    return _core.read_pack((folder / "owner.faceaa").read_bytes(), "template", 1)["crop"]


def test_it_keeps_the_owner_the_settings_and_the_classifiers(capsys, old, tmp_path, screen_model):
    new = tmp_path / "new"
    assert run(capsys, "export", "--migrate", old, "-o", new).status == 0
    kept = [
        {p.name: p.read_bytes() for p in f.iterdir() if p.name in KEPT_FILES} for f in (old, new)
    ]
    assert kept[0] == kept[1] and len(kept[0]) == 5  # so it gains no screen check
    assert manifest(new)["choices"].tolist() == [*manifest(old)["choices"], 0]
    for name in ("rule", "model_input", "model_rule", "model_people"):
        assert np.array_equal(manifest(new)[name], manifest(old)[name])
    assert np.array_equal(crops(new), crops(old))
    assert fa.Template.load(new / "owner.faceaa").vectors.shape[1] == describer().dimension


def test_a_bundle_has_the_screen_check_unless_it_is_declined(capsys, tmp_path, screen_model):
    folder, network = tmp_path / "bundle", screen_model.read_bytes()
    assert "the camera's chroma" in run(capsys, "export", "-o", folder).out
    screen_model.unlink()
    migrate_bundle(folder, folder)
    assert (folder / "screen.engine").read_bytes() == network and manifest(folder)["choices"][3]
    screen_model.write_bytes(network)
    assert run(capsys, "export", "-o", folder, "--no-screen").status == 0
    assert not (folder / "screen.engine").exists() and not manifest(folder)["choices"][3]


def test_migrating_twice_changes_nothing(old):
    migrate_bundle(old, old)
    once = {path: path.read_bytes() for path in old.iterdir()}
    migrate_bundle(old, old)
    assert {path: path.read_bytes() for path in old.iterdir()} == once


def test_a_recogniser_of_the_old_features_is_not_fed_the_new_ones(capsys, old):
    rewrite(old, model_input=np.int32([0, describer().dimension]))
    assert "cannot feed it" in run(capsys, "export", "--migrate", old, "-o", old).err
    assert manifest(old)["model_input"][0] == 4
    assert json.loads((old / "contents.json").read_bytes())["model"]["features"] is None


def test_a_lock_on_the_bundles_own_network_needs_no_other_copy_of_it(old):
    rewrite(old, choices=np.int32([3, 1, 1]))
    migrate_bundle(old, old)
    description = _core.read_pack((old / "embedder.bin").read_bytes(), "embedder", 1)
    assert fa.Template.load(old / "owner.faceaa").vectors.shape[1] == description["dimension"]


def test_a_damaged_bundle_is_named_and_left_as_it_is(capsys, old):
    (old / "model.onnx").write_bytes(b"other")
    before = (old / "bundle.bin").read_bytes()
    assert run(capsys, "export", "--migrate", old, "-o", old).is_refusal("model.onnx: damaged")
    assert (old / "bundle.bin").read_bytes() == before


def test_it_takes_no_other_settings(capsys, old):
    refusal = run(capsys, "export", "--migrate", old, "-o", old, "--threshold", "1")
    assert refusal.is_refusal("takes no others")


def test_a_model_of_the_old_features_scores_arrays_but_is_not_exported(capsys, tmp_path):
    vectors = np.random.default_rng(0).normal(size=(40, describer().dimension))
    model = Eigenfaces().fit(vectors, np.arange(40) % 8)
    fa.save_model(model, tmp_path / "old", {"features": "builtin", "fingerprint": OLD_FINGERPRINT})
    scores = fa.load_model(tmp_path / "old").decision_function(vectors)
    assert np.array_equal(scores, model.decision_function(vectors))
    refusal = run(capsys, "export", "--model", tmp_path / "old", "-o", tmp_path / "bundle")
    assert refusal.is_refusal("trained on other builtin features")
