"""Each command on an input and on ten times as much: its time, its peak memory and its floor.

The footage is the GRID clips, looped. The "attacks" are blurred copies, which only give the spoof
commands work to do."""

import shutil
import subprocess
import sys
from functools import partial

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from bench.clock import seconds
from bench.test_watch import PRELUDE
from faceaa_fast.liveness import SVM
from faceaa_fast.liveness.lbp import LBPTop
from faceaa_fast.liveness.spoof import make_spoof_model
from faceaa_fast.media import write_video
from testbed.footage import looped

RATE, SHORT_FRAMES = 25, 75
PROGRAM = "from faceaa_fast.cli import main; sys.exit(main(sys.argv[1:]))"
STUDY = "--jobs 1 --no-cache"
# A floor imports the libraries that are named first, and decodes the files that match the pattern.
FLOOR = """
import glob, av, numpy
list(map(__import__, sys.argv[1].split(",")))
for path in glob.glob(sys.argv[2], recursive=True):
    with av.open(path) as container:
        for frame in container.decode(video=0): pass
"""
VIDEO, FITTING, PLOTTING = "people/0/1/task.mp4", "sklearn.svm", "sklearn.svm,matplotlib.figure"
COMMANDS = {
    "enroll, a video": (f"enroll {VIDEO} -o video.faceaa", f"av {VIDEO}"),
    "enroll, photos": ("enroll photos -o photos.faceaa", "av photos/*"),
    "watch": (f"watch me.faceaa {VIDEO}", f"av {VIDEO}"),
    "detect": (f"detect {VIDEO}", f"av {VIDEO}"),
    "train": (
        f"train people --method fisherfaces -o people.model {STUDY}",
        f"{FITTING} people/**/enroll.mp4",
    ),
    "evaluate": (f"evaluate people -o results {STUDY}", f"{PLOTTING} people/**/*.mp4"),
    "spoof train": (f"spoof train spoof -o spoof.model {STUDY}", f"{FITTING} spoof/**/*.mp4"),
    "spoof evaluate": (
        f"spoof evaluate spoof -o spoof-results {STUDY}",
        f"{PLOTTING} spoof/**/*.mp4",
    ),
    "export": ("export --spoof-model svm.model -o bundle", "skl2onnx,onnxruntime nothing"),
}

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads memory from /proc")


def save(path, frames, count):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_video(path, looped(frames, count), RATE)


def fill(folder, clips, times):
    count = SHORT_FRAMES * times
    for person, frames in enumerate(clips):
        save(folder / f"people/{person}/1/enroll.mp4", frames[:25], count)
        save(folder / f"people/{person}/1/task.mp4", frames[25:], count)
        save(folder / f"spoof/live/p{person}/a.mp4", frames, count)
        blurred = [cv2.GaussianBlur(frame, (0, 0), 2) for frame in frames]
        save(folder / f"spoof/attack/p{person}/print/a.mp4", blurred, count)
    (folder / "photos").mkdir()
    for number, frame in enumerate(clips[0][: 5 * times]):
        cv2.imwrite(str(folder / f"photos/{number}.jpg"), frame)
    fa.enroll(clips[0][:5]).save(folder / "me.faceaa")
    noise = np.random.default_rng(0).random((500 * times, 177))
    svm = SVM().fit(noise, np.arange(len(noise)) % 2)
    fa.save_model(make_spoof_model(svm, LBPTop(), RATE, 0, [1], [-1]), folder / "svm.model")
    return folder


@pytest.fixture(scope="module")
def folders(shared_data, tmp_path_factory):
    paths = sorted(shared_data.glob("grid/*/*.mpg"))[:3]
    clips = [[frame.color for frame in fa.read_frames(path)] for path in paths]
    return [fill(tmp_path_factory.mktemp("input"), clips, times) for times in (1, 10)]


def cost(program, command, folder):
    runs = []
    words = [sys.executable, "-c", PRELUDE + program, *command.split()]
    run = partial(subprocess.run, words, cwd=folder, capture_output=True, text=True)
    spent = seconds(lambda: runs.append(run()))
    assert runs[0].returncode == 0, runs[0].stderr
    return spent, int(runs[0].stdout.split()[-1]) / 1024


@pytest.mark.parametrize("name", COMMANDS)
def test_ten_times_the_input(record, folders, name, tmp_path):
    command, floor = COMMANDS[name]
    cost(PROGRAM, command, shutil.copytree(folders[0], tmp_path / "copy"))  # compiles its imports
    (spent, peak), (more, higher_peak) = (cost(PROGRAM, command, f) for f in folders)
    least = cost(FLOOR, floor, folders[1])[0]
    record(
        f"faceaa {name}: usual input; ten times as much",
        f"{spent:.2f} s, {peak:.0f} MB; {more:.2f} s, {higher_peak:.0f} MB",
        f"floor of the second: {least:.2f} s",
        f"{least / more:.2f}x",
    )
    assert more < 11 * spent
    assert higher_peak < 2 * peak
