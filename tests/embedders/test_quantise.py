import zlib
from dataclasses import replace

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from faceaa_fast import _core
from faceaa_fast.embedders.conversion import with_doubled_stem
from faceaa_fast.embedders.install import import_model
from faceaa_fast.embedders.quantise import FloatLayer, Span, engine_pack, quantised

SIDE = 12


def float_maps(layers, levels):
    maps = [levels / 127.5 - 1]
    for layer in layers:
        if layer.keeps_input:
            kept = maps[-1]
        padded = np.pad(maps[-1], [(0, 0), *[(layer.padding,) * 2] * 2, (0, 0)])
        windows = sliding_window_view(padded, layer.weights.shape[1:3], (1, 2))
        terms = "nhwcyx,cyx->nhwc" if layer.weights.ndim == 3 else "nhwcyx,oyxc->nhwo"
        values = np.einsum(terms, windows[:, :: layer.stride, :: layer.stride], layer.weights)
        values += layer.biases + (kept if layer.adds_kept else 0)
        slopes = float(not layer.rectified) if layer.slopes is None else layer.slopes
        maps.append(np.where(values < 0, values * slopes, values))
    return maps


def spans_of(maps):
    return [Span(*(f(each, (0, 1, 2)) for f in (np.min, np.max, np.mean))) for each in maps]


def test_odd_widths_and_dead_channels_keep_their_float_outputs():
    rng = np.random.default_rng(0)

    def layer(*shape, **settings):
        weights = rng.normal(0, np.prod(shape[1:]) ** -0.5, shape)
        return FloatLayer(weights, rng.normal(0, 0.2, shape[0]), **settings)

    layers = [
        layer(20, 3, 3, 3, stride=2, padding=1, slopes=rng.uniform(-1, 1, 20)),
        layer(13, 1, 1, 20, rectified=True, keeps_input=True),
        layer(13, 3, 3, padding=1, slopes=rng.uniform(-1, 1, 13)),
        layer(20, 1, 1, 13, adds_kept=True),
        layer(20, 6, 6),
        layer(3, 1, 1, 20),
    ]
    dead = np.arange(13) > 1
    layers[1] = replace(layers[1], weights=layers[1].weights * dead[:, None, None, None])
    inputs = rng.integers(0, 256, (40, SIDE, SIDE, 3), np.uint8)
    *maps, expected = float_maps(layers, inputs)
    engine = _core.Engine(engine_pack(quantised(layers, SIDE, spans_of(maps))))
    found = np.array([engine(levels) for levels in inputs])
    assert abs(found[:, :3] - expected[:, 0, 0]).max() < 0.15 * expected.std(0).mean()
    assert not found[:, 3:].any()


def test_a_doubled_stem_computes_the_same_function():
    rng = np.random.default_rng(0)
    layers = [
        FloatLayer(rng.normal(0, 0.2, shape), rng.normal(0, 0.2, 5), slopes=rng.uniform(0, 1, 5))
        for shape in ((5, 3, 3, 3), (5, 3, 3), (5, 1, 1, 5))
    ]
    inputs = rng.integers(0, 256, (4, SIDE, SIDE, 3), np.uint8)
    *maps, expected = float_maps(layers, inputs)
    doubled, spans = with_doubled_stem(layers, spans_of(maps))
    assert [len(span.low) for span in spans] == [3, 10, 10]
    np.testing.assert_allclose(float_maps(doubled, inputs)[-1], expected, atol=2e-3)


def test_every_platform_converts_a_made_up_network_to_the_same_bytes():
    """It needs no maker's file. NumPy keeps the streams of RandomState, and not of Generator."""
    rng = np.random.RandomState(0)

    def values(*shape):
        return np.float32(rng.randint(-999, 1000, shape, np.int32) / 3000)

    layers = [
        FloatLayer(values(20, 3, 3, 3), values(20), 2, 1, slopes=values(20)),
        FloatLayer(values(20, 3, 3), values(20), padding=1, slopes=values(20)),
        FloatLayer(values(20, 1, 1, 20), values(20)),
        FloatLayer(values(20, 1, 1, 20), values(20), keeps_input=True, adds_kept=True),
        FloatLayer(values(3, 6, 6, 20), values(3)),
    ]
    spans = [Span(values(n) - 2, values(n) + 3, values(n)) for n in (3, 20, 20, 20, 20)]
    layers, spans = with_doubled_stem(layers, spans)
    content = engine_pack(quantised(layers, SIDE, spans))
    assert _core.Engine(content).dimension == 16
    assert zlib.crc32(content) == 0x1AC2FA62


@pytest.mark.parametrize(
    ("name", "checksum"), [("mobilefacenet", 0xE234F294), ("minifasnet", 0x7231262C)]
)
def test_every_platform_converts_a_model_to_the_same_bytes(name, checksum, shared_data):
    """Other bytes give another fingerprint, which refuses every recogniser trained before."""
    installed = import_model(name, shared_data.parent / "models" / name)
    assert zlib.crc32(installed.read_bytes()) == checksum
