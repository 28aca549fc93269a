import re

import pytest

from faceaa_fast import InputError
from faceaa_fast.desktop import config, places

pytestmark = pytest.mark.usefixtures("home")


def written(content):
    places.made(places.settings_file()).write_bytes(content)


def test_the_comments_show_the_real_defaults():
    config.save_camera("camera:0")
    text = places.settings_file().read_text("utf-8")
    uncommented, count = re.subn(r"(?m)^# (\w+ = )", r"\1", text)
    assert count == len(config.EVERY) - 1
    assert config.parse(uncommented) == config.load() == config.Config()


@pytest.mark.parametrize("camera", ["", "  'camera' = 'camera:3'\r\n"])
def test_a_new_camera_keeps_what_the_user_wrote(camera):
    written(f"\ufeff# für mich\r\n{camera}absent_seconds = 30\r\n".encode())
    config.save_camera("camera:1")
    assert (config.load().camera, config.load().rule["absent_seconds"]) == ("camera:1", 30)
    assert "# für mich" in places.settings_file().read_text("utf-8")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"absent-seconds = 5", "did you mean absent_seconds?"),
        (b"absent_seconds = 1,5", "line 1"),
        (b"absent_seconds = 0", "above 0"),
        (b"absent_seconds = 1" + b"0" * 400, "too large"),
        (b"absent_seconds = true", "must be a number"),
        (b"threshold = nan", "finite"),
        (b'liveness = "false"', "true or false"),
        (b"rotate = 45", "0, 90, 180 or 270"),
        (b'camera = "clip.mp4"', "like camera:0"),
        (b'camera = "camera:x"', "by its number"),
        ("rotate = 0".encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_named(content, cause):
    written(content)
    with pytest.raises(InputError, match=rf"settings\.toml: .*{re.escape(cause)}"):
        config.load()
