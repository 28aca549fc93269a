"""Small networks for the C engine (csrc/base/network.c): building, fitting and packing them."""

import time
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

# These three are fixed by csrc/base/network.h.
ACTIVATION_LIMIT = 4095
INPUT_UNIT = 1024
CHANNEL_GROUP = 16

# Room above the largest activation seen, before a layer saturates.
HEADROOM = 1.5

Layer = tuple[int, int, int, int]  # kernel width, kernel height, stride, output channels


def build(channels: int, layers: Sequence[Layer]) -> nn.Sequential:
    """Unpadded convolutions, each but the last with batch normalisation and a rectifier."""
    modules: list[nn.Module] = []
    for index, (width, height, stride, outputs) in enumerate(layers):
        last = index == len(layers) - 1
        modules.append(nn.Conv2d(channels, outputs, (height, width), stride, bias=last))
        if not last:
            modules += [nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
        channels = outputs
    return nn.Sequential(*modules, nn.Flatten()).to(memory_format=torch.channels_last)


def orthogonalised(update: torch.Tensor) -> torch.Tensor:
    """Five Newton-Schulz steps with the coefficients of Jordan et al.'s Muon optimiser."""
    matrix = update.reshape(len(update), -1)
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix.reshape(update.shape)


def fit(
    network: nn.Sequential,
    batch_loss: Callable[[], torch.Tensor],
    steps: int,
    report: Callable[[], str],
    rate: float = 0.02,
) -> None:
    """Muon on the hidden kernels and Adam on the rest, with a rate that falls linearly to zero."""
    hidden = [module.weight for module in network if isinstance(module, nn.Conv2d)][1:-1]
    momenta = [torch.zeros_like(weight) for weight in hidden]
    adam = torch.optim.Adam(p for p in network.parameters() if all(p is not h for h in hidden))
    for step in range(steps):
        share = min((step + 1) / 50, 1 - step / steps)
        adam.param_groups[0]["lr"] = 0.15 * rate * share
        network.train()
        network.zero_grad()
        batch_loss().backward()
        adam.step()
        with torch.no_grad():
            for weight, momentum in zip(hidden, momenta, strict=True):
                momentum.lerp_(weight.grad, 0.08)
                weight.mul_(1 - 0.02 * rate * share)
                weight.sub_(orthogonalised(weight.grad.lerp(momentum, 0.92)), alpha=rate * share)
            if (step + 1) % max(steps // 10, 1) == 0:
                network.eval()
                print(f"step {step + 1}, {time.process_time():.0f} s: {report()}", flush=True)


@torch.no_grad()
def packed(network: nn.Sequential, inputs: torch.Tensor) -> dict[str, NDArray]:
    """The arrays that the C engine loads, with 16-bit ranges taken from these typical inputs."""
    network.eval()
    modules = list(network)
    _, channels, height, width = inputs.shape
    shapes, weights, scales, biases = [], [], [], []
    unit = float(INPUT_UNIT)
    for convolution, after in pairwise(modules):
        if not isinstance(convolution, nn.Conv2d):
            continue
        next_unit = 1.0
        if isinstance(after, nn.BatchNorm2d):
            convolution = nn.utils.fuse_conv_bn_eval(convolution, after)
            inputs = convolution(inputs).relu()
            next_unit = ACTIVATION_LIMIT / (HEADROOM * float(inputs.max()))
        outputs, _, kernel_height, kernel_width = convolution.weight.shape
        spare = -outputs % CHANNEL_GROUP
        rows = convolution.weight.permute(0, 2, 3, 1).reshape(outputs, -1).double().numpy()
        # The finest step at which a weight fits 16 bits and no sum can pass 31.
        largest_sum = 2**31 / ACTIVATION_LIMIT - rows.shape[1]
        step = np.maximum(abs(rows).max(1) / 32767, abs(rows).sum(1) / largest_sum) + 1e-30
        whole = np.pad(np.rint(rows / step[:, None]), ((0, spare), (0, 0)))
        grouped = whole.reshape(-1, CHANNEL_GROUP, rows.shape[1] // 2, 2).transpose(0, 2, 1, 3)
        shapes.append((kernel_width, kernel_height, convolution.stride[0], outputs + spare))
        weights.append(grouped.ravel())
        scales.append(np.pad(step / unit * next_unit, (0, spare)))
        biases.append(np.pad(convolution.bias.numpy() * next_unit, (0, spare)))
        unit = next_unit
    return {
        "input": np.array([width, height, channels], np.int32),
        "layers": np.array(shapes, np.int32),
        "weights": np.concatenate(weights).astype(np.int16),
        "scales": np.concatenate(scales).astype(np.float32),
        "biases": np.concatenate(biases).astype(np.float32),
    }
