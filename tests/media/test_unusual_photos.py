"""Sound photos that a plain call of a decoder refuses, darkens or distorts."""

import io
import struct
import warnings
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms

import faceaa_fast as fa
from testbed.samples import STORED_AS, difference, gray, picture, save_photo, save_video

pytestmark = pytest.mark.filterwarnings("error")


def read(path, content=None):
    if content is not None:
        path.write_bytes(content)
    (frame,) = fa.read_frames(path)
    return frame


def shows_the_picture(frame):
    return difference(frame.gray, gray(picture())) < 4 and difference(frame.color, picture()) < 7


def rgb():
    return Image.fromarray(picture()[..., ::-1])


def encoded(image, kind, **options):
    file = io.BytesIO()
    if kind == "HEIF":
        pillow_heif.from_pillow(image).save(file, quality=90)
    else:
        image.save(file, kind, quality=95, **options)
    return file.getvalue()


def chunk(name, data, checksum=None):
    checksum = zlib.crc32(name + data) if checksum is None else checksum
    return struct.pack(">I4s", len(data), name) + data + struct.pack(">I", checksum)


JPEGS = {
    "baseline": encoded(rgb(), "JPEG"),
    "progressive": encoded(rgb(), "JPEG", progressive=True),
    "CMYK": encoded(rgb().convert("CMYK"), "JPEG"),
    "RGB": encoded(rgb(), "JPEG", keep_rgb=True),
}


@pytest.mark.parametrize("kind", JPEGS)
@pytest.mark.parametrize("ending", [b"", b"\xff", b"\xff\xd9 and a motion photo's video"])
def test_a_jpeg_is_read_however_it_ends(tmp_path, kind, ending):
    assert shows_the_picture(read(tmp_path / "a.jpg", JPEGS[kind][:-2] + ending))


@pytest.mark.parametrize("kind", JPEGS)
def test_a_jpeg_that_also_lacks_pixels_is_still_damaged(tmp_path, kind):
    with pytest.raises(fa.InputError, match="the photo is damaged"):
        read(tmp_path / "a.jpg", JPEGS[kind][:-200])


@pytest.mark.parametrize(
    "segment",
    [b"\xe1Exif\0\0junk", b"\xe1Exif\0\0II*\0\xff\xff\xff\xff", b"\xe0JFIF", b"\xeeAdobe"],
    ids=["no header", "wild offset", "short JFIF", "short Adobe"],
)
def test_notes_that_cannot_be_read_do_not_spoil_a_jpeg(tmp_path, segment):
    note = b"\xff" + segment[:1] + struct.pack(">H", len(segment) + 1) + segment[1:]
    whole = JPEGS["baseline"]
    content = whole[:20] + note + b"\xff\xe1\0\2" + whole[20:]
    assert shows_the_picture(read(tmp_path / "a.jpg", content))


@pytest.mark.parametrize(
    "note",
    [
        chunk(b"tEXt", b"Comment\0edited", checksum=0),
        chunk(b"zTXt", b"History\0\0" + zlib.compress(bytes(3 << 20))),
        chunk(b"iCCP", b"profile\0\7junk"),
    ],
    ids=["wrong checksum", "long history", "odd profile"],
)
@pytest.mark.parametrize("end_bytes_lost", [0, 12])
def test_a_png_is_read_upright_whatever_its_other_notes(tmp_path, note, end_bytes_lost):
    whole = save_photo(tmp_path / "a.png", picture(), orientation=6).read_bytes()
    content = whole[:33] + note + whole[33 : len(whole) - end_bytes_lost]
    assert shows_the_picture(read(tmp_path / "a.png", content))


def test_a_heic_is_cropped_as_it_states(tmp_path):
    padded = np.pad(picture(), [(32, 31), (32, 31), (0, 0)])  # odd sides bring a crop box
    heic = bytearray(encoded(Image.fromarray(padded[..., ::-1]), "HEIF"))
    struct.pack_into(">8i", heic, heic.index(b"clap") + 4, 160, 1, 192, 1, 0, 1, 0, 1)
    assert shows_the_picture(read(tmp_path / "a.heic", heic))


@pytest.mark.parametrize("kind", ["HEIF", "AVIF", "TIFF", "JPEG2000", "JPEG", "PNG"])
@pytest.mark.parametrize("name", ["download", "a.mov"])
def test_a_photo_is_read_under_any_name(tmp_path, kind, name):
    assert shows_the_picture(read(tmp_path / name, encoded(rgb(), kind)))


def test_a_video_under_a_photos_name_is_read(tmp_path):
    video = save_video(tmp_path / "a.mp4", [picture()])
    assert shows_the_picture(read(video.rename(tmp_path / "a.jpg")))


@pytest.mark.parametrize("suffix", [".png", ".tif", ".pnm"])
@pytest.mark.parametrize("image", [picture(), gray(picture())], ids=["color", "gray"])
@pytest.mark.parametrize("bits", [8, 10, 12, 14])
def test_a_sensor_may_use_few_of_its_sixteen_bits(tmp_path, image, suffix, bits):
    cv2.imwrite(str(tmp_path / f"a{suffix}"), image.astype(np.uint16) << (bits - 8))
    frame = read(tmp_path / f"a{suffix}")
    assert np.array_equal(frame.color if image.ndim == 3 else frame.gray, image)


def test_a_dark_photo_of_eight_bits_stays_dark(tmp_path):
    frame = read(save_photo(tmp_path / "a.png", picture() // 8))
    assert np.array_equal(frame.color, picture() // 8)


def test_a_lab_tiff_is_read(tmp_path):
    profiles = ImageCms.createProfile("sRGB"), ImageCms.createProfile("LAB")
    ImageCms.profileToProfile(rgb(), *profiles, outputMode="LAB").save(tmp_path / "a.tif")
    assert shows_the_picture(read(tmp_path / "a.tif"))


def rare_kinds():
    jpeg, bmp = bytearray(JPEGS["baseline"]), bytearray(encoded(rgb(), "BMP"))
    jpeg[jpeg.index(b"\xff\xc0") + 4] = 12  # bits a sample
    bmp[30] = 5  # its pixels are a PNG
    floats = cv2.imencode(".tif", picture().astype(np.float64))[1].tobytes()
    return {"JPEG": jpeg, "BMP": bmp, "TIFF": floats}


@pytest.mark.parametrize("kind", ["JPEG", "BMP", "TIFF"])
def test_a_rare_kind_is_named_and_not_called_damaged(tmp_path, kind):
    with pytest.raises(fa.InputError, match=f"this {kind} file is of a kind that is not read"):
        read(tmp_path / f"a.{kind}", rare_kinds()[kind])


def test_a_large_tiff_within_the_limit_brings_no_warning(tmp_path, monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 20_000)
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert shows_the_picture(read(save_photo(tmp_path / "a.tif", picture())))
    assert not caught


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
@pytest.mark.parametrize("orientation", [1, 6])
def test_unequal_resolutions_give_square_pixels(tmp_path, suffix, orientation):
    stored = Image.fromarray(STORED_AS[orientation](picture())[..., ::-1].copy())
    exif = Image.Exif()
    exif[0x0112] = orientation
    wide = stored.resize((2 * stored.width, stored.height))
    wide.save(tmp_path / f"a{suffix}", dpi=(600, 300), exif=exif, quality=95)
    frame = read(tmp_path / f"a{suffix}")
    assert difference(cv2.resize(frame.gray, (160, 192)), gray(picture())) < 4
    assert frame.color.shape[0] / frame.color.shape[1] == pytest.approx(192 / 160)


def test_a_ratio_with_no_unit_is_read_as_ffmpeg_writes_it(tmp_path):
    narrow = rgb().resize((80, 192))
    jpeg, png = bytearray(encoded(narrow, "JPEG")), encoded(narrow, "PNG")
    struct.pack_into(">BHH", jpeg, 13, 0, 2, 1)
    png = png[:33] + chunk(b"pHYs", struct.pack(">IIB", 2, 1, 0)) + png[33:]
    for name, content in (("a.jpg", jpeg), ("a.png", png)):
        assert difference(read(tmp_path / name, content).gray, gray(picture())) < 6


@pytest.mark.parametrize("dpi", [(72, 71), (300, 1)])
def test_a_rounded_or_senseless_resolution_changes_nothing(tmp_path, dpi):
    assert shows_the_picture(read(tmp_path / "a.jpg", encoded(rgb(), "JPEG", dpi=dpi)))
