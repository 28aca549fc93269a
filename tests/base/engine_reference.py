"""What the 8-bit engine computes, from the arrays as docs/formats.md describes them."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

DEPTHWISE, HAS_SLOPES, KEEPS_INPUT, ADDS_KEPT = 1, 2, 4, 8


def reference_outputs(arrays, levels):
    left = {name: arrays[name] for name in ("weights", "biases", "scales", "zeros")}

    def take(name, count):
        taken, left[name] = np.split(left[name], [count])
        return taken

    zeros = take("zeros", levels.shape[2])
    for flags, side, stride, padding, channels in arrays["layers"].reshape(-1, 5):
        if flags & KEEPS_INPUT:
            kept = levels.astype(np.float32)
        padded = np.pad(levels - zeros.astype(float), [(padding,) * 2] * 2 + [(0, 0)]) + zeros
        windows = sliding_window_view(padded, (side, side), (0, 1))[::stride, ::stride]
        if not flags & DEPTHWISE:
            windows = windows.transpose(0, 1, 3, 4, 2)[:, :, None]
        elif padding:  # each column from the bottom up, and then a fourth weight of 0
            windows = windows.swapaxes(3, 4)[..., [2, 1, 0, 0]]
        runs = windows.reshape(*windows.shape[:3], -1)
        length = runs.shape[3] + -runs.shape[3] % (4 if flags & DEPTHWISE else 8)
        weights = take("weights", channels * length).reshape(channels // 16, -1, 16, 4)
        weights = weights.swapaxes(1, 2).reshape(channels, -1)[:, : runs.shape[3]]
        sums = np.einsum("...i,...i", runs, weights) + take("biases", channels)
        scales = take("scales", channels)
        if flags & HAS_SLOPES:
            scales = np.where(sums < 0, take("scales", channels), scales)
        values = sums.astype(np.float32) * scales
        if flags & ADDS_KEPT:
            values += kept * take("scales", channels)
        zeros = take("zeros", channels)
        levels = (np.rint(values) + zeros).clip(0, 255)
    return values.ravel()
