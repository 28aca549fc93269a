import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

from faceaa_fast import InputError, _core


def reference_patch(image, similarity, width, height):
    """Block means of up to four rows a block, then bilinear sampling with the edge repeated."""
    a, b, x0, y0 = similarity
    block = 1
    while block < 64 and min(image.shape) >= 2 * block and np.hypot(a, b) >= 1.75 * block:
        block *= 2
    rows, columns = image.shape[0] // block, image.shape[1] // block
    blocks = image[: rows * block, : columns * block].reshape(rows, block, columns, block)
    skip = max(block // 4, 1)
    used = np.arange(skip // 2, block, skip)
    reduced = np.floor(blocks[:, used].mean((1, 3)) + 0.5)
    y, x = np.mgrid[:height, :width]
    across = (a * x - b * y + x0 - (block - 1) / 2) / block
    down = (b * x + a * y + y0 - used.mean()) / block
    return map_coordinates(reduced, [down, across], order=1, mode="nearest")


@given(
    shape=st.tuples(st.integers(17, 301), st.integers(17, 301)),
    size=st.tuples(st.integers(1, 70), st.integers(1, 70)),
    scale=st.sampled_from([0.3, 1, 1.7, 2.1, 5, 9, 19]),
    angle=st.floats(-3.2, 3.2),
    origin=st.tuples(st.floats(-50, 300), st.floats(-50, 300)),
)
def test_patches_follow_the_reference_and_agree_on_every_set(shape, size, scale, angle, origin):
    image = np.random.default_rng(0).integers(0, 256, (shape[0], shape[1] + 5), np.uint8)[:, 5:]
    similarity = (scale * np.cos(angle), scale * np.sin(angle), *origin)
    before, patches = _core.instruction_set(), []
    for name in _core.available_instruction_sets():
        _core.use_instruction_set(name)
        patches.append(_core.sample_patch(image, similarity, *size))
    _core.use_instruction_set(before)
    assert all(np.array_equal(patch, patches[0]) for patch in patches)
    # Positions are cut to 1/128 of a pixel on each axis, which moves noise by up to 4 levels.
    assert abs(patches[0] - reference_patch(image, similarity, *size)).max() <= 4.8


def test_color_channels_are_sampled_as_grey_images_are(instruction_set):
    image = np.random.default_rng(1).integers(0, 256, (211, 173, 3), np.uint8)
    for scale in (0.8, 2.5, 9):
        similarity = (scale, 0.2 * scale, 11, -7)
        planes = [_core.sample_patch(image[..., c].copy(), similarity, 33, 21) for c in range(3)]
        assert np.array_equal(_core.sample_patch(image, similarity, 33, 21), np.dstack(planes))


@pytest.mark.parametrize("value", [np.nan, np.inf, -1e30, 0])
def test_a_senseless_map_stays_inside_the_image(value):
    patch = _core.sample_patch(np.full((40, 50), 9, np.uint8), [value] * 4, 64, 64)
    assert (patch == 9).all()


def test_an_oversized_patch_is_refused():
    with pytest.raises(InputError, match="pixels a side"):
        _core.sample_patch(np.zeros((4, 4), np.uint8), (1, 0, 0, 0), 5000, 4)
