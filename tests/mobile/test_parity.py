"""The C runner, natively and on emulated ARM with the real ONNX Runtime, against Python."""

import os
from pathlib import Path

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast.demo.render import clip
from faceaa_fast.embedders.catalogue import MOBILEFACENET, ON_ENGINE, locate
from faceaa_fast.embedders.description import Calibration
from faceaa_fast.embedders.install import import_model
from faceaa_fast.export.bundle import write_bundle
from faceaa_fast.liveness import LDA, SVM, ChiSquare, CompactSVM
from faceaa_fast.recognition import LMNN, Eigenfaces, Fisherfaces
from testbed import phone_scenes as footage
from testbed.phone_scenes import enrolled, recogniser, spoof_model, watched, write_y4m
from testbed.phone_tools import ARM_PROCESSORS, NATIVE, ROOT, Machine
from testbed.stand_ins import greened, saved_model

SIDEWAYS = ["--rotation", "90", "--mirrored"]
SHORT_LIFE = {"first_life_seconds": 4.5}  # emulation is slow


@pytest.fixture(params=["native", *ARM_PROCESSORS])
def machine(request):
    return Machine(request.param)


@pytest.fixture(scope="module")
def scenes():
    data = Path(os.environ.get("FACEAA_DATA", ROOT.parent / "shared" / "data"))
    return footage.real_scenes(data) if data.is_dir() else footage.rendered_scenes()


@pytest.fixture(scope="module")
def owner(scenes):
    return enrolled(scenes.enrolment)


@pytest.fixture(scope="module")
def owners_bundle(owner, tmp_path_factory):
    folder = tmp_path_factory.mktemp("owner")
    write_bundle(folder, template=owner, **SHORT_LIFE)
    return folder


def assert_same(found, expected, evidence_tolerance=0):
    evidence = [
        np.float32([line.pop("evidence", np.nan) for line in lines]) for lines in (found, expected)
    ]
    assert found == expected
    np.testing.assert_allclose(*evidence, rtol=0, atol=evidence_tolerance)


def test_the_self_test_passes_with_vector_code(machine, default_bundle):
    (line,) = machine.lines(default_bundle, "self-test")
    assert line["instruction_set"] != "plain"
    expected = {"cortex-a72": "neon", "max": "dotprod"}
    assert machine == NATIVE or line["instruction_set"] == expected[machine.processor]


def test_it_enrols_the_very_template_of_the_desktop(
    machine, default_bundle, scenes, owner, tmp_path
):
    video = write_y4m(tmp_path / "video", scenes.enrolment, sideways=True)
    machine.lines(default_bundle, "enroll", video, tmp_path / "me", *SIDEWAYS)
    assert fa.Template.load(tmp_path / "me").to_bytes() == owner.to_bytes()


@pytest.mark.parametrize(
    ("scene", "ending"), [("owner", None), ("takeover", "stranger"), ("photo", "spoof")]
)
def test_it_decides_as_the_desktop(machine, owners_bundle, scenes, owner, scene, ending, tmp_path):
    frames = getattr(scenes, scene)
    video = write_y4m(tmp_path / "video", frames, sideways=True)
    found = machine.lines(owners_bundle, "watch", video, *SIDEWAYS)
    assert_same(found, watched(fa.Session(owner, **SHORT_LIFE), frames))
    if scenes is footage.rendered_scenes():  # accuracy on real people is measured in bench/
        assert found[-1].get("reason") == ending


def test_the_spoof_graph_gets_the_histograms_of_the_desktop(machine, scenes, owner, tmp_path):
    model = spoof_model(SVM(), scenes)
    write_bundle(tmp_path / "bundle", spoof_model=model, template=owner)
    histograms, score = [], model.decision_function
    model.decision_function = lambda rows: histograms.append(rows[0].copy()) or score(rows)
    frames = footage.timed([frame for frame, _ in scenes.owner[:40] + scenes.photo])
    expected = watched(fa.Session(owner, spoof_model=model), frames)

    video = write_y4m(tmp_path / "video", frames)
    lines = machine.lines(tmp_path / "bundle", "watch", video, "--histograms", graphs=True)
    windows = [line for line in lines if "histogram" in line]
    assert len(windows) > 8 and expected[-1]["reason"] == "spoof"
    np.testing.assert_array_equal(np.float32([line["histogram"] for line in windows]), histograms)
    scores = score(np.array(histograms))
    assert [line["score"] for line in windows] == pytest.approx(scores, abs=1e-4 * np.ptp(scores))
    assert_same([line for line in lines if "state" in line], expected)


GRAPHS = [
    (Eigenfaces, "holistic", ChiSquare()),
    (Fisherfaces, "meen", LDA()),
    (LMNN, "builtin", SVM()),
    (Eigenfaces, "builtin", CompactSVM(max_bytes=20_000)),
]


@pytest.fixture(scope="module", params=GRAPHS, ids=lambda case: type(case[2]).__name__)
def with_graphs(request, scenes, tmp_path_factory):
    kind, features, classifier = request.param
    folder = tmp_path_factory.mktemp("graphs")
    model, vectors = recogniser(kind, features)
    write_bundle(folder, model, spoof_model(classifier, scenes))
    return folder, model, vectors


def test_each_graph_scores_as_python(machine, with_graphs, tmp_path):
    folder, model, vectors = with_graphs
    assert machine.lines(folder, "self-test", graphs=True)
    frames = [footage.rendered(name, 0.04, seed=5)[0] for name in ("collins", "hopper")]
    video = write_y4m(tmp_path / "video", footage.timed([*frames, frames[0] * 0]))
    lines = machine.lines(folder, "recognise", video, graphs=True)
    expected = model.decision_function(vectors(frames))
    found = np.array([line["scores"] for line in lines])
    assert found == pytest.approx(expected, abs=1e-4 * np.ptp(expected))
    assert [line["person"] for line in lines] == model.predict(vectors(frames)).tolist()


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    """A stand-in for an embedding network that takes colour."""
    path = saved_model(tmp_path_factory.mktemp("network"))
    location = locate(path)
    stamp = location.stamp(location.description(), location.read_network()[1])
    cohort = np.random.default_rng(0).standard_normal((20, 128), np.float32)
    calibration = Calibration(0.8, 40, np.zeros(128, np.float32), cohort)
    location.calibration_file.write_bytes(calibration.to_bytes(stamp))
    return path


def test_an_embedding_network_decides_as_on_the_desktop(machine, network, tmp_path):
    scenes, bundle = footage.rendered_scenes(), tmp_path / "bundle"
    template = enrolled(scenes.enrolment)  # of other features, so the runner derives it
    template.save(tmp_path / "me")
    write_bundle(bundle, features=network)
    assert machine.lines(bundle, "self-test", graphs=True)
    video = write_y4m(tmp_path / "video", scenes.takeover)
    found = machine.lines(bundle, "watch", video, tmp_path / "me", graphs=True)
    assert_same(found, watched(fa.Session(template, features=network), scenes.takeover), 0.05)
    assert found[-1]["reason"] == "stranger"


@pytest.fixture(scope="module")
def pretrained(shared_data, tmp_path_factory):
    """A models folder with both pretrained models, and their bundle."""
    folder = tmp_path_factory.mktemp("pretrained")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FACEAA_MODELS", str(folder / "models"))
        for name in ON_ENGINE:
            import_model(name, shared_data.parent / "models" / name)
        write_bundle(folder / "bundle", features=MOBILEFACENET)
    return folder / "models", folder / "bundle"


def test_both_pretrained_models_give_the_desktops_results_without_onnx_runtime(
    machine, pretrained, scenes, tmp_path, monkeypatch
):
    models, bundle = pretrained
    monkeypatch.setenv("FACEAA_MODELS", str(models))
    assert machine.lines(bundle, "self-test")
    views, frames = scenes.enrolment[:1], scenes.takeover[25:55]
    machine.lines(bundle, "enroll", write_y4m(tmp_path / "views", views), tmp_path / "me")
    owner = enrolled(views, MOBILEFACENET)
    assert fa.Template.load(tmp_path / "me").to_bytes() == owner.to_bytes()
    found = machine.lines(bundle, "watch", write_y4m(tmp_path / "video", frames), tmp_path / "me")
    assert found[0]["evidence"] > 1 and min(line.get("evidence", 0) for line in found) < -1
    assert_same(found, watched(fa.Session(owner), frames))


def test_the_screen_check_decides_as_on_the_desktop(screen_model, tmp_path):
    """The stand-in takes the first second for live, and the rest for a screen."""
    colors = [frame for frame, _ in clip(seconds=6, fps=10, size=footage.SIZE)]
    colors[:10] = map(greened, colors[:10])
    footage.write_color_y4m(tmp_path / "video", colors, 10)
    template, bundle = fa.enroll(colors[:1]), tmp_path / "bundle"
    write_bundle(bundle, template=template)
    assert NATIVE.lines(bundle, "self-test")
    found = NATIVE.lines(bundle, "watch", tmp_path / "video")[-1]
    expected = watched(fa.Session(template), [(c, n / 10) for n, c in enumerate(colors)])[-1]
    assert [(last["reason"], last["objection"]) for last in (found, expected)] == [
        ("spoof", "screen")
    ] * 2
    assert found["time"] == pytest.approx(expected["time"], abs=0.35)


@pytest.mark.parametrize("features", ["holistic", "meen"])
def test_pixel_features_enrol_as_on_the_desktop(features, scenes, tmp_path):
    write_bundle(tmp_path / "bundle", features=features)
    video = write_y4m(tmp_path / "video", scenes.enrolment)
    NATIVE.lines(tmp_path / "bundle", "enroll", video, tmp_path / "me")
    assert (tmp_path / "me").read_bytes() == enrolled(scenes.enrolment, features).to_bytes()


def test_a_cameras_chroma_gives_the_colors_that_opencv_does(default_bundle, tmp_path):
    color = next(clip(size=(320, 240)))[0]
    planes = cv2.cvtColor(np.rot90(color[:, ::-1]).copy(), cv2.COLOR_BGR2YUV_I420)
    (tmp_path / "video").write_bytes(b"YUV4MPEG2 W240 H320 F30:1\nFRAME\n" + planes.tobytes())
    NATIVE.lines(default_bundle, "enroll", tmp_path / "video", tmp_path / "me", *SIDEWAYS)
    decoded = np.rot90(cv2.cvtColor(planes, cv2.COLOR_YUV2BGR_I420), -1)[:, ::-1]
    found, expected = (
        fa._core.read_pack(content, "template", 1)["crop"].reshape(256, 256, 3).astype(int)
        for content in ((tmp_path / "me").read_bytes(), fa.enroll([decoded]).to_bytes())
    )
    assert np.abs(found - expected).mean() < 2
    assert found.mean((0, 1)) == pytest.approx(expected.mean((0, 1)), abs=0.7)
