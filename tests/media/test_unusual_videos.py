"""Whole videos that a plain call of the decoder distorts, darkens or calls damaged."""

import struct
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from testbed.samples import (
    OWNER,
    STORED_AS,
    cut_short,
    difference,
    footage,
    gray,
    picture,
    save_photo,
    save_video,
)

pytestmark = pytest.mark.filterwarnings("error")
REORDERED = {"preset": "veryfast", "crf": "12", "x264-params": "bframes=3:b-adapt=0"}


def upright_count(source):
    frames = list(fa.read_frames(source))
    assert all(difference(frame.gray, gray(picture())) < 6 for frame in frames)
    assert all(difference(frame.color, picture()) < 8 for frame in frames)
    return len(frames)


def joined(path, *parts):
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path


def squeezed(path, aspect, count=8, orientation=1):
    """The picture, stored with pixels that are `aspect` times as wide as they are high."""
    across = (1, 1 / aspect) if orientation > 4 else (1 / aspect, 1)
    image = cv2.resize(picture(), None, None, *map(float, across), cv2.INTER_AREA)
    options = {"pixel_aspect": aspect, "orientation": orientation, "encoding": REORDERED}
    return save_video(path, [image] * count, **options)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts"])
@pytest.mark.parametrize("aspect", [Fraction(4, 3), Fraction(8, 9)], ids=["wide", "narrow"])
def test_pixels_are_made_square(tmp_path, suffix, aspect):
    assert upright_count(squeezed(tmp_path / f"a{suffix}", aspect)) == 8


def test_pixels_are_made_square_before_the_turn(tmp_path):
    assert upright_count(squeezed(tmp_path / "a.mp4", Fraction(4, 3), orientation=6)) == 8


def test_the_containers_pixel_shape_overrules_the_codecs(tmp_path):
    path = save_video(tmp_path / "a.mp4", [picture()] * 2, pixel_aspect=Fraction(4, 3))
    content = bytearray(path.read_bytes())
    struct.pack_into(">II", content, content.index(b"pasp") + 4, 1, 1)
    path.write_bytes(content)
    assert upright_count(path) == 2


def test_the_shape_may_change_in_mid_stream(tmp_path):
    aspects = [Fraction(1), Fraction(4, 3), Fraction(8, 9), Fraction(1)]
    parts = [squeezed(tmp_path / f"{at}.ts", aspect) for at, aspect in enumerate(aspects)]
    assert upright_count(joined(tmp_path / "all.ts", *parts)) == 32


def test_h264_may_state_another_turn_in_mid_stream(tmp_path):
    parts = []
    for index, (orientation, anticlockwise_turns) in enumerate([(1, 0), (6, 3), (3, 2), (1, 0)]):
        stored = np.ascontiguousarray(STORED_AS[orientation](picture()))
        parts.append(save_video(tmp_path / f"{index}.h264", [stored] * 5))
        if anticlockwise_turns:  # a display orientation message, which holds until further notice
            fields = f"000{anticlockwise_turns << 14:016b}01001"
            message = b"\0\0\1\6\x2f\3" + int(fields, 2).to_bytes(3) + b"\x80"
            first_slice = b"\0\0\1\x65"
            content = parts[-1].read_bytes()
            parts[-1].write_bytes(content.replace(first_slice, message + first_slice, 1))
    assert upright_count(joined(tmp_path / "all.h264", *parts)) == 20


def test_each_jpeg_of_a_stream_has_its_own_turn(tmp_path):
    parts = [save_photo(tmp_path / f"{n}.jpg", picture(), "RGB", n) for n in (1, 6, 2, 8, 1)]
    assert upright_count(joined(tmp_path / "all.mjpeg", *parts)) == 5


@pytest.mark.parametrize("pixels", ["gray16le", "rgb48le"])
@pytest.mark.parametrize("bits", [10, 12, 16])
def test_a_sensor_may_use_few_of_its_bits_and_its_dark_frames_stay_dark(tmp_path, pixels, bits):
    lit = gray(picture()) if pixels == "gray16le" else picture()
    with av.open(str(tmp_path / "a.nut"), "w") as container:
        stream = container.add_stream("rawvideo", 10, width=160, height=192, pix_fmt=pixels)
        for image in (lit, lit // 32, lit):
            samples = (image if image.ndim == 2 else image[..., ::-1]).astype("u2") << (bits - 8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(samples, pixels)))
    expected = [gray(picture()) // dimming for dimming in (1, 32, 1)]
    for frame, luma in zip(fa.read_frames(tmp_path / "a.nut"), expected, strict=True):
        assert difference(frame.gray, luma) < 1.5


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts", ".flv", ".nut"])
@pytest.mark.parametrize(
    "times",
    [list(range(7)), [95_443 + index / 10 for index in range(20)]],
    ids=["one frame a second", "clock wraps"],
)
def test_a_whole_video_brings_no_warning(tmp_path, caplog, suffix, times):
    path = save_video(tmp_path / f"a{suffix}", [picture()] * len(times), times, encoding=REORDERED)
    found = [frame.time for frame in fa.read_frames(path)]
    assert found == pytest.approx([time - times[0] for time in times], abs=1e-3)
    assert not caplog.text


def test_joined_recordings_bring_no_warning_but_a_hole_does(tmp_path, caplog):
    path = save_video(tmp_path / "a.ts", footage(OWNER, 21))
    assert len(list(fa.read_frames(joined(tmp_path / "twice.ts", path, path)))) == 42
    assert not caplog.text
    packets = np.fromfile(path, np.uint8).reshape(-1, 188)
    np.delete(packets, len(packets) // 2 + np.arange(5), axis=0).tofile(path)
    assert list(fa.read_frames(path))
    assert "first damaged" in caplog.text


def test_tags_in_another_encoding_do_no_harm(tmp_path):
    path = tmp_path / "a.mp4"
    fa.media.write_video(path, [picture()], 10, comment="caf?")
    path.write_bytes(path.read_bytes().replace(b"caf?", b"caf\xe9"))
    assert upright_count(path) == 1


def test_a_huge_video_is_refused_with_its_size(tmp_path):
    content = bytearray(cv2.imencode(".jpg", picture())[1])
    struct.pack_into(">HH", content, content.index(b"\xff\xc0") + 5, 12_000, 12_000)
    (tmp_path / "a.mjpeg").write_bytes((content[:-2] + bytes(600_000) + content[-2:]) * 2)
    with pytest.raises(fa.InputError, match="12000x12000 pixels is past the limit of 16384"):
        upright_count(tmp_path / "a.mjpeg")


def test_a_video_with_no_whole_frame_names_its_codec(tmp_path):
    path = save_video(tmp_path / "a.y4m", [picture()], codec="rawvideo")
    with pytest.raises(fa.InputError, match="no frame of its rawvideo video"):
        upright_count(cut_short(path, 0.5))
