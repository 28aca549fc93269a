"""Measure the values that each channel of a pretrained network takes, for its conversion to 8 bits.

    python -m training.spans DATA NAME FOLDER

FOLDER holds the makers' file. It rewrites NAME.spans in the package. The faces are LFW's training
people, SFHQ's synthetic ones and the "canada" set; no figure is reported on any of them. Most are
grey, so they are also shown in simulated colours, rooms and poor light.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import onnx
import onnxruntime

from faceaa_fast import _core
from faceaa_fast._base.files import BUNDLED
from faceaa_fast.embedders.catalogue import MINIFASNET, MOBILEFACENET
from faceaa_fast.embedders.conversion import float_layers, spans_pack
from faceaa_fast.embedders.quantise import Array, Span
from faceaa_fast.evaluation.calibration import degraded
from faceaa_fast.face.tracker import find_face
from testbed.float_networks import float_model, network_input
from training.calibrate import LONGEST_SIDE, spread, training_people

GREY_PHOTOS, COLOR_VIEWS = 200, 5
INPUT_SPANS = {MOBILEFACENET: (-1, 1), MINIFASNET: (0, 255)}
HELD_SHARE = 0.99  # of the views, whose extremes a span holds before it is widened
# By the least number of pixels in a map. A small map shows less of its tails, and is deep in the
# network, where an unusual scene moves a whole channel and rounding matters least.
HEADROOM = {1000: 1.0, 300: 1.1, 100: 1.3, 2: 1.5, 1: 2.0}


def photos(data: Path) -> Iterator[Array]:
    lfw = [own[0] for own in training_people(data)]
    paths = spread(lfw, GREY_PHOTOS) + spread(sorted((data / "sfhq").glob("*.jpg")), GREY_PHOTOS)
    for path in paths + sorted((data / "face-lab" / "canada").glob("*.jpg")) * COLOR_VIEWS:
        photo = cv2.imread(str(path))
        scale = min(LONGEST_SIDE / max(photo.shape), 1)
        yield cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def before_a_wall(photo: Array, face: _core.Face, rng: np.random.Generator) -> Array:
    """The head and shoulders, before a wall of one colour or of several, up to white and black."""
    blocks = rng.choice([1, 1, 2, 4, 12], 2)
    colors = rng.uniform(-20, 320, (*blocks, 1)) + rng.normal(0, rng.uniform(0, 50), (*blocks, 3))
    wall = cv2.resize(colors.clip(0, 255), photo.shape[1::-1], interpolation=rng.integers(2))
    left, top, side, _ = face.box
    y, x = (np.indices(photo.shape[:2]) - np.reshape([top, left], (2, 1, 1))) / side - 0.5
    person = (np.hypot(x / 0.55, y / 0.75) < 1) | (np.hypot(x / 1.2, (y - 1.5) / 0.9) < 1)
    return np.uint8(np.where(person[..., None], photo, wall))


def varied(photo: Array, face: _core.Face, rng: np.random.Generator) -> Array:
    """Perhaps before a wall, under coloured lamps, dim, or with the stripes of a filmed screen."""
    if rng.random() < 0.4:
        photo = before_a_wall(photo, face, rng)
    if rng.random() < 0.35:
        return photo
    if rng.random() < 0.3:
        photo = np.dstack([degraded(plane, face, rng, rng) for plane in cv2.split(photo)])
    height, width = photo.shape[:2]
    lamps = rng.normal(rng.uniform(0.7, 1.3), rng.uniform(0.03, 0.3), (*rng.integers(1, 7, 2), 3))
    lit = photo * cv2.resize(lamps, (width, height))
    if rng.random() < 0.2:
        phase = np.tensordot(rng.normal(0, 1, 2), np.indices((height, width)), 1)
        lit *= 1 + rng.uniform(0, 0.15) * np.sin(phase[..., None] + rng.uniform(0, 2, 3))
    return np.uint8((lit + rng.normal(0, rng.uniform(0, 4), lit.shape)).clip(0, 255))


def inputs(data: Path, name: str) -> Iterator[Array]:
    rng = np.random.default_rng(0)
    for photo in photos(data):
        face = find_face(photo)
        if face and (tensor := network_input(name, varied(photo, face, rng), face)) is not None:
            yield tensor


def extremes(model: onnx.ModelProto, tensors: Iterator[Array]) -> tuple[list[Array], list[int]]:
    """For each layer's input: (low, high or mean; view; channel), and its number of pixels."""
    layers, names = float_layers(model.graph)
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names[1:])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    rows = []
    for tensor in tensors:
        maps = [tensor, *session.run(names[1:], {session.get_inputs()[0].name: tensor})]
        channels = [3, *(len(layer.biases) for layer in layers[:-1])]
        maps = [each.reshape(count, -1) for each, count in zip(maps, channels, strict=True)]
        rows.append([(each.min(1), each.max(1), each.mean(1)) for each in maps])
    return [np.swapaxes(layer, 0, 1) for layer in zip(*rows, strict=True)], [
        each.shape[1] for each in maps
    ]


def span_of(views: Array, pixels: int) -> Span:
    headroom = next(factor for least, factor in HEADROOM.items() if pixels >= least)
    low, high = np.quantile(views[0], 1 - HELD_SHARE, 0), np.quantile(views[1], HELD_SHARE, 0)
    if headroom > 1:  # a channel that these views hardly woke may wake as far as the others
        low, high = np.minimum(low, low.mean() * (low < 0)), np.maximum(high, high.mean())
    mean = views[2].mean(0)
    return Span(*(mean + (end - mean) * headroom for end in (low, high)), mean)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("name", choices=INPUT_SPANS)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    name = arguments.name
    views, pixels = extremes(float_model(name, arguments.folder), inputs(arguments.data, name))
    spans = list(map(span_of, views, pixels))
    spans[0] = Span(*(np.full(3, end) for end in INPUT_SPANS[name]), spans[0].mean)
    (BUNDLED / f"{name}.spans").write_bytes(spans_pack(spans))
    print(f"{views[0].shape[1]} views, {sum(len(span.low) for span in spans)} channels")


if __name__ == "__main__":
    main()
