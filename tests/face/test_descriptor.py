import cv2
import numpy as np
import pytest

from faceaa_fast import InputError, _core
from faceaa_fast._base.files import BUNDLED
from faceaa_fast.face.features import describer
from faceaa_fast.face.tracker import find_face
from testbed.lighting import LIGHTINGS
from tests.face.descriptor_reference import MIRRORED, reference_features, reference_vector

MODEL = (BUNDLED / "descriptor.bin").read_bytes()
ARRAYS = _core.read_pack(MODEL, "descriptor", 1)


def portrait(name):
    gray = cv2.imread(str(BUNDLED / "portraits" / f"{name}.jpg"), cv2.IMREAD_GRAYSCALE)
    return gray, find_face(gray)


@pytest.fixture(scope="module")
def owner():
    return portrait("hopper")


@pytest.fixture(scope="module")
def stranger():
    return portrait("collins")


def face_at(landmarks):
    return _core.Face((0, 0, 1, 1), landmarks)


def vector(gray, landmarks):
    return describer().describe(gray, face_at(landmarks))


def loaded(**changes):
    arrays = {name: values for name, values in (ARRAYS | changes).items() if values is not None}
    return _core.BuiltinDescriber(_core.write_pack("descriptor", 1, arrays))


def cut(gray, face, edge):
    """The picture without 30% of the face's box, and the landmarks in it."""
    x, y, side, _ = face.box
    left, top = x + int(0.3 * side), y + int(0.3 * side)
    return {
        "none": (gray, face.landmarks),
        "left": (gray[:, left:], face.landmarks - (left, 0)),
        "top": (gray[top:], face.landmarks - (0, top)),
        "right": (gray[:, : x + int(0.7 * side)], face.landmarks),
        "bottom": (gray[: y + int(0.7 * side)], face.landmarks),
    }[edge]


@pytest.mark.parametrize("edge", ["none", "left", "bottom"])
def test_features_and_vector_follow_the_reference(owner, edge, instruction_set):
    gray, landmarks = cut(*owner, edge)
    landmarks = landmarks + np.random.default_rng(0).normal(0, 3, landmarks.shape)
    features = describer().features(gray, face_at(landmarks))
    # The C code holds positions to 1/128 of a pixel and rounds to whole features.
    errors = abs(features - reference_features(ARRAYS, gray, landmarks))
    assert errors.mean() < 0.4 and errors.max() < 6 and features.std() > 8
    assert vector(gray, landmarks) == pytest.approx(reference_vector(ARRAYS, features), abs=1e-6)


@pytest.mark.parametrize("columns, rows, side", [(1, 1, 2), (3, 5, 6), (10, 20, 12)])
def test_any_view_within_the_limits_is_the_same_on_every_set(columns, rows, side, instruction_set):
    rng = np.random.default_rng(columns)
    count = columns * rows * 64
    warp = np.zeros((51, 2 * (rows + 3) * (columns + 3)), np.float32)
    warp[0] = rng.uniform(-100, 100, warp.shape[1])
    taps = np.int16(rng.choice([-127, 127], 32 * side * side))
    taps[:: 2 * 32] = taps[1 :: 2 * 32] = 127  # the first filter gives the largest possible sums
    arrays = {
        "views": np.int32([columns, rows, side]),
        "warps": warp.ravel(),
        "filters": taps,
        "mean": np.zeros(count, np.float32),
        "projection": rng.integers(-128, 128, (4, count), np.int8),
        "scales": np.ones(4, np.float32),
        "cohort": np.zeros(0, np.float32),
    }
    model, gray = loaded(**arrays), rng.integers(200, 256, (301, 307), np.uint8)[:, 2:]
    landmarks = ARRAYS["shape"].reshape(-1, 2) + 150
    features = model.features(gray, face_at(landmarks))
    assert abs(features - reference_features(ARRAYS | arrays, gray, landmarks)).mean() < 0.5
    described = model.describe(gray, face_at(landmarks))
    assert described == pytest.approx(reference_vector(arrays, features), abs=1e-6)
    _core.use_instruction_set("plain")
    assert np.array_equal(described, model.describe(gray, face_at(landmarks)))


def test_a_mirrored_picture_gives_the_same_vector(owner):
    gray, face = owner
    mirrored = face.landmarks[MIRRORED] * (-1, 1) + (gray.shape[1] - 1, 0)
    assert vector(gray, face.landmarks) @ vector(gray[:, ::-1].copy(), mirrored) > 0.99


@pytest.mark.parametrize("degrees, scale", [(30, 1), (0, 0.3), (-20, 2.5)])
def test_roll_and_size_change_little(owner, degrees, scale):
    gray, face = owner
    move = cv2.getRotationMatrix2D(face.landmarks.mean(0).tolist(), degrees, 1)
    turned = cv2.warpAffine(gray, move, gray.shape[::-1])
    turned = cv2.resize(turned, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    landmarks = (face.landmarks @ move[:, :2].T + move[:, 2] + 0.5) * scale - 0.5
    assert vector(gray, face.landmarks) @ vector(turned, landmarks) > 0.85


@pytest.mark.parametrize("change", [*LIGHTINGS, "left", "right", "top", "bottom"])
def test_hard_conditions_neither_hide_the_owner_nor_match_a_stranger(owner, stranger, change):
    def changed(gray, face):
        if change in LIGHTINGS:
            lit = LIGHTINGS[change](gray, face.box, np.random.default_rng(0))
            return vector(lit, face.landmarks)
        return vector(*cut(gray, face, change))

    assert changed(*owner) @ describer().describe(*owner) > 0.6
    assert changed(*owner) @ changed(*stranger) < 0.3


@pytest.mark.parametrize(
    "landmarks",
    [
        np.full((25, 2), 50.0),
        ARRAYS["shape"].reshape(-1, 2) - 500,
        ARRAYS["shape"].reshape(-1, 2) * 1e30,
    ],
    ids=["on one spot", "outside the frame", "huge"],
)
def test_landmarks_that_show_nothing_are_refused(owner, landmarks):
    with pytest.raises(InputError, match="no usable face"):
        vector(owner[0], landmarks)


def test_the_fingerprint_follows_the_weights():
    assert loaded().fingerprint == describer().fingerprint
    assert loaded(projection=-ARRAYS["projection"]).fingerprint != describer().fingerprint


def test_the_cohort_holds_unit_vectors_of_unlike_people():
    cohort = ARRAYS["cohort"].reshape(-1, describer().dimension)
    assert np.linalg.norm(cohort, axis=1) == pytest.approx(1, abs=1e-5)
    assert abs((cohort @ cohort.T).mean()) < 0.03


@pytest.mark.parametrize("name", ARRAYS)
def test_a_missing_or_short_array_is_refused(name):
    for values in None, ARRAYS[name][:-1]:
        with pytest.raises(InputError, match="damaged"):
            loaded(**{name: values})


@pytest.mark.parametrize(
    "name, index, value",
    [
        *[("views", index, value) for index in range(3) for value in (0, -4, 21, 2**31 - 1)],
        ("filters", 7, 128),
        ("mean", 7, 1e9),
        ("scales", 7, 1e30),
        ("calibration", 1, -20),
        ("cohort", 7, 2),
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
