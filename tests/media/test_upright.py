import ctypes
import mmap

import cv2
import numpy as np
import pytest

from faceaa_fast import InputError, _core
from testbed.platforms import WINDOWS


def reference(samples, bits, limited, rotation, mirrored):
    values = samples.astype(float)
    if bits > 8:
        values = np.floor(values / 2 ** (bits - 8) + (0.5 if limited else 0))
    if limited:
        values = np.rint((values - 16) * 255 / 219)
    turned = np.rot90(values.clip(0, 255).astype(np.uint8), -rotation // 90)
    return turned[:, ::-1] if mirrored else turned


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_every_layout_matches_the_reference(instruction_set, rotation):
    random = np.random.default_rng(rotation)
    for height, width in [(1, 1), (3, 70), (67, 15), (64, 256), (130, 291), (2, 2100)]:
        for bits, limited, mirrored in np.ndindex(4, 2, 2):
            bits = (8, 9, 10, 16)[bits]
            padded = random.integers(0, 2**bits, (height, width + 5))
            padded = padded.astype(np.uint8 if bits == 8 else np.uint16)
            layout = bits, limited, rotation, mirrored
            ours = _core.upright(padded.tobytes(), width, height, padded.strides[0], *layout)
            assert np.array_equal(ours, reference(padded[:, :width], *layout))


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_an_android_plane_is_not_read_past_its_unpadded_last_row(instruction_set, rotation):
    width, height, stride = 864, 480, 896
    size = (height - 1) * stride + width
    readable = -(-size // mmap.PAGESIZE) * mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, readable + mmap.PAGESIZE), np.uint8)
    guard = ctypes.c_void_p(memory.ctypes.data + readable)
    if WINDOWS:
        no_access, before = 1, ctypes.byref(ctypes.c_ulong())
        assert ctypes.windll.kernel32.VirtualProtect(guard, mmap.PAGESIZE, no_access, before)
    else:
        assert ctypes.CDLL(None).mprotect(guard, mmap.PAGESIZE, 0) == 0
    plane = memory[readable - size : readable]
    plane[:] = np.random.default_rng(0).integers(0, 256, size)
    rows = np.lib.stride_tricks.as_strided(plane, (height, width), (stride, 1))

    ours = _core.upright(plane, width, height, stride, 8, True, rotation)

    assert np.array_equal(ours, reference(rows, 8, True, rotation, False))


@pytest.mark.parametrize(
    "arguments",
    [(10, 10, 11), (10, 5, 9), (0, 5, 10), (5, 5, 10, 7), (5, 5, 10, 8, False, 45), (6, 5, 10, 10)],
)
def test_an_impossible_plane_is_refused(arguments):
    with pytest.raises(InputError):
        _core.upright(bytes(100), *arguments)


@pytest.mark.parametrize("width", [1, 17, 18, 34, 67, 700])
def test_the_luma_of_color_pixels_is_opencvs(instruction_set, width):
    wide = np.random.default_rng(width).integers(0, 256, (9, width + 3, 3), np.uint8)
    for color in (wide, wide[:, :width], np.full((2, width, 3), 255, np.uint8)):
        ours = _core.luma(color)
        assert np.array_equal(ours, (color @ [3735, 19235, 9798] + 2**14) >> 15)
        assert np.abs(ours.astype(int) - cv2.cvtColor(color, cv2.COLOR_BGR2GRAY)).max() <= 1
