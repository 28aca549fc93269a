"""Espressif's `.espdl` networks as ONNX, in float32 with no rounding between layers.

The file is a 16-byte header and a FlatBuffer that is shaped like ONNX. Callers check its hash
first, so nothing here has to doubt it.
"""

from typing import Any

import numpy as np
import onnx
from flatbuffers.table import Table
from numpy.typing import NDArray
from onnx import helper, numpy_helper

HEADER_BYTES = 16
CHIP_SHAPE = (1, 3, 112, 112)
INTEGER_TYPES = {3: "<i1", 6: "<i4"}
GROUP = 16  # weights lie in groups of this many output channels, and data in units of as many bytes
OPSET, IR_VERSION = 13, 8


class Record:
    """A FlatBuffer table, read by slot."""

    def __init__(self, content: bytes, pointer: int) -> None:
        self.content = content
        self.table = Table(content, Table(content, 0).Indirect(pointer))

    def offset(self, slot: int) -> int:
        return int(self.table.Offset(4 + 2 * slot))

    def scalar(self, slot: int, kind: str) -> int:
        return int(np.frombuffer(self.content, kind, 1, self.table.Pos + self.offset(slot))[0])

    def vector(self, slot: int, kind: str) -> NDArray[Any]:
        offset = self.offset(slot)
        if not offset:
            return np.zeros(0, kind)
        count, start = self.table.VectorLen(offset), self.table.Vector(offset)
        return np.frombuffer(self.content, kind, count, start)

    def pointers(self, slot: int) -> range:
        count = len(self.vector(slot, "<u4"))
        start = self.table.Vector(self.offset(slot)) if count else 0
        return range(start, start + 4 * count, 4)

    def child(self, slot: int) -> "Record":
        return Record(self.content, self.table.Pos + self.offset(slot))

    def children(self, slot: int) -> list["Record"]:
        return [Record(self.content, pointer) for pointer in self.pointers(slot)]

    def text(self, slot: int) -> str:
        return self.vector(slot, "u1").tobytes().decode()

    def texts(self, slot: int) -> list[str]:
        return [self.table.String(pointer).decode() for pointer in self.pointers(slot)]


def tensor_values(tensor: Record) -> NDArray[np.float32]:
    """Its stored dimensions, filled with its values in the order in which they lie."""
    dimensions = tensor.vector(0, "<i8")
    data = tensor.vector(8, f"V{GROUP}").view(INTEGER_TYPES[tensor.scalar(1, "<i4")])
    values = data[: dimensions.prod()] * 2.0 ** tensor.vector(13, "<i8")[0]
    return values.astype(np.float32).reshape(dimensions)


def filters(stored: NDArray[np.float32], depthwise: bool) -> NDArray[np.float32]:
    """Weights as ONNX wants them: (outputs, inputs, height, width)."""
    height, width, inputs, outputs = (1, 1, *stored.shape)[-4:]
    if depthwise:
        inputs, outputs = 1, inputs
    grouped = stored.reshape(outputs // GROUP, height, width, inputs, GROUP)
    return grouped.transpose(0, 4, 3, 1, 2).reshape(outputs, inputs, height, width)


def to_onnx(content: bytes) -> onnx.ModelProto:
    """Maps "chip", RGB as (pixel - 127.5) / 127.5 in NCHW, to 512 values."""
    graph = Record(content[HEADER_BYTES:], 0).child(7)
    stored = {tensor.text(6): tensor_values(tensor) for tensor in graph.children(2)}
    source = graph.children(4)[0].text(0)
    nodes, weights = [helper.make_node("Identity", ["chip"], [source])], {}
    for node in graph.children(0):
        operator, inputs, outputs = node.text(3), node.texts(0), node.texts(1)
        stated = {attribute.text(0): attribute for attribute in node.children(5)}
        settings: dict[str, Any] = {}
        if operator == "Conv":
            settings = {key: stated[key].vector(11, "<i8").tolist() for key in ("pads", "strides")}
            settings["group"] = stated["group"].scalar(5, "<i8")
            weights[inputs[1]] = filters(stored[inputs[1]], settings["group"] > 1)
        elif operator == "Gemm":
            settings = {"transB": 1}
            weights[inputs[1]] = filters(stored[inputs[1]], False)[:, :, 0, 0]
        elif operator == "PRelu":
            weights[inputs[1]] = stored[inputs[1]].reshape(-1, 1, 1)
        elif operator == "Concat":
            settings = {"axis": 1}
        elif operator == "Transpose":  # from the makers' NHWC, to the NCHW that we are already in
            operator = "Identity"
        weights |= {name: stored[name].ravel() for name in inputs[2:] if name in stored}
        nodes.append(helper.make_node(operator, inputs, outputs, **settings))
    nodes.append(helper.make_node("Flatten", outputs, ["vector"]))
    converted = helper.make_graph(
        nodes,
        "mobilefacenet",
        [helper.make_tensor_value_info("chip", onnx.TensorProto.FLOAT, CHIP_SHAPE)],
        [helper.make_tensor_value_info("vector", onnx.TensorProto.FLOAT, (1, 512))],
        [numpy_helper.from_array(array, name) for name, array in weights.items()],
    )
    return helper.make_model(
        converted, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION
    )
