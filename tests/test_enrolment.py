from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast._core import MAX_CROPS
from faceaa_fast.enrolment import Enrolment
from faceaa_fast.face.tracker import find_face
from faceaa_fast.media import write_video
from testbed.people import caltech_people, play
from tests.footage import (
    OWNER,
    PORTRAITS,
    STRANGER,
    empty,
    held,
    in_color,
    owner_template,
    side_by_side,
)


def video(frames, name="me.mp4"):
    return [fa.Frame(frame, index / 10, name) for index, frame in enumerate(frames)]


def verdict(template, name):
    return play(fa.Session(template, liveness=False), held(name, 20), 5)[-1].state


def test_one_photo_is_enough_to_start():
    template = fa.enroll(PORTRAITS[OWNER])
    assert (verdict(template, OWNER), verdict(template, STRANGER)) == ("owner", "locked")
    assert any("short" in sentence for sentence in template.advice)


def test_videos_folders_and_arrays_mix(tmp_path):
    write_video(tmp_path / "me.mp4", map(in_color, held(OWNER, 20)), 10)
    (tmp_path / "photos").mkdir()
    cv2.imwrite(str(tmp_path / "photos" / "a.png"), held(OWNER, 1, "side-lit")[0])
    template = fa.enroll([tmp_path / "me.mp4", str(tmp_path / "photos"), held(OWNER, 1, "dim")[0]])
    assert (template.crop_count, template.advice) == (12, [])


@pytest.mark.parametrize(("condition", "word"), [("dim", "dark"), ("small", "small")])
def test_poor_footage_gets_advice(condition, word):
    assert word in fa.enroll(video(held(OWNER, 30, condition))).advice[0]


def test_footage_of_nobody_is_refused_by_name():
    with pytest.raises(fa.InputError, match=r"room\.mp4: no usable face"):
        fa.enroll(video(empty(5), "room.mp4"))


def test_two_people_in_one_video_are_refused_with_the_place():
    with pytest.raises(fa.InputError, match=r"me\.mp4 at \d\.\d s and me\.mp4 at 6\.\d s"):
        fa.enroll(video(held(OWNER, 60) + held(STRANGER, 6)))


def test_two_people_in_photos_are_refused_with_their_names():
    with pytest.raises(fa.InputError, match=r"collins\.jpg and .*hopper\.jpg"):
        fa.enroll(PORTRAITS.values())


def test_two_people_side_by_side_are_refused():
    with pytest.raises(fa.InputError, match="two people are equally in view"):
        fa.enroll(side_by_side(OWNER, 170, STRANGER, 170, 1))


def test_someone_in_the_background_is_ignored():
    assert verdict(fa.enroll(side_by_side(OWNER, 230, STRANGER, 130, 2)), STRANGER) == "locked"


def test_a_glimpse_of_someone_else_is_left_out():
    template = fa.enroll(video(held(OWNER, 20) + held(STRANGER, 1) + held(OWNER, 20)))
    assert "left out" in template.advice[-1]
    assert verdict(template, STRANGER) == "locked"


def test_adding_keeps_the_earlier_crops():
    grown = fa.enroll(video(held(OWNER, 80, "side-lit")), add_to=owner_template())
    assert grown.crop_count > owner_template().crop_count
    assert np.array_equal(grown.vectors[: owner_template().crop_count], owner_template().vectors)


@pytest.mark.parametrize("count", [1, 2, 200])
def test_a_stranger_cannot_be_added_however_long_the_footage(count):
    with pytest.raises(fa.InputError, match="the existing template and"):
        fa.enroll(video(held(STRANGER, count)), add_to=fa.enroll(held(OWNER, 1)))


def test_a_long_video_of_a_stranger_does_not_outvote_a_photo():
    with pytest.raises(fa.InputError, match="two different people"):
        fa.enroll([PORTRAITS[OWNER], video(held(STRANGER, 120))])


def test_frames_made_from_arrays_are_each_looked_at():
    with pytest.raises(fa.InputError, match="image 1 and image 2"):
        fa.enroll(fa.read_frames(held(OWNER, 1) + held(STRANGER, 1)))


def test_no_two_real_talkers_pass_as_one(shared_data):
    firsts = [next(fa.read_frames(folder)).gray for folder in (shared_data / "grid").iterdir()]
    for pair in combinations(firsts, 2):
        with pytest.raises(fa.InputError, match="two different people"):
            fa.enroll(pair)


def test_a_real_hand_over_the_mouth_is_not_a_second_person(shared_data):
    assert fa.enroll(shared_data / "signers" / "p2" / "bird.mkv", min_window=0.1).crop_count > 5


def test_a_lookalike_who_is_seen_clearly_does_not_outvote_a_covered_owner(shared_data):
    photos = [shared_data / "face-lab" / "canada" / name for name in ("008f.jpg", "044f.jpg")]
    owner, lookalike = (
        cv2.resize(photo, (400, 400 * len(photo) // photo.shape[1]), interpolation=cv2.INTER_AREA)
        for photo in (cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in photos)
    )
    x, y, side, _ = find_face(owner).box
    owner[y + int(0.55 * side) : y + side + side // 8, x : x + side] = 150
    with pytest.raises(fa.InputError, match="two different people"):
        fa.enroll([owner] * 3 + [lookalike] * 2, features="builtin")


def test_threads_may_share_an_enrolment():
    enrolment, frame = Enrolment(), held(OWNER, 1)[0]
    with ThreadPoolExecutor(4) as pool:
        faces = pool.map(enrolment.add_photo, [frame[: 480 - 3 * n] for n in range(12)])
    assert all(faces)
    assert enrolment.finish().crop_count == 12


def test_a_template_stays_bounded():
    template = None
    for condition in ("normal", "dim", "side-lit", "rolled"):
        template = fa.enroll(video(held(OWNER, 40, condition)), add_to=template)
    assert template.crop_count == MAX_CROPS
    assert fa.Template.from_bytes(template.to_bytes()).crop_count == MAX_CROPS


def test_insisting_adds_footage_that_is_not_recognised():
    grown = fa.enroll(video(held(STRANGER, 20)), add_to=owner_template(), insist=True)
    assert (verdict(grown, OWNER), verdict(grown, STRANGER)) == ("owner", "owner")


def test_insisting_does_not_let_two_people_in():
    with pytest.raises(fa.InputError, match="two different people"):
        fa.enroll(PORTRAITS.values(), add_to=owner_template(), insist=True)


def test_a_refusal_to_add_names_the_way_to_insist():
    with pytest.raises(fa.InputError, match="--add --insist"):
        fa.enroll(PORTRAITS[STRANGER], add_to=owner_template())


def test_a_smaller_second_face_is_named_with_its_place():
    advice = fa.enroll([held(OWNER, 1)[0], side_by_side(OWNER, 230, STRANGER, 130, 1)[0]]).advice
    assert any(sentence.startswith("image 2: another face") for sentence in advice)


def test_a_covered_face_gets_advice():
    frames = [frame.copy() for frame in held(OWNER, 20)]
    nose = int(find_face(frames[0]).landmarks[9, 1])
    for frame in frames:
        frame[nose:] = 200
    assert any("covered" in sentence for sentence in fa.enroll(video(frames)).advice)


def test_real_owners_may_be_added_in_other_rooms_and_strangers_may_not(shared_data):
    def accepts(template, photo):
        try:
            return bool(fa.enroll(photo, add_to=template))
        except fa.InputError:
            return False

    people = caltech_people(shared_data)[0]
    templates = [fa.enroll(photos[0]) for photos in people]
    for template, photos in zip(templates, people, strict=True):
        assert accepts(template, photos[7]) and accepts(template, photos[12])
        assert not any(accepts(template, other[1]) for other in people if other is not photos)


def test_a_blur_that_a_stranger_shares_with_the_template_does_not_add_them(shared_data):
    photos = sorted((shared_data / "face-lab").glob("london-neutral*/*"))[:8]
    small = (cv2.resize(cv2.imread(str(p)), (240, 240), None, 0, 0, cv2.INTER_AREA) for p in photos)
    blurred = [cv2.GaussianBlur(photo, (0, 0), 4.5) for photo in small]
    for owner, stranger in combinations(blurred, 2):
        template = fa.enroll(owner, "builtin")
        with pytest.raises(fa.InputError, match="two different people"):
            fa.enroll(stranger, add_to=template)
