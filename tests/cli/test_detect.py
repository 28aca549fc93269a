import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast.cli.detect import PHOTO_OUTPUTS
from faceaa_fast.media.writing import FORMATS
from testbed.samples import OWNER, footage, picture, plug_in, save_photo, save_video
from tests.cli.running import run


def greenness(image):
    return (image[..., 1].astype(int) - image[..., [0, 2]].max(2) > 50).sum()


def test_each_frame_is_one_line_even_with_no_face(capsys, tmp_path):
    clip = save_video(tmp_path / "a.mp4", [*footage(OWNER, 2), np.zeros_like(picture())])
    lines = run(capsys, "detect", clip).lines
    assert [(line["frame"], line["time"], len(line["faces"])) for line in lines] == [
        (0, 0, 1), (1, 0.1, 1), (2, 0.2, 0),
    ]  # fmt: skip
    face = fa.FaceTracker().update(next(fa.read_frames(clip)))
    assert lines[0]["faces"][0]["box"] == list(face.box)
    assert np.allclose(lines[0]["faces"][0]["landmarks"], face.landmarks, atol=0.01)


def test_faces_are_drawn_on_a_photo_and_on_a_video(capsys, tmp_path):
    photo = save_photo(tmp_path / "a.png", picture())
    clip = save_video(tmp_path / "a.mp4", footage(OWNER, 3), [0, 0.1, 0.7])
    assert run(capsys, "detect", photo, "-o", tmp_path / "b.PNG").status == 0
    assert run(capsys, "detect", clip, "-o", tmp_path / "b.mp4").status == 0
    assert greenness(cv2.imread(str(tmp_path / "b.PNG"))) > greenness(picture()) + 200
    frames = list(fa.read_frames(tmp_path / "b.mp4"))
    assert [frame.time for frame in frames] == pytest.approx([0, 0.1, 0.7])
    assert all(greenness(frame.color) > greenness(picture()) + 50 for frame in frames)


def test_a_camera_is_read_for_as_long_as_asked(capsys, monkeypatch):
    plug_in(monkeypatch, lambda _: picture())
    lines = run(capsys, "detect", "camera:0", "--seconds", "2").lines
    assert lines
    assert all(line["faces"] and line["time"] < 2 for line in lines)


@pytest.mark.parametrize(
    ("words", "cause"),
    [("a.mp4 -o a.mp4 --force", "is a source"), ("a.mp4 -o b.jpg", "several frames"),
     ("a.mp4 -o b.txt", "must end in"), ("a.mp4 -o b.heic", "must end in"),
     ("camera:0 -o b.mp4", "--seconds"), ("a.mp4 --cascade a.mp4", "a.mp4"),
     ("gone.mp4 -o b.mp4", "gone.mp4")],
)  # fmt: skip
def test_a_bad_request_writes_nothing(capsys, tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    clip = save_video(tmp_path / "a.mp4", footage(OWNER, 2))
    assert run(capsys, "detect", *words.split()).is_refusal(cause)
    assert list(tmp_path.iterdir()) == [clip]


@pytest.mark.parametrize("suffix", [*PHOTO_OUTPUTS, *FORMATS])
def test_only_its_own_drawing_is_replaced_without_force(capsys, tmp_path, suffix):
    photo, output = save_photo(tmp_path / "a.png", picture()), tmp_path / f"b{suffix}"
    output.write_bytes(b"the only copy")
    assert run(capsys, "detect", photo, "-o", output).is_refusal("--force")
    assert output.read_bytes() == b"the only copy"
    assert run(capsys, "detect", photo, "-o", output, "--force").status == 0
    assert run(capsys, "detect", photo, "-o", output).status == 0
    assert greenness(next(fa.read_frames(output)).color) > greenness(picture()) + 50


def test_a_sideways_camera_is_turned_by_detect_enroll_and_doctor(capsys, tmp_path, monkeypatch):
    sideways = np.ascontiguousarray(np.rot90(picture()))
    plug_in(monkeypatch, lambda _: sideways)
    photo = save_photo(tmp_path / "a.png", sideways)
    (line,) = run(capsys, "detect", photo, "--rotate", 90).lines
    assert (line["width"], line["height"], len(line["faces"])) == (160, 192, 1)
    assert run(capsys, "enroll", photo, "-o", tmp_path / "me", "--rotate", 90).status == 0
    assert "160x192" in run(capsys, "doctor", "--camera", "camera:0", "--rotate", 90).out
