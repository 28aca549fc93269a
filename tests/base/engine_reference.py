"""What the 8-bit engine computes, from the arrays as docs/formats.md describes them."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

DEPTHWISE, HAS_SLOPES, KEEPS_INPUT, ADDS_KEPT = 1, 2, 4, 8


def reference_outputs(arrays, levels):
    left = {name: arrays[name] for name in ("weights", "taps", "factors")}

    def take(name, *shape):
        taken, left[name] = np.split(left[name], [np.prod(shape)])
        return taken.reshape(shape)

    zero = arrays["input"][3]
    for flags, side, stride, padding, channels, next_zero in arrays["layers"].reshape(-1, 6):
        if flags & KEEPS_INPUT:
            kept = levels.astype(np.float32)
        padded = np.pad(levels, [(padding,) * 2] * 2 + [(0, 0)], constant_values=zero)
        windows = sliding_window_view(padded.astype(float), (side, side), (0, 1))
        windows = windows[::stride, ::stride].transpose(0, 1, 3, 4, 2)
        if flags & DEPTHWISE:
            sums = (windows * take("taps", side, side, channels)).sum((2, 3))
        else:
            weights = take("weights", channels // 16, windows[0, 0].size // 4, 16, 4)
            matrix = weights.swapaxes(1, 2).reshape(channels, -1)
            sums = windows.reshape(*windows.shape[:2], -1) @ matrix.T
        values = sums.astype(np.float32) * take("factors", channels) + take("factors", channels)
        slopes = take("factors", channels) if flags & HAS_SLOPES else np.float32(1)
        if flags & ADDS_KEPT:
            values += kept * take("factors", channels)
        values, zero = np.where(values < 0, values * slopes, values), next_zero
        levels = (values + np.float32(zero + 0.5)).clip(0, 255).astype(np.uint8)
    return values.ravel()
