from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest

from faceaa_fast import HaarDetector, InputError, _core
from faceaa_fast._base.files import BUNDLED
from faceaa_fast.face.cascade import load_cascade
from tests.face import scan_reference as reference

SHIPPED = sorted(Path(getattr(cv2.data, "haarcascades", BUNDLED)).glob("haarcascade_*.xml"))
needs_opencv_scanner = pytest.mark.skipif(
    not (SHIPPED and hasattr(cv2, "CascadeClassifier")), reason="needs OpenCV 4 or a contrib wheel"
)


def portrait(width, height, name="hopper"):
    gray = cv2.imread(str(BUNDLED / "portraits" / f"{name}.jpg"), cv2.IMREAD_GRAYSCALE)
    return cv2.resize(gray, (width, height), interpolation=cv2.INTER_AREA)


def strided(image):
    return np.pad(image, ((0, 0), (3, 8)), constant_values=255)[:, 3:-8]


def listed(boxes):
    return sorted(np.array(boxes).tolist())


def random_cascade(rng, width, height):
    """Stumps and trees over upright and tilted features, some far too large for 16 bits."""
    trees = rng.choice([1, 1, 1, 2, 3], 36)
    children, rectangles, weights, tilts = [], [], [], []
    for position, size in [(index, count) for count in trees for index in range(count)]:
        children.append(rng.permutation([0, (position + 1) % size]))
        tilted, (across, down) = rng.integers(2), [(2, 1), (3, 1), (2, 2)][rng.integers(3)]
        room = min(width, height)
        w = rng.integers(1, (room - down if tilted else width) // across + 1)
        h = rng.integers(1, (room - w * across if tilted else height) // down + 1)
        x = rng.integers(tilted * h * down, width - w * across + 1)
        y = rng.integers(height - h * down - tilted * w * across + 1)
        whole, second = (x, y, w * across, h * down), (x + w, y + tilted * w, w, h)
        rectangles.append([whole, second, (x - tilted * h, y + h, w, h)])
        weights.append([-1, across, 2 * (down - 1)])
        tilts.append(tilted)
    return {
        "window": np.int32([width, height]),
        "stage_trees": np.int32([3, 9, 24]),
        "stage_thresholds": np.float32([0, 0, 0]),
        "tree_nodes": np.int32(trees),
        "thresholds": np.float32(rng.normal(0, 0.01, len(tilts))),
        "children": np.int32(children),
        "votes": np.float32(rng.normal(size=(len(tilts), 1)) * [1, -1]),
        "rectangles": np.int32(rectangles),
        "weights": np.float32(weights),
        "tilted": np.uint8(tilts),
    }


@cache
def random_case(seed):
    rng = np.random.default_rng(seed)
    arrays = random_cascade(rng, *rng.integers(6, 40, 2))
    width, height = rng.integers(25, 70, 2) * 2 + 1
    image = portrait(width, height)
    if seed % 2:  # black and white drives features to the ends of their range
        image = np.uint8(image > np.median(image)) * 255
    deviation = 10 if seed % 3 else 2
    return arrays, image, deviation, reference.raw_windows(arrays, image, 0, 1.3, deviation)


@pytest.mark.parametrize("seed", range(6))
def test_random_cascades_equal_the_reference(instruction_set, seed):
    arrays, image, deviation, windows = random_case(seed)
    cascade = _core.Cascade(_core.write_pack("cascade", 1, arrays))
    assert len(windows) > 5
    for neighbours in (0, 1, 3):
        boxes, _ = cascade.scan(strided(image), 0, 0, 1.3, neighbours, deviation)
        assert listed(boxes) == reference.cut_to(image, reference.grouped(windows, neighbours))


@cache
def face_case(width, height, min_window):
    arrays = _core.read_pack((BUNDLED / "cascade.bin").read_bytes(), "cascade", 1)
    shapes = {"children": (2,), "votes": (2,), "rectangles": (3, 4), "weights": (3,)}
    arrays = {name: array.reshape(-1, *shapes.get(name, ())) for name, array in arrays.items()}
    image = portrait(width, height)
    return image, reference.raw_windows(arrays, image, min_window)


@pytest.mark.parametrize("case", [(71, 83, 0), (331, 397, 85), (1001, 1203, 270)])
def test_the_bundled_cascade_equals_the_reference(instruction_set, case):
    image, windows = face_case(*case)
    assert len(windows) > 3
    boxes = HaarDetector(min_window=case[2], min_neighbors=0).detect(strided(image))
    assert listed(boxes) == reference.cut_to(image, windows)


@needs_opencv_scanner
@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_every_shipped_cascade_finds_opencvs_windows(path, tmp_path):
    """Each is cut to its first stages, so that plates and cats are found in a portrait too."""
    document = ElementTree.parse(path)
    stages = document.find("*/stages")
    del stages[5:]
    document.write(short := tmp_path / "short.xml", xml_declaration=True)
    image = portrait(203, 171)
    expected = cv2.CascadeClassifier(str(short)).detectMultiScale(image, 1.2, 0)
    assert len(expected)
    assert listed(HaarDetector(short, 0, 1.2, 0).detect(image)) == listed(expected)
    load_cascade(path)


@needs_opencv_scanner
@pytest.mark.parametrize(
    ("least", "most", "factor", "neighbours"),
    [(0, None, 1.2, 0), (60, None, 1.03, 3), (0, 110, 1.1, 1), (131, 131, 1.1, 0)],
)
def test_settings_mean_what_they_do_in_opencv(least, most, factor, neighbours):
    image = np.hstack([portrait(330, 401), np.vstack([portrait(170, 200), portrait(170, 201)])])
    peer = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_alt.xml")
    expected = peer.detectMultiScale(image, factor, neighbours, 0, (least,) * 2, (most or 0,) * 2)
    assert len(expected)
    ours = HaarDetector(None, least, factor, neighbours, max_window=most).detect(image)
    assert listed(ours) == listed(expected)


def test_a_crowd_is_found_whole_and_largest_first():
    sizes = HaarDetector(min_window=20, min_neighbors=0).detect(
        np.tile(portrait(96, 112), (20, 24))
    )
    assert len(sizes) > 4096
    assert (np.diff(sizes[:, 2] * sizes[:, 3]) <= 0).all()
    assert len({(x // 96, y // 112) for x, y in sizes[:, :2] + sizes[:, 2:] // 2}) == 20 * 24


def test_a_float_window_is_a_share_and_an_int_is_pixels():
    image = portrait(400, 480)
    assert len(HaarDetector(min_window=0.25).detect(image)) == 1
    assert len(HaarDetector(min_window=np.int64(100)).detect(image)) == 1
    assert len(HaarDetector(min_window=0.9).detect(image)) == 0
    assert len(HaarDetector(min_window=5000).detect(image)) == 0


def test_a_lower_deviation_finds_a_face_in_the_dark():
    dark = portrait(200, 240) // 10
    assert len(load_cascade().scan(dark, 50)[0]) == 0
    boxes, neighbours = load_cascade().scan(dark, 50, min_deviation=2)
    assert len(boxes) == 1
    assert neighbours[0] > 3


@pytest.mark.parametrize("shape", [(1, 1), (19, 500), (500, 19), (20, 20), (21, 16384)])
def test_tiny_or_flat_pictures_give_no_boxes(shape):
    boxes = HaarDetector().detect(np.full(shape, 90, np.uint8))
    assert (boxes.shape, boxes.dtype) == ((0, 4), np.int32)


def test_threads_share_one_detector():
    detector = HaarDetector(min_neighbors=0)
    images = [portrait(side, side + 40) for side in range(120, 440, 40)] * 8
    with ThreadPoolExecutor(4) as pool:
        together = [listed(boxes) for boxes in pool.map(detector.detect, images)]
    assert all(together)
    assert together == [listed(detector.detect(image)) for image in images]


@pytest.mark.parametrize(
    "setting",
    [
        {"min_window": 80.0},
        {"min_window": -1},
        {"min_window": "big"},
        {"max_window": 0.1},
        {"scale_factor": 1},
        {"scale_factor": float("nan")},
        {"min_neighbors": 1.5},
    ],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        HaarDetector(**setting).detect(portrait(100, 100))
