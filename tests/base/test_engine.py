import numpy as np
import pytest

from faceaa_fast import InputError, _core
from tests.base.engine_reference import (
    ADDS_KEPT,
    DEPTHWISE,
    HAS_SLOPES,
    KEEPS_INPUT,
    reference_outputs,
)


def random_network(seed):
    """Every kind of layer, at sizes that leave tiles unfilled, and an input for it."""
    rng = np.random.default_rng(seed)
    size, inputs = int(rng.integers(5, 30)), int(rng.choice([4, 8]))
    narrow, wide = rng.integers(1, 7, 2) * 16
    side = int(rng.choice([3, 3, 5]))
    plan = [
        (HAS_SLOPES, 3, rng.integers(1, 3), 1, narrow),
        (KEEPS_INPUT, 1, 1, 0, wide),
        (DEPTHWISE | HAS_SLOPES, side, 1, side // 2, wide),
        (ADDS_KEPT | HAS_SLOPES * (seed % 2), 1, 1, 0, narrow),
        (KEEPS_INPUT | ADDS_KEPT, 1, 1, 0, narrow),
        (DEPTHWISE, 3, 2, 1, narrow),
        (DEPTHWISE, 3, 2, 1, narrow),
        (DEPTHWISE, None, 1, 0, narrow),
        (0, 1, 1, 0, 32),
    ]
    levels = rng.choice(np.uint8([0, 37, 140, 255, 255]), (size, size, inputs))
    parts = {"input": [[size, size, inputs, 99]], "layers": [], "weights": [], "taps": []}
    parts["factors"] = []
    for flags, side, stride, padding, channels in plan:
        side = side or size
        count = side * side * (1 if flags & DEPTHWISE else inputs)
        values = rng.integers(-64, 65, count * channels)
        values[:8] = 64, 64, -64, -64, 127, 1, -128, 0  # the largest pairs that are allowed
        parts["taps" if flags & DEPTHWISE else "weights"].append(values)
        parts["factors"] += [rng.uniform(0.5, 1, channels) / 60 / count**0.5]
        parts["factors"] += [rng.normal(0, 20, channels)]
        optional = bool(flags & HAS_SLOPES) + bool(flags & ADDS_KEPT)
        parts["factors"] += [rng.uniform(-0.5, 0.5, optional * channels)]
        parts["layers"].append([flags, side, stride, padding, channels, rng.choice([0, 60, 128])])
        size, inputs = (size + 2 * padding - side) // stride + 1, channels
    types = np.int32, np.int32, np.int8, np.int16, np.float32
    pairs = zip(parts.items(), types, strict=True)
    return {name: np.concatenate(part).astype(kind) for (name, part), kind in pairs}, levels


def outputs(arrays, levels):
    return _core.run_engine(_core.write_pack("engine", 1, arrays), levels)


@pytest.mark.parametrize("seed", range(12))
def test_every_instruction_set_gives_exactly_the_reference(seed, instruction_set):
    arrays, levels = random_network(seed)
    assert np.array_equal(outputs(arrays, levels), reference_outputs(arrays, levels))
    assert not np.array_equal(outputs(arrays, levels), outputs(arrays, 255 - levels))


@pytest.mark.parametrize("name", ["input", "layers", "weights", "taps", "factors"])
def test_an_array_of_the_wrong_length_is_refused(name):
    arrays, levels = random_network(0)
    for values in arrays[name][:0], arrays[name][:-1], np.tile(arrays[name], 2):
        with pytest.raises(InputError, match="damaged"):
            outputs(arrays | {name: values}, levels)


@pytest.mark.parametrize(
    "name, index, value",
    [
        *[("layers", field, value) for field in range(6) for value in (-1, 2**31 - 1)],
        *[("input", field, value) for field in range(4) for value in (-1, 2**31 - 1)],
        pytest.param("layers", 6, 0, id="a sum with nothing kept"),
        pytest.param("layers", 0, HAS_SLOPES | KEEPS_INPUT, id="a padded map kept"),
        pytest.param("weights", 0, 65, id="a pair that would saturate"),
        pytest.param("factors", 0, 1e30, id="a scale that would overflow"),
    ],
)
def test_a_value_out_of_range_is_refused(name, index, value):
    arrays, levels = random_network(0)
    arrays[name][index] = value
    with pytest.raises(InputError, match="damaged"):
        outputs(arrays, levels)
