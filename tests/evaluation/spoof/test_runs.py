import csv
import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast import _core
from faceaa_fast._base.files import BUNDLED
from faceaa_fast.cli import main
from faceaa_fast.evaluation.cache import FeatureCache
from faceaa_fast.evaluation.parallel import Workers
from faceaa_fast.evaluation.spoof import measuring, presets, scoring
from faceaa_fast.evaluation.spoof.features import Motion, Multiscale, Planes
from faceaa_fast.evaluation.spoof.reading import read_takes
from faceaa_fast.evaluation.spoof.takes import Take
from faceaa_fast.liveness import LBPTop, LBPTopStream
from faceaa_fast.liveness.spoof import spoof_check
from faceaa_fast.media import write_video
from testbed.attacks import HOLDS, Camera, filmed, printed, replayed

FRAMES, FPS, BOX = 24, 24, (16, 8, 64, 64)


def record(path, frames, count=FRAMES):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_video(path, list(frames)[:count], FPS)
    rows = [f"{number} {16 + number % 3} 8 64 64\n" for number in range(count) if number != 9]
    path.with_suffix(".face").write_text("".join(rows))


def textures(seed):
    noise = np.random.default_rng(seed).integers(0, 256, (FRAMES, 20, 24), np.uint8)
    return [cv2.resize(each, (96, 80), interpolation=cv2.INTER_CUBIC) for each in noise]


def make_set(root, count=FRAMES):
    """Changing textures stand in for live faces."""
    for seed, person in enumerate(["ann", "bo", "cy", "di"]):
        clip, camera = textures(seed), Camera(FPS)
        record(root / f"live/{person}/1.mp4", filmed(clip, 1, camera, seed), count)
        record(
            root / f"attack/{person}/print.mp4",
            printed(clip[0], HOLDS["hand"], 1, camera, seed),
            count,
        )
    return root


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return make_set(tmp_path_factory.mktemp("set"))


def spoof(action, data, output, *options):
    cache = () if "--cache" in options else ("--no-cache",)
    words = ["spoof", action, data, "-o", output, "--dataset-boxes", "--jobs", 1, *cache, *options]
    return main(list(map(str, words)))


def measured(data, kinds):
    videos, sampling = read_takes(data).takes[:1], measuring.Sampling(FPS, dataset_boxes=True)
    return measuring.measure(videos, kinds, sampling, FeatureCache(None), Workers())[0][0]


def test_features_put_together_from_blocks_are_those_of_the_stream(data):
    options = [
        {"radii_t": (1, 2, 3)},
        {"radii_t": (3, 1), "points": (8, 16, 4), "mapping": ("ri", "u2", "plain"), "radius_x": 2},
        {"radii_t": 2, "planes": "yt", "circular": False},
        {"radii_t": (), "planes": "xy"},
    ]
    kinds = [Planes(LBPTop(**each)) for each in options]
    video = measured(data, kinds)
    assert (video.frames, video.frames_without_face) == (FRAMES, 1)
    for kind, each in zip(kinds, options, strict=True):
        stream = LBPTopStream(**each)
        pushed = [
            stream.push(frame, None if number == 9 else (16 + number % 3, 8, 64, 64))
            for number, frame in enumerate(fa.read_frames(video.take.path))
        ]
        np.testing.assert_array_equal(
            kind.vectors(video.arrays), [v for v in pushed if v is not None]
        )


def test_the_baselines(data):
    video = measured(data, [Multiscale()])
    assert Multiscale().vectors(video.arrays).shape == (FRAMES - 1, 833)
    first, second = [frame.gray.astype(int) for frame in fa.read_frames(video.take.path)][:2]
    change, inside = abs(second - first), np.zeros(first.shape, bool)
    inside[8:72, 17:81] = True
    assert video.arrays["differences"][1] == pytest.approx(
        [change[inside].mean(), change[~inside].mean()]
    )

    wave = 2 + np.cos(np.arange(20) * np.pi / 2)
    statistics = Motion().vectors({"differences": np.c_[wave, np.zeros(20)]})
    assert statistics[0, ::2] == pytest.approx([1, 3, 2, wave.std(ddof=1), 0.5])
    assert not statistics[0, 1::2].any()


def test_the_presets_have_the_papers_sizes():
    methods = [
        presets.TABLE_1[name][0] for name in ("still", "riu2", "ri", "p4", "u2", "plain", "p16")
    ]
    assert [m.features.setting.dimension for m in methods] == [59, 130, 468, 239, 531, 1280, 1031]


def test_the_threshold_comes_from_the_development_set_alone(tmp_path):
    rows = [
        ("development", "live", [4, 6]),
        ("development", "print", [0, 2]),
        ("test", "live", [2, 8, 9, 9]),
        ("test", "live", []),
        ("test", "print", [3, 4]),
        ("test", "replay", [0, 1]),
    ]
    videos = [Take(tmp_path, (), split, kind, split, "", tmp_path) for split, kind, _ in rows]
    outcome = scoring.Outcome(
        presets.TABLE_1["u2"][0], videos, [np.array(r[2], float) for r in rows]
    )
    frames, whole = outcome.rates(), outcome.rates(per_video=True)
    assert (frames.threshold, frames.bpcer, frames.far, frames.hter) == (3, 0.25, 0.5, 0.375)
    assert frames.apcer == whole.apcer == (("print", 1), ("replay", 0))
    assert whole.bpcer == 0.5


def test_one_command_gives_the_table_and_the_plots(data, tmp_path, capsys):
    assert spoof("evaluate", data, tmp_path, "--preset", "all", "--note", "<b>Simulated</b>") == 0
    assert "15.16" in capsys.readouterr().out
    plots = {path.stem.removeprefix("figure") for path in tmp_path.glob("*.svg")}
    assert plots == {"det", "4", "5", "6", "6b", "7a", "7b", "8"}
    assert "&lt;b&gt;Simulated" in (tmp_path / "report.html").read_text("utf-8")
    results = json.loads((tmp_path / "results.json").read_text())["results"]
    errors = {row["method"]: row["hter"] for row in results if row["per"] == "frame"}
    assert {row[0].name for row in presets.TABLE_1.values()} <= set(errors)
    assert errors["LBP-TOP 8,8,8,1,1,[1-4] u2 + SVM"] == 0
    with (tmp_path / "frame-scores.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    first = [row for row in rows if row["path"] == rows[0]["path"]]
    frames = {name: [int(r["frame"]) for r in first if r["method"] == name] for name in errors}
    assert frames["LBP 8,1 u2 + SVM"] == [number for number in range(FRAMES) if number != 9]
    assert frames["LBP-TOP 8,8,8,1,1,[1-4] u2 + SVM"] == list(range(4, FRAMES - 4))
    assert frames["Motion coefficients + MLP"] == [10, 11, 12]

    (tmp_path / "mine.svg").touch()
    assert spoof("evaluate", data, tmp_path, "--preset", "still") == 0
    assert {path.stem for path in tmp_path.glob("*.svg")} == {"det", "mine"}


def test_a_second_run_measures_and_fits_nothing(data, tmp_path, capsys, monkeypatch):
    options = "--preset", "u2", "--cache", tmp_path / "cache"
    spoof("evaluate", data, tmp_path, *options)
    first = capsys.readouterr().out
    monkeypatch.setattr(measuring, "_measure", lambda *_: pytest.fail("measured again"))
    monkeypatch.setattr(scoring, "fit", lambda *_: pytest.fail("fitted again"))
    assert spoof("evaluate", data, tmp_path, *options) == 0
    assert capsys.readouterr().out == first


def test_a_trained_model_works_on_a_stream_and_is_not_judged_on_its_own_people(
    data, tmp_path, capsys
):
    model = tmp_path / "model"
    assert spoof("train", data, model) == 0
    assert fa.load_model(model).metadata_["spoof"]["frame_rate"] == FPS
    assert spoof("train", data, model) == 2
    assert spoof("evaluate", data, tmp_path, "--model", model) == 2
    assert "people that the model has met" in capsys.readouterr().err

    clip, other = textures(9), tmp_path / "other"
    record(other / "live/ed.mp4", filmed(clip, 1, Camera(FPS)))
    record(other / "attack/ed.mp4", printed(clip[0], HOLDS["hand"], 1, Camera(FPS)))
    assert spoof("evaluate", other, tmp_path, "--model", model) == 0
    assert json.loads((tmp_path / "results.json").read_text())["results"][0]["hter"] == 0
    for folder, verdict in (("live", "live"), ("attack", "spoof")):
        check, face = spoof_check(model), _core.Face(BOX, np.zeros((25, 2)))
        frames = fa.read_frames([other / folder / "ed.mp4"] * 5)
        assert [check.update(f.gray, face, n / FPS) for n, f in enumerate(frames)][-1] == verdict


def test_short_clips_are_explained(tmp_path, capsys):
    data = make_set(tmp_path / "set", count=8)
    assert spoof("train", data, tmp_path / "model") == 2
    assert "shorter than the window of 9 frames" in capsys.readouterr().err
    assert spoof("evaluate", data, tmp_path, "--preset", "plain", "--preset", "motion") == 0
    assert "Not run, Motion coefficients" in capsys.readouterr().err


def test_a_video_too_slow_for_any_window_is_named(data, tmp_path, capsys):
    copy = shutil.copytree(data, tmp_path / "set")
    write_video(copy / "live/ann/slow.mp4", textures(7), FPS // 3)
    shutil.copy(copy / "live/ann/1.face", copy / "live/ann/slow.face")
    assert spoof("train", copy, tmp_path / "model", "--classifier", "lda") == 0
    told = capsys.readouterr().err
    assert "slow.mp4, have no window of 9 frames" in told
    assert "People: 4 (ann, bo, cy, di)" in told


def test_a_broken_video_is_skipped_but_a_copied_one_is_refused(data, tmp_path, capsys):
    copy = shutil.copytree(data, tmp_path / "set")
    (copy / "live/ann/2.mp4").write_bytes(b"not a video")
    shutil.copy(copy / "live/ann/1.face", copy / "live/ann/2.face")
    assert spoof("evaluate", copy, tmp_path, "--classifier", "lda") == 0
    assert "1 files were skipped" in capsys.readouterr().err
    shutil.copy(copy / "live/bo/1.mp4", copy / "live/ann/2.mp4")
    assert spoof("evaluate", copy, tmp_path, "--classifier", "lda") == 2
    assert "is a copy of" in capsys.readouterr().err


def test_a_session_with_a_model_of_tracked_faces_locks_on_a_replay(tmp_path):
    """A still portrait before a noisy camera stands in for the live face here."""
    portrait = cv2.imread(str(BUNDLED / "portraits" / "hopper.jpg"), cv2.IMREAD_GRAYSCALE)
    portrait = cv2.resize(
        portrait[: portrait.shape[0] * 2 // 3], (256, 200), interpolation=cv2.INTER_AREA
    )

    def scene(label, seconds, seed):
        if label == "live":
            return list(filmed([portrait], seconds, Camera(FPS, noise=6), seed))
        return list(replayed([portrait], HOLDS["hand"], seconds, Camera(FPS, noise=1), seed))

    for seed, label in enumerate(["live", "attack"] * 2):
        record(tmp_path / label / f"p{seed // 2}.mp4", scene(label, 1, seed))
    model = str(tmp_path / "model")
    assert main(["spoof", "train", str(tmp_path), "-o", model, "--no-cache", "--jobs", "1"]) == 0

    session = fa.Session(fa.enroll(scene("live", 1, 7)), liveness=False, spoof_model=model)
    frames = scene("live", 2, 8) + scene("attack", 4, 9)
    decisions = [session.update(frame, number / FPS) for number, frame in enumerate(frames)]
    assert decisions[2 * FPS - 1].state == "owner"
    assert (decisions[-1].state, decisions[-1].reason) == ("locked", "spoof")


def test_the_results_never_replace_the_manifest(tmp_path, capsys):
    (tmp_path / "results.csv").write_text("path,subject,label\n")
    assert spoof("evaluate", tmp_path / "results.csv", tmp_path) == 2
    assert "would replace it" in capsys.readouterr().err


def test_a_worker_in_another_folder_finds_relative_paths(data, tmp_path, monkeypatch):
    class Elsewhere(Workers):
        def map(self, *arguments):
            monkeypatch.chdir(tmp_path)
            return super().map(*arguments)

    monkeypatch.chdir(data)
    videos, sampling = read_takes(Path()).takes[:1], measuring.Sampling(FPS, dataset_boxes=True)
    found, _ = measuring.measure(videos, [Motion()], sampling, FeatureCache(None), Elsewhere())
    assert [each.take for each in found] == videos
