import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

import faceaa_fast as fa
from faceaa_fast._base.images import as_color
from testbed.samples import cut_short, difference, gray, picture, save_photo

HEIC = Path(__file__).with_name("sideways.heic")  # `picture()`, stored with orientation 6


def read(path):
    (frame,) = fa.read_frames(path)
    return frame


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tiff", ".webp", ".avif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_each_exif_orientation_is_applied_once(tmp_path, orientation, suffix):
    frame = read(save_photo(tmp_path / f"a{suffix}", picture(), orientation=orientation))
    assert difference(frame.gray, gray(picture())) < 3
    assert difference(frame.color, picture()) < 5


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [("L", ".jpg"), ("LA", ".png"), ("P", ".png"), ("RGBA", ".png"), ("CMYK", ".jpg"),
     ("CMYK", ".tif"), ("RGB", ".bmp"), ("L", ".pgm"), ("P", ".gif")],
)  # fmt: skip
def test_every_mode_gives_the_same_picture(tmp_path, mode, suffix):
    frame = read(save_photo(tmp_path / f"a{suffix}", picture(), mode))
    has_color = not mode.startswith("L")
    expected = picture() if has_color else np.dstack([gray(picture())] * 3)
    assert difference(frame.gray, gray(picture())) < (12 if mode == "P" else 2)  # dithered
    assert difference(frame.color, expected) < (20 if mode == "P" else 4)
    assert (as_color(frame) is not None) == has_color


@pytest.mark.parametrize("size", [(1, 1), (97, 61)])
@pytest.mark.parametrize(
    "options",
    [{}, {"progressive": True}, {"keep_rgb": True},
     {"format": "MPO", "save_all": True, "append_images": [Image.new("RGB", (8, 8))]}],
)  # fmt: skip
def test_every_kind_of_jpeg_gives_the_decoders_own_luma(tmp_path, options, size):
    path = tmp_path / "a.jpg"
    Image.fromarray(picture()).resize(size).save(path, **options)
    luma = read(path).gray
    assert luma.flags.writeable
    assert np.abs(luma.astype(int) - cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)).max() <= 1


def test_a_jpeg_with_stray_bytes_before_a_marker_is_read_upright(tmp_path):
    path = save_photo(tmp_path / "a.jpg", picture(), orientation=6)
    whole = path.read_bytes()
    for stray in (b"\0\0\0", b"\xff\xff"):
        path.write_bytes(whole.replace(b"\xff\xe1", stray + b"\xff\xe1", 1))
        assert difference(read(path).gray, gray(picture())) < 3


def test_a_jpeg_sampled_4_4_1_is_read(tmp_path):
    """Turning a 4:1:1 file without loss gives this sampling."""
    sampling = [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_411]
    content = bytearray(cv2.imencode(".jpg", np.full((32, 32, 3), 90, np.uint8), sampling)[1])
    content[content.index(b"\xff\xc0") + 11] = 0x14
    (tmp_path / "a.jpg").write_bytes(content)
    assert difference(read(tmp_path / "a.jpg").color, np.full((32, 32, 3), 90)) < 1


def test_a_huge_jpeg_is_refused_from_its_header(tmp_path):
    content = bytearray(cv2.imencode(".jpg", picture())[1])
    at = content.index(b"\xff\xc0") + 5
    content[at : at + 4] = struct.pack(">HH", 12_000, 12_000)
    (tmp_path / "huge.jpg").write_bytes(content)
    with pytest.raises(fa.InputError, match=r"huge\.jpg: 12000x12000 pixels is past the limit"):
        read(tmp_path / "huge.jpg")


@pytest.mark.parametrize("suffix", [".png", ".tif", ".pnm"])
@pytest.mark.parametrize("image", [picture(), gray(picture())], ids=["colour", "grey"])
def test_sixteen_bits_are_scaled_and_not_clipped(tmp_path, image, suffix):
    cv2.imwrite(str(tmp_path / f"a{suffix}"), image.astype(np.uint16) * 257)
    assert difference(read(tmp_path / f"a{suffix}").gray, gray(picture())) < 0.1


@pytest.mark.parametrize("name", ["IMG_0001.HEIC", "renamed.jpg"])
def test_heic_is_read_upright(tmp_path, name):
    (tmp_path / name).write_bytes(HEIC.read_bytes())
    frame = read(tmp_path / name)
    assert difference(frame.gray, gray(picture())) < 4
    assert difference(frame.color, picture()) < 6


def test_a_photo_with_no_suffix_is_read(tmp_path):
    path = save_photo(tmp_path / "a.jpg", picture()).rename(tmp_path / "download")
    assert difference(read(path).gray, gray(picture())) < 2


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".heic"])
def test_a_photo_cut_short_is_refused_by_name(tmp_path, suffix):
    path = tmp_path / f"half{suffix}"
    path.write_bytes(HEIC.read_bytes()) if suffix == ".heic" else save_photo(path, picture())
    with pytest.raises(fa.InputError, match=rf"half\{suffix}: the photo is damaged"):
        read(cut_short(path, 0.5))


@pytest.mark.parametrize("side", [12_000, 60_000])
def test_a_huge_photo_is_refused_from_its_header(tmp_path, side):
    content = bytearray(cv2.imencode(".png", gray(picture()))[1])
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "huge.png").write_bytes(content)
    with pytest.raises(fa.InputError, match=f"{side}x{side} pixels is past the limit of 16384"):
        read(tmp_path / "huge.png")


def test_altered_photos_are_read_or_refused_cleanly(tmp_path):
    random, refused = np.random.default_rng(0), 0
    for suffix in (".jpg", ".png", ".tif", ".bmp", ".webp"):
        path = save_photo(tmp_path / f"a{suffix}", picture()[:32, :32], orientation=6)
        whole = np.fromfile(path, np.uint8)
        for _ in range(40):
            altered = whole.copy()
            altered[random.integers(0, 200, 2)] = random.integers(0, 256, 2)
            altered.tofile(path)
            try:
                frame = read(path)
                assert frame.color.shape == (*frame.gray.shape, 3)
            except fa.InputError:
                refused += 1
    assert refused
