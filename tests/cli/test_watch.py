"""`faceaa watch` on recordings."""

import os
import subprocess
import sys

import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast import _core
from faceaa_fast.demo.render import clip
from testbed.platforms import WINDOWS, as_typed, python_words
from testbed.samples import OWNER, STRANGER, filmed, footage, picture, save_video, unlit, wait_until
from tests.cli.running import noting_reason, owner_template, run, saved_template


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    save_video(folder / "owner.mkv", footage(OWNER, 20))
    save_video(folder / "takeover.mkv", footage(OWNER, 10) + footage(STRANGER, 50))
    return folder


@pytest.fixture
def watch(tmp_path, capsys):
    template = saved_template(tmp_path)
    return lambda *words: run(capsys, "watch", template, *words, "--json", "--no-liveness")


def test_the_owner_exits_0_with_the_final_state_last(watch, clips, tmp_path):
    outcome = watch(clips / "owner.mkv", "--on-lock", noting_reason(tmp_path / "locks"))
    assert outcome.ending == (0, "owner", None)
    assert outcome.lines[-1]["time"] == pytest.approx(1.9)
    assert len(outcome.lines) <= 3
    assert not (tmp_path / "locks").exists()
    assert (tmp_path / "me.faceaa").read_bytes() == owner_template().to_bytes()


def test_a_takeover_locks_once_and_exits_1(watch, clips, tmp_path):
    outcome = watch(clips / "takeover.mkv", "--on-lock", noting_reason(tmp_path / "locks"))
    assert outcome.ending == (1, "locked", "stranger")
    assert 1 < outcome.lines[-1]["time"] < 4
    assert (tmp_path / "locks").read_text() == "stranger\n"


def test_liveness_is_on_unless_turned_off(capsys, tmp_path):
    clip = save_video(tmp_path / "print.mkv", footage(OWNER, 50), list(np.arange(50) / 2))
    outcome = run(capsys, "watch", saved_template(tmp_path), clip)
    assert outcome.status == 1
    assert outcome.out.endswith("locked: spoof\n")


def test_settings_reach_the_session(watch, clips, tmp_path):
    assert watch(clips / "owner.mkv", "--threshold", "100").status == 1
    assert (
        watch(clips / "owner.mkv", "--features", "MEEN").lines[-1]["evidence"]
        != (watch(clips / "owner.mkv").lines[-1]["evidence"])
    )
    wall = [np.full_like(picture(), 100 + index) for index in range(30)]
    outcome = watch(save_video(tmp_path / "wall.mkv", wall), "--absent-seconds", "2")
    assert outcome.ending == (1, "locked", "absent")
    assert outcome.lines[-1]["time"] == pytest.approx(2, abs=0.11)


@pytest.mark.parametrize("flag", ["--first-life-seconds", "--life-seconds"])
def test_the_life_clocks_have_flags(capsys, tmp_path, flag):
    blinking = [
        frame for frame, _ in clip(OWNER, 1.5, 10, (200, 200), live=flag == "--life-seconds")
    ]
    video = save_video(
        tmp_path / "clip.mkv", blinking + [filmed(blinking[-1], n) for n in range(30)]
    )
    lines = run(capsys, "watch", saved_template(tmp_path), video, flag, "2", "--json").lines
    assert (lines[-1]["reason"], lines[-1]["pending"]) == ("spoof", "spoof")
    assert (
        lines[-1]["deadline"] == 2 if flag != "--life-seconds" else 2 < lines[-1]["deadline"] < 3.5
    )


@pytest.mark.skipif(WINDOWS, reason="a child cannot be started with its outputs closed")
def test_it_locks_with_its_outputs_closed(clips, tmp_path):
    words = [sys.executable, "-m", "faceaa_fast", "watch", saved_template(tmp_path)]
    words += [clips / "takeover.mkv", "--on-lock", noting_reason(tmp_path / "locks")]
    assert subprocess.run(words, preexec_fn=lambda: os.closerange(1, 3), timeout=60).returncode == 1
    assert (tmp_path / "locks").read_text() == "stranger\n"


def test_a_camera_on_its_side_can_be_turned(watch, tmp_path):
    video = save_video(tmp_path / "side.mkv", [np.rot90(frame) for frame in footage(OWNER, 5)])
    assert [watch(video, "--rotate", degrees).status for degrees in ("0", "90")] == [1, 0]


def test_the_warning_command_runs_once_and_not_for_a_stranger(watch, clips, tmp_path):
    warnings, left = tmp_path / "warnings", [*footage(OWNER, 5), *map(unlit, range(30))]
    words = "--on-warn", noting_reason(warnings)
    assert watch(clips / "takeover.mkv", *words).status == 1
    assert watch(save_video(tmp_path / "left.mkv", left), "--absent-seconds", "2", *words).status
    wait_until(lambda: warnings.exists() and warnings.read_text())
    assert warnings.read_text() == "absent\n"
    assert watch(clips / "owner.mkv", "--on-warn", " ").is_refusal("--on-warn: the command is")


def test_a_report_replaces_an_earlier_report_and_nothing_else(watch, clips, tmp_path):
    report = tmp_path / "report.html"
    report.write_text("<h1>My thesis</h1>")
    assert watch(clips / "owner.mkv", "--report", report).is_refusal("not replaced")
    report.write_text("")  # as mktemp leaves it
    assert watch(clips / "owner.mkv", "--report", report).status == 0
    watch(clips / "takeover.mkv", "--report", report)
    assert "s: stranger" in report.read_text("utf-8")


@pytest.mark.parametrize("changed_meanwhile", [False, True])
def test_learned_looks_are_saved_but_never_over_a_newer_template(
    capsys, clips, tmp_path, monkeypatch, changed_meanwhile
):
    def update(session, *frame):
        if changed_meanwhile:
            newer.save(path, overwrite=True)
        return session.tick(0)

    path = saved_template(tmp_path)
    learned, newer = fa.enroll(footage(OWNER, 2)), fa.enroll(footage(OWNER, 3))
    monkeypatch.setattr(fa.Session, "update", update)
    monkeypatch.setattr(fa.Session, "learned_template", lambda _: learned)
    run(capsys, "watch", path, clips / "owner.mkv", "--save-learned")
    assert path.read_bytes() == (newer if changed_meanwhile else learned).to_bytes()


def test_the_lock_command_has_no_shell(watch, clips, tmp_path):
    noting = python_words("import sys; open(sys.argv[1], 'w').write(repr(sys.argv[2:]))")
    command = as_typed([*noting, tmp_path / "words", "a b", "; |"]) + ' $HOME %PATH% "c&&d"'
    watch(clips / "takeover.mkv", "--on-lock", command)
    assert (tmp_path / "words").read_text() == repr(["a b", "; |", "$HOME", "%PATH%", "c&&d"])


@pytest.mark.parametrize(
    ("statements", "said"),
    [("raise SystemExit(1)", "status 1"), ("import time; time.sleep(1)", "still running")],
)
def test_a_lock_command_that_fails_or_hangs_is_reported(
    watch, clips, caplog, monkeypatch, statements, said
):
    monkeypatch.setattr("faceaa_fast.desktop.lock_command.EXIT_SECONDS", 3 if WINDOWS else 1)
    if said == "still running":
        monkeypatch.setattr("faceaa_fast.desktop.lock_command.HUNG_SECONDS", 0.05)
    command = as_typed(python_words(statements))
    assert watch(clips / "takeover.mkv", "--on-lock", command).status == 1
    assert said in caplog.text


def test_it_locks_if_it_dies_of_an_error(watch, clips, tmp_path, monkeypatch):
    monkeypatch.setattr(fa.Session, "update", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        watch(clips / "owner.mkv", "--on-lock", noting_reason(tmp_path / "locks"))
    (tmp_path / "me.faceaa").write_bytes(b"damaged")
    assert watch(clips / "owner.mkv", "--on-lock", noting_reason(tmp_path / "locks")).status == 2
    assert (tmp_path / "locks").read_text() == "error\n" * 2


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["--on-lock", "no-such-locker"], "not a program"), (["--on-lock", ""], "empty"),
     (["--on-lock", "echo bye && true"], "no shell"), (["--absent-seconds", "nan"], "finite"),
     (["--min-window", "0"], "above 0"), (["--report", "me.faceaa"], ".html"),
     (["--report", "no/such/a.html"], "does not exist"), (["--features", "nothing"], "nothing"),
     (["--save-learned"], "liveness")],
)  # fmt: skip
def test_a_bad_setting_is_refused_before_watching(watch, clips, words, cause):
    outcome = watch(clips / "owner.mkv", *words)
    assert outcome.is_refusal(cause)
    assert not outcome.out


def test_a_huge_or_newer_template_is_refused(watch, clips, tmp_path):
    arrays = _core.read_pack(owner_template().to_bytes(), "template", 1)
    (tmp_path / "me.faceaa").write_bytes(_core.write_pack("template", 99, arrays))
    assert watch(clips / "owner.mkv").is_refusal("newer release")
    os.truncate(tmp_path / "me.faceaa", 1 << 28)
    assert watch(clips / "owner.mkv").is_refusal("larger than the limit")


def test_a_template_made_with_other_models_is_derived_again(watch, clips, tmp_path):
    arrays = _core.read_pack(fa.enroll([picture()]).to_bytes(), "template", 1)
    arrays |= {"fingerprint": np.int32([1]), "vectors": -arrays["vectors"]}
    (tmp_path / "me.faceaa").write_bytes(_core.write_pack("template", 1, arrays))
    assert watch(clips / "owner.mkv").ending == (0, "owner", None)


def test_it_decides_on_every_instruction_set(watch, clips, instruction_set):
    assert watch(clips / "takeover.mkv").ending == (1, "locked", "stranger")


def test_a_missing_spoof_model_is_refused(capsys, clips, tmp_path):
    words = saved_template(tmp_path), clips / "owner.mkv", "--spoof-model", tmp_path / "gone"
    assert run(capsys, "watch", *words).is_refusal("gone")


@pytest.mark.parametrize("piped", [True, False])
def test_standard_input_is_watched_without_the_heavy_libraries(clips, tmp_path, piped):
    program = (
        "import sys; from faceaa_fast.cli import main; status = main(sys.argv[1:]);"
        "assert not {'cv2', 'sklearn', 'scipy', 'PIL', 'onnxruntime'} & set(sys.modules);"
        "sys.exit(status)"
    )
    words = [sys.executable, "-c", program, "watch", saved_template(tmp_path), "-", "--no-liveness"]
    with (clips / "owner.mkv").open("rb") as file:
        feed = {"input": file.read()} if piped else {"stdin": file}
        done = subprocess.run(words, capture_output=True, timeout=60, **feed)
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout.splitlines()[-1].endswith(b"owner")


def test_the_libraries_get_no_threads_to_spin(clips, tmp_path):
    program = (
        "import sys; from faceaa_fast.cli import main; main(sys.argv[1:]);"
        "import cv2, threadpoolctl; pools = threadpoolctl.threadpool_info();"
        "opencv = cv2.getNumThreads() if sys.platform == 'linux' else 1;"  # else with a camera
        "sys.exit(max([opencv, *(pool['num_threads'] for pool in pools)]) - 1)"
    )
    words = [sys.executable, "-c", program, "watch", saved_template(tmp_path), clips / "owner.mkv"]
    plain = {name: value for name, value in os.environ.items() if "THREADS" not in name}
    assert subprocess.run(words, env=plain, capture_output=True).returncode == 0
