"""What is a sign of life and what is not, on rendered footage."""

from functools import cache

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast import _core
from faceaa_fast._base.files import BUNDLED
from faceaa_fast._base.images import as_gray
from faceaa_fast.demo.eyes import Eye, Lid
from faceaa_fast.demo.render import clip
from faceaa_fast.face.tracker import find_face
from testbed.attacks import HOLDS, Camera, creased, printed, troubled
from testbed.cutouts import cut_out
from testbed.footage import back_and_forth, noisy

MODEL_BYTES = (BUNDLED / "life.bin").read_bytes()
MODEL = _core.LifeModel(MODEL_BYTES)
SIZE = (320, 280)


def signs(footage, min_window=0.25):
    tracker, check, found, faces = fa.FaceTracker(min_window), _core.LifeCheck(MODEL), [], []
    for frame, time in footage:
        faces.append(tracker.update(frame, time))
        if faces[-1] and (sign := check.update(as_gray(frame), faces[-1], time)):
            found.append((sign, time))
    assert faces.count(None) < len(faces) / 2
    return found


@cache
def still(portrait="collins"):
    gray = as_gray(next(clip(portrait, size=SIZE))[0])
    return gray, find_face(gray)


def posed(closure=0.0, gaze=0.0, eyes=(0, 4)):
    gray, face = still()
    picture = gray.copy()
    for first in eyes:
        Eye(gray, face.landmarks[first : first + 4], Lid()).draw(picture, closure, gaze)
    return picture


def shown(pictures, seconds_each, fps=15):
    """The signs when pictures are cut together."""
    check, frames = _core.LifeCheck(MODEL), np.repeat(pictures, round(seconds_each * fps), 0)
    return {check.update(frame, still()[1], i / fps) for i, frame in enumerate(frames)} - {0}


@pytest.mark.parametrize("fps", [5, 15, 60])
@pytest.mark.parametrize("portrait", ["collins", "hopper"])
def test_a_blink_is_a_sign_at_any_frame_rate_and_with_glasses(portrait, fps):
    found = signs(clip(portrait, 1.6, fps, SIZE))
    assert found and all(0.6 < time < 1.3 for _, time in found)


@pytest.mark.parametrize("side", [140, 1500])
def test_a_blink_is_a_sign_on_small_and_large_faces(side):
    assert signs(clip(seconds=1.2, fps=10, size=(side, side)))


def test_a_blink_is_a_sign_in_dim_light():
    random = np.random.default_rng(0)
    assert signs(
        (random.normal(0.2 * as_gray(frame) + 10, 2).astype(np.uint8), time)
        for frame, time in clip(seconds=1.2, fps=15, size=SIZE)
    )


def test_lids_must_rise_again_soon():
    assert shown([posed(), posed(1), posed()], 0.4) == {_core.SIGN_BLINK}
    assert not shown([posed(), posed(1)] * 3, 1.5)


def test_one_eye_alone_is_no_sign():
    assert not shown([posed(), posed(1, eyes=[0]), posed(), posed(1, eyes=[4]), posed()], 0.4)


def test_irises_must_take_three_positions():
    left, middle, right = (posed(gaze=gaze) for gaze in (-0.12, 0, 0.12))
    assert shown([left, middle, right], 0.6) == {_core.SIGN_GAZE}
    assert not shown([left, right] * 4, 0.6)


def test_speech_is_a_sign_but_two_of_its_frames_in_turn_are_not(shared_data):
    frames = [(f.gray.copy(), f.time) for f in fa.read_frames(shared_data / "grid/t02/brbk7n.mpg")]
    assert _core.SIGN_MOUTH in dict(signs(frames))
    assert not signs((frames[(5, 30)[i // 8 % 2]][0], i / 15) for i in range(90))


@pytest.mark.parametrize("kind", [*HOLDS, "fingers", "shadows", "focus"])
@pytest.mark.parametrize("portrait", ["collins", "hopper"])
def test_a_print_gives_no_sign(portrait, kind):
    gray, face = still(portrait)
    frames = printed(gray, HOLDS.get(kind, HOLDS["hand"]), 5, Camera(fps=15))
    if kind not in HOLDS:
        frames = troubled(kind, frames, face.box, 15)
    assert not signs((frame, index / 15) for index, frame in enumerate(frames))


def test_a_head_that_turns_is_a_sign_but_leaning_is_not(shared_data):
    assert _core.SIGN_TURN in dict(signs(turning(shared_data)))
    gray, _ = still()
    leanings = (cv2.getRotationMatrix2D((160, 280), 14 * np.sin(i / 5), 1) for i in range(40))
    assert not signs((cv2.warpAffine(gray, m, SIZE), i / 10) for i, m in enumerate(leanings))


@cache
def turning(shared_data):
    """Frames of a man who looks from side to side, and never blinks."""
    return [(f.gray.copy(), f.time) for f in fa.read_frames(shared_data / "webcam/a/capture5.mp4")]


@pytest.mark.parametrize("step", [4, 7])
def test_a_turn_is_a_sign_at_a_few_frames_a_second(shared_data, step):
    assert _core.SIGN_TURN in dict(signs(turning(shared_data)[:70:step]))


@pytest.mark.parametrize(
    ("frames", "is_turn"), [(range(36, 64, 4), True), ([36] * 3 + [60] * 3, False)]
)
def test_a_turn_must_pass_through_a_view_between_its_ends(shared_data, frames, is_turn):
    tracker, check = fa.FaceTracker(), _core.LifeCheck(MODEL)
    views = [(gray, tracker.update(gray, time)) for gray, time in turning(shared_data)[:64]]
    found = [check.update(*views[frame], index / 5) for index, frame in enumerate(frames)]
    assert (_core.SIGN_TURN in found) == is_turn


def test_a_turn_does_not_pass_from_one_face_to_another(shared_data):
    tracker, check = fa.FaceTracker(), _core.LifeCheck(MODEL)
    views = [(gray, tracker.update(gray, time)) for gray, time in turning(shared_data)[:64]]
    played = [views[frame] for frame in (60, 60, 48)]
    for person in sorted((shared_data / "grid").iterdir()):
        gray = next(iter(fa.read_frames(min(person.iterdir())))).gray
        face = find_face(gray)
        other = (gray, fa.Face(face.box, face.landmarks, track=99))
        assert not any(check.update(*view, i / 5) for i, view in enumerate(played + [other] * 3))


@pytest.mark.parametrize("seed", range(6))
def test_a_creased_print_that_turns_gives_no_sign(seed):
    gray, face = still(("collins", "hopper")[seed % 2])
    frames = creased(gray, face.landmarks[9], 8, Camera(fps=5), seed)
    assert not signs((frame, index / 5) for index, frame in enumerate(frames))


def talker(shared_data, person, seconds):
    """(frame, face, time) of a clip played to and fro, at half its frame rate."""
    tracker, frames = (
        fa.FaceTracker(),
        fa.read_frames(min((shared_data / "grid" / person).iterdir())),
    )
    tracked = [(frame.gray.copy(), tracker.update(frame)) for frame in frames][::2]
    played = back_and_forth(tracked, round(12.5 * seconds))
    return [(gray, face, index / 12.5) for index, (gray, face) in enumerate(played)]


@pytest.mark.parametrize(("person", "part"), [("t03", "mouth"), ("t07", "eyes")])
def test_a_part_that_shows_through_a_photo_gives_no_sign(shared_data, person, part):
    played = talker(shared_data, person, 10)
    photo, marks = played[0][0], played[0][1].landmarks
    opening = np.zeros_like(photo)
    if part == "mouth":
        opening[int(marks[11, 1]) + 2 :] = 1
    else:
        for eye in marks[:8].reshape(2, 4, 2).mean(1).astype(int).tolist():
            cv2.ellipse(opening, eye, (14, 8), 0, 0, 360, 1, -1)

    def covered(gray, time):
        shake = np.array([[1, 0, 1.5 * np.sin(2 * time)], [0, 1, 0]])
        paper, holes = (cv2.warpAffine(x, shake, gray.shape[::-1]) for x in (photo, opening))
        return np.where(holes, gray, paper)

    assert len(signs((gray, time) for gray, _, time in played)) > 2
    # A blink may come before anything has slid, so the time before slow signs is left out.
    assert not [t for _, t in signs((covered(gray, t), t) for gray, _, t in played) if t > 1.4]


def in_dark_glasses(gray, face):
    covered = gray.copy()
    for eye in face.landmarks[:8].reshape(2, 4, 2)[:, ::2].mean(1).tolist():
        cv2.ellipse(covered, (eye, (44, 30), 0), 20, -1, cv2.LINE_AA)
    return covered


@pytest.mark.parametrize("person", ["t01", "t03", "t04", "t07"])
def test_speech_is_a_sign_behind_dark_glasses(shared_data, person):
    check, played = _core.LifeCheck(MODEL), talker(shared_data, person, 9)
    found = [check.update(in_dark_glasses(gray, face), face, time) for gray, face, time in played]
    assert _core.SIGN_MOUTH in found


def test_a_mouth_alone_counts_for_a_minute_whatever_breaks_the_track(shared_data):
    check, times = _core.LifeCheck(MODEL), []
    played = talker(shared_data, "t03", 90)
    for gray, face, time in played:
        face = fa.Face(face.box, face.landmarks, track=int(time // 10))
        if sign := check.update(in_dark_glasses(gray, face), face, time):
            assert sign == _core.SIGN_MOUTH
            times.append(time)
            check.reset()
    assert times[0] < 20 and 50 < times[-1] - times[0] <= 60

    blink = [check.update(posed(i % 2), still()[1], 91 + i / 5) for i in range(3)]
    assert blink[-1] == _core.SIGN_BLINK
    again = [check.update(in_dark_glasses(g, f), f, 92 + time) for g, f, time in played[:60]]
    assert _core.SIGN_MOUTH in again


def test_a_session_that_is_reset_counts_the_mouth_afresh(shared_data):
    played = talker(shared_data, "t03", 105)
    frames = [
        (noisy(in_dark_glasses(gray, face), i), t) for i, (gray, face, t) in enumerate(played)
    ]
    session = fa.Session(fa.enroll([gray for gray, _ in frames[:12]]), threshold=-1000)
    assert [session.update(*frame).reason for frame in frames[:-60]][-1] == "spoof"
    session.reset()
    assert "owner" in [session.update(*frame).state for frame in frames[-60:]]


def test_eyes_behind_the_holes_of_a_worn_print_give_no_sign():
    frames = (as_gray(frame) for frame, _ in clip("collins", 1.6, 10, SIZE))
    live = [(gray, find_face(gray)) for gray in frames]
    assert signs((gray, index / 10) for index, (gray, _) in enumerate(live))
    masked = cut_out(still("hopper")[0], live, "eyes", None, 10)
    assert not signs((gray, index / 10) for index, gray in enumerate(masked))


def test_a_cut_to_another_photo_and_back_is_no_blink():
    (gray, face), (other, other_face) = still(), still("hopper")
    matrix = cv2.estimateAffinePartial2D(other_face.landmarks, face.landmarks, method=cv2.LMEDS)[0]
    assert not shown([gray, cv2.warpAffine(other, matrix, SIZE)] * 4, 0.3)


@pytest.mark.parametrize(
    ("track", "time", "reset", "sign"),
    [
        (0, 0.4, False, _core.SIGN_BLINK),
        (1, 0.4, False, 0),
        (0, 0.4, True, 0),
        (0, 0.1, False, 0),
        (0, 0.2, False, 0),
        (0, np.nan, False, 0),
    ],
)
def test_a_blink_needs_one_track_and_rising_time(track, time, reset, sign):
    check, face = _core.LifeCheck(MODEL), still()[1]
    face, later_face = (fa.Face(face.box, face.landmarks, track=number) for number in (0, track))
    check.update(posed(), face, 0)
    check.update(posed(1), face, 0.2)
    if reset:
        check.reset()
    assert check.update(posed(), later_face, time) == sign


@pytest.mark.parametrize("scale", [0, 1e-3, 40, 1e30, -1])
def test_absurd_landmarks_give_no_sign(instruction_set, scale):
    gray, face = still()
    check, face = _core.LifeCheck(MODEL), fa.Face(face.box, face.landmarks * scale)
    frames = [gray, gray[:1, :1], posed(1), 255 - gray] * 3
    assert not any(check.update(frame, face, index / 5) for index, frame in enumerate(frames))


def test_a_damaged_model_is_refused():
    arrays = _core.read_pack(MODEL_BYTES, "life", 1)
    landmarks = _core.read_pack((BUNDLED / "landmarks.bin").read_bytes(), "landmarks", 1)
    for data in (
        MODEL_BYTES[:-1],
        _core.write_pack("life", 1, {**arrays, "thresholds": arrays["thresholds"][1:]}),
        _core.write_pack("life", 1, {**landmarks, "thresholds": arrays["thresholds"]}),
    ):
        with pytest.raises(fa.InputError, match="damaged"):
            _core.LifeModel(data)
