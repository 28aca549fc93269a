import os
import plistlib
import sys

from faceaa_fast.desktop import launch


def test_an_odd_path_stays_one_word():
    words = ['/a "b"/100%/$x\\y', "guard"]
    assert rb'Exec="/a \\"b\\"/100%%/\\$x\\\\y" "guard"' in launch.desktop_entry(words)
    assert plistlib.loads(launch.launch_agent(words))["ProgramArguments"] == words


def test_it_is_added_to_login_and_removed(home, monkeypatch):
    monkeypatch.setattr(launch, "NAME", f"faceaa-test-{os.getpid()}")  # Windows has one registry
    assert not launch.starts_at_login()
    launch.add_to_login()
    assert launch.starts_at_login()
    launch.remove_from_login()
    assert not launch.starts_at_login()
    assert sys.platform == "win32" or not [path for path in home.rglob("*") if path.is_file()]
