"""Fixtures for both the tests and the benchmarks."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from faceaa_fast import _core

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def no_desktop(tmp_path_factory):
    """Keeps the tests away from the developer's own screen."""
    with pytest.MonkeyPatch.context() as patch:
        for bus in ("SYSTEM", "SESSION"):
            nowhere = tmp_path_factory.getbasetemp() / "no-bus"
            patch.setenv(f"DBUS_{bus}_BUS_ADDRESS", f"unix:path={nowhere}")
        for display in ("DISPLAY", "WAYLAND_DISPLAY"):
            patch.delenv(display, raising=False)
        yield


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty folder that stands for the user's own, in this process and in its children."""
    folder = tmp_path / "home"
    folder.mkdir()
    for name in ("HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(folder))
    for kind in ("CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(folder / kind.lower()))
    return folder


@pytest.fixture
def screen_model(tmp_path, monkeypatch):
    """Installs a stand-in for minifasnet, and gives its file."""
    from faceaa_fast.embedders.catalogue import MINIFASNET, known_location
    from testbed.stand_ins import screen_network

    monkeypatch.setenv("FACEAA_MODELS", str(tmp_path / "models"))
    known_location(MINIFASNET).install(screen_network())
    return known_location(MINIFASNET).network


@pytest.fixture
def desktop(monkeypatch):
    """A Linux desktop's services, on a bus of their own."""
    if sys.platform != "linux" or not shutil.which("dbus-daemon"):
        pytest.skip("needs Linux's dbus-daemon")
    from testbed.desktop import mock_desktop

    with mock_desktop() as served:
        for bus in ("SYSTEM", "SESSION"):
            monkeypatch.setenv(f"DBUS_{bus}_BUS_ADDRESS", served.address)
        yield served


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(os.environ.get("FACEAA_DATA", Path(__file__).parent.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("needs the face data in ../shared/data, or in the folder named by FACEAA_DATA")
    return folder


if sys.platform == "win32":

    @pytest.fixture(autouse=True)
    def own_cache(tmp_path, monkeypatch):
        """Where other systems' tests point XDG_CACHE_HOME, which Windows ignores."""
        monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(tmp_path / "cache"))


@pytest.fixture(params=_core.available_instruction_sets())
def instruction_set(request):
    """Runs the test once on each instruction set that this machine has."""
    before = _core.instruction_set()
    _core.use_instruction_set(request.param)
    yield request.param
    _core.use_instruction_set(before)
