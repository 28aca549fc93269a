"""Fixtures for both the tests and the benchmarks."""

import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from faceaa_fast import _core

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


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
