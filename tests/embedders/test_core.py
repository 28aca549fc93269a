import threading
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from faceaa_fast import InputError, _core
from faceaa_fast.embedders.description import ANCHOR_LANDMARKS, Calibration
from testbed.stand_ins import embedder, input_tensor, packed, portrait

ANCHORS = {"left_eye": [15, 20], "right_eye": [33, 20], "mouth": [24, 42]}
MEAN, SCALE = [10, 20, 30], [0.5, 0.25, 0.125]


def reference_chip(image, face, width, height):
    found = [face.landmarks[list(ANCHOR_LANDMARKS[name])].mean(0) @ [1, 1j] for name in ANCHORS]
    turn, shift = np.polyfit(found, np.array(list(ANCHORS.values())) @ [1, 1j], 1)
    turn, shift = 1 / turn, -shift / turn
    return _core.sample_patch(image, (turn.real, turn.imag, shift.real, shift.imag), width, height)


@pytest.mark.parametrize("layout", ["nchw", "nhwc"])
@pytest.mark.parametrize("channels", ["rgb", "bgr", "gray"])
@pytest.mark.parametrize("in_color", [True, False])
def test_tensor_is_the_aligned_chip_as_described(instruction_set, layout, channels, in_color):
    gray, face, color = portrait()
    count = 1 if channels == "gray" else 3
    mean, scale = MEAN[:count], SCALE[:count]
    description = packed(
        size=[47, 56], anchors=ANCHORS, channels=channels, layout=layout, mean=mean, scale=scale
    )
    tensor = input_tensor(description, gray, face, color if in_color else None)

    chip = np.atleast_3d(reference_chip(color if in_color and count == 3 else gray, face, 47, 56))
    expected = np.broadcast_to(chip[..., ::-1] if channels == "rgb" else chip, (1, 56, 47, count))
    pixels = (np.moveaxis(tensor, 1, 3) if layout == "nchw" else tensor) / scale + mean
    assert pixels.shape == expected.shape
    assert abs(pixels - expected).max() <= 2  # the two fits differ in their last bits
    assert abs(pixels - expected).mean() < 0.02


def test_a_turned_picture_gives_the_same_chip():
    gray, face, _ = portrait()
    turned_points = face.landmarks[:, ::-1] * (1, -1) + (0, gray.shape[1] - 1)
    turned = cv2.rotate(gray, cv2.ROTATE_90_COUNTERCLOCKWISE), _core.Face(face.box, turned_points)
    assert abs(input_tensor(packed(), *turned) - input_tensor(packed(), gray, face)).mean() < 0.005


@pytest.mark.parametrize("size", [1e-30, 1, 1e30])
def test_the_mean_comes_off_the_unit_output(size):
    description = packed(Calibration(0.3, 10, mean=np.float32([0.6, 0, 0.6, 0])))
    vector = embedder(lambda _: np.array([[3, 4, 0, 0]]) * size, description).describe(*portrait())
    np.testing.assert_allclose(vector, [0, 0.8, -0.6, 0], atol=1e-6)


@pytest.mark.parametrize(
    "output", [[0, 0, 0, 0], [1, np.nan, 1, 1], [np.inf, 1, 1, 1], [1, 2, 3], [[1, 2], [3, 4]], 1]
)
def test_a_broken_output_is_an_error_even_with_a_mean(output):
    description = packed(Calibration(0.3, 10, mean=np.float32([0.5, 0, 0, 0])))
    with pytest.raises(InputError, match="mine: the network gave"):
        embedder(lambda _: output, description).describe(*portrait())


def test_an_output_equal_to_the_mean_is_an_error():
    description = packed(Calibration(0.3, 10, mean=np.float32([1, 0, 0, 0])))
    with pytest.raises(InputError, match="plugged-in model failed"):
        embedder(lambda _: [2, 0, 0, 0], description).describe(*portrait())


def test_landmarks_in_one_spot_are_no_face():
    gray, face, _ = portrait()
    with pytest.raises(InputError, match="no usable face"):
        embedder(lambda _: np.ones(4)).describe(gray, _core.Face(face.box, np.full((25, 2), 50)))


def test_a_failure_reaches_only_the_thread_that_met_it():
    gray, face, _ = portrait()
    together = threading.Barrier(2, timeout=30)

    def run(tensor):
        together.wait()
        if tensor.max() < 0:
            raise KeyError("dark")
        return np.ones(4)

    shared = embedder(run)
    with ThreadPoolExecutor(2) as pool:
        for _ in range(20):
            good, bad = (pool.submit(shared.describe, image, face) for image in (gray, gray * 0))
            assert good.result().tolist() == [0.5] * 4
            assert isinstance(bad.exception(), KeyError)


def test_a_description_serves_only_its_own_network():
    with pytest.raises(InputError, match="not made for each other"):
        _core.Embedder(packed(), b"another network", print, "mine")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("input", [_core.MAX_CHIP_SIDE + 1, 112, 1, 0]),
        ("input", [112, -1, 1, 0]),
        ("input", [112, 112, 3, 0]),
        ("input", [112, 112, 1, 2]),
        ("dimension", [0]),
        ("dimension", [2049]),
        ("pixel_mean", [1]),
        ("anchors", [1] * 52),
        ("anchor_weights", [1] * 25),
        ("interval_seconds", [60]),
        ("calibration", [0.3, -1]),
        ("calibration", [-5, 1]),
        ("mean", [0.1] * 3),
        ("mean", [9] * 4),
        ("cohort", [5] * 6),
        ("cohort", [0] * 4),
    ],
)
def test_an_inconsistent_description_is_refused(name, values):
    arrays = _core.read_pack(packed(), "embedder", 2)
    arrays[name] = np.array(values, arrays[name].dtype)
    with pytest.raises(InputError, match="damaged"):
        embedder(print, _core.write_pack("embedder", 2, arrays))
