"""Turns a float network into the arrays of the core's 8-bit engine. docs/formats.md has them.

Every platform gives the same bytes, so templates agree: the arithmetic is element by element, or
a sum in a fixed order.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from faceaa_fast import _core

Array = NDArray[Any]

GROUP = 16
DEPTHWISE, HAS_SLOPES, KEEPS_INPUT, ADDS_KEPT = 1, 2, 4, 8
LARGEST_PARTIAL_SUM = 128  # of the weights of one sign that some processors sum in 16 bits
LARGEST_BIAS = 2**26  # in steps of the weights; the engine allows four times this
NARROWEST_SPAN = 0.02  # of a layer's mean, for a channel that was hardly seen to move
TRIED_STEPS = 32  # for each channel's weights, each 1% larger than the last
LONGEST_SEARCHED_RUN = 144  # longer ones gain little, and hold most of the weights
TYPES = {
    "input": np.int32,
    "layers": np.int32,
    "weights": np.int8,
    "biases": np.int32,
    "scales": np.float32,
    "zeros": np.uint8,
}


@dataclass(frozen=True)
class FloatLayer:
    weights: Array  # (outputs, side, side, inputs), or (channels, side, side) if depthwise
    biases: Array
    stride: int = 1
    padding: int = 0
    rectified: bool = False
    keeps_input: bool = False
    adds_kept: bool = False
    slopes: Array | None = None  # of a PReLU


class Span(NamedTuple):
    """For each channel of a map, the least and most that it should hold, and its usual value."""

    low: Array
    high: Array
    mean: Array


class Levels(NamedTuple):
    """How a map's bytes stand for values: (level - zeros) * steps."""

    steps: Array
    zeros: Array


def _total(values: Array) -> Array:
    """Along the last axis, in order. NumPy's `sum` chooses its order by the processor."""
    return np.add.accumulate(values, -1)[..., -1]


def _padded(values: Array, step: int, axis: int = 0) -> Array:
    """With zeros, until the length of an axis is a multiple of `step`."""
    margins = [(0, 0)] * values.ndim
    margins[axis] = (0, -values.shape[axis] % step)
    return np.pad(np.asarray(values, float), margins)


def _widened(layer: FloatLayer, inputs: int) -> FloatLayer:
    """With channels that count for nothing, up to whole groups."""
    weights = _padded(layer.weights, GROUP)
    return replace(
        layer,
        weights=weights if weights.ndim == 3 else _padded(weights, inputs, 3),
        biases=_padded(layer.biases, GROUP),
        slopes=None if layer.slopes is None else _padded(layer.slopes, GROUP),
    )


def _levels(span: Span, channels: int, rectified: bool = False) -> Levels:
    low = np.minimum(_padded(span.low, channels), 0) * (not rectified)
    width = np.maximum(_padded(span.high, channels), 0) - low
    steps = np.maximum(width, NARROWEST_SPAN * _total(width) / channels) / 255
    return Levels(steps, np.rint(-low / steps))


def _in_runs(layer: FloatLayer, values: Array) -> Array:
    """Values of the weights' shape, in the order in which each channel's sum takes them."""
    if values.ndim == 3 and layer.padding:  # a column is one quad, from the bottom up
        values = _padded(values.swapaxes(1, 2)[..., ::-1], 4, 2)
    return _padded(values.reshape(len(values), -1), 4 if layer.weights.ndim == 3 else 8, 1)


def _least_steps(runs: Array, quads: int) -> Array:
    """At which no weight passes a byte, and no partial sum over so many quads passes its limit."""
    halves = np.moveaxis(runs.reshape(len(runs), -1, quads, 2, 2), (2, 4), (0, 1))
    terms = halves.reshape(2 * quads, len(runs), -1)
    sums = np.maximum(sum(np.maximum(terms, 0)), -sum(np.minimum(terms, 0)))
    return np.maximum(sums.max(1) / LARGEST_PARTIAL_SUM, abs(runs).max(1) / 127)


def _rounded(exact: Array, steps: Array, quads: int) -> tuple[Array, Array]:
    """Whole weights within the limits, and their steps, which grow where rounding passes those."""
    steps, whole = steps.copy(), np.empty_like(exact)
    unfit = np.arange(len(exact))
    while unfit.size:
        whole[unfit] = np.rint(exact[unfit] / steps[unfit, None])
        unfit = unfit[_least_steps(whole[unfit], quads) > 1]
        steps[unfit] *= 1.005
    return whole, steps


def _whole_weights(layer: FloatLayer, exact: Array, usual: Array) -> tuple[Array, Array]:
    """`usual` is the mean of the input that each weight meets."""
    quads = 1 if layer.weights.ndim == 3 else 2
    least = np.maximum(_least_steps(exact, quads), abs(layer.biases) / LARGEST_BIAS + 1e-12)
    if exact.shape[1] > LONGEST_SEARCHED_RUN:
        return _rounded(exact, least, quads)
    tried = [_rounded(exact, least * (1 + n / 100), quads) for n in range(TRIED_STEPS)]
    whole, steps = map(np.array, zip(*tried, strict=True))
    errors = whole * steps[..., None] - exact
    # Inputs rise and fall together, so the error along their mean counts beside each weight's own.
    size = np.sqrt(_total(usual * usual) / layer.weights[0].size)
    drift = _total(errors * usual) / (size + 1e-12)
    best = (_total(errors * errors) + drift * drift).argmin(0), np.arange(len(exact))
    return whole[best], steps[best]


def quantised(layers: list[FloatLayer], side: int, spans: list[Span]) -> dict[str, Array]:
    """`spans` has the input of each layer. The first one's levels 0 and 255 are its low and high.

    The input is `side` pixels square. The outputs are followed by zeros, to a multiple of 16."""
    held = kept = _levels(spans[0], len(spans[0].low))
    arrays: dict[str, list[Any]] = {name: [] for name in TYPES}
    arrays["input"], arrays["zeros"] = [[side, side, len(held.steps)]], [held.zeros]
    for index, (given, span) in enumerate(zip(layers, spans, strict=True)):
        layer = _widened(given, len(held.steps))
        kept = held if layer.keeps_input else kept
        channels, depthwise = len(layer.biases), layer.weights.ndim == 3
        facts = np.array([*held, _padded(span.mean, len(held.steps))])
        steps, zeros, means = (
            np.broadcast_to(each[:, None, None] if depthwise else each, layer.weights.shape)
            for each in facts
        )
        exact = _in_runs(layer, layer.weights * steps)
        usual = _in_runs(layer, means / steps)
        whole, own_steps = _whole_weights(layer, exact, usual)
        # The biases make up for what rounding does to the usual input, and for the inputs' zeros.
        lost = _total((exact - whole * own_steps[:, None]) * usual)
        biases = layer.biases + lost - (kept.zeros * kept.steps if layer.adds_kept else 0)
        arrays["biases"] += [np.rint(biases / own_steps) - _total(whole * _in_runs(layer, zeros))]
        arrays["weights"] += [whole.reshape(channels // GROUP, GROUP, -1, 4).swapaxes(1, 2)]

        held = Levels(np.ones(channels), np.zeros(channels))
        if index + 1 < len(layers):
            held = _levels(spans[index + 1], channels, layer.rectified)
        scales = [own_steps, *([kept.steps] if layer.adds_kept else [])]
        scales += [] if layer.slopes is None else [own_steps * layer.slopes]
        arrays["scales"] += [np.array(scales) / held.steps]
        arrays["zeros"] += [held.zeros]
        flags = DEPTHWISE * depthwise + HAS_SLOPES * (layer.slopes is not None)
        flags += KEEPS_INPUT * layer.keeps_input + ADDS_KEPT * layer.adds_kept
        arrays["layers"] += [[flags, layer.weights.shape[1], layer.stride, layer.padding, channels]]
    return {
        name: np.concatenate([np.ravel(part) for part in parts]).astype(TYPES[name])
        for name, parts in arrays.items()
    }


def engine_pack(arrays: dict[str, Array]) -> bytes:
    return _core.write_pack("engine", 1, arrays)
