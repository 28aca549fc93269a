"""The phone library on emulated aarch64, with and without sdot: what a frame costs, and its size.

It needs the tools of .ci/arm: FACEAA_TOOLS=~/.cache/faceaa-tools bench/run bench/test_arm.py
Instructions are counted by QEMU. They are no time: a phone's core runs from one to several a cycle.
"""

import json
import re
from itertools import islice
from pathlib import Path

import pytest

import faceaa_fast as fa
from faceaa_fast.embedders.catalogue import MOBILEFACENET, ON_ENGINE
from faceaa_fast.embedders.install import import_model
from faceaa_fast.export.bundle import write_bundle
from testbed.footage import filled
from testbed.phone_scenes import write_color_y4m
from testbed.phone_tools import (
    ARM_PROCESSORS,
    CROSS,
    NATIVE,
    attempt,
    built,
    emulator,
    program,
    run,
)

pytestmark = pytest.mark.long

FPS, FRAMES = 30, 60
MOST_BUNDLE_BYTES, MOST_LIBRARY_BYTES = 10e6, 600e3


@pytest.fixture(scope="module")
def counter(tmp_path_factory):
    plugin = tmp_path_factory.mktemp("plugin") / "count.so"
    release = int(re.search(r"version (\d+)", run(program("qemu-aarch64"), "--version"))[1])
    source = Path(__file__).with_name("count_instructions.c")
    version = f"-DPLUGIN_VERSION={1 if release < 9 else 2}"
    run(program("gcc"), "-O2", "-shared", "-fPIC", version, source, "-o", plugin)
    return plugin


@pytest.mark.parametrize("models", [(), ON_ENGINE], ids=["built in", "both pretrained models"])
def test_instructions_of_a_frame(models, counter, shared_data, record, tmp_path, monkeypatch):
    monkeypatch.setenv("FACEAA_MODELS", str(tmp_path / "models"))
    for name in models:
        import_model(name, shared_data.parent / "models" / name)
    clip = islice(fa.read_frames(shared_data / "clips" / "face" / "webcam.mp4"), FRAMES + 1)
    colors = [filled(frame.color, 1280, 720) for frame in clip]
    bundle, features = tmp_path / "bundle", MOBILEFACENET if models else "builtin"
    write_bundle(bundle, template=fa.enroll(colors[:1], features))
    videos = [write_color_y4m(tmp_path / f"{n}", colors[:n], FPS) for n in (1, len(colors))]
    expected = NATIVE.lines(bundle, "watch", videos[1], "--every-frame")
    assert len(expected) == FRAMES + 1 and not expected[-1].get("reason")

    title = " and ".join(models) or "built in"
    for processor in ARM_PROCESSORS:
        command = [*emulator(processor), "-plugin", counter, built("arm") / "faceaa-run", bundle]
        runs = [attempt(*command, "watch", video, "--every-frame") for video in videos]
        assert list(map(json.loads, runs[1].stdout.splitlines())) == expected
        start, whole = (int(re.search(r"(\d+) instructions", done.stderr)[1]) for done in runs)
        chosen = re.search(r"with (\w+)", runs[1].stderr)[1]
        record(
            f"aarch64, {chosen}, {title}, every frame of 720p at {FPS} fps",
            f"{(whole - start) / FRAMES / 1e6:.2f} million instructions a frame",
            f"{start / 1e6:.0f} million to open and take the first",
        )
    write_bundle(tmp_path / "app", features=features)
    size = sum(path.stat().st_size for path in (tmp_path / "app").iterdir())
    record(f"Bundle, {title}", f"{size / 1e6:.1f} MB", "target under 10 MB")
    assert size < MOST_BUNDLE_BYTES


def test_the_size_of_the_library(record, tmp_path):
    stripped = tmp_path / "library.so"
    run(program(CROSS + "strip"), built("arm") / "libfaceaa_runner.so", "-o", stripped)
    size = stripped.stat().st_size
    record("The aarch64 library, stripped", f"{size / 1e3:.0f} KB", "target under 600 KB")
    assert size < MOST_LIBRARY_BYTES
