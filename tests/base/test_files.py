import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from faceaa_fast import InputError
from faceaa_fast._base import files
from testbed.platforms import full_disk, needs_fifos, needs_links, needs_posix

OLD, NEW = b"o" * 200_000, b"n" * 300_000


@needs_posix("fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_200_kills_during_writes_leave_the_old_file_or_the_new(tmp_path):
    path = tmp_path / "stored"
    path.write_bytes(OLD)
    interrupted = 0
    for delay_seconds in np.random.default_rng(0).uniform(0, 0.002, 200):
        started, starting = os.pipe()
        if not (child := os.fork()):
            try:
                os.write(starting, b"!")
                while True:
                    files.write_atomically(path, NEW)
                    files.write_atomically(path, OLD)
            finally:
                os._exit(1)
        os.read(started, 1)
        time.sleep(delay_seconds)
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        os.close(started), os.close(starting)
        assert path.read_bytes() in (OLD, NEW)
        interrupted += any(tmp_path.glob("*.part"))
    assert interrupted, "no kill came in the middle of a write"

    with files.exclusively(path):
        assert not any(tmp_path.glob("*.part"))


def test_changes_made_at_once_take_turns(tmp_path):
    def count(_):
        with files.exclusively(path):
            files.write_atomically(path, path.read_bytes() + b"!")

    path = tmp_path / "stored"
    path.touch()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, range(40)))
    assert path.read_bytes() == b"!" * 40


def test_a_write_waits_for_a_reader_that_is_in_its_way(tmp_path, monkeypatch):
    path = tmp_path / "stored"
    path.write_bytes(OLD)
    with path.open("rb") as reader:
        monkeypatch.setattr(files.time, "sleep", lambda _: reader.close())
        files.write_atomically(path, NEW)
    assert path.read_bytes() == NEW


def test_a_full_disk_leaves_the_old_file_and_no_litter(tmp_path):
    path = tmp_path / "stored"
    path.write_bytes(OLD)
    with full_disk(1000), pytest.raises(OSError, match="stored"):
        files.write_atomically(path, NEW)
    assert path.read_bytes() == OLD
    assert list(tmp_path.iterdir()) == [path]


def test_a_write_does_not_disturb_another_under_way(tmp_path):
    with files.atomic_writer(tmp_path / "stored") as slow:
        slow.write(OLD)
        files.write_atomically(tmp_path / "stored", NEW)
    assert (tmp_path / "stored").read_bytes() == OLD


@needs_links
def test_a_file_is_private_and_a_link_to_it_survives(tmp_path):
    (tmp_path / "link").symlink_to("stored")
    files.write_atomically(tmp_path / "link", NEW)
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "stored").stat().st_mode & 0o777 == 0o600


@needs_fifos
def test_only_a_plain_file_is_replaced_and_only_if_allowed(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "stored").write_bytes(OLD)
    for name, cause in [("pipe", "name a file"), ("no/a", "not exist"), ("stored", "exists")]:
        with pytest.raises(InputError, match=cause):
            files.write_atomically(tmp_path / name, NEW, overwrite=False)
    assert (tmp_path / "stored").read_bytes() == OLD


def test_an_error_about_another_file_keeps_that_name(tmp_path):
    with pytest.raises(OSError, match="missing"), files.atomic_writer(tmp_path / "stored"):
        (tmp_path / "missing").read_bytes()
