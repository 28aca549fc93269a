"""Sets of photos. Sharp textures stand in for live faces, and blurred ones for attacks."""

import csv
import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast import _core
from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import BUNDLED
from faceaa_fast.cli import main
from faceaa_fast.evaluation.spoof.benchmark import evaluate
from faceaa_fast.evaluation.spoof.splits import name_digest
from faceaa_fast.liveness.spoof import spoof_check
from faceaa_fast.media import write_video
from tests.cli.running import run

QUICK = ["--cropped", "--jobs", "1"]


def picture(rng, blur):
    return np.uint8(cv2.GaussianBlur(rng.uniform(0, 255, (64, 64)), (0, 0), blur))


def photos(name, people="abcde", overlap=0.0):
    """Six photos of each person in each class, at the paths that `name` gives."""
    rng = np.random.default_rng(0)
    for live, person, session, number in np.ndindex(2, len(people), 3, 2):
        path = Path(name(live, people[person], session + 1, number))
        path.parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(path), picture(rng, 1.6 - live + overlap * rng.uniform()))


def in_folders(live, person, session, number):
    return f"set/{'live' if live else 'attack'}/{person}/{session}{number}.png"


def as_nuaa(live, person, session, number):
    return (
        f"raw/{'Client' if live else 'Imposter'}Raw/{person}/{person}_00_01_0{session}_{number}.jpg"
    )


def table(path):
    with Path(path).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_rates_can_be_computed_again_from_the_frames_scores(workplace, capsys):
    photos(in_folders, overlap=3)
    Path("set/live/a/broken.jpg").write_text("no photo")
    assert main(["spoof", "evaluate", "set", "--preset", "still", "-o", "out", *QUICK]) == 0
    assert capsys.readouterr().out.startswith("Method: LBP 8,1 u2 + SVM")
    rows, rates = table("out/frame-scores.csv"), table("out/results.csv")[0]

    def errors(split, threshold):
        attacks, live = (
            np.array(
                [float(r["score"]) for r in rows if (r["split"], r["label"]) == (split, label)]
            )
            for label in ("attack", "live")
        )
        return np.mean(attacks >= threshold), np.mean(live < threshold)

    far, frr = errors("test", float(rates["threshold"]))
    assert 0 < far + frr < 2
    assert [float(rates[name]) for name in ("far", "bpcer", "hter")] == [far, frr, (far + frr) / 2]
    assert np.mean(errors("development", float(rates["threshold"]))) == float(
        rates["development_eer"]
    )
    assert all(Path(row["path"]).parts[1:3] == (row["label"], row["subject"]) for row in rows)


def test_faces_are_found_in_whole_photos(workplace):
    portrait = cv2.imread(str(BUNDLED / "portraits" / "hopper.jpg"), cv2.IMREAD_GRAYSCALE)
    for number, (label, person) in enumerate((x, y) for x in ("live", "attack") for y in "abc"):
        Path("set", label, person).mkdir(parents=True)
        blurred = cv2.GaussianBlur(portrait, (0, 0), 0.3 + 3 * (label == "attack"))
        cv2.imwrite(f"set/{label}/{person}/1.png", blurred[number:])
        cv2.imwrite(f"set/{label}/{person}/dark.png", portrait * 0)
    report = evaluate("set", preset="still", jobs=1)
    assert [scores.size for o in report.outcomes.values() for scores in o.frame_scores] == [
        1,
        0,
    ] * 4


def test_photos_get_only_the_still_rows(workplace):
    photos(in_folders)
    report = evaluate("set", cropped=True, jobs=1)
    assert [row["hter"] for row in report.tables["results"] if row["per"] == "frame"] == [0, 0]
    assert any("photos have no motion" in notice for notice in report.notices)
    with pytest.raises(InputError, match="needs videos"):
        evaluate("set", preset="u2", cropped=True, jobs=1)


def test_photos_beside_videos_do_not_count_against_a_method_that_needs_time(workplace):
    photos(in_folders, "abc")
    rng = np.random.default_rng(1)
    for folder in Path("set").glob("*/*"):
        blur = 0.6 if folder.parent.name == "live" else 1.6
        write_video(folder / "clip.mp4", [picture(rng, blur) for _ in range(8)], 24)
    report = evaluate("set", preset=["still", "plain"], cropped=True, jobs=1)
    assert [len(outcome.takes) for outcome in report.outcomes.values()] == [28, 4]


def test_the_nuaa_protocol_trains_on_whole_sessions_and_the_report_says_so(workplace, capsys):
    photos(as_nuaa, ["0001", "0002", "0003"])
    Path("method.py").write_text(
        "from sklearn.linear_model import LogisticRegression as Base\n"
        "class Counting(Base):\n"
        "    def fit(self, X, y):\n"
        "        print('fitted on', len(X))\n"
        "        return super().fit(X, y)\n"
    )
    words = ["spoof", "evaluate", "raw", "-o", "out", "--preset", "still", *QUICK]
    assert main(words) == 0
    assert "people in common" not in Path("out/report.html").read_text(encoding="utf-8")
    assert main([*words, "--test-sessions", "3", "--methods", "method:Counting"]) == 0
    assert "fitted on 16\nfitted on 24\n" in capsys.readouterr().out
    assert "people in common, as asked: 3 of the 3" in Path("out/report.html").read_text(
        encoding="utf-8"
    )
    tested = {row["path"] for row in table("out/frame-scores.csv") if row["split"] == "test"}
    assert tested == set(map(str, Path("raw").rglob("*_03_?.jpg")))


def test_a_manifests_splits_share_people_only_when_asked_and_never_a_photo(workplace, capsys):
    photos(in_folders, "ab")
    rows = [
        f"{path},{path.parts[2]},{path.parts[1]},{'test' if path.stem[0] == '3' else 'train'}\n"
        for path in Path("set").rglob("*.png")
    ]
    Path("m.csv").write_text("path,subject,label,split\n" + "".join(rows))
    words = ["spoof", "evaluate", "m.csv", "--preset", "still", *QUICK]
    assert run(capsys, *words).is_refusal("--shared-people")
    assert "people in common" in run(capsys, *words, "--shared-people").err
    shutil.copy("set/live/a/10.png", "set/live/a/30.png")
    assert run(capsys, *words, "--shared-people").is_refusal("is a copy of")


def test_own_features_and_method_agree_on_dask_and_follow_their_source(workplace):
    pytest.importorskip("distributed")
    photos(in_folders, "abc")
    words = ["spoof", "evaluate", "set", "--features", "mine:tiny", *QUICK]
    words += ["--methods", "sklearn.svm:SVC", "lda", "--set", "SVC.C=3"]
    assert main([*words, "-o", "here"]) == 0
    assert main([*words, "-o", "dask", "--dask", "local", "--no-cache"]) == 0
    assert table("here/frame-scores.csv") == table("dask/frame-scores.csv")
    methods = {row["method"] for row in table("here/results.csv")}
    assert methods == {"mine:tiny + sklearn.svm:SVC", "mine:tiny + LDA"}
    Path("my_helper.py").write_text("SIDE = 4\n")
    assert main([*words, "-o", "here"]) == 0
    assert table("here/frame-scores.csv") != table("dask/frame-scores.csv")


@pytest.mark.parametrize("fps", [10, 30])
def test_a_model_from_photos_judges_a_stream_at_any_rate(workplace, fps):
    photos(in_folders)
    assert main(["spoof", "train", "set", "-o", "model", *QUICK]) == 0
    rng, face = np.random.default_rng(1), _core.Face((0, 0, 64, 64), np.zeros((25, 2)))
    for blur, verdict in {0.6: "live", 1.6: "spoof"}.items():
        check = spoof_check("model")
        verdicts = [check.update(picture(rng, blur), face, n / fps) for n in range(5 * fps)]
        assert verdicts[-1] == verdict


def test_a_model_is_not_judged_on_its_own_people_however_it_lists_them(workplace):
    photos(in_folders, ["007", "p08"])
    assert main(["spoof", "train", "set", "-o", "model", *QUICK]) == 0
    photos(in_folders, ["7", "9"])

    def judged():
        assert main(["spoof", "evaluate", "set", "--model", "model", "-o", "out", *QUICK]) == 0
        assert "Left out, as the model" in Path("out/report.html").read_text(encoding="utf-8")
        return {row["subject"] for row in table("out/frame-scores.csv")}

    assert judged() == {"7", "9"}
    model = fa.load_model("model")
    del model.metadata_["subjects"]
    model.metadata_["people"] = f"{name_digest('7')} {name_digest('p8')}"  # as 0.2.0 stored them
    fa.save_model(model, "model")
    assert judged() == {"9"}
    assert "HTER" in json.loads(Path("out/results.json").read_text(encoding="utf-8"))["answer"][0]
