from itertools import islice

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast import _core
from faceaa_fast.face.tracker import face_in_box, find_face
from testbed.conditions import CONDITIONS
from tests.footage import OWNER, STRANGER, empty, held, portrait, side_by_side, true_box


def follow(frames, tracker=None, start=0.0, rate=10):
    tracker = tracker or fa.FaceTracker()
    return [tracker.update(frame, start + n / rate) for n, frame in enumerate(frames)]


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_face_is_found_at_once_and_followed(condition):
    faces = follow(held(OWNER, 12, condition))
    expected = true_box(OWNER, condition)
    assert len({face.track for face in faces}) == 1
    assert abs(np.subtract(faces[0].box, expected)).max() < 0.15 * expected[2]


def test_a_face_that_fills_the_frame_is_found():
    gray, (x, y, side, _) = portrait(STRANGER)
    face = find_face(gray[y + 10 : y + side - 10, x + 10 : x + side - 10])
    assert face.box[2] == pytest.approx(side, rel=0.12)


def test_landmarks_come_in_the_stated_order():
    points = dict(zip(fa.LANDMARK_NAMES, find_face(portrait(OWNER)[0]).landmarks, strict=True))
    across = ["left_eye_outer", "left_eye_inner", "right_eye_inner", "right_eye_outer"]
    down = ["left_brow_middle", "left_eye_bottom", "nose_tip", "mouth_top", "mouth_bottom"]
    assert (np.diff([points[name][0] for name in across]) > 0).all()
    assert (np.diff([points[name][1] for name in down]) > 0).all()


def test_landmarks_move_with_the_picture():
    gray, box = portrait(STRANGER)
    matrix = cv2.getRotationMatrix2D((250, 220), 14, 1.05)
    expected = face_in_box(gray, box).landmarks @ matrix[:, :2].T + matrix[:, 2]
    moved = face_in_box(cv2.warpAffine(gray, matrix, gray.shape[::-1]), box)
    assert moved.box == box
    assert np.linalg.norm(moved.landmarks - expected, axis=1).mean() < 0.012 * box[2]


def test_confidence_tells_a_face_from_a_badge():
    gray, box = portrait(OWNER)
    assert face_in_box(gray, box).confidence > 0.9
    assert face_in_box(gray, (120, 300, 100, 100)).confidence < 0.2


def test_nothing_is_found_without_a_face():
    gray = portrait(OWNER)[0]
    assert follow([*empty(2), gray[260:], gray[:1, :1], gray[:2], gray[:, :2]]) == [None] * 6


def test_nothing_is_found_in_real_clips_without_a_face(shared_data):
    for path in (shared_data / "clips" / "no-face").iterdir():
        tracker = fa.FaceTracker()
        frames = zip(fa.read_frames(path), range(45), strict=False)
        assert not any(tracker.update(frame) for frame, _ in frames), path.name


@pytest.mark.parametrize("clip", ["capture4.mp4", "capture5.mp4"])
def test_a_head_beside_a_wall_map_is_not_the_eye_of_a_huge_face(shared_data, clip):
    tracker = fa.FaceTracker()
    frames = islice(fa.read_frames(shared_data / "webcam" / "a" / clip), 1, 140, 4)
    sides = [face.box[2] for face in map(tracker.update, frames) if face]
    assert len(sides) > 30
    assert max(sides) < 2 * np.median(sides)


def test_a_cut_to_another_face_starts_a_new_track():
    faces = follow(held(OWNER, 3) + held(STRANGER, 3))
    assert [face.track - faces[0].track for face in faces] == [0, 0, 0, 1, 1, 1]


def test_a_gap_in_time_starts_a_new_track():
    tracker = fa.FaceTracker()
    before = follow(held(OWNER, 2), tracker)[-1]
    assert follow(held(OWNER, 2), tracker, start=5)[0].track != before.track


def test_a_larger_face_takes_over_and_the_other_is_reported():
    tracker = fa.FaceTracker()
    both = side_by_side(STRANGER, 220, OWNER, 140, 8)
    alone = [frame.copy() for frame in both[:3]]
    for frame in alone:
        frame[:, :340] = 90
    faces = follow(alone + both, tracker)
    assert faces[2].box[0] > 340 > faces[-1].box[0]
    assert [box[0] > 340 for box in tracker.others] == [True]


def test_unlit_infrared_frames_do_not_break_the_track():
    frames = [f if n % 2 == 0 else f // 12 for n, f in enumerate(held(OWNER, 8))]
    faces = follow(frames, rate=15)
    assert faces[1::2] == [None] * 4
    assert len({face.track for face in faces[::2]}) == 1


def test_every_instruction_set_gives_the_same_landmarks(instruction_set):
    frames = held(OWNER, 3, "rolled")
    landmarks = follow(frames)[-1].landmarks
    _core.use_instruction_set("plain")
    assert np.array_equal(landmarks, follow(frames)[-1].landmarks)


@pytest.mark.parametrize("window", [0, 0.0, -1, 1.5, np.nan, "big"])
def test_a_senseless_window_is_refused(window):
    with pytest.raises(fa.InputError, match="min_window"):
        fa.FaceTracker(window)


def test_an_array_needs_a_time():
    with pytest.raises(fa.InputError, match="timestamp"):
        fa.FaceTracker().update(empty(1)[0])
