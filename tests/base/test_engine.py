import numpy as np
import pytest

from faceaa_fast import InputError, _core
from faceaa_fast.embedders.quantise import TYPES, engine_pack
from tests.base.engine_reference import (
    ADDS_KEPT,
    DEPTHWISE,
    HAS_SLOPES,
    KEEPS_INPUT,
    reference_outputs,
)


def random_weights(rng, channels, count, flags, padding):
    """As (channel, run). Two channels have the largest weights that are allowed."""
    most, unit = (64, 4) if flags & DEPTHWISE else (32, 8)
    weights = rng.integers(-most, most + 1, (channels, count))
    weights[:2] = [[most], [-most]]
    if flags & DEPTHWISE and padding:
        weights = np.pad(weights.reshape(-1, 3), [(0, 0), (0, 1)]).reshape(channels, -1)
    return np.pad(weights, [(0, 0), (0, -weights.shape[1] % unit)])


def random_network(seed):
    """Every kind of layer, at sizes that leave tiles unfilled, and an input for it."""
    rng = np.random.default_rng(seed)
    size, inputs = int(rng.integers(3, 30)), int(rng.choice([1, 3, 7]))
    narrow, wide = rng.integers(1, 9, 2) * 16
    side, slopes = int(rng.choice([3, 4, 5])), HAS_SLOPES * (seed % 2)
    plan = [
        (HAS_SLOPES, side, rng.integers(1, 3), side // 2, narrow),
        (KEEPS_INPUT | slopes, 1, 1, 0, wide),
        (DEPTHWISE | HAS_SLOPES, 3, 1, 1, wide),
        (ADDS_KEPT, 1, 1, 0, narrow),
        (KEEPS_INPUT | ADDS_KEPT, 1, 1, 0, narrow),
        (DEPTHWISE, 3, 2, 1, narrow),
        (DEPTHWISE | slopes, 3, 2, 1, narrow),
        (slopes | DEPTHWISE * (seed % 3 > 0), None, 1, 0, narrow),
        (0, 1, 1, 0, wide),
    ]
    levels = rng.choice(np.uint8([0, 37, 140, 255, 255]), (size, size, inputs))
    parts = {name: [] for name in TYPES}
    parts["input"], parts["zeros"] = [[size, size, inputs]], [rng.integers(0, 256, inputs)]
    for flags, side, stride, padding, channels in plan:
        side = side or size
        count = side * side * (1 if flags & DEPTHWISE else inputs)
        weights = random_weights(rng, channels, count, flags, padding)
        parts["weights"] += [weights.reshape(channels // 16, 16, -1, 4).swapaxes(1, 2).ravel()]
        parts["biases"] += [rng.normal(0, 2000, channels) - 128 * weights.sum(1)]
        scales = rng.uniform(0.5, 1, channels) / 20 / count**0.5
        scales[2:4] = 1, 2**-6  # far past 16 bits, and with many halves to round
        parts["scales"] += [scales]
        if flags & (HAS_SLOPES | ADDS_KEPT):
            parts["scales"] += [
                rng.uniform(-1, 1, channels) * (scales if flags & HAS_SLOPES else 1)
            ]
        parts["zeros"] += [rng.choice([0, 60, 128, 255], channels)]
        parts["layers"] += [[flags, side, stride, padding, channels]]
        size, inputs = (size + 2 * padding - side) // stride + 1, channels
    return {name: np.concatenate(part).astype(TYPES[name]) for name, part in parts.items()}, levels


def outputs(arrays, levels):
    return _core.Engine(engine_pack(arrays))(levels)


@pytest.mark.parametrize("seed", range(18))
def test_every_instruction_set_gives_exactly_the_reference(seed, instruction_set):
    arrays, levels = random_network(seed)
    assert np.array_equal(outputs(arrays, levels), reference_outputs(arrays, levels))
    assert not np.array_equal(outputs(arrays, levels), outputs(arrays, 255 - levels))


@pytest.mark.parametrize("name", TYPES)
def test_an_array_of_the_wrong_length_is_refused(name):
    arrays, levels = random_network(0)
    for values in arrays[name][:0], arrays[name][:-1], np.tile(arrays[name], 2):
        with pytest.raises(InputError, match="damaged"):
            outputs(arrays | {name: values}, levels)


@pytest.mark.parametrize(
    "name, index, value",
    [
        *[("layers", field, value) for field in range(5) for value in (-1, 2**31 - 1)],
        *[("input", field, value) for field in range(3) for value in (-1, 2**31 - 1)],
        pytest.param("layers", 5, 0, id="a sum with nothing kept"),
        pytest.param("layers", 0, HAS_SLOPES | KEEPS_INPUT, id="the input kept"),
        pytest.param("layers", 6, 3, id="a wide filter in a later layer"),
        pytest.param("weights", 0, 33, id="positive weights that would pass 16 bits"),
        pytest.param("weights", 5, -33, id="negative weights that would pass 16 bits"),
        pytest.param("biases", 0, 2**31 - 1, id="a bias that would overflow"),
        pytest.param("scales", 0, 2, id="a scale that would overflow"),
    ],
)
def test_a_value_out_of_range_is_refused(name, index, value):
    arrays, levels = random_network(0)
    arrays[name][index] = value
    with pytest.raises(InputError, match="damaged"):
        outputs(arrays, levels)


def test_whatever_loads_after_damage_runs_alike_on_every_instruction_set():
    rng, before, loaded = np.random.default_rng(0), _core.instruction_set(), 0
    whole, levels = random_network(2)
    for name in rng.choice(["layers", "weights", "biases", "scales", "zeros"], 100):
        arrays = whole | {name: whole[name].copy()}
        value = np.array(rng.choice([0, 1, 2, 3, -1, 127, -128, 2**28, -(2**28)]))
        arrays[name][rng.integers(arrays[name].size)] = value.astype(TYPES[name])
        try:
            engine = _core.Engine(engine_pack(arrays))
        except InputError:
            continue
        results = []
        for chosen in (*_core.available_instruction_sets(), before):
            _core.use_instruction_set(chosen)
            results.append(engine(levels))
        assert np.isfinite(results).all() and (results == results[0]).all()
        loaded += 1
    assert 20 < loaded < 90
