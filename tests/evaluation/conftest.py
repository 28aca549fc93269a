import sys

import pytest

from testbed.samples import write_crops

MINE = """
import cv2

RESIZER = cv2.createCLAHE()  # which cannot be pickled

def tiny(crop):
    from my_helper import SIDE

    assert crop.shape == (256, 256) and crop.dtype == "uint8"
    return cv2.resize(crop, (SIDE, SIDE), interpolation=cv2.INTER_AREA).ravel() / 255
"""


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    """A current folder with a researcher's `mine.py`, and a cache of its own."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr("faceaa_fast.evaluation.own_code._imported", {})
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(MINE)
    (tmp_path / "my_helper.py").write_text("SIDE = 8\n")
    return tmp_path


@pytest.fixture
def crops(workplace):
    write_crops(workplace / "crops")
    return "crops"
