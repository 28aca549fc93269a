"""Input that breaks other face tools, from the file or array to the decision."""

from pathlib import Path

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from testbed.samples import (
    OWNER,
    STRANGER,
    cut_short,
    filmed,
    footage,
    gray,
    picture,
    save_photo,
    save_video,
    unlit,
)
from tests.cli.running import owner_template, run, saved_template


@pytest.fixture
def watch(tmp_path, capsys):
    template = saved_template(tmp_path)
    return lambda source: run(capsys, "watch", template, source, "--json", "--no-liveness")


@pytest.fixture
def shows_the_usual_face(capsys):
    def check(source):
        usual = fa.FaceTracker().update(picture(), 0).landmarks
        by_command = run(capsys, "detect", source).lines[0]["faces"][0]["landmarks"]
        by_api = fa.FaceTracker().update(next(fa.read_frames(source))).landmarks
        return np.abs(by_command - usual).mean() < 1 and np.abs(by_api - usual).mean() < 1

    return check


def last_decision(source):
    session = fa.Session(owner_template(), liveness=False)
    return [session.update(frame) for frame in fa.read_frames(source)][-1]


@pytest.mark.parametrize("orientation", range(2, 9))
def test_faces_refer_to_the_upright_picture(tmp_path, shows_the_usual_face, orientation):
    assert shows_the_usual_face(save_photo(tmp_path / "a.jpg", picture(), "RGB", orientation))
    assert shows_the_usual_face(
        save_video(tmp_path / "a.mov", [picture()], orientation=orientation)
    )


@pytest.mark.parametrize("name", ["L.jpg", "P.png", "RGBA.png", "CMYK.jpg"])
def test_every_photo_mode_shows_the_same_face(tmp_path, shows_the_usual_face, name):
    assert shows_the_usual_face(save_photo(tmp_path / name, picture(), Path(name).stem))


def test_deep_and_phone_formats_show_the_same_face(tmp_path, shows_the_usual_face):
    cv2.imwrite(str(tmp_path / "deep.png"), gray(picture()).astype(np.uint16) * 257)
    assert shows_the_usual_face(tmp_path / "deep.png")
    assert shows_the_usual_face(Path(__file__).parent / "media" / "sideways.heic")
    ten_bits = save_video(tmp_path / "a.mkv", [picture()], codec="ffv1", pixels="yuv420p10le")
    assert shows_the_usual_face(ten_bits)


@pytest.mark.parametrize("name", ["iphone-dolby-vision.mov", "pixel-two-hevc-tracks.mp4"])
def test_real_phone_files_are_watched(shared_data, watch, name):
    assert watch(shared_data / "clips" / "no-face" / name).ending == (1, "absent", None)


@pytest.mark.parametrize(("name", "state"), [(OWNER, "owner"), (STRANGER, "locked")])
def test_limited_and_full_range_decide_alike(tmp_path, watch, name, state):
    limited = save_video(tmp_path / "limited.mp4", footage(name, 35))
    full = save_video(tmp_path / "full.mp4", footage(name, 35), full_range=True)
    assert last_decision(limited).state == last_decision(full).state == state
    first, second = watch(limited).lines[-1], watch(full).lines[-1]
    assert first["state"] == second["state"] == state
    assert first["time"] == pytest.approx(second["time"], abs=0.21)


@pytest.mark.parametrize(("gap_seconds", "state"), [(3, "owner"), (11, "locked")])
def test_a_gap_counts_as_time_and_earns_no_trust(tmp_path, watch, gap_seconds, state):
    times = [index / 10 + gap_seconds * (index >= 10) for index in range(20)]
    clip = save_video(tmp_path / "a.mp4", footage(OWNER, 20), times)
    assert last_decision(clip).state == watch(clip).lines[-1]["state"] == state


def test_a_stranger_after_a_restarted_clock_is_still_seen(tmp_path, watch):
    parts = [save_video(tmp_path / f"{name}.ts", footage(name, 35)) for name in (OWNER, STRANGER)]
    (tmp_path / "joined.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    assert watch(tmp_path / "joined.ts").ending == (1, "locked", "stranger")


def test_what_is_there_of_a_broken_recording_is_watched(tmp_path, watch, caplog):
    endless = save_video(tmp_path / "a.webm", footage(OWNER, 20), codec="libvpx", live="1")
    assert watch(endless).ending == (0, "owner", None)
    assert watch(cut_short(save_video(tmp_path / "a.mkv", footage(OWNER, 30)), 0.6)).status == 0
    assert "a.mkv: breaks off at 1." in caplog.text


def test_a_cluttered_folder_with_a_foreign_name_works_in_every_command(tmp_path, capsys, watch):
    folder = tmp_path / "Zoë's 写真"
    folder.mkdir()
    names = [f"frame{number}.JPG" for number in range(1, 21)]
    for name, image in zip(names, footage(OWNER, 20), strict=True):
        save_photo(folder / name, image)
    for name in (".DS_Store", "._frame1.JPG", "Thumbs.db"):
        (folder / name).write_bytes(b"\0\5\26\7")
    assert [Path(line["source"]).name for line in run(capsys, "detect", folder).lines] == names
    assert run(capsys, "enroll", folder, "-o", folder / "Zoë.faceaa").status == 0
    assert watch(folder).status == 0


def android_plane(image):

    rows = np.pad(image.reshape(len(image), -1), [(0, 0), (0, 32)])
    unpadded_end = rows.ravel()[:-32].copy()
    return np.lib.stride_tricks.as_strided(
        unpadded_end, image.shape, (rows.shape[1], *image.strides[1:])
    )


LAYOUTS = {
    "reversed": lambda image: image[::-1, ::-1].copy()[::-1, ::-1],
    "sliced": lambda image: image.repeat(2, 0).repeat(3, 1)[::2, ::3],
    "fortran": np.asfortranarray,
    "read-only": lambda image: np.frombuffer(image.tobytes(), np.uint8).reshape(image.shape),
    "android": android_plane,
}
CALLS = {
    "detect": lambda image: fa.HaarDetector().detect(image).tolist(),
    "track": lambda image: fa.FaceTracker().update(image, 0).landmarks.tolist(),
    "describe": lambda image: fa.describe(image).tolist(),
    "enroll": lambda image: fa.enroll([image]).to_bytes(),
    "session": lambda image: fa.Session(owner_template()).update(image, 0).as_dict(),
}


@pytest.mark.parametrize("call", CALLS)
def test_any_memory_layout_gives_the_result_of_a_contiguous_copy(call):
    for image in (picture(), gray(picture())):
        expected = CALLS[call](image)
        for layout, arrange in LAYOUTS.items():
            assert CALLS[call](arrange(image)) == expected, layout


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(
    "array",
    [np.zeros((9, 9)), np.zeros((9, 9), np.uint16), np.zeros((0, 9), np.uint8),
     np.zeros(9, np.uint8), np.zeros((9, 9, 2), np.uint8), np.zeros((2, 2, 2, 2, 2), np.uint8)],
    ids=lambda array: f"{array.dtype}{array.shape}",
)  # fmt: skip
def test_an_unusable_array_is_refused_with_its_shape_and_type(call, array):
    with pytest.raises(fa.InputError) as refusal:
        CALLS[call](array)
    assert f"{array.dtype} of shape {array.shape}" in str(refusal.value)


def test_one_pixel_holds_no_face():
    pixel = np.zeros((1, 1), np.uint8)
    assert not len(fa.HaarDetector().detect(pixel))
    assert fa.describe(pixel) is None
    assert fa.Session(owner_template()).update(pixel, 0).face is None


@pytest.mark.parametrize("margins", [(0, 0, 0, 0), (-0.15, 0.3, 0.5, 0.3), (0.4, 0.3, 0.4, -0.12)])
def test_a_face_that_fills_the_frame_or_is_cut_by_its_edge_is_found(tmp_path, capsys, margins):
    x, y, side, _ = fa.FaceTracker().update(picture(), 0).box
    left, top, right, bottom = (round(share * side) for share in margins)
    cut = picture()[y - top : y + side + bottom, x - left : x + side + right]
    cut = cv2.resize(cut, None, fx=3, fy=3)
    assert fa.FaceTracker().update(cut, 0)
    assert run(capsys, "detect", save_photo(tmp_path / "a.png", cut)).lines[0]["faces"]


@pytest.mark.parametrize(
    ("front", "behind", "state"), [(OWNER, STRANGER, "owner"), (STRANGER, OWNER, "locked")]
)
def test_of_two_people_the_dominant_face_decides(tmp_path, watch, front, behind, state):
    scene = np.hstack(
        [
            cv2.resize(picture(front), (240, 288)),
            np.pad(picture(behind), [(48, 48), (0, 0), (0, 0)], "edge"),
        ]
    )
    clip = save_video(tmp_path / "a.mp4", [filmed(scene, index) for index in range(35)])
    last = watch(clip).lines[-1]
    assert last_decision(clip).state == last["state"] == state
    assert last["others"] == 1


def test_two_people_in_the_enrolment_footage_are_refused_naming_where(tmp_path, capsys):
    clip = save_video(tmp_path / "both.mp4", footage(OWNER, 20) + footage(STRANGER, 20))
    with pytest.raises(fa.InputError, match=r"both\.mp4.* [23]\.\d+ s"):
        fa.enroll([clip])
    assert run(capsys, "enroll", clip, "-o", tmp_path / "both.faceaa").is_refusal("both.mp4")
    assert not (tmp_path / "both.faceaa").exists()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda content: content[:-100],
        lambda content: content[:999] + content[:998:-1],
        lambda _: b"",
    ],
    ids=["truncated", "altered", "empty"],
)
def test_a_damaged_template_is_never_the_owner(tmp_path, watch, spoil):
    (tmp_path / "me.faceaa").write_bytes(spoil(owner_template().to_bytes()))
    outcome = watch(save_photo(tmp_path / "a.png", picture()))
    assert outcome.is_refusal("me.faceaa")
    assert not outcome.out


@pytest.mark.parametrize("fps", [15, 30])
@pytest.mark.parametrize("unlit_parity", [0, 1])
def test_an_infrared_cameras_dark_frames_are_no_evidence(tmp_path, watch, fps, unlit_parity):
    images = footage(OWNER, 2 * fps)
    images[unlit_parity::2] = map(unlit, range(fps))
    clip = save_video(tmp_path / "a.mkv", images, [index / fps for index in range(2 * fps)])
    states = [line["state"] for line in watch(clip).lines]
    assert set(states[states.index("owner") :]) == {"owner"}
    assert last_decision(clip).state == "owner"
