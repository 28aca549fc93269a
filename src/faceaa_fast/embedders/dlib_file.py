"""Reads the weights in dlib_face_recognition_resnet_model_v1.dat, without dlib.

The file holds the layers from the input up, but not how they connect: that is in dlib's C++
types. So this reader knows the one network, and refuses any file that departs from it.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from faceaa_fast._base.errors import InputError

Floats = NDArray[np.float32]

CHIP_SIDE = 150
DIMENSION = 128
STEM_FILTERS = 32
# The filters of each residual block, and whether it halves the picture.
BLOCKS = (
    *[(32, False)] * 3,
    *[(64, True), *[(64, False)] * 3],
    *[(128, True), *[(128, False)] * 2],
    *[(256, True), *[(256, False)] * 2],
    (256, True),
)


@dataclass(frozen=True)
class Convolution:
    """A convolution, with the batch normalisation that follows it folded in."""

    weights: Floats  # (filters, channels, rows, columns)
    biases: Floats
    stride: int
    padding: int


@dataclass(frozen=True)
class ResNet:
    """The network reads RGB pixels less `pixel_mean`, over 256."""

    pixel_mean: tuple[float, ...]
    stem: Convolution
    blocks: list[tuple[Convolution, Convolution]]
    projection: Floats  # (256, 128)


class Reader:
    """dlib's serialisation of integers, floats, strings, tensors and layers."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self.position = 0

    def require(self, condition: object) -> None:
        if not condition:
            raise InputError(
                f"not dlib's face recognition ResNet, or damaged (at byte {self.position})"
            )

    def take(self, count: int) -> bytes:
        start, self.position = self.position, self.position + count
        if self.position > len(self.content):
            raise InputError(f"cut short after {len(self.content)} bytes")
        return self.content[start : self.position]

    def integer(self) -> int:
        """A byte with the sign and the length, then the magnitude from its low byte up."""
        (head,) = self.take(1)
        self.require(1 <= head & 0x7F <= 8)
        magnitude = int.from_bytes(self.take(head & 0x7F), "little")
        return -magnitude if head & 0x80 else magnitude

    def real(self) -> float:
        mantissa, exponent = self.integer(), self.integer()
        self.require(abs(exponent) < 64)
        return math.ldexp(mantissa, exponent)

    def expect(self, *values: int | str) -> None:
        for value in values:
            self.require(self.integer() == (value if isinstance(value, int) else len(value)))
            if isinstance(value, str):
                self.require(self.take(len(value)) == value.encode())

    def tensor(self, count: int) -> Floats:
        self.expect(2)
        self.require(math.prod(self.integer() for _ in range(4)) == count)
        values = np.frombuffer(self.take(4 * count), "<f4")
        self.require(np.isfinite(values).all())
        return values

    def end_layer(self, multipliers: int = 0) -> None:
        """Passes learning-rate multipliers, three flags and three emptied training buffers."""
        for _ in range(multipliers):
            self.real()
        self.take(3)
        for _ in range(3):
            self.tensor(0)

    def plain_layer(self, *header: int | str) -> None:
        self.expect(*header)
        self.end_layer()

    def convolution(
        self, filters: int, channels: int, side: int, stride: int, first: bool = False
    ) -> Convolution:
        shape, padding = (filters, channels, side, side), side // 2 if stride == 1 else 0
        self.expect("con_4")
        parameters = self.tensor(math.prod(shape) + filters)
        self.expect(filters, side, side, stride, stride, padding, padding)
        self.expect(1, *shape, 1, 1, filters, 1, 1)  # the views of the weights and the biases
        self.end_layer(multipliers=4)
        if first:
            self.expect(1)  # samples for each input picture
        self.expect("affine_")
        gains, offsets = self.tensor(2 * filters).reshape(2, filters)
        self.plain_layer(*(1, 1, filters, 1, 1) * 2, 0)
        with np.errstate(over="ignore"):
            weights = parameters[:-filters].reshape(shape) * gains[:, None, None, None]
            biases = parameters[-filters:] * gains + offsets
        self.require(np.isfinite(weights).all() and np.isfinite(biases).all())
        return Convolution(weights, biases, stride, padding)


def read_resnet(content: bytes) -> ResNet:
    reader = Reader(content)
    reader.expect(1, "loss_metric_2")
    reader.real(), reader.real()  # the margin and the threshold of the loss
    while (version := reader.integer()) != 3:  # each layer's version, from the output down
        reader.require(version in (1, 2) and reader.position < 1024)
    reader.expect("input_rgb_image_sized")
    pixel_mean = tuple(reader.real() for _ in range(3))
    reader.require(all(0 <= mean <= 255 for mean in pixel_mean))
    reader.expect(CHIP_SIDE, CHIP_SIDE)

    stem = reader.convolution(STEM_FILTERS, 3, side=7, stride=2, first=True)
    reader.plain_layer("relu_")
    reader.plain_layer("max_pool_2", 3, 3, 2, 2, 0, 0)
    blocks, channels = [], STEM_FILTERS
    for filters, halves in BLOCKS:
        first = reader.convolution(filters, channels, side=3, stride=2 if halves else 1)
        reader.plain_layer("relu_")
        blocks.append((first, reader.convolution(filters, filters, side=3, stride=1)))
        if halves:
            reader.plain_layer("avg_pool_2", 2, 2, 2, 2, 0, 0)
        reader.plain_layer("add_prev_")
        reader.plain_layer("relu_")
        channels = filters
    reader.plain_layer("avg_pool_2", 0, 0, 1, 1, 0, 0)

    reader.expect("fc_2", DIMENSION, channels)
    projection = reader.tensor(channels * DIMENSION).reshape(channels, DIMENSION)
    reader.expect(1, channels, DIMENSION, 1, 1, 1, 0, 0, 0, 0, 1)  # its views; it has no bias
    reader.end_layer(multipliers=4)
    reader.require(reader.position == len(content))
    return ResNet(pixel_mean, stem, blocks, projection)
