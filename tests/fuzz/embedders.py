"""Targets for `parsers`: dlib's file, and an embedder's description in JSON and in the core."""

import json
import re
from functools import cache

import numpy as np

from faceaa_fast import _core
from faceaa_fast.embedders.description import Calibration
from faceaa_fast.embedders.dlib_file import read_resnet
from testbed.stand_ins import dlib_source, embedder, packed, portrait

NUMBERS = [0, 1, -1, 2, 3, 7, 8, 25, 1000, 1001, 2048, 2**31 - 1, -(2**31), 1e-9, 0.5]
JSON_VALUES = [*NUMBERS, 10**400, float("inf"), None, True, "", "grey", "nhwc", [], {}]
KEYS = ["size", "channels", "mean", "scale", "layout", "anchors", "interval_seconds"]


def pick(rng, values):
    return values[rng.integers(len(values))]


@cache
def real_file():
    """Its bytes, and where its layers begin: the rest is weights, which steer nothing."""
    content = dlib_source().read_bytes()
    return content, [m.start() for m in re.finditer(rb"con_4|affine_|pool_2|fc_2", content)]


def dlib_file(chance, _path):
    rng = np.random.default_rng(chance.getrandbits(64))
    content, layers = real_file()
    start = layers[min(rng.geometric(0.12) - 1, len(layers) - 1)]
    # Most runs stop soon after the damage, to be quick.
    data = bytearray(content if rng.random() < 0.02 else content[: start + 50_000])
    for _ in range(rng.integers(1, 4)):
        at = max(start + rng.integers(-340 if start < 400 else -100, 40), 0)
        data[at : at + rng.integers(3)] = rng.bytes(rng.integers(3)) or bytes([rng.integers(9)])
    read_resnet(bytes(data))


def describe(content):
    model = embedder(lambda tensor: np.resize(tensor, model.dimension), content)
    assert abs(np.linalg.norm(model.describe(*portrait())) - 1) < 1e-3


def json_description(rng):
    value = pick(rng, JSON_VALUES)
    pair = [value, pick(rng, JSON_VALUES)]
    value = pick(rng, [value, pair, {"left_eye": pair, "mouth": [40, 90]}])
    describe(packed(**json.loads(json.dumps({pick(rng, KEYS): value}))))


def core_description(rng):
    calibration = Calibration(0.3, 9, np.full(4, 0.1, np.float32), np.eye(4, dtype=np.float32))
    arrays = _core.read_pack(packed(calibration), "embedder", 2)
    for _ in range(rng.integers(1, 3)):
        name = pick(rng, list(arrays))
        values = np.resize(arrays.pop(name), rng.integers(60)) if rng.random() < 0.2 else None
        values = arrays.pop(name).copy() if values is None else values
        if values.size:
            values[rng.integers(values.size)] = pick(rng, NUMBERS)
            arrays[name] = values
    describe(_core.write_pack("embedder", 2, arrays))


def description(chance, _path):
    target = chance.choice((json_description, core_description))
    target(np.random.default_rng(chance.getrandbits(64)))
