"""The built-in network, as PyTorch trains it. Maps are (n, height, width, channels)."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.descriptor.geometry import SIDE
from training.descriptor.normalise import normalised

PATCH = 4  # the first layer reads squares of this many pixels as channels
DIMENSION = 384  # the teacher's 512 values have 98% of their variance along this many axes
# Channels, channels inside a block, and blocks, at 24x24, 12x12 and 6x6.
STAGES = ((64, 128, 2), (128, 256, 6), (192, 384, 4))
HEAD_CHANNELS = 512
LAST_SIDE = SIDE // 16


def convolve(maps: Tensor, filters: Tensor, stride: int = 1, groups: int = 1) -> Tensor:
    planes = maps.permute(0, 3, 1, 2)
    return functional.conv2d(planes, filters, None, stride, 1, 1, groups).permute(0, 2, 3, 1)


class DepthwiseConvolution(torch.autograd.Function):
    """Takes the input's gradient by a forward convolution: oneDNN's own is 5 to 70 times slower."""

    @staticmethod
    def forward(context: Any, maps: Tensor, filters: Tensor, stride: int) -> Tensor:
        context.save_for_backward(maps, filters)
        context.stride = stride
        return convolve(maps, filters, stride, len(filters))

    @staticmethod
    def backward(context: Any, slopes: Tensor) -> tuple[Tensor, Tensor, None]:
        (maps, filters), stride = context.saved_tensors, context.stride
        spread = slopes = slopes.contiguous()
        if stride > 1:
            spread = torch.zeros_like(maps)
            spread[:, ::stride, ::stride] = slopes
        geometry = [stride] * 2, [1, 1], [1, 1], False, [0, 0], len(filters)
        planes = slopes.permute(0, 3, 1, 2), maps.permute(0, 3, 1, 2)
        _, of_filters, _ = torch.ops.aten.convolution_backward(
            *planes, filters, None, *geometry, [False, True, False]
        )
        return convolve(spread, filters.flip(2, 3), 1, len(filters)), of_filters, None


class Layer(nn.Module):
    """Weights of (outputs, taps), then batch normalisation. Subclasses say how they are applied."""

    def __init__(self, outputs: int, taps: int, gain: float = 1) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(outputs, taps) / taps**0.5)
        self.norm = nn.BatchNorm1d(outputs, momentum=0.02)
        nn.init.constant_(self.norm.weight, gain)

    def sums(self, maps: Tensor, weight: Tensor) -> Tensor:
        return maps @ weight.T

    def forward(self, maps: Tensor, rectified: bool = True) -> Tensor:
        sums = self.sums(maps, self.weight.to(maps.dtype))
        return normalised(sums.flatten(0, 2), self.norm, rectified).view(sums.shape)


class Stem(Layer):
    def sums(self, maps: Tensor, weight: Tensor) -> Tensor:
        return convolve(maps, weight.view(len(weight), 3, 3, -1).permute(0, 3, 1, 2))


class Depthwise(Layer):
    def __init__(self, channels: int, stride: int) -> None:
        super().__init__(channels, 9)
        self.stride = stride

    def sums(self, maps: Tensor, weight: Tensor) -> Tensor:
        return DepthwiseConvolution.apply(maps, weight.view(-1, 1, 3, 3), self.stride)


class Pooling(Layer):
    """A depthwise layer as large as its input."""

    def sums(self, maps: Tensor, weight: Tensor) -> Tensor:
        return (maps.flatten(1, 2) * weight.T).sum(1)[:, None, None]


class Block(nn.Module):
    """An inverted residual block. With a stride it halves the picture, and has no sum."""

    def __init__(self, inputs: int, inner: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.residual = stride == 1
        self.widen, self.mix = Layer(inner, inputs), Depthwise(inner, stride)
        self.narrow = Layer(outputs, inner, 0.3 if self.residual else 1)

    def forward(self, maps: Tensor) -> Tensor:
        change = self.narrow(self.mix(self.widen(maps)), rectified=False)
        return maps + change if self.residual else change


class Recogniser(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        before = STAGES[0][0]
        self.stem, self.stages = Stem(before, 9 * PATCH**2), nn.ModuleList()
        for channels, inner, count in STAGES:
            entry = [Block(before, inner, channels, 2)] if channels != before else []
            blocks = [Block(channels, inner, channels) for _ in range(count)]
            self.stages.append(nn.Sequential(*entry, *blocks))
            before = channels
        self.head = Layer(HEAD_CHANNELS, before)
        self.pooling = Pooling(HEAD_CHANNELS, LAST_SIDE**2, 0.3)
        self.output = nn.Linear(HEAD_CHANNELS, DIMENSION)

    def features(self, chips: Tensor) -> tuple[Tensor, list[Tensor]]:
        """What the output layer reads, and each stage's last maps."""
        cells = SIDE // PATCH
        maps = chips.view(-1, cells, PATCH, cells, PATCH).transpose(2, 3).flatten(3)
        maps, ends = self.stem(maps), []
        for stage in self.stages:
            maps = stage(maps)
            ends.append(maps)
        pooled = self.pooling(self.head(maps), rectified=False)
        return pooled.flatten(1).float(), ends

    def forward(self, chips: Tensor) -> Tensor:
        """The vectors of standardised chips (n, SIDE, SIDE)."""
        return self.output(self.features(chips)[0])
