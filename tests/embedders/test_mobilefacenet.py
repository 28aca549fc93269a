"""The makers' own file. It is downloaded from a local server, and never from them."""

import subprocess
import sys

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast import _core, embedders
from faceaa_fast.embedders.catalogue import KNOWN
from faceaa_fast.embedders.espdl import CHIP_SHAPE, to_onnx
from faceaa_fast.embedders.install import import_model
from faceaa_fast.embedders.network import Network
from faceaa_fast.verifier import Verifier
from testbed.float_networks import float_model, network_input
from testbed.lighting import dim
from testbed.stand_ins import portrait
from tests.cli.running import run
from tests.footage import OWNER, PORTRAITS, owner_template

NAME = "mobilefacenet"


@pytest.fixture
def makers(shared_data):
    return shared_data.parent / "models" / NAME


@pytest.fixture
def model(makers):
    import_model(NAME, makers)
    return embedders.load(NAME)


@pytest.mark.parametrize("network", ["mbf", "mfn"])
def test_the_converted_network_gives_the_golden_outputs(makers, network):
    graph = to_onnx((makers / f"human_face_feat_{network}_s8_v1.espdl").read_bytes())
    converted = Network(network, graph.SerializeToString(), CHIP_SHAPE)
    golden = np.load(makers / "golden.npz")
    for chip, expected in zip(golden["chips"], golden[network], strict=True):
        tensor = np.broadcast_to((np.float32(chip) - 127.5) / 127.5, CHIP_SHAPE).copy()
        assert abs(converted(tensor) - expected).max() < 1e-4


def test_in_8_bits_it_stays_close_to_the_golden_outputs(makers, model):
    engine, golden = _core.Engine(model.network_path.read_bytes()), np.load(makers / "golden.npz")
    for chip, expected in zip(golden["chips"], golden["mbf"], strict=True):
        error = engine(np.dstack([chip] * 3)) - expected
        assert np.linalg.norm(error) < 0.1 * np.linalg.norm(expected)


def test_it_describes_as_the_float_network_does_and_without_onnx_runtime(makers, model):
    graph = float_model(NAME, makers).SerializeToString()
    gray, face, color = portrait()
    expected = Network(NAME, graph, CHIP_SHAPE)(network_input(NAME, color, face))[0]
    found = embedders.load(NAME, calibrated=False).describe(gray, face, color)
    assert found @ expected > 0.995 * np.linalg.norm(expected)
    program = (
        "import sys; sys.modules.update(onnx=None, onnxruntime=None); import faceaa_fast as fa;"
        f"assert fa.describe(sys.argv[1], {NAME!r}).size == 512"
    )
    subprocess.run([sys.executable, "-c", program, PORTRAITS[OWNER]], check=True)


def test_once_pulled_it_is_what_new_enrolments_use(capsys, tmp_path, makers, published):
    def enrol(file, *more):
        return run(capsys, "enroll", PORTRAITS[OWNER], "-o", tmp_path / file, *more).out

    assert "builtin features" in enrol("before.faceaa")
    published[0][f"/{NAME}"] = (makers / KNOWN[NAME].file_name).read_bytes()
    assert run(capsys, "models", "pull", NAME).status == 0
    assert f"{NAME} features" in enrol("after.faceaa")
    assert "builtin features" in enrol("told.faceaa", "--features", "builtin")
    assert "builtin features" in enrol("before.faceaa", "--add")
    assert fa.enroll(PORTRAITS[OWNER]).features == NAME


def test_another_file_is_refused_by_its_hash_before_it_is_parsed(capsys, tmp_path, models_folder):
    (tmp_path / KNOWN[NAME].file_name).write_bytes(b"EDL2" + bytes(99))
    assert run(capsys, "models", "import", NAME, tmp_path).is_refusal("SHA-256")
    assert not models_folder.exists()


def test_a_damaged_install_is_named_and_not_silently_passed_over(model):
    model.network_path.write_bytes(b"")
    with pytest.raises(fa.InputError, match=f"faceaa models pull {NAME}"):
        fa.enroll(PORTRAITS[OWNER])


def test_a_template_moves_to_it_and_knows_its_owner_in_dim_light(model):
    verifier = Verifier(owner_template().with_features(NAME).vectors, NAME)
    rng = np.random.default_rng(0)
    views = [portrait(name)[:2] for name in PORTRAITS]
    owner, stranger = verifier.evidence([model.describe(dim(g, f.box, rng), f) for g, f in views])
    assert owner > 3 and stranger < -3


def test_the_built_in_network_says_how_clear_its_views_are(model):
    gray, face, _ = portrait()
    assert model.describe_with_clarity(gray, face)[1] > 0.9
    assert model.describe_with_clarity(cv2.blur(gray, (45, 45)), face)[1] < 0.5
