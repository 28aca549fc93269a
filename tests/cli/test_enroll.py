from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast.cli import main
from testbed.platforms import full_disk, is_private
from testbed.samples import OWNER, STRANGER, footage, picture, plug_in, save_photo, save_video
from tests.cli.running import owner_template, run, saved_template


@pytest.fixture
def photo(tmp_path):
    return save_photo(tmp_path / "me.jpg", picture())


def side_lit(tmp_path, left, right):
    shade = np.linspace(left, right, picture().shape[1])[None, :, None]
    return save_photo(tmp_path / f"{left}.png", (picture() * shade).astype(np.uint8))


def test_one_photo_is_enough_and_advice_goes_to_standard_error(capsys, tmp_path, photo):
    outcome = run(capsys, "enroll", photo, "-o", tmp_path / "me.faceaa")
    assert outcome.status == 0
    assert outcome.out.endswith("me.faceaa: 1 face crop, builtin features\n")
    assert outcome.err.splitlines() == list(fa.enroll([photo]).advice) != []
    assert is_private(tmp_path / "me.faceaa")
    assert {path.name for path in tmp_path.iterdir()} == {"me.jpg", "me.faceaa"}


def test_a_template_is_replaced_only_by_force(capsys, tmp_path, photo):
    path = saved_template(tmp_path)
    assert run(capsys, "enroll", photo, "-o", path).is_refusal("--add")
    assert path.read_bytes() == owner_template().to_bytes()
    assert run(capsys, "enroll", photo, "-o", path, "--force").status == 0
    assert path.read_bytes() == fa.enroll([photo]).to_bytes()


def test_not_even_force_replaces_a_source(capsys, tmp_path, photo):
    source = photo.rename(tmp_path / "me")
    assert run(capsys, "enroll", source, "-o", source, "--force").is_refusal("is a source")


def test_two_additions_at_once_lose_neither(tmp_path, photo):
    path = tmp_path / "me.faceaa"
    fa.enroll([photo]).save(path)
    additions = side_lit(tmp_path, 0.4, 1), side_lit(tmp_path, 1, 0.4)
    with ThreadPoolExecutor(2) as pool:
        commands = [["enroll", str(source), "-o", str(path), "--add"] for source in additions]
        assert list(pool.map(main, commands)) == [0, 0]
    assert fa.Template.load(path).crop_count == 3


def test_a_template_moves_to_other_features_and_keeps_them(capsys, tmp_path, photo):
    path = saved_template(tmp_path)
    assert run(capsys, "enroll", "-o", path, "--add", "--features", "meen").status == 0
    assert fa.Template.load(path).crop_count == owner_template().crop_count
    assert run(capsys, "enroll", photo, "-o", path, "--add").status == 0
    assert fa.Template.load(path).features == "meen"


def test_a_failed_addition_leaves_the_template_whole(capsys, tmp_path, photo):
    path = saved_template(tmp_path)
    wall = save_photo(tmp_path / "wall.png", np.full_like(picture(), 128))
    stranger = save_video(tmp_path / "stranger.mp4", footage(STRANGER, 20))
    assert run(capsys, "enroll", wall, "-o", path, "--add").is_refusal("face")
    assert run(capsys, "enroll", stranger, "-o", path, "--add").is_refusal("stranger.mp4")
    with full_disk(1000):
        outcome = run(capsys, "enroll", photo, "-o", path, "--add")
    assert outcome.is_refusal("me.faceaa")
    assert path.read_bytes() == owner_template().to_bytes()


@pytest.mark.parametrize(
    ("words", "cause"),
    [("-o new", "name a video"), ("gone.mp4 -o new", "gone.mp4"), ("me.jpg -o .", "folder"),
     ("me.jpg -o no/new", "does not exist"), ("me.jpg -o new --add", "no template"),
     ("me.jpg -o me.jpg --force", "photo"), ("me.jpg camera:0 -o new", "by itself")],
)  # fmt: skip
def test_a_bad_request_writes_nothing(capsys, tmp_path, monkeypatch, photo, words, cause):
    monkeypatch.chdir(tmp_path)
    assert run(capsys, "enroll", *words.split()).is_refusal(cause)
    assert list(tmp_path.iterdir()) == [photo]


def test_a_camera_enrolment_is_guided(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr("faceaa_fast.desktop.guide.PATIENCE_SECONDS", 1.0)
    frames = footage(OWNER, 20)
    device = plug_in(monkeypatch, lambda seconds: frames[round(seconds * 20) % 20])
    outcome = run(capsys, "enroll", "camera:0", "-o", tmp_path / "me.faceaa")
    assert outcome.status == 0
    assert outcome.err.count("Now ") == outcome.err.count("You were not seen") == 4
    assert fa.Template.load(tmp_path / "me.faceaa").crop_count
    assert not device.is_open
