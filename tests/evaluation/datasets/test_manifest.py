import unicodedata
from itertools import product
from pathlib import Path

import pytest

from faceaa_fast._base.errors import InputError
from faceaa_fast.evaluation.datasets.manifest import read_manifest

ROWS = [
    (f"{subject}/{session}/{task}.mp4", subject, session, task)
    for subject, session, task in product(["007", "bob", "Zoë"], "12", ["enroll", "popup"])
]
CLEAN = "path,subject,session,task\n" + "".join(",".join(row) + "\n" for row in ROWS)
EXPECTED = [(path, subject, session, task == "enroll") for path, subject, session, task in ROWS]


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


@pytest.fixture
def read(tmp_path):
    touch(tmp_path, *(row[0] for row in ROWS))

    def read(text, encoding="utf-8", **options):
        (tmp_path / "m.csv").write_bytes(text.encode(encoding))
        return listed(tmp_path / "m.csv", **options)

    return read


def listed(source, **options):
    recordings = read_manifest(source, **options).recordings
    return [(r.name, r.subject, r.session, r.enrols) for r in recordings]


SAME_AS_CLEAN = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "windows lines": CLEAN.replace("\n", "\r\n"),
    "old mac lines": CLEAN.replace("\n", "\r"),
    "letter case": CLEAN.replace("path,subject", "PATH,Subject").replace(",enroll", ",Enrollment"),
    "a name in other case": CLEAN.replace("bob/2/popup.mp4,bob", "Bob/2/popup.MP4,BOB"),
    "spaces": CLEAN.replace(",", " ,\u00a0"),
    "empty rows": CLEAN.replace("\n", "\n,,,\n\n"),
    "title": 'Study; "first", by subject\n\n' + CLEAN,
    "chinese title": "人脸 数据\n" + CLEAN,
    "backslashes": CLEAN.replace("/", "\\"),
    "quotes": "".join('"' + line.replace(",", '", "') + '"\n' for line in CLEAN.splitlines()),
    "other columns": "".join(f",{line},note,\n" for line in CLEAN.splitlines()),
    "other order": "\n".join([CLEAN.splitlines()[0], *CLEAN.splitlines()[:0:-1]]),
    "pasted twice": CLEAN + CLEAN,
    "session as a number": CLEAN.replace("bob,1,", "bob,1.0,").replace("007,2,", "007,02,"),
    "session with an exponent": CLEAN.replace("bob,2,", "bob,2.00E+00,"),
    "accents apart": CLEAN.replace("Zoë", unicodedata.normalize("NFD", "Zoë"), 2),
    "wide letters": CLEAN.replace("bob,1,enroll", "bob,\uff11,\uff45nroll"),
}


@pytest.mark.parametrize("form", SAME_AS_CLEAN)
def test_a_spreadsheets_habits_change_nothing(read, form):
    # Where the file system ignores case, a path opens as it was typed, and keeps that spelling.
    found = read(SAME_AS_CLEAN[form])
    assert [(Path(name), *rest) for name, *rest in found] == [
        (Path(name), *rest) for name, *rest in EXPECTED
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_each_of_excels_encodings_is_read(read, encoding):
    assert read(CLEAN, encoding) == EXPECTED


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("bob/1/gone.mp4,bob,1,popup", "row 15: no such file"),
        ("extra.mp4,,1,popup", "row 15: the subject is empty"),
        ("extra.mp4,bob,1", "row 15: the task is empty"),
        ("extra.mp4,bob,#REF!,popup", "row 15: the session is #REF!"),
        ("extra.mp4,bob,NaN,popup", "row 15: the session is NaN"),
        ("extra.mp4,cy,1,not_enrolled", "row 15: subject 'cy' has no enrolment"),
        ("extra.mp4,Smith, Bob,1,popup", "row 15: more cells"),
        ('extra.mp4,"bob,1,popup\nextra.mp4",1,popup', "row 15: .* quote"),
        ("extra.mp4,7,1,popup", "row 15: subject '7' has no enrolment"),
        ("bob/1/../1/enroll.mp4,bob,2,popup", "row 7 .* row 15 .* both enrolment and test"),
        ("bob/1/popup.mp4,007,1,popup", "row 15 .* row 8 .* two subjects"),
    ],
)
def test_a_mistake_names_its_row(read, tmp_path, row, message):
    touch(tmp_path, "extra.mp4")
    with pytest.raises(InputError, match=message):
        read(f"A title\n{CLEAN}{row}\n")


def test_a_missing_column_is_named_unless_training_can_do_without(read):
    text = CLEAN.replace("session", "sesion")
    with pytest.raises(InputError, match="row 1: the header lacks session"):
        read(text)
    assert {session for _, _, session, _ in read(text, for_training=True)} == {"1"}


def test_a_manifest_is_never_split_by_guess(read):
    text = CLEAN.replace(",enroll", ",turn").replace(",popup", ",non-enrollment")
    with pytest.raises(InputError, match=r"--enroll-task.*non-enrollment, turn"):
        read(text)
    assert read(text, enrolment_tasks=["Turn"]) == EXPECTED


def test_folders_and_patterns_agree_with_the_manifest(read, tmp_path):
    touch(tmp_path, "bob/1/._enroll.mp4", "bob/1/Thumbs.db", ".git/1/popup.mp4")
    assert listed(tmp_path) == EXPECTED
    assert listed(f"{tmp_path}/{{person}}/{{session}}/{{task}}.*") == EXPECTED


def test_a_pattern_reads_fields_from_a_name(tmp_path):
    touch(tmp_path, "[x]/u_1-s2_enrol.mov", "[x]/u_1-s10_doc.mov", "[x]/notes.mov")
    assert listed(f"{tmp_path}/[x]/{{subject}}-s{{session}}_{{task}}.mov") == [
        ("u_1-s2_enrol.mov", "u_1", "2", True),
        ("u_1-s10_doc.mov", "u_1", "10", False),
    ]


def test_the_first_half_of_unnamed_photos_enrols_and_the_user_is_told(tmp_path):
    touch(tmp_path, *(f"ann/{number}.pgm" for number in (1, 2, 9, 10)))
    assert [row[0] for row in listed(tmp_path) if row[3]] == ["ann/1.pgm", "ann/2.pgm"]
    assert "first half" in read_manifest(tmp_path).notices[0]
    pooled = read_manifest(tmp_path, enrol_first=1, pool_photos=True).recordings
    assert [len(recording.files) for recording in pooled] == [1, 3]


def test_a_task_folder_of_frames_is_one_recording(tmp_path):
    touch(tmp_path, "ann/1/enroll/f10.png", "ann/1/enroll/f2.png", "ann/1/doc/f1.png")
    test, enrolment = read_manifest(tmp_path).recordings
    assert [file.name for file in enrolment.files] == ["f2.png", "f10.png"]
    assert (enrolment.enrols, test.enrols) == (True, False)


@pytest.mark.parametrize(
    ("layout", "session"),
    [
        ("{task}/{subject}/1.mp4", "1"),
        ("{task}/{subject}/dim/1.mp4", "dim"),
        ("{subject}/{task}/1.mp4", "1"),
        ("{subject}/{task}/dim/1.mp4", "dim"),
    ],
)
def test_train_and_test_folders_are_tasks_at_any_level(tmp_path, layout, session):
    rows = [
        (layout.format(subject=subject, task=task), subject, session, task == "train")
        for subject, task in product(["ann", "bob"], ["test", "train"])
    ]
    touch(tmp_path, *(row[0] for row in rows))
    assert listed(tmp_path) == rows
    touch(tmp_path, "train/loose.mp4")
    with pytest.raises(InputError, match=r"train/loose\.mp4 is not in both"):
        listed(tmp_path)


def test_folders_spell_one_session_in_several_ways(tmp_path):
    touch(tmp_path, "ann/01/enroll.mp4", "ann/01/unenrolled.mp4", "bob/1/enroll.mp4")
    assert [row[2:] for row in listed(tmp_path)] == [("01", True), ("01", False), ("01", True)]


def test_what_is_left_out_or_could_be_read_otherwise_is_told(tmp_path):
    touch(tmp_path, "ann/1/enroll/ann_lee_doc.mp4", "ann/1/enroll/old/1.mp4")
    assert "ann/1/enroll/old" in read_manifest(tmp_path).notices[0]
    notice = read_manifest(f"{tmp_path}/ann/1/enroll/{{subject}}_{{task}}.mp4").notices[0]
    assert "as 'ann', not 'ann_lee'" in notice


def test_a_video_may_lie_beside_a_persons_enrolment_folder(tmp_path):
    touch(tmp_path, "ann/enroll/1.png", "ann/reading.mp4")
    assert [row[1:] for row in listed(tmp_path)] == [("ann", "1", True), ("ann", "1", False)]


@pytest.mark.parametrize("layout", ["ann/{}/{}/1.png", "{}/ann/{}/1.png"])
def test_folders_of_frames_within_a_task_are_no_sessions(tmp_path, layout):
    touch(tmp_path, layout.format("train", "take1"), layout.format("test", "take2"))
    assert [row[1:] for row in listed(tmp_path)] == [("ann", "1", False), ("ann", "1", True)]


def test_people_may_be_called_enrollees(tmp_path):
    touch(tmp_path, "enrollee1/dim/enroll.mp4", "enrollee2/dim/enroll.mp4")
    assert [row[1:3] for row in listed(tmp_path)] == [("enrollee1", "dim"), ("enrollee2", "dim")]


def test_only_a_whole_name_enrols(tmp_path):
    tasks = ["Enroll", "enroll_2", "not_enrolled", "test_after_enroll", "train_station"]
    touch(tmp_path, *(f"ann/{task}.mp4" for task in tasks))
    assert [row[3] for row in listed(tmp_path)] == [True, True, False, False, False]
    assert "do not: ann/not_enrolled.mp4, ann/test_after" in read_manifest(tmp_path).notices[0]


@pytest.mark.parametrize("inner", ["enroll.mp4", "dim/enroll.mp4", "enrolled_01_a.mp4"])
def test_folders_called_enrolled_01_are_people(tmp_path, inner):
    touch(tmp_path, f"enrolled_01/{inner}", f"enrolled_02/{inner.replace('01', '02')}")
    assert [row[1::2] for row in listed(tmp_path)] == [("enrolled_01", True), ("enrolled_02", True)]


@pytest.mark.parametrize(
    "names",
    [
        ["ann/ann_enroll.mp4", "ann/ann_doc.mp4"],
        ["ann/enroll.mp4", "bob/not_enrolled.mp4"],
        ["ann/enrolment videos/1.mp4", "ann/test videos/1.mp4"],
        ["train_set/ann/1.jpg", "test_set/ann/2.jpg"],
        ["enrolled/ann/1.jpg", "probes/ann/2.jpg"],
        ["session1/ann/enroll.mp4", "session2/ann/enroll.mp4"],
        ["ann/1/enroll.mp4", "train/1/enroll.mp4"],
    ],
)
@pytest.mark.parametrize("for_training", [False, True])
def test_an_ambiguous_folder_asks_for_a_pattern(tmp_path, names, for_training):
    touch(tmp_path, *names)
    with pytest.raises(InputError, match=r"cannot tell.*pattern"):
        listed(tmp_path, for_training=for_training)


def test_the_reading_is_put_in_words(read, tmp_path):
    assert read_manifest(tmp_path).reading == (
        "Read as {subject}/{session}/{task}.*. People: 3 (007, bob, Zoë). Sessions: 1, 2. "
        "Recordings to enrol: 6 (enroll). Recordings to test: 6 (popup)."
    )


@pytest.mark.parametrize(
    "names",
    [
        ["train_1.jpg", "train_2.jpg", "test_1.jpg", "test_2.jpg"],
        ["ann_train.mp4", "ann_test.mp4"],
        ["registration.mp4", "login.mp4"],
        ["train1/a.jpg", "train1/b.jpg", "test1/a.jpg", "test1/b.jpg"],
    ],
)
def test_the_order_of_names_never_overrules_their_meaning(tmp_path, names):
    touch(tmp_path / "ann", *names)
    with pytest.raises(InputError, match=r"cannot tell whether .* enrols"):
        read_manifest(tmp_path)


@pytest.mark.parametrize("names", [["test1.mp4", "test2.mp4"], ["gallery_a.mp4", "probe_a.mp4"]])
def test_the_first_video_enrols_where_its_name_allows(tmp_path, names):
    touch(tmp_path / "ann", *names)
    assert [row[-1] for row in listed(tmp_path)] == [True, False]


def test_sessions_at_the_top_are_not_quietly_taken_for_people(tmp_path):
    touch(tmp_path / "flat", "session1/ann.jpg", "session2/ann.jpg")
    with pytest.raises(InputError, match="session1, session2 names a person"):
        read_manifest(tmp_path / "flat")
    touch(tmp_path / "rooms", *map("{0[0]}/{0[1]}/enroll.mp4".format, product("ab", "xyz")))
    assert "If x, y, z are the people" in read_manifest(tmp_path / "rooms").notices[0]
