"""Turns Minivision's MiniFASNetV2 checkpoint into ONNX, without PyTorch and without unpickling.

The file is five pickles and then the raw storages. The pickles are only read as lists of opcodes,
for the names and sizes in them. That suffices for the one file whose hash the caller has
checked."""

import io
import pickletools
import re
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, TensorProto, helper

from faceaa_fast._core import SCREEN_SIDE
from faceaa_fast.embedders.dlib_onnx import IR_VERSION, OPSET, Graph

EPSILON = 1e-5  # of each batch normalisation
HALVING = ("conv1", "conv_23.conv_dw", "conv_34.conv_dw", "conv_45.conv_dw")
PREFIX = "module."
COUNTER = "num_batches_tracked"  # the only int64 tensors; the others are float32

Tensors = dict[str, NDArray[Any]]


def _literals(file: io.BytesIO) -> list[Any]:
    """The strings and whole numbers of the next pickle, in order."""
    opcodes = pickletools.genops(file)
    return [value for code, value, _ in opcodes if code.name.startswith(("BININT", "BINUNICODE"))]


def read_tensors(content: bytes) -> Tensors:
    """By name, in the order of the layers."""
    file = io.BytesIO(content)
    *_, state, order = (_literals(file) for _ in range(5))
    records: list[list[Any]] = []
    for value in state[: state.index("_metadata")]:
        if str(value).startswith(PREFIX):
            records.append([])
        records[-1].append(value)
    # A record is a name, a storage's key and size, and the tensor's offset, shape and strides.
    keys, stored = set(order), {}
    for name, *values in records:
        numbers = [value for value in values if isinstance(value, int)]
        for key in keys.intersection(values):
            axes = (len(numbers) - 2) // 2
            stored[key] = name.removeprefix(PREFIX), numbers[2:][:axes]
    tensors = {}
    for key in order:
        name, shape = stored[key]
        dtype = np.dtype("<i8" if COUNTER in name else "<f4")
        count = int.from_bytes(file.read(8), "little")
        tensors[name] = np.frombuffer(file.read(count * dtype.itemsize), dtype).reshape(shape)
    return {name: tensors[name] for name, _ in stored.values()}


def _normalised(tensors: Tensors, weights: NDArray[Any], norm: str) -> list[NDArray[np.float32]]:
    """The weights and biases of a layer, with the batch normalisation after it folded in."""
    scale = tensors[f"{norm}.weight"] / np.sqrt(
        tensors[f"{norm}.running_var"].astype(float) + EPSILON
    )
    biases = tensors[f"{norm}.bias"] - scale * tensors[f"{norm}.running_mean"]
    return [(weights.T * scale).T.astype(np.float32), biases.astype(np.float32)]


def _add_layer(graph: Graph, source: str, tensors: Tensors, layer: str) -> str:
    weights, biases = _normalised(tensors, tensors[f"{layer}.conv.weight"], f"{layer}.bn")
    top = graph.add(
        "Conv",
        source,
        graph.constant(weights),
        graph.constant(biases),
        group=len(weights) if layer.endswith("_dw") else 1,
        strides=[2 if layer in HALVING else 1] * 2,
        pads=[int(weights.shape[2] == 3)] * 4,
    )
    slopes = tensors.get(f"{layer}.prelu.weight")
    return top if slopes is None else graph.add("PRelu", top, graph.constant(slopes[:, None, None]))


def to_onnx(content: bytes) -> ModelProto:
    """Input "crop": float (1, 3, 80, 80), BGR from 0 to 255. Of "logits", the second is live."""
    tensors, graph, top = read_tensors(content), Graph(), "crop"
    layers = [
        name.removesuffix(".conv.weight") for name in tensors if name.endswith(".conv.weight")
    ]
    for block, members in groupby(layers, lambda name: re.findall(r".*\.model\.\d+", name)):
        source = top
        for layer in members:
            top = _add_layer(graph, top, tensors, layer)
        if block:
            top = graph.add("Add", source, top)
    linear = map(graph.constant, _normalised(tensors, tensors["linear.weight"], "bn"))
    top = graph.add("Gemm", graph.add("Flatten", top), *linear, transB=1)
    graph.add("MatMul", top, graph.constant(tensors["prob.weight"].T), output="logits")
    body = helper.make_graph(
        graph.nodes,
        "MiniFASNetV2",
        [helper.make_tensor_value_info("crop", TensorProto.FLOAT, [1, 3, *[SCREEN_SIDE] * 2])],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, [1, 3])],
        graph.constants,
    )
    opsets = [helper.make_opsetid("", OPSET)]
    return helper.make_model(body, ir_version=IR_VERSION, opset_imports=opsets)
