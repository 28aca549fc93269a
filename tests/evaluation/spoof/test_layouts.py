import pytest

from faceaa_fast._base.errors import InputError
from faceaa_fast.evaluation.spoof.face_locations import read_face_locations
from faceaa_fast.evaluation.spoof.layouts import find_videos
from faceaa_fast.evaluation.spoof.videos import divided

LAYOUTS = {
    "Replay-Attack": {
        "train/real/client001_session01_webcam_authenticate_adverse_1.mov": "client1 live train",
        "devel/attack/hand/attack_print_client003_session01_highdef_photo_adverse.mov": (
            "client3 print development"
        ),
        "test/attack/fixed/attack_mobile_client104_session01_mobile_video_controlled.mov": (
            "client104 mobile video test"
        ),
    },
    "Replay-Mobile": {
        "test/real/client038_session02_authenticate_tablet_lateral.mov": "client38 live test",
        "train/attack/attack_client005_session01_mattescreen_hand_mobile_video_lighton.mov": (
            "client5 mattescreen video train"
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
        "Live/Zoë/1.MP4": "zoë live ",
        "Live/p01_morning.mov": "p1 live ",
        "Live/person_2.mov": "person2 live ",
        "attack/zoë/screen/1.mp4": "zoë screen ",
        "attack/print/P1/a.mp4": "p1 print ",
        "attack/print_person_02_1.mp4": "person2 print ",
    },
}


def made(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_people_kinds_and_splits(layout, tmp_path):
    data = find_videos(made(tmp_path, *LAYOUTS[layout], "Live/._x.mp4", "Thumbs.db", "extra/a.mov"))
    found = {
        v.path.relative_to(tmp_path).as_posix(): f"{v.person} {v.kind} {v.split}"
        for v in data.videos
    }
    assert (data.layout, found) == (layout, LAYOUTS[layout])
    assert "1 videos outside the layout" in data.notices[-1]


def test_a_partial_copy_is_not_taken_for_the_real_set(tmp_path):
    data = find_videos(made(tmp_path, *LAYOUTS["Replay-Attack"]))
    assert "1/0/0 live videos and 0/1/1 attacks" in data.notices[0]
    assert data.videos[0].face_locations.is_relative_to(
        tmp_path / "face-locations/devel/attack/hand"
    )


@pytest.mark.parametrize("count", [3, 4, 9, 40])
def test_splits_never_share_a_person_and_each_has_both_classes(count, tmp_path):
    names = [
        f"{label}/p{n}/{take}.mp4"
        for n in range(count)
        for take in "ab"
        for label in ("live", "attack")
    ]
    videos = divided(
        find_videos(made(tmp_path, *names, "live/x/a.mp4", "live/y/a.mp4")).videos, True
    )
    assert len({(video.person, video.split) for video in videos}) == count + 2
    assert len({(video.split, video.live) for video in videos}) == 6


def test_a_missing_development_set_comes_from_the_training_people(tmp_path):
    names = [
        f"{s}_release/{n}/{k}.avi" for s in ("train", "test") for n in (1, 2, 3) for k in (1, 3)
    ]
    videos = divided(find_videos(made(tmp_path, *names)).videos, True)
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
        (["videos/a.mp4"], "no videos in live/"),
    ],
)
def test_unusable_folders_are_explained(names, message, tmp_path):
    with pytest.raises(InputError, match=message):
        divided(find_videos(made(tmp_path, *names)).videos, True)


def test_a_manifest_as_a_spreadsheet_saves_it(tmp_path):
    text = "File;Person;Label;Type;Set\r\nv\\a.mp4;007;Real;;Devel\r\nb.mp4;7;SPOOF;Print;dev\r\n"
    (made(tmp_path, "v/a.mp4", "b.mp4") / "m.csv").write_text(text, "utf-8-sig")
    found = [
        (v.path.name, v.person, v.kind, v.split) for v in find_videos(tmp_path / "m.csv").videos
    ]
    assert found == [("a.mp4", "7", "live", "development"), ("b.mp4", "7", "print", "development")]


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
        find_videos(manifest)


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
