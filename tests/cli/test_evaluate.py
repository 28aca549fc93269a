import csv
import json
import shutil

import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast._base.files import BUNDLED
from faceaa_fast.cli import main
from faceaa_fast.evaluation.extraction import face_vectors
from faceaa_fast.media import write_video
from testbed.platforms import WINDOWS
from testbed.samples import write_crops
from testbed.sessions import SESSIONS, hand_held, portraits
from tests.cli.running import run

ZOE = "=Zoë&amp;" if WINDOWS else "=Zoë<b>"  # a formula and markup, as far as a folder can be
PEOPLE = {"007": "collins.jpg", ZOE: "hopper.jpg"}
QUICK = ["--methods", "ahisd,MSSRC", "--jobs", "1"]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr("faceaa_fast.evaluation.results.write_page", lambda *_, **__: None)
    monkeypatch.setattr("faceaa_fast.reports.plots.draw", lambda *_: "")


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    """Two people in three sessions. One photo each tests the plumbing, not the accuracy."""
    folder, rng = tmp_path_factory.mktemp("videos"), np.random.default_rng(0)
    for person, photo in PEOPLE.items():
        faces = list(portraits([BUNDLED / "portraits" / photo]))
        for session in "123":
            (folder / person / session).mkdir(parents=True)
            for task, seconds in {"enroll": 2, "popup": 12}.items():
                frames = hand_held(faces, SESSIONS["1"], seconds, 2, rng)
                write_video(folder / person / session / f"{task}.mp4", frames, 2)
    return folder


@pytest.fixture
def videos(rendered, tmp_path):
    return shutil.copytree(rendered, tmp_path / "videos")


@pytest.fixture
def crops(tmp_path):
    write_crops(tmp_path / "crops")
    return ["crops", "--cropped", "--features", "holistic", "--jobs", "1"]


def results(folder):
    return json.loads((folder / "results.json").read_text("utf-8"))


def test_one_command_gives_the_three_tables_and_the_lock(videos, tmp_path, capsys):
    (videos / "007/1/broken.mp4").write_bytes(b"not a video")
    write_video(videos / "007/2/dark.mp4", [np.zeros((240, 320), np.uint8)] * 4, 2)
    assert main(["evaluate", "videos", "--paper", *QUICK]) == 0
    printed = capsys.readouterr()
    for words in ("Table 1", "Table 2", "Table 3", "liveness off", "47.21"):
        assert words in printed.out
    assert "broken.mp4" in printed.err
    folder = tmp_path / "faceaa-results"
    found = results(folder)
    assert [(row["rate"], row["clips"]) for row in found["rates"]] == [(1, 4)] * 36
    assert [row["clips_with_no_face"] for row in found["footage"]] == [0, 1, 0]
    assert [file["name"] for file in found["bad_files"]] == ["007/1/broken.mp4"]
    default = [row for row in found["lock"] if row["threshold"] == 0]
    assert [(r["takeovers"], r["false_locks"], r["never_locked"]) for r in default] == [
        (12, 0, 0),
        (6, 0, 0),
        (18, 0, 0),
    ]
    assert [row["source"] for row in default] == ["replay", "replay", "sessions"]
    with (folder / "scores.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert {row["predicted"] for row in rows} == {"007", f"'{ZOE}"}
    for row in rows:
        assert (float(row["score 007"]) > float(row[f"score {ZOE}"])) == (row["subject"] == "007")
    for file in folder.iterdir():
        assert str(tmp_path) not in file.read_text("utf-8")
    page = (folder / "report.html").read_text(encoding="utf-8")
    lead = page[page.index("<h1>") : page.index("<nav>")]
    answer = ["Best method: AHISD on meen", "100.00%", "0.0 an hour", "Takeovers never locked"]
    assert all(words in lead and words in printed.out.split("\n\n")[0] for words in answer)
    assert lead.count('class="notice"') == 1
    assert "Liveness is off" in lead
    assert "could not be read (1); clips with no face (1)" in lead
    assert "Read as {subject}/{session}/{task}.*" in printed.err


def test_a_second_run_decodes_and_fits_nothing_and_keeps_the_first(
    videos, tmp_path, monkeypatch, no_plots
):
    assert main(["evaluate", "videos", *QUICK]) == 0
    monkeypatch.setattr("faceaa_fast.evaluation.extraction.read_frames", None)
    monkeypatch.setattr("faceaa_fast.recognition.Recogniser.fit", None)
    assert main(["evaluate", "videos", *QUICK]) == 0
    assert results(tmp_path / "faceaa-results") == results(tmp_path / "faceaa-results-2")


def test_local_and_dask_runs_agree(videos, tmp_path, no_plots):
    pytest.importorskip("distributed")
    for name, options in {"here": [], "dask": ["--dask", "local"]}.items():
        assert main(["evaluate", "videos", "--no-cache", "-o", name, *QUICK, *options]) == 0
    for name in ("scores.json", "results.json"):
        assert (tmp_path / "here" / name).read_bytes() == (tmp_path / "dask" / name).read_bytes()
    assert not (tmp_path / "cache").exists()


def test_a_copy_of_an_enrolment_video_is_refused(videos, tmp_path, capsys):
    shutil.copy(videos / "007/1/enroll.mp4", videos / "007/2/popup.mp4")
    assert main(["evaluate", "videos", *QUICK]) == 2
    assert "007/1/enroll.mp4 and 007/2/popup.mp4 are copies" in capsys.readouterr().err
    assert not (tmp_path / "faceaa-results").exists()


def test_a_copy_may_serve_another_session_but_not_another_person(videos, capsys, no_plots):
    shutil.copy(videos / "007/1/popup.mp4", videos / "007/2/popup.mp4")
    assert main(["evaluate", "videos", *QUICK]) == 0
    capsys.readouterr()
    shutil.copy(videos / "007/1/popup.mp4", videos / ZOE / "1/popup.mp4")
    assert run(capsys, "evaluate", "videos", *QUICK).is_refusal("two subjects or sessions")


@pytest.mark.parametrize(("options", "clips"), [([], 9), (["--pool-photos"], 3)])
def test_ready_cropped_photos_are_tested_alone_or_as_sets(
    crops, tmp_path, options, clips, no_plots
):
    assert main(["evaluate", *crops, "--methods", "ff", "src", "-o", "out", *options]) == 0
    assert [(r["clips"], r["rate"]) for r in results(tmp_path / "out")["rates"]] == [(clips, 1)] * 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--methods", "pca"], "no method is called 'pca'"),
        (["--set", "src.alpah=1"], "settings are: alpha"),
        (["--set", "max_iter=many"], "max_iter must be"),
        (["--min-window", "-1"], "must be above 0"),
        (["--enroll-first", "6"], "nothing to test"),
        (["--methods", "src"], "--cropped"),
    ],
)
def test_bad_settings_get_one_line(crops, capsys, options, message):
    assert run(capsys, "evaluate", "crops", "--jobs", "1", *options).is_refusal(message)


def test_train_keeps_a_model_that_names_new_pictures(videos, crops):
    assert main(["train", "videos", "--method", "SRC", "-o", "model", "--jobs", "1"]) == 0
    model = fa.load_model("model")
    assert model.metadata_["features"] == "builtin"
    for person, photo in PEOPLE.items():
        assert model.predict([fa.describe(BUNDLED / "portraits" / photo)]) == [person]
    assert main(["train", *crops, "--method", "chisd", "-o", "model"]) == 0
    assert (
        fa.load_model("model").predict_set(face_vectors("crops/b", "holistic", cropped=True)) == "b"
    )


def test_train_replaces_nothing_else_and_leaves_nobody_out(crops, tmp_path, capsys):
    (tmp_path / "notes").write_text("mine")
    assert main(["train", *crops, "--method", "src", "-o", "notes"]) == 2
    assert (tmp_path / "notes").read_text() == "mine"
    for photo in (tmp_path / "crops/b").iterdir():
        photo.write_text("broken")
    assert main(["train", *crops, "--method", "src", "-o", "model"]) == 2
    assert "no usable face of b" in capsys.readouterr().err


def test_eigenfaces_on_a_few_people_comes_with_a_warning(crops, capsys):
    words = ["train", *crops, "--method", "eigenfaces", "-o", "few.model"]
    for change, warned in [([], True), (["--set", "eigenfaces.n_dropped=0"], False)]:
        assert main([*words, *change]) == 0
        assert ("n_dropped=0 keeps them" in capsys.readouterr().err) == warned


def test_a_refusal_after_the_cache_is_chosen_is_still_one_line(crops, capsys):
    assert main(["train", *crops, "--method", "src", "-o", "a.model", "--session", "9"]) == 2
    assert capsys.readouterr().err.count("\n") == 1
