import itertools

import numpy as np
import pytest

from faceaa_fast._base.images import as_pixels


@pytest.mark.parametrize("channels", [(), (1,), (3,), (4,)], ids=str)
def test_every_view_gives_its_own_pixels_in_contiguous_rows(channels):
    stored = np.random.default_rng(0).integers(0, 256, (420, 330, *channels), np.uint8)
    views = [np.broadcast_to(stored[:1], stored.shape), np.asfortranarray(stored)]
    for down, across, turned in itertools.product((1, -1), (1, -1, 2), (False, True)):
        view = stored[::down, ::across].swapaxes(0, int(turned))
        views += [view, view[..., ::-1], view[:5, :7]]
    for view in views:
        pixels = as_pixels(view)
        expected = view[..., :3].squeeze() if channels else view
        assert np.array_equal(pixels, expected)
        assert pixels[0].flags.c_contiguous
        assert pixels.strides[0] >= pixels[0].size


def test_an_array_with_contiguous_rows_is_not_copied():
    view = np.zeros((400, 400, 3), np.uint8)[::2, 10:-10]
    assert as_pixels(view) is view
