import cv2
import numpy as np
import pytest

from faceaa_fast import InputError, _core
from faceaa_fast._base.files import BUNDLED
from faceaa_fast.face.features import describer
from faceaa_fast.face.tracker import find_face
from faceaa_fast.verifier import Verifier
from testbed.lighting import LIGHTINGS
from tests.base.engine_reference import reference_outputs

MODEL = (BUNDLED / "descriptor.bin").read_bytes()
ARRAYS = _core.read_pack(MODEL, "descriptor", 2)


def portrait(name):
    gray = cv2.imread(str(BUNDLED / "portraits" / f"{name}.jpg"), cv2.IMREAD_GRAYSCALE)
    return gray, find_face(gray)


@pytest.fixture(scope="module")
def owner():
    return portrait("hopper")


@pytest.fixture(scope="module")
def stranger():
    return portrait("collins")


def vector(gray, landmarks):
    return describer().describe(gray, _core.Face((0, 0, 1, 1), landmarks))


def loaded(**changes):
    arrays = {name: values for name, values in (ARRAYS | changes).items() if values is not None}
    return _core.BuiltinDescriber(_core.write_pack("descriptor", 2, arrays))


def changed(gray, face, change):
    """The picture in other light, with a third of the face hidden, or with 30% of its box cut."""
    x, y, side, _ = face.box
    left, top = x + int(0.3 * side), y + int(0.3 * side)
    if change in LIGHTINGS:
        return LIGHTINGS[change](gray, face.box, np.random.default_rng(0)), face.landmarks
    masked = gray.copy()
    masked[int(face.landmarks[11, 1]) :] = 220
    return {
        "masked": (masked, face.landmarks),
        "left": (gray[:, left:], face.landmarks - (left, 0)),
        "top": (gray[top:], face.landmarks - (0, top)),
        "right": (gray[:, : x + int(0.7 * side)], face.landmarks),
        "bottom": (gray[: y + int(0.7 * side)], face.landmarks),
    }[change]


def test_it_is_within_its_size():
    assert len(MODEL) <= 3_000_000


def test_the_vector_follows_the_reference(owner, instruction_set):
    """The face is laid exactly on the anchors, so that the chip is the picture itself."""
    chip = cv2.resize(owner[0], (96, 96), interpolation=cv2.INTER_AREA)
    weights = ARRAYS["anchor_weights"].reshape(5, -1)
    landmarks = (weights > 0).T @ ARRAYS["anchors"].reshape(5, 2)
    middle = chip[24:72, 24:72]
    levels = ((chip - middle.mean()) * 32 / (middle.std() + 2) + 128.5).clip(0, 255)
    output = reference_outputs(ARRAYS, np.uint8(levels)[..., None])
    expected = output / np.linalg.norm(output) - ARRAYS["mean"]
    axes = ARRAYS["axes"].reshape(-1, len(output))
    expected -= expected @ axes.T @ axes
    assert vector(chip, landmarks) @ expected / np.linalg.norm(expected) > 0.998


def test_every_instruction_set_gives_the_same_bits(owner, instruction_set):
    described = describer().describe_with_clarity(*owner)
    _core.use_instruction_set(_core.available_instruction_sets()[-1])
    best = describer().describe_with_clarity(*owner)
    assert np.array_equal(described[0], best[0]) and described[1] == best[1]


@pytest.mark.parametrize("degrees, scale", [(30, 1), (0, 0.3), (-20, 2.5)])
def test_roll_and_size_change_little(owner, degrees, scale):
    gray, face = owner
    move = cv2.getRotationMatrix2D(face.landmarks.mean(0).tolist(), degrees, 1)
    turned = cv2.warpAffine(gray, move, gray.shape[::-1])
    turned = cv2.resize(turned, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    landmarks = (face.landmarks @ move[:, :2].T + move[:, 2] + 0.5) * scale - 0.5
    assert vector(gray, face.landmarks) @ vector(turned, landmarks) > 0.85


@pytest.mark.parametrize("change", [*LIGHTINGS, "masked", "left", "right", "top", "bottom"])
def test_hard_conditions_neither_hide_the_owner_nor_match_a_stranger(owner, stranger, change):
    own, other = (vector(*changed(*person, change)) for person in (owner, stranger))
    assert Verifier(describer().describe(*owner)).evidence(own) > 1
    assert Verifier(own).evidence(other) < -1


def test_clarity_falls_as_the_face_is_hidden(stranger):
    gray, face = stranger

    def clarity(top):
        hidden = gray.copy()
        hidden[int(top) :] = 200
        return describer().describe_with_clarity(hidden, face)[1]

    nose, brow = face.landmarks[[9, 20], 1]
    assert clarity(len(gray)) > 0.9 > clarity(nose) > clarity(brow)
    assert clarity(brow) < 0.3


@pytest.mark.parametrize(
    "scale, shift", [(0, 50), (1, -5000), (1e30, 0)], ids=["one spot", "out of frame", "huge"]
)
def test_landmarks_that_show_nothing_are_refused(owner, scale, shift):
    with pytest.raises(InputError, match="no usable face"):
        vector(owner[0], owner[1].landmarks * scale + shift)


def test_the_fingerprint_follows_the_weights():
    assert loaded().fingerprint == describer().fingerprint
    assert loaded(weights=-ARRAYS["weights"]).fingerprint != describer().fingerprint


@pytest.mark.parametrize("name", ARRAYS)
def test_a_short_array_is_refused(name):
    with pytest.raises(InputError, match="damaged"):
        loaded(**{name: ARRAYS[name][:-1]})


@pytest.mark.parametrize(
    "name, index, value",
    [
        ("mean", 7, 1e9),
        ("axes", 7, 2),
        ("cohort", slice(None), 0),
        ("calibration", 1, -20),
        ("calibration", 1, 0),
        ("clear_lengths", 0, 1e9),
    ],
)
def test_a_value_out_of_range_is_refused(name, index, value):
    values = ARRAYS[name].copy()
    values[index] = value
    with pytest.raises(InputError, match="damaged"):
        loaded(**{name: values})


@pytest.mark.parametrize("content", [b"", b"text", MODEL[:-1]], ids=["empty", "text", "cut short"])
def test_other_bytes_are_refused(content):
    with pytest.raises(InputError):
        _core.BuiltinDescriber(content)
