"""Turns a float network into the arrays of the core's 8-bit engine. docs/formats.md has them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

GROUP = 16
DEPTHWISE, HAS_SLOPES, KEEPS_INPUT, ADDS_KEPT = 1, 2, 4, 8
LARGEST_TAP = 1023
MIDDLE_LEVEL = 128


@dataclass(frozen=True)
class FloatLayer:
    weights: Array  # (outputs, side, side, inputs), or (channels, side, side) if depthwise
    biases: Array
    stride: int = 1
    padding: int = 0
    rectified: bool = False
    keeps_input: bool = False
    adds_kept: bool = False


def whole_weights(weights: Array) -> tuple[Array, Array]:
    """Rows as bytes, no pair of which sums past 128, and the step of each row."""
    pairs = abs(weights.reshape(len(weights), -1, 2).sum(2)).max(1)
    steps = np.maximum(np.maximum(pairs, abs(weights).max(1)) / 127, 1e-12)
    return np.rint(weights / steps[:, None]), steps


def quantised(
    layers: list[FloatLayer],
    shape: tuple[int, int, int],
    input_step: float,
    reaches: list[Array],
    means: list[Array],
) -> dict[str, Array]:
    """`shape` is the input's width, height and channels. For each layer, `reaches` has the largest
    size that each output channel should hold, and `means` the usual value of each input channel."""
    arrays: dict[str, list[Array]] = {"layers": [], "weights": [], "taps": [], "factors": []}
    steps, zero = np.full(shape[2], input_step), MIDDLE_LEVEL
    kept_steps, kept_zero = steps, zero
    for layer, reach, mean in zip(layers, reaches, means, strict=True):
        if layer.keeps_input:
            kept_steps, kept_zero = steps, zero
        channels, side = layer.weights.shape[:2]
        if depthwise := layer.weights.ndim == 3:
            exact = layer.weights.reshape(channels, -1) * steps[:, None]
            own_steps = np.maximum(abs(exact).max(1) / LARGEST_TAP, 1e-12)
            whole, levels = np.rint(exact / own_steps[:, None]), (mean / steps)[:, None]
            arrays["taps"].append(whole.T)
        else:
            exact = (layer.weights * steps).reshape(channels, -1)
            (whole, own_steps), levels = whole_weights(exact), np.tile(mean / steps, side * side)
            arrays["weights"].append(whole.reshape(channels // GROUP, GROUP, -1, 4).swapaxes(1, 2))
        rounded = whole * own_steps[:, None]
        # The biases make up for what rounding does to the usual input, and for the input's zero.
        biases = layer.biases + ((exact - rounded) * levels).sum(1) - zero * rounded.sum(1)
        if layer.adds_kept:
            biases = biases - kept_zero * kept_steps
        steps, zero = (reach / 255, 0) if layer.rectified else (reach / 127, MIDDLE_LEVEL)
        if layer is layers[-1]:
            steps = np.ones(channels)
        factors = [own_steps, biases, *([kept_steps] if layer.adds_kept else [])]
        arrays["factors"].append(np.array(factors) / steps)
        flags = (
            DEPTHWISE * depthwise + KEEPS_INPUT * layer.keeps_input + ADDS_KEPT * layer.adds_kept
        )
        arrays["layers"].append(
            np.array([flags, side, layer.stride, layer.padding, channels, zero])
        )
    types = {"layers": np.int32, "weights": np.int8, "taps": np.int16, "factors": np.float32}
    return {
        "input": np.array([*shape, MIDDLE_LEVEL], np.int32),
        **{
            name: np.concatenate([part.ravel() for part in parts]).astype(types[name])
            for name, parts in arrays.items()
        },
    }
