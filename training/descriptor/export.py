"""Write the student in 8 bits: python -m training.descriptor.export DATA WORK FILE

The file has a placeholder for its calibration: run training.calibrate next.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from faceaa_fast import _core
from faceaa_fast.embedders.description import ARCFACE_ANCHORS, anchor_arrays
from faceaa_fast.embedders.quantise import FloatLayer, Span, engine_pack, quantised
from training.calibrate import training_people, views_of
from training.descriptor.geometry import LEFT, LEVELS_PER_DEVIATION, SIDE, TOP, Array, as_levels
from training.descriptor.network import DIMENSION, LAST_SIDE, PATCH, Layer, Recogniser
from training.descriptor.train import Lesson, batches, load

RANGE_BATCHES = 8
PHOTOS_A_PERSON = 8
SCATTER_FLOOR = 0.7  # of the mean variance within a person, added along every axis
HEADROOM = 1.15  # over a channel's largest value in a usual batch


def folded(layer: Layer) -> tuple[Array, Array]:
    """The weights and biases of a layer and its batch normalisation together."""
    norm = layer.norm
    gain = norm.weight / (norm.running_var + norm.eps).sqrt()
    return (layer.weight * gain[:, None]).numpy(), (norm.bias - norm.running_mean * gain).numpy()


def shaped(layer: Layer, shape: tuple[int, ...], **settings: int) -> FloatLayer:
    weights, biases = folded(layer)
    return FloatLayer(weights.reshape(len(biases), *shape), biases, **settings)


def float_layers(student: Recogniser) -> Iterator[FloatLayer]:
    # Three by three squares of pixels are one large filter with a stride.
    weights, biases = folded(student.stem)
    weights = weights.reshape(-1, 3, 3, PATCH, PATCH).swapaxes(2, 3)
    yield FloatLayer(weights.reshape(-1, 3 * PATCH, 3 * PATCH, 1), biases, PATCH, PATCH, True)
    pointwise = (1, 1, -1)
    for stage in student.stages:
        for block in stage:
            yield shaped(block.widen, pointwise, rectified=True, keeps_input=block.residual)
            yield shaped(block.mix, (3, 3), stride=block.mix.stride, padding=1, rectified=True)
            yield shaped(block.narrow, pointwise, adds_kept=block.residual)
    yield shaped(student.head, pointwise, rectified=True)
    yield shaped(student.pooling, (LAST_SIDE, LAST_SIDE))
    unit = DIMENSION**-0.5  # so that a vector which the network is sure of has a length of 1
    output = student.output
    yield FloatLayer(output.weight.numpy()[:, None, None] * unit, output.bias.numpy() * unit)


def float_maps(layers: list[FloatLayer], chips: Tensor) -> Iterator[Tensor]:
    """The input, and each layer's output, as (n, channels, height, width)."""
    maps = kept = chips[:, None]
    yield maps
    for layer in layers:
        kept = maps if layer.keeps_input else kept
        weights, biases = torch.tensor(layer.weights), torch.tensor(layer.biases)
        groups = len(weights) if weights.ndim == 3 else 1
        weights = weights[:, None] if weights.ndim == 3 else weights.permute(0, 3, 1, 2)
        maps = functional.conv2d(maps, weights, biases, layer.stride, layer.padding, 1, groups)
        maps = maps + kept if layer.adds_kept else maps
        maps = maps.relu() if layer.rectified else maps
        yield maps


def usual_spans(layers: list[FloatLayer], work: Path) -> list[Span]:
    """Of each layer's input."""
    feed = batches(work / "shards", np.random.default_rng(0))
    seen = []
    for _ in range(RANGE_BATCHES):
        maps = [each.swapaxes(0, 1).flatten(1) for each in float_maps(layers, next(feed)[0])]
        seen.append([np.array([each.amin(1), each.amax(1), each.mean(1)]) for each in maps[:-1]])
    usual = [np.mean(layer, 0) for layer in zip(*seen, strict=True)]
    usual[-1][:2] *= 1.5  # a batch has few values of the pooled layer, so its peaks are lower
    ends = np.array([[-128], [127]]) / LEVELS_PER_DEVIATION
    return [
        Span(*ends, usual[0][2]),
        *(Span(low * HEADROOM, high * HEADROOM, mean) for low, high, mean in usual[1:]),
    ]


def descriptor(arrays: dict[str, Array]) -> bytes:
    anchors = anchor_arrays({k: (x - LEFT, y - TOP) for k, (x, y) in ARCFACE_ANCHORS.items()})
    placeholders = {"clear_lengths": np.float32([0, 1]), "calibration": np.float32([1, 1])}
    return _core.write_pack("descriptor", 2, arrays | anchors | placeholders)


def steadied(output: FloatLayer, describer: _core.Describer, data: Path) -> FloatLayer:
    """The output layer, with the axes shrunk along which one person's photos differ most."""
    vectors, scatter = [], np.zeros((DIMENSION, DIMENSION))
    for photos in training_people(data):
        if photos[1:] and (views := views_of(photos[:PHOTOS_A_PERSON]))[1:]:
            own = np.array([describer.describe(*view) for view in views])
            scatter += (own - own.mean(0)).T @ (own - own.mean(0))
            vectors.extend(own)
    variances, axes = np.linalg.eigh(scatter)
    matrix = (axes / np.sqrt(variances + SCATTER_FLOOR * variances.mean())) @ axes.T
    matrix /= np.linalg.norm(vectors @ matrix, axis=1).mean()
    weights, biases = np.tensordot(matrix, output.weights, 1), matrix @ output.biases
    return replace(output, weights=weights, biases=biases)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "work", "output"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    lesson = Lesson().eval().requires_grad_(False)
    load(lesson, arguments.work / "student.npz")
    layers = list(float_layers(lesson.student))
    spans = usual_spans(layers, arguments.work)
    arrays = quantised(layers, SIDE, spans)

    chips = next(batches(arguments.work / "shards", np.random.default_rng(1)))[0]
    network = _core.Engine(engine_pack(arrays))
    whole = torch.tensor(np.array([network(chip) for chip in as_levels(chips.numpy())]))
    cosines = functional.cosine_similarity(whole, lesson.student(chips))
    print(f"cosine of 8 bits with float32: mean {cosines.mean():.4f}, least {cosines.min():.4f}")

    layers[-1] = steadied(layers[-1], _core.BuiltinDescriber(descriptor(arrays)), arguments.data)
    arguments.output.write_bytes(descriptor(quantised(layers, SIDE, spans)))


if __name__ == "__main__":
    main()
