import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from faceaa_fast import InputError, _core
from faceaa_fast._base.files import BUNDLED

LIMIT = 4095


def reference_outputs(arrays, values):
    weights, scales, biases = arrays["weights"], arrays["scales"], arrays["biases"]
    for width, height, stride, channels in arrays["layers"].reshape(-1, 4):
        inputs = width * height * values.shape[2]
        own, weights = np.split(weights, [inputs * channels])
        rows = own.reshape(-1, inputs // 2, 16, 2).transpose(0, 2, 1, 3).reshape(channels, inputs)
        windows = sliding_window_view(values, (height, width), (0, 1))[::stride, ::stride]
        flat = windows.transpose(0, 1, 3, 4, 2).reshape(*windows.shape[:2], inputs)
        sums = flat.astype(np.int64) @ rows.T.astype(np.int64)
        outputs = sums.astype(np.float32) * scales[:channels] + biases[:channels]
        scales, biases = scales[channels:], biases[channels:]
        values = np.clip(outputs + np.float32(0.5), 0, LIMIT).astype(np.int16)
    return outputs.ravel()


def odd_network():
    random = np.random.default_rng(0)
    return {
        "input": np.int32([13, 9, 3]),
        "layers": np.int32([[2, 3, 2, 16], [3, 3, 1, 48], [2, 1, 2, 32], [2, 1, 1, 16]]),
        "weights": random.integers(-900, 900, 288 + 6912 + 3072 + 1024, np.int16),
        "scales": random.uniform(1e-4, 4e-4, 112).astype(np.float32),
        "biases": random.normal(0, 100, 112).astype(np.float32),
    }


def landmark_network():
    return _core.read_pack((BUNDLED / "landmarks.bin").read_bytes(), "landmarks", 1)


@pytest.mark.parametrize("make", [odd_network, landmark_network])
def test_outputs_equal_the_reference(instruction_set, make):
    arrays = make()
    width, height, channels = arrays["input"]
    values = np.random.default_rng(1).integers(-LIMIT, LIMIT, (height, width, channels), np.int16)
    outputs = _core.run_network(_core.write_pack("test", 1, arrays), "test", values)
    assert outputs.std() > 1
    assert np.array_equal(outputs, reference_outputs(arrays, values))


@pytest.mark.parametrize(
    "change",
    [
        {"weights": np.full(11296, 32767, np.int16)},  # a sum could overflow
        {"weights": np.zeros(11295, np.int16)},
        {"input": np.int32([40, 9, 3])},
        {"layers": np.int32([[2, 3, 0, 16]])},
        {"biases": np.zeros(3, np.float32)},
    ],
)
def test_an_inconsistent_network_is_refused(change):
    data = _core.write_pack("test", 1, odd_network() | change)
    with pytest.raises(InputError, match="damaged"):
        _core.run_network(data, "test", np.zeros((9, 13, 3), np.int16))
