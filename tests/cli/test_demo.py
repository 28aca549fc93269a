from faceaa_fast.cli import demo
from faceaa_fast.demo.render import clip
from tests.cli.running import run


def test_the_demo_shows_owner_stranger_and_photo(capsys):
    status, out, _ = run(capsys, "demo")
    introduction, _, owner, takeover, photo, ending = out.split("\n\n")
    assert status == 0
    assert "rendered" in introduction and "blinks" in introduction
    assert " s  owner" in owner and "locked" not in owner
    assert "locked (stranger)" in takeover
    assert "locked (spoof)" in photo and " s  owner" not in photo
    assert "frames per second" in ending


def test_the_demo_fails_if_its_photo_passes_for_the_owner(capsys, monkeypatch):
    def always_live(portrait, seconds, **options):
        return clip(portrait, min(seconds, 3), **{**options, "live": True, "fps": 10})

    monkeypatch.setattr(demo, "clip", always_live)
    status, out, _ = run(capsys, "demo")
    assert status == 1
    assert "WRONG: it should never reach owner" in out


def test_the_demo_fails_where_no_video_can_be_read(capsys, monkeypatch):
    monkeypatch.setattr("faceaa_fast.media.videos.CONTAINERS", "avi")
    assert run(capsys, "demo").is_refusal("demo.mp4")
