import numpy as np
import pytest

from faceaa_fast.evaluation.cache import FeatureCache, code_digest
from testbed.platforms import needs_posix


def fetch(cache, calls, digest="a", **settings):
    def compute():
        calls.append(digest)
        return {"vectors": np.arange(6.0).reshape(2, 3), "count": np.array(2)}

    arrays = cache.fetch(digest, settings, compute)
    assert {name: array.tolist() for name, array in arrays.items()} == {
        "vectors": [[0, 1, 2], [3, 4, 5]],
        "count": 2,
    }


def test_only_new_content_or_new_settings_are_computed(tmp_path):
    cache, calls = FeatureCache(tmp_path / "cache"), []
    for digest, size in [("a", 1), ("a", 1), ("b", 1), ("a", 2), ("b", 1)]:
        fetch(cache, calls, digest, size=size)
    assert calls == ["a", "b", "a"]


@needs_posix("mode bits")
def test_only_the_owner_can_read_it(tmp_path):
    fetch(FeatureCache(tmp_path / "cache"), [])
    assert [path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")] == [0, 0, 0]


def test_damage_anywhere_in_an_entry_never_changes_the_result(tmp_path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda handle: None)
    cache, calls = FeatureCache(tmp_path), []
    fetch(cache, calls)
    (entry,) = tmp_path.glob("*.npz")
    whole = entry.read_bytes()
    for place in range(len(whole)):
        entry.write_bytes(whole[:place] + bytes([whole[place] ^ 8]) + whole[place + 1 :])
        fetch(cache, calls)
        entry.write_bytes(whole[:place])
        fetch(cache, calls)
    assert len(calls) > len(whole)


def test_a_folder_that_cannot_be_written_costs_only_the_caching(tmp_path, capsys):
    (tmp_path / "file").touch()
    fetch(FeatureCache(tmp_path / "file" / "cache"), [])
    assert "not cached" in capsys.readouterr().err


def test_a_pattern_of_code_that_matches_nothing_is_an_error():
    with pytest.raises(LookupError, match=r"moved\.py matches no file"):
        code_digest("session.py", "moved.py")
