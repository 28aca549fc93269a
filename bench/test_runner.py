"""The C runner against Session.update, on the same rendered frames. It needs CMake and Ninja."""

import re
import time

import pytest

import faceaa_fast as fa
from bench.clock import goal
from faceaa_fast._base.images import as_gray
from faceaa_fast.demo.render import clip
from faceaa_fast.export.bundle import write_bundle
from testbed.phone_scenes import enrolled, write_y4m
from testbed.phone_tools import NATIVE

ROUNDS = 5


@pytest.mark.parametrize("size", [(640, 480), (1280, 720)], ids=str)
def test_the_runner_is_no_slower_than_a_session(size, record, tmp_path):
    footage = [(as_gray(frame), moment) for frame, moment in clip(seconds=6, size=size)]
    owner = enrolled(footage[:30])
    write_bundle(tmp_path / "bundle", template=owner)
    video = write_y4m(tmp_path / "video", footage)

    def runner_seconds():
        done = NATIVE.attempt(tmp_path / "bundle", "watch", video, "--every-frame")
        assert done.returncode == 0, done.stderr
        return float(re.search(r"in ([\d.]+) s", done.stderr)[1])

    def session_seconds():
        session, total, camera = fa.Session(owner), 0, footage[0][0].copy()
        for frame, moment in footage:
            camera[:] = frame  # as fresh in the cache as a frame that the driver has just read
            start = time.perf_counter()
            session.update(camera, moment)
            total += time.perf_counter() - start
        return total

    rounds = [(runner_seconds(), session_seconds()) for _ in range(ROUNDS)]
    ours, peer = (min(side) / len(footage) for side in zip(*rounds, strict=True))
    record(
        f"C runner, {size[0]}x{size[1]}, rendered",
        f"{ours * 1e6:.0f} µs ({1 / ours:,.0f}/s)",
        f"Session.update: {peer * 1e6:.0f} µs",
        f"{peer / ours:.2f}x",
        goal("1x", ours <= peer),
    )
    assert ours <= peer
