import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast import media
from testbed.samples import OWNER, footage, gray, picture, save_photo, save_video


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


def test_a_stray_link_that_cannot_be_followed_does_not_spoil_a_folder(tmp_path):
    (tmp_path / "me.jpg").touch()
    (tmp_path / "notes").symlink_to("notes")
    assert media.expand(tmp_path) == [tmp_path / "me.jpg"]
