"""Side-by-side timing on one thread, and the Markdown table that ends a run."""

import re
from contextlib import suppress
from pathlib import Path
from statistics import median

import cv2
import pytest
from threadpoolctl import threadpool_limits

from bench.clock import goal, readable, seconds
from faceaa_fast import _core
from faceaa_fast.embedders.catalogue import ON_ENGINE
from faceaa_fast.embedders.install import import_model

HEADINGS = ("NAME", "work", "ours", "peer or floor", "ratio", "target")
ROW_SECONDS = 1.0  # after this long a comparison starts no further round, once it has had two
ROWS = []


@pytest.fixture(autouse=True)
def one_thread():
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session", autouse=True)
def no_installed_models(tmp_path_factory):
    """The models that this account has installed would change what a default session runs."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FACEAA_MODELS", str(tmp_path_factory.mktemp("no-models")))
        yield


@pytest.fixture(autouse=True)
def cached_bytecode(monkeypatch):
    """Without it, a command's time is mostly that of compiling the libraries that it imports."""
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


@pytest.fixture(scope="session")
def pretrained_folder(shared_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FACEAA_MODELS", str(folder))
        for name in ON_ENGINE:
            if not (source := shared_data.parent / "models" / name).exists():
                pytest.skip(f"needs the makers' files in {source}")
            import_model(name, source)
    return folder


@pytest.fixture
def pretrained(pretrained_folder, monkeypatch):
    """Installs mobilefacenet and minifasnet for one benchmark."""
    monkeypatch.setenv("FACEAA_MODELS", str(pretrained_folder))


@pytest.fixture
def record(request):
    """Adds a row to the closing table."""
    name = f"`{request.path.stem.removeprefix('test_')}`"
    return lambda *cells: ROWS.append((name, *cells))


@pytest.fixture
def compare(record):
    """Times `ours` and `peer` in alternate rounds, and fails below `target` times the peer's speed.

    One call of `ours` handles `items` frames or samples; one of `peer` handles `peer_items`.
    If `ours` has a method `timed`, that runs it and gives the seconds that count. Gives our seconds
    for one item."""

    def run(name, ours, peer_name, peer, target=1.0, items=1, peer_items=None, rounds=7):
        ours()
        times = []
        while len(times) < rounds and (len(times) < 2 or sum(map(sum, times)) < ROW_SECONDS):
            times.append((seconds(peer), ours.timed() if hasattr(ours, "timed") else seconds(ours)))
        peer_time, our_time = map(median, zip(*times, strict=True))
        peer_time, our_time = peer_time / (peer_items or items), our_time / items
        ratio = peer_time / our_time
        cells = readable(our_time), f"{peer_name}: {readable(peer_time)}", f"{ratio:.3g}x"
        record(name, *cells, goal(f"{target:g}x", ratio >= target))
        assert ratio >= target
        return our_time

    return run


def processor_name():
    with suppress(OSError, TypeError):
        return re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[1]
    return "This machine"


def pytest_terminal_summary(terminalreporter):
    if not ROWS:
        return
    write = terminalreporter.write_line
    write(f"\n{processor_name()}, `{_core.instruction_set()}`, OpenCV {cv2.__version__}\n")
    for cells in (HEADINGS, ["---"] * len(HEADINGS), *ROWS):
        write("| " + " | ".join([*map(str, cells), *[""] * (len(HEADINGS) - len(cells))]) + " |")
