from dataclasses import replace

import pytest

from faceaa_fast.embedders.catalogue import KNOWN
from testbed.servers import serving


@pytest.fixture(autouse=True)
def models_folder(tmp_path, monkeypatch):
    """Each test starts with no model installed."""
    monkeypatch.setenv("FACEAA_MODELS", str(tmp_path / "models"))
    return tmp_path / "models"


@pytest.fixture
def published(monkeypatch):
    """Points every download at a local server. Gives its files, and the paths asked for."""
    files = {}
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(files) as (address, asked):
        for name, known in KNOWN.items():
            monkeypatch.setitem(KNOWN, name, replace(known, url=known.url and f"{address}/{name}"))
        yield files, asked
