"""Small networks in place of real ones, and the real dlib file where its package is installed."""

import json
import zlib
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from faceaa_fast import _core
from faceaa_fast.embedders.catalogue import KNOWN
from faceaa_fast.embedders.description import Calibration, pack, parse_description
from faceaa_fast.embedders.quantise import FloatLayer, Span, engine_pack, quantised
from faceaa_fast.face.tracker import find_face
from testbed.samples import OWNER, gray, picture

FIELDS = {"size": 112, "channels": "rgb", "mean": 127.5, "scale": 1 / 128}
NETWORK_CHECKSUM = zlib.crc32(b"network")


def dlib_source(file_name=KNOWN["dlib"].file_name):
    package = find_spec("face_recognition_models")
    if not package:
        pytest.skip("needs the face-recognition-models package")
    return Path(package.origin).parent / "models" / file_name


@cache
def portrait(name=OWNER):
    """Its grey pixels, its face and its colour pixels, as `describe` takes them."""
    return gray(picture(name)), find_face(picture(name)), picture(name)


def network(seed=0, dimension=128, gain=1.0):
    """Projects the means of 14x14 blocks of a 112x112 chip, each less its neighbours' mean."""
    rng = np.random.default_rng(seed)
    weights = rng.standard_normal((3 * 8 * 8, dimension), np.float32) * np.float32(gain)
    nodes = [
        helper.make_node("AveragePool", ["data"], ["a"], kernel_shape=[14, 14], strides=[14, 14]),
        helper.make_node("AveragePool", ["a"], ["b"], kernel_shape=[3, 3], pads=[1] * 4),
        helper.make_node("Sub", ["a", "b"], ["c"]),
        helper.make_node("Flatten", ["c"], ["d"]),
        helper.make_node("MatMul", ["d", "weights"], ["vector"]),
    ]
    graph = helper.make_graph(
        nodes,
        "stand-in",
        [helper.make_tensor_value_info("data", TensorProto.FLOAT, [1, 3, 112, 112])],
        [helper.make_tensor_value_info("vector", TensorProto.FLOAT, [1, dimension])],
        [numpy_helper.from_array(weights, "weights")],
    )
    model = helper.make_model(graph, ir_version=7, opset_imports=[helper.make_opsetid("", 13)])
    return model.SerializeToString()


def screen_network(gain=1, biases=(0, 0, 0)):
    """For minifasnet. Its logits are the crop's mean blue, green and red: green passes for live."""
    layers = [
        FloatLayer(
            np.tile(np.eye(3)[:, None, None], (1, side, side, 1)) / side**2, np.zeros(3), side
        )
        for side in (10, 8)
    ]
    layers[-1] = replace(layers[-1], biases=np.array(biases), weights=layers[-1].weights * gain)
    return engine_pack(quantised(layers, 80, [Span(*np.full((3, 3), [[0], [255], [128]]))] * 2))


def greened(color):
    """What `screen_network` takes for live. It takes the portraits themselves for attacks."""
    return np.uint8(color * [0.6, 1, 0.6])


def saved_model(folder, content=None, **changes):
    path = folder / "my net.onnx"
    path.write_bytes(content or network())
    path.with_suffix(".json").write_text(json.dumps(FIELDS | changes))
    return path


def packed(calibration=None, dimension=4, **changes):
    description = parse_description(FIELDS | changes)
    return pack(description, calibration or Calibration(), dimension, NETWORK_CHECKSUM)


def embedder(run, description=None):
    """A Python function in the network's place."""
    return _core.Embedder(description or packed(), b"network", run, "mine")


def input_tensor(description, *photo):
    """What the core hands to the network for this photo."""
    seen = []
    embedder(lambda tensor: seen.append(tensor) or np.ones(4), description).describe(*photo)
    return seen[0]


def painted(person):
    """The portrait under a blotchy pattern, by which the stand-in can tell "people" apart."""
    blotches = np.random.default_rng(person).normal(0, 22, (12, 10))
    pattern = cv2.resize(blotches, picture().shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return np.clip(picture() + pattern[..., None], 0, 255).astype(np.uint8)
