import cv2
import numpy as np
import pytest

from faceaa_fast import InputError, _core, equalized_crop
from faceaa_fast._base.files import BUNDLED
from faceaa_fast.face.crops import holistic_pixels, meen_pixels, passes_edge_rule
from tests.face import scan_reference as reference

PHOTO = cv2.imread(str(BUNDLED / "portraits" / "hopper.jpg"), cv2.IMREAD_GRAYSCALE)[:, 2:-1]
INSIDE = [(101, 83, 217, 217), (3, 5, 33, 47), (0, 0, *PHOTO.shape[::-1])]
OVERHANGING = [(-40, -30, 211, 200), (PHOTO.shape[1] - 9, PHOTO.shape[0] - 70, 99, 99)]
PARTS = [(slice(13, 19), 7, 14), (slice(0, 4), 9, 11), (slice(4, 8), 9, 11), (slice(8, 13), 8, 13)]


def random_face(box, spread, seed=0):
    rng = np.random.default_rng(seed)
    shares = rng.uniform(0.5 - spread, 0.5 + spread, (_core.LANDMARK_COUNT, 2))
    return _core.Face(box, box[:2] + shares * box[2:])


@pytest.mark.parametrize("size", [1, 7, 20, 61, 256])
def test_crops_equal_the_reference(instruction_set, size):
    for box in [*INSIDE, *OVERHANGING, (9, 9, 1, 1)]:
        expected = reference.equalized_crop(PHOTO, box, size)
        assert np.array_equal(equalized_crop(PHOTO, box, size), expected)


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1), (9, 15), (9, 17)])
def test_narrow_pictures_equal_the_reference(instruction_set, shape):
    image, box = np.random.default_rng(0).integers(0, 256, shape, np.uint8), (-2, -1, 45, 43)
    assert np.array_equal(equalized_crop(image, box, 33), reference.equalized_crop(image, box, 33))


@pytest.mark.parametrize("box", INSIDE + OVERHANGING)
def test_features_equal_the_reference(instruction_set, box):
    crop = reference.equalized_crop(PHOTO, box)
    assert np.array_equal(holistic_pixels(PHOTO, box), reference.shrunk(crop, 20, 20))
    for spread in (0.001, 0.2, 0.7):
        face, parts = random_face(box, spread), []
        points = ((face.landmarks + 0.5 - box[:2]) * 256 / box[2:]).clip(0, 255).astype(int)
        for own, rows, columns in PARTS:
            left, top = np.maximum(points[own].min(axis=0) - 5, 0)
            right, bottom = points[own].max(axis=0) + 6
            parts.append(reference.shrunk(crop[top:bottom, left:right], rows, columns))
        assert np.array_equal(meen_pixels(PHOTO, face), np.concatenate(parts))


@pytest.mark.parametrize("box", INSIDE)
def test_they_agree_with_the_opencv_calls(box):
    x, y, width, height = box
    face = PHOTO[y : y + height, x : x + width]
    crop = cv2.equalizeHist(cv2.resize(face, (256, 256), interpolation=cv2.INTER_LINEAR_EXACT))
    assert np.array_equal(equalized_crop(PHOTO, box), crop)
    small = cv2.resize(crop, (20, 20), interpolation=cv2.INTER_AREA).ravel()
    assert np.abs(holistic_pixels(PHOTO, box) - small.astype(int)).max() <= 1


@pytest.mark.parametrize(
    ("landmark", "point", "passes"),
    [
        (0, (15, 60), True),
        (0, (14.9, 60), False),
        (16, (60, 114), True),
        (16, (60, 114.1), False),
        (9, (300, 60), False),
        (19, (0, 0), True),  # a brow
    ],
)
def test_the_edge_rule_drops_a_landmark_within_five_pixels(landmark, point, passes):
    points = np.full((_core.LANDMARK_COUNT, 2), 60.0)
    points[landmark] = point
    assert passes_edge_rule(_core.Face((10, 20, 100, 100), points)) == passes


@pytest.mark.parametrize("name", ["holistic", "meen"])
def test_describers_give_the_centred_pixels_at_unit_length(name):
    face, describer = random_face(INSIDE[0], 0.3), _core.PixelDescriber(name)
    values = meen_pixels(PHOTO, face) if name == "meen" else holistic_pixels(PHOTO, face.box)
    centred = values - values.mean()
    vector, flat = describer.describe(PHOTO, face), describer.describe(PHOTO * 0, face)
    assert vector == pytest.approx(centred / np.linalg.norm(centred), abs=1e-6)
    assert (flat @ flat, flat @ vector) == pytest.approx((1, 0), abs=1e-5)


def test_a_box_may_be_an_array_or_floats():
    expected = equalized_crop(PHOTO, (101, 83, 217, 217))
    for box in (np.int32(INSIDE[0]), [100.8, 83.2, np.float32(217), np.uint8(217)]):
        assert np.array_equal(equalized_crop(PHOTO, box), expected)


@pytest.mark.parametrize(
    "box",
    [
        (0, 0, 0, 9),
        (5000, 0, 9, 9),
        (-9, 0, 9, 9),
        (0, 0, 2**40, 9),
        (0, 0, 9),
        (np.nan,) * 4,
        None,
    ],
)
def test_a_bad_box_is_refused(box):
    with pytest.raises(InputError, match="box"):
        equalized_crop(PHOTO, box)


@pytest.mark.parametrize("size", [0, 10**6, 2.5])
def test_a_bad_size_is_refused(size):
    with pytest.raises(InputError, match="size"):
        equalized_crop(PHOTO, INSIDE[0], size)
