"""From the float32 graph of mobilefacenet or minifasnet to a network of the core's engine.

Callers have checked the makers' file by its hash, so nothing here has to doubt the graph.
"""

from dataclasses import replace

import numpy as np
import onnx
from onnx import helper, numpy_helper

from faceaa_fast import _core
from faceaa_fast._base.bundled import bundled_model
from faceaa_fast.embedders.catalogue import MINIFASNET
from faceaa_fast.embedders.quantise import Array, FloatLayer, Span, engine_pack, quantised

COPY_WIDENING = 1.09  # any ratio that is near 1 and far from a simple fraction serves


def _square(weights: Array, previous: FloatLayer) -> Array:
    """A matrix over a flattened NCHW map, as a filter that covers the map."""
    channels = len(previous.biases)
    side = round((weights.shape[1] / channels) ** 0.5)
    return weights.reshape(-1, channels, side, side).transpose(0, 2, 3, 1)


def float_layers(graph: onnx.GraphProto) -> tuple[list[FloatLayer], list[str]]:
    """The layers of a chain with sums, and the name of each one's input."""
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    layers: list[FloatLayer] = []
    inputs: list[str] = []
    for node in graph.node:
        stated = {each.name: helper.get_attribute_value(each) for each in node.attribute}
        values = [constants[name] for name in node.input if name in constants]
        if node.op_type == "Conv":
            filters = values[0][:, 0] if stated["group"] > 1 else values[0].transpose(0, 2, 3, 1)
            layers.append(FloatLayer(filters, values[1], stated["strides"][0], stated["pads"][0]))
        elif node.op_type == "Gemm":
            layers.append(FloatLayer(_square(values[0], layers[-1]), values[1]))
        elif node.op_type == "MatMul":
            layers.append(FloatLayer(_square(values[0].T, layers[-1]), 0 * values[0][0]))
        elif node.op_type == "PRelu":
            layers[-1] = replace(layers[-1], slopes=values[0].ravel())
        elif node.op_type == "Add":
            start = inputs.index(node.input[0])
            layers[start] = replace(layers[start], keeps_input=True)
            layers[-1] = replace(layers[-1], adds_kept=True)
        elif node.op_type not in ("Identity", "Flatten"):
            raise ValueError(f"the engine has no {node.op_type}")
        if len(inputs) < len(layers):
            inputs.append(node.input[0])
    return layers, inputs


def with_doubled_stem(
    layers: list[FloatLayer], spans: list[Span]
) -> tuple[list[FloatLayer], list[Span]]:
    """The same function, with each channel of the first two layers computed twice and averaged.

    minifasnet's second layer takes differences of neighbours, so the first one's rounding is a
    large part of what it sees. Two copies that are rounded apart are worth a ninth bit."""
    first, second, third = layers[:3]
    assert first.slopes is not None and second.slopes is not None
    quarter_step = (spans[1].high - spans[1].low) / 255 / 4
    doubled = [
        replace(
            layer,
            weights=np.concatenate([layer.weights] * 2),
            biases=np.concatenate([layer.biases - apart, layer.biases + apart]),
            slopes=np.tile(slopes, 2),
        )
        for layer, slopes, apart in (
            (first, first.slopes, quarter_step),
            (second, second.slopes, 0),
        )
    ]
    low, high, mean = spans[2]
    # Other steps make the third layer round the copies' weights apart too.
    wider = Span(low * COPY_WIDENING, high * COPY_WIDENING, mean)
    return (
        [*doubled, replace(third, weights=np.tile(third.weights / 2, 2)), *layers[3:]],
        [spans[0], Span(*np.tile(spans[1], 2)), Span(*np.hstack([spans[2], wider])), *spans[3:]],
    )


def spans_pack(spans: list[Span]) -> bytes:
    arrays = {"channels": np.array([len(span.low) for span in spans], np.int32)}
    return _core.write_pack("spans", 1, arrays | {"spans": np.hstack(spans).astype(np.float32)})


def read_spans(content: bytes) -> list[Span]:
    arrays = _core.read_pack(content, "spans", 1)
    parts = np.split(arrays["spans"].reshape(3, -1), arrays["channels"].cumsum()[:-1], 1)
    return [Span(*part) for part in parts]


def to_engine(name: str, model: onnx.ModelProto) -> bytes:
    """With the spans of its maps that training/spans.py has measured."""
    side = model.graph.input[0].type.tensor_type.shape.dim[-1].dim_value
    layers, spans = float_layers(model.graph)[0], bundled_model(f"{name}.spans", read_spans)
    if name == MINIFASNET:
        layers, spans = with_doubled_stem(layers, spans)
    return engine_pack(quantised(layers, side, spans))
