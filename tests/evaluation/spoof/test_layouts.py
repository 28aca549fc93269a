import pytest

from faceaa_fast._base.errors import InputError
from faceaa_fast.evaluation.spoof.face_locations import read_face_locations
from faceaa_fast.evaluation.spoof.reading import read_takes
from faceaa_fast.evaluation.spoof.splits import Division, divided

LAYOUTS = {
    "Replay-Attack": {
        "train/real/client001_session01_webcam_authenticate_adverse_1.mov": "client001 live train",
        "devel/attack/hand/attack_print_client003_session01_highdef_photo_adverse.mov": (
            "client003 print development"
        ),
        "test/attack/fixed/attack_mobile_client104_session01_mobile_video_controlled.mov": (
            "client104 mobile video test"
        ),
    },
    "Replay-Mobile": {
        "test/real/client038_session02_authenticate_tablet_lateral.mov": "client038 live test",
        "train/attack/attack_client005_session01_mattescreen_hand_mobile_video_lighton.mov": (
            "client005 mattescreen video train"
        ),
    },
    "CASIA-FASD": {
        "train_release/1/HR_1.avi": "train1 live train",
        "test_release/1/5.avi": "test1 cut photo test",
    },
    "OULU-NPU": {
        "Dev_files/1_2_21_1.avi": "21 live development",
        "Test_files/6_3_36_4.avi": "36 replay test",
    },
    "live and attack folders": {
        "Live/Zoë/1.MP4": "Zoë live ",
        "Live/Zoë/2.jpg": "Zoë live ",
        "Live/p01_morning.mov": "p01 live ",
        "Live/person_2.mov": "person_2 live ",
        "attack/zoë/screen/1.mp4": "Zoë screen ",
        "attack/print/P01/a.mp4": "p01 print ",
        "attack/p01/img_1.jpg": "p01 attack ",
        "attack/print_person_2_1.mp4": "person_2 print ",
    },
}


def made(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_people_kinds_and_splits(layout, tmp_path):
    data = read_takes(
        made(tmp_path, *LAYOUTS[layout], "Live/._x.mp4", "Thumbs.db", "extra/a.mov", "extra/b.dng")
    )
    found = {
        v.path.relative_to(tmp_path).as_posix(): f"{v.person} {v.kind} {v.split}"
        for v in data.takes
    }
    assert (data.layout, found) == (layout, LAYOUTS[layout])
    assert data.notices[0].startswith(f"Read as {layout}.")
    assert any("left out: 2 (extra/a.mov, extra/b.dng)" in notice for notice in data.notices)


def test_a_partial_copy_is_not_taken_for_the_real_set(tmp_path):
    data = read_takes(made(tmp_path, *LAYOUTS["Replay-Attack"]))
    assert "1/0/0 live videos and 0/1/1 attacks" in data.notices[1]
    assert data.takes[0].face_locations.is_relative_to(
        tmp_path / "face-locations/devel/attack/hand"
    )


def listed(source):
    return [(t.path.name, len(t.files), t.person, t.kind) for t in read_takes(source).takes]


def test_007_and_7_are_two_people_in_folders_and_patterns(tmp_path):
    made(
        tmp_path,
        *(f"{label}/{name}/1.jpg" for label in ("attack", "live") for name in ("007", "7")),
    )
    assert [row[2] for row in listed(tmp_path)] == ["007", "7"] * 2
    assert listed(f"{tmp_path}/{{label}}/{{subject}}/*.jpg") == listed(tmp_path)
    assert "different people: 007 and 7" in read_takes(tmp_path).notices[1]
    with pytest.raises(InputError, match=r"lacks \{label\}"):
        read_takes(f"{tmp_path}/live/{{subject}}/*.jpg")


def test_a_folder_below_a_persons_is_one_take_as_is_a_manifests(tmp_path):
    made(tmp_path, "live/a/1.jpg", "live/a/2.jpg", "attack/a/print/1.jpg", "attack/a/print/2.jpg")
    attack = ("print", 2, "a", "print")
    assert listed(tmp_path) == [attack, ("1.jpg", 1, "a", "live"), ("2.jpg", 1, "a", "live")]
    (tmp_path / "m.csv").write_text("path,subject,label\nattack/a/print,a,print\n")
    assert listed(tmp_path / "m.csv") == [attack]


def test_a_photos_number_is_not_taken_for_a_person(tmp_path):
    made(
        tmp_path,
        "live/1/1.jpg",
        "live/2/1.jpg",
        "attack/1/2.jpg",
        "attack/2/1.jpg",
        "attack/3/1.jpg",
    )
    assert [row[2] for row in listed(tmp_path)] == [*"12312"]
    assert "attacks only: 3" in read_takes(tmp_path).notices[1]


def test_nuaa_shares_people_only_when_its_sessions_are_asked_for(tmp_path):
    names = [
        f"{folder}/000{n}/000{n}_00_01_0{session}_{frame}.jpg"
        for folder in ("ClientRaw", "ImposterRaw")
        for n in range(1, 6)
        for session in (1, 2, 3)
        for frame in (2, 10)
    ]
    data = read_takes(made(tmp_path, *names, "ImposterRaw/0016/0016_01_00_03_0.jpg"))
    assert (data.layout, len(data.takes)) == ("NUAA", 31)
    first = data.takes[0]
    assert (first.person, first.live, first.files[1].name) == ("0001", True, "0001_00_01_01_10.jpg")
    assert len({(take.person, take.split) for take in divided(data.takes, True)}) == 6
    takes = divided(Division(test_sessions=["3"]).by_session(data.takes), True, may_share=True)
    assert all((take.split == "test") == (take.session == "03") for take in takes)
    assert {take.session for take in Division(["1"], ["3"]).by_session(data.takes)} == {"01", "03"}
    with pytest.raises(InputError, match="no session is called 4"):
        Division(test_sessions=["4"]).by_session(data.takes)


@pytest.mark.parametrize("count", [3, 4, 9, 40])
def test_splits_never_share_a_person_and_each_has_both_classes(count, tmp_path):
    names = [
        f"{label}/p{n}/{take}.mp4"
        for n in range(count)
        for take in "ab"
        for label in ("live", "attack")
    ]
    videos = divided(read_takes(made(tmp_path, *names, "live/x/a.mp4", "live/y/a.mp4")).takes, True)
    assert len({(video.person, video.split) for video in videos}) == count + 2
    assert len({(video.split, video.live) for video in videos}) == 6


def test_a_missing_development_set_comes_from_the_training_people(tmp_path):
    names = [
        f"{s}_release/{n}/{k}.avi" for s in ("train", "test") for n in (1, 2, 3) for k in (1, 3)
    ]
    videos = divided(read_takes(made(tmp_path, *names)).takes, True)
    assert {v.split for v in videos if v.person.startswith("train")} == {"train", "development"}
    assert {v.split for v in videos if v.person.startswith("test")} == {"test"}


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["live/a/1.mp4", "live/b/1.mp4"], "no attack"),
        (["attack/a/1.mp4"], "no live video"),
        (["live/a/1.mp4", "attack/a/1.mp4", "live/b/1.mp4"], "too few people"),
        (["live/VID1.mp4", "attack/VID2.mp4"], "whose face"),
        (["live/1/a.mp4", "attack/9/take_1.mp4"], "whose face"),
        (["train/live/a_1.mp4", "test/attack/A_2.mp4"], "must not share a person"),
        (["videos/a.mp4"], "no videos or photos in a layout"),
        (
            ["live/007/a.mp4", "live/8/a.mp4", "attack/7/a.mp4", "attack/8/a.mp4"],
            "whose face.*pattern",
        ),
        (["live/1.jpg", "attack/1.jpg"], "whose face"),
        (["live/IMG_1.jpg", "attack/IMG_2.jpg"], "whose face"),
        (["live/train/a/1.jpg", "attack/train/a/1.jpg"], "whose face"),
        (["live/a/1.mp4", "live/b/1.mp4", "attack/a_by_b/b_a.mp4"], "whose face"),
    ],
)
def test_unusable_folders_are_explained(names, message, tmp_path):
    with pytest.raises(InputError, match=message):
        divided(read_takes(made(tmp_path, *names)).takes, True)


def test_a_manifest_as_a_spreadsheet_saves_it(tmp_path):
    text = "File;Person;Label;Type;Set\r\nv\\a.mp4;007;Real;;Devel\r\nb.mp4;7;SPOOF;Print;dev\r\n"
    (made(tmp_path, "v/a.mp4", "b.mp4") / "m.csv").write_text(text, "utf-8-sig")
    found = [(v.path.name, v.person, v.kind, v.split) for v in read_takes(tmp_path / "m.csv").takes]
    assert sorted(found) == [
        ("a.mp4", "007", "live", "development"),
        ("b.mp4", "7", "print", "development"),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("b.mp4,y,1,,test", "write live or attack"),
        ("b.mp4,y,live,print,test", "contradicts"),
        ("b.mp4,y,live,,", "write train, devel or test"),
        ("./a.mp4,y,live,,test", "row 2 too"),
    ],
)
def test_a_doubtful_manifest_row_is_named(row, message, tmp_path):
    manifest = made(tmp_path, "a.mp4", "b.mp4") / "m.csv"
    manifest.write_text(f"path,subject,label,kind,split\na.mp4,x,live,,train\n{row}\n")
    with pytest.raises(InputError, match=f"row 3: .*{message}"):
        read_takes(manifest)


@pytest.mark.parametrize(
    "text",
    [
        "0 1 2 60 61\n1 0 0 0 0\n2 3 4 62 63\n",
        "\ufeffframe\tx\ty\twidth\theight\r\n2\t3.0\t4\t62\t63\r\n\r\n0\t1\t2\t60\t61",
        "1 2 60 61\n0 0 0 0\n3 4 62 63\n",
    ],
)
def test_face_locations(text, tmp_path):
    (tmp_path / "a.face").write_text(text, "utf-8")
    assert read_face_locations(tmp_path / "a.face") == {0: [1, 2, 60, 61], 2: [3, 4, 62, 63]}


@pytest.mark.parametrize(
    "row", ["1 2 3 60", "0 9 9 60 60", "1 nan 2 60 60", "1 2,5 3 60 60", "end"]
)
def test_a_bad_face_location_is_named(row, tmp_path):
    (tmp_path / "a.face").write_text(f"0 1 2 60 61\n{row}\n")
    with pytest.raises(InputError, match=r"a\.face, line 2"):
        read_face_locations(tmp_path / "a.face")


@pytest.mark.parametrize("text", ["frame,x,y,w,h\n0,1,2,60,\n", "\n0,,2,60,61\n"])
def test_an_empty_column_does_not_shift_the_others(text, tmp_path):
    (tmp_path / "a.face").write_text(text)
    with pytest.raises(InputError, match=r"a\.face, line 2"):
        read_face_locations(tmp_path / "a.face")


def test_a_session_is_not_taken_for_a_person(tmp_path):
    made(tmp_path, "live/session1/ann/1.jpg", "attack/session1/ann/1.jpg")
    with pytest.raises(InputError, match="cannot tell whose face"):
        read_takes(tmp_path)
