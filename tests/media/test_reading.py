from contextlib import closing

import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast import media
from faceaa_fast.media.cameras import Camera
from faceaa_fast.media.streams import Stream
from testbed.platforms import needs_links
from testbed.samples import (
    OWNER,
    difference,
    footage,
    gray,
    picture,
    plug_in,
    save_photo,
    save_video,
)


def test_a_folder_is_in_natural_order_without_its_clutter(tmp_path):
    folder = tmp_path / "José 写真 مجلد"
    (folder / "inner.jpg").mkdir(parents=True)
    names = ["frame1.JPG", "frame2.png", "Frame3.jpeg", "frame10.png", "é 顔.jpg"]
    for name in names:
        save_photo(folder / name, picture())
    for name in (".DS_Store", "._frame2.png", "Thumbs.db", "IMG_1.AAE", "notes.txt"):
        (folder / name).write_bytes(b"\0\5\26\7")

    frames = list(fa.read_frames(folder, fps=10))

    assert [path.name for path in media.expand(folder)] == names
    assert [frame.source for frame in frames] == [str(folder / name) for name in names]
    assert [frame.time for frame in frames] == pytest.approx([0, 0.1, 0.2, 0.3, 0.4])


def test_sources_play_one_after_another(tmp_path):
    video = save_video(tmp_path / "é 顔.MP4", footage(OWNER, 3))
    sources = [video, picture(), fa.Frame(picture(), 0), video, fa.Frame(picture(), 7)]
    times = [frame.time for frame in fa.read_frames(sources, fps=10)]
    assert times == pytest.approx([0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 7])


def test_frames_keep_their_own_times_however_close():
    times = [0.0, 0.001, 0.002, 0.5]
    frames = [fa.Frame(picture(), time) for time in times]
    assert [frame.time for frame in fa.read_frames(frames)] == times


@pytest.mark.parametrize("image", [picture(), gray(picture())], ids=["colour", "grey"])
def test_an_array_is_one_image_or_a_stack(image):
    assert len(list(fa.read_frames(image))) == 1
    frames = list(fa.read_frames(np.stack([image] * 3)))
    assert [np.array_equal(frame.gray, gray(picture())) for frame in frames] == [True] * 3


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.mp4", None, "No such file"), ("a.jpg", None, "No such file"), ("a.mp4", b"", "empty"),
     ("a.jpg", b"", "empty"), ("a.mp4", b"words " * 99, "known format"),
     ("a.jpg", b"words", "known format"), ("a.txt", b"words\n" * 999, "known format")],
)  # fmt: skip
def test_a_bad_file_is_named_with_the_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(fa.InputError, match=f"{name}: .*{cause}"):
        list(fa.read_frames(tmp_path / name))


def test_a_folder_of_folders_gets_a_hint(tmp_path):
    (tmp_path / "alice").mkdir()
    with pytest.raises(fa.InputError, match="name one of the folders"):
        list(fa.read_frames(tmp_path))


@needs_links
def test_a_stray_link_that_cannot_be_followed_does_not_spoil_a_folder(tmp_path):
    (tmp_path / "me.jpg").touch()
    (tmp_path / "notes").symlink_to("notes")
    assert media.expand(tmp_path) == [tmp_path / "me.jpg"]


def test_pictures_of_other_kinds_are_named_once_and_clutter_is_not(tmp_path, caplog):
    for name in ("me.jpg", "a.DNG", "b.dng", "c.jxl", "a.xmp", "Thumbs.db"):
        (tmp_path / name).touch()
    assert media.expand(tmp_path) == media.expand(tmp_path) == [tmp_path / "me.jpg"]
    (message,) = caplog.messages
    assert "not read: 2 camera raw (.dng), 1 JPEG XL (.jxl);" in message


def test_a_folder_with_nothing_to_read_names_what_it_holds(tmp_path):
    for name in ("a.cr3", "b.xyz"):
        (tmp_path / name).touch()
    with pytest.raises(fa.InputError, match=r"not read: 1 \.xyz, 1 camera raw \(\.cr3\)"):
        media.expand(tmp_path)


def test_a_raw_file_is_refused_by_kind_and_not_read_as_its_preview(tmp_path):
    path = save_photo(tmp_path / "a.tif", picture()).rename(tmp_path / "a.nef")
    with pytest.raises(fa.InputError, match=r"a\.nef: camera raw \(\.nef\) files are not read"):
        list(fa.read_frames(path))


def test_a_file_past_the_limit_is_refused_with_both_sizes(tmp_path, monkeypatch):
    monkeypatch.setattr("faceaa_fast.media.photos.MAX_PHOTO_BYTES", 1 << 20)
    (tmp_path / "a.bmp").write_bytes(b"BM".ljust(5 << 19))
    with pytest.raises(fa.InputError, match=r"larger than the limit of 1 MiB, at 2\.5 MiB"):
        list(fa.read_frames(tmp_path / "a.bmp"))


@pytest.mark.parametrize("rotate", [90, 180, 270])
def test_rotate_turns_every_kind_of_source_after_its_own_turn(tmp_path, monkeypatch, rotate):
    mounted = np.ascontiguousarray(np.rot90(picture(), rotate // 90))
    plug_in(monkeypatch, lambda _: mounted)
    video = save_video(tmp_path / "a.mp4", [mounted], orientation=5)
    photo = save_photo(tmp_path / "a.jpg", mounted, orientation=2)
    for source in (video, photo, mounted, fa.Frame(mounted, 3.0), "camera:0"):
        with closing(fa.read_frames(source, rotate=rotate)) as frames:
            frame = next(frames)
        assert difference(frame.gray, gray(picture())) < 3
        assert difference(frame.color, picture()) < 6
    for live in (Camera("camera:0", rotate), Stream(str(video), rotate)):
        with closing(live):
            assert difference(live.next_frame(0, 20).gray, gray(picture())) < 3


def test_rotate_takes_only_quarter_turns():
    with pytest.raises(fa.InputError, match="rotate must be 0, 90, 180 or 270; got 45"):
        list(fa.read_frames(picture(), rotate=45))
