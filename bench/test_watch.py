"""`faceaa watch` as a process: against decoding alone, its start-up, and its memory.

The clip is real footage rescaled to 720p and looped. FACEAA_BENCH_MINUTES=60 gives the full hour.
"""

import math
import os
import subprocess
import sys
from itertools import islice

import av
import numpy as np
import pytest

import faceaa_fast as fa
from bench.clock import goal, seconds
from faceaa_fast.media import write_video
from testbed.footage import back_and_forth, filled, noisy

RATE = 30
LOOP_FRAMES = 300
FILE_LOOPS = 7  # a frame that comes again within a minute is taken for a dead camera
FIRST_FRAME = 220  # a blink comes soon after, without which the session would lock
# Both sides get one core, and so one decoder thread. Each prints its peak memory in kB.
PRELUDE = """
import atexit, os, sys
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
atexit.register(lambda: print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]))
"""
WATCH = "from faceaa_fast.cli import main; sys.exit(main(['watch', *sys.argv[1:]]))"
DECODE = """
import av
with av.open(sys.argv[1]) as container:
    for frame in container.decode(video=0): pass
"""

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads memory from /proc")


def peak_megabytes(program, *words):
    command = [sys.executable, "-c", PRELUDE + program, *words]
    return int(subprocess.run(command, capture_output=True, check=True).stdout.split()[-1]) / 1024


@pytest.fixture(scope="module")
def images(shared_data):
    clip = fa.read_frames(shared_data / "clips/face/close-up-20s.mp4")
    frames = islice(clip, FIRST_FRAME, FIRST_FRAME + LOOP_FRAMES // 2 + 1)
    return back_and_forth([filled(frame.color, 1280, 720) for frame in frames], LOOP_FRAMES)


@pytest.fixture(scope="module")
def folder(images, tmp_path_factory):
    folder = tmp_path_factory.mktemp("watch")
    fa.enroll(images[:RATE]).save(folder / "me.faceaa")
    write_video(folder / "one.mp4", images[:1], RATE)
    return folder


@pytest.fixture(scope="module")
def loop(images, folder):
    unique = (noisy(images[n % LOOP_FRAMES], n) for n in range(FILE_LOOPS * LOOP_FRAMES))
    write_video(folder / "loop.mp4", unique, RATE)
    return folder / "loop.mp4"


def looped(video, loops):
    path = video.with_name(f"{loops}.mkv")  # an MP4's index would grow with its length
    with av.open(video) as source, av.open(path, "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        length = source.streams.video[0].duration
        for loop in range(loops):
            source.seek(0)
            for packet in source.demux(video=0):
                if packet.size:
                    packet.pts, packet.dts = packet.pts + loop * length, packet.dts + loop * length
                    packet.stream = stream
                    target.mux(packet)
    return path


@pytest.mark.long
def test_against_decoding_alone(compare, folder, loop):
    clip = looped(loop, 1)
    compare(
        "faceaa watch, 70 s of 720p, start-up included",
        lambda: peak_megabytes(WATCH, folder / "me.faceaa", clip),
        "decoding alone",
        lambda: peak_megabytes(DECODE, clip),
        target=0.77,  # within 1.3 times
        items=FILE_LOOPS * LOOP_FRAMES,
        rounds=3,
    )


def test_start_up(record, folder):
    def watch():
        done = subprocess.run(
            [*command, folder / "me.faceaa", folder / "one.mp4"], capture_output=True
        )
        assert done.stdout

    command = [sys.executable, "-m", "faceaa_fast", "watch"]
    imports = [sys.executable, "-c", "import av, numpy"]
    rounds = [(seconds(watch), seconds(lambda: subprocess.run(imports))) for _ in range(5)]
    median, floor = np.median(rounds, axis=0)
    record(
        "faceaa watch, start to exit on one frame",
        f"{median:.2f} s",
        f"importing NumPy and PyAV: {floor:.2f} s",
        f"{floor / median:.2f}x",
        goal("0.5 s", median < 0.5),
    )
    assert median < 0.5


@pytest.mark.long
def test_memory_is_flat(record, folder, loop):
    minutes = int(os.environ.get("FACEAA_BENCH_MINUTES", 3))
    short, long = (
        peak_megabytes(WATCH, folder / "me.faceaa", looped(loop, loops))
        for loops in (1, math.ceil(6 * minutes / FILE_LOOPS))
    )
    record(
        f"faceaa watch, peak memory over {minutes} min of 720p",
        f"{long:.0f} MB",
        f"over 70 s: {short:.0f} MB",
        "",
        goal("200 MB", long < 200),
    )
    assert long < min(200, short + 5)
