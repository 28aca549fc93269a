"""The tracker and the session at 720p and 30 fps, against one OpenCV scan of the same frames."""

import itertools
import resource
import time

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast.face.features import describer
from faceaa_fast.liveness import LDA
from faceaa_fast.liveness.lbp import LBPTop
from faceaa_fast.liveness.spoof import make_spoof_model
from testbed.footage import SHAPES, back_and_forth, gray_frames, renewed

RATE, ROUND_FRAMES = 30, 300
CLIPS = {"close-up": "clips/face/close-up-20s.mp4", "GRID": "grid/t04/lbbc2a.mpg"}
FIRST_FRAMES = {"close-up": 230, "GRID": 0}  # her eyes are shut before, so she shows no life


@pytest.fixture(params=itertools.product(CLIPS, SHAPES), ids="-".join)
def footage(request, shared_data):
    clip, shape = request.param
    return f"{clip}, {shape}", gray_frames(
        shared_data / CLIPS[clip], *SHAPES[shape], first=FIRST_FRAMES[clip]
    )


def opencv_scan(frames):
    cascade = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_alt.xml")
    some = frames[:: len(frames) // 5][:5]
    window = (min(frames[0].shape[:2]) // 4,) * 2
    return lambda: [cascade.detectMultiScale(f, 1.1, 3, minSize=window) for f in some]


def enrolled(frames, features="builtin"):
    return fa.enroll([fa.Frame(f, n / RATE, "clip") for n, f in enumerate(frames[:RATE])], features)


class Player:
    """Each call plays the next ten seconds, and keeps the time of each frame."""

    def __init__(self, update, frames):
        self.update, self.durations = update, []
        self.frames = enumerate(itertools.cycle(back_and_forth(frames, 2 * len(frames) - 2)))

    def __call__(self):
        for index, frame in itertools.islice(self.frames, ROUND_FRAMES):
            renewed(frame, index)
            start = time.perf_counter()
            self.last = self.update(frame, index / RATE)
            self.durations.append(time.perf_counter() - start)


def race(compare, record, name, update, frames, target):
    player = Player(update, frames)
    compare(name, player, "OpenCV scan", opencv_scan(frames), target, ROUND_FRAMES, 5)
    record(f"{name}: 99th centile", f"{np.percentile(player.durations, 99) * 1e3:.2f} ms")
    return player.last


def test_tracked_frame(compare, record, footage):
    label, frames = footage
    assert race(compare, record, f"Tracked frame, {label}", fa.FaceTracker().update, frames, 60)


def test_default_session(compare, record, footage):
    label, frames = footage
    update = fa.Session(enrolled(frames)).update
    assert race(compare, record, f"Session.update, {label}", update, frames, 25).state != "locked"


def test_session_with_an_lda_spoof_model(compare, record, footage):
    """The model is fitted to noise and its threshold passes everything: only its cost is real."""
    label, frames = footage
    setting = LBPTop(radii_t=(1, 2, 3, 4))
    noise = np.random.default_rng(0).random((700, 531))
    lda = LDA().fit(noise, np.arange(700) % 2)
    model = make_spoof_model(lda, setting, 25, -1e4, [0], [-2e4])
    update = fa.Session(enrolled(frames), spoof_model=model).update
    last = race(compare, record, f"Session.update with LDA, {label}", update, frames, 15)
    assert last.state != "locked"


@pytest.mark.parametrize(("features", "target"), [("dlib", 10), ("mobilefacenet", 5)])
def test_session_with_a_pretrained_network(compare, record, footage, features, target):
    label, frames = footage
    try:
        describer(features)
    except fa.InputError as error:
        pytest.skip(str(error))
    update = fa.Session(enrolled(frames, features)).update
    last = race(compare, record, f"Session.update with {features}, {label}", update, frames, target)
    assert last.state != "locked"


@pytest.mark.parametrize("size", [(320, 240), (1280, 720), (3840, 2160)], ids=str)
@pytest.mark.parametrize("clip", ["face/close-up-20s.mp4", "no-face/bottles.mp4"])
def test_other_sizes_and_no_face(compare, shared_data, clip, size):
    frames = gray_frames(shared_data / "clips" / clip, *size, limit=20)
    owner = enrolled(gray_frames(shared_data / CLIPS["close-up"], *SHAPES["landscape"]))
    session = fa.Session(owner, absent_seconds=1e4, first_life_seconds=1e4, life_seconds=1e4)
    name = f"Session.update, {size[0]}x{size[1]}, {clip.split('/')[0]}"
    player = Player(session.update, frames)
    compare(name, player, "OpenCV scan", opencv_scan(frames), 2, ROUND_FRAMES, 5, rounds=3)
    assert player.last.state != "locked"


@pytest.mark.parametrize("size", [(320, 240), (1280, 720), (3840, 2160)], ids=str)
def test_color_arrays(compare, shared_data, size):
    grays = gray_frames(shared_data / CLIPS["GRID"], *size, limit=RATE)
    frames = [cv2.cvtColor(gray, cv2.COLOR_GRAY2BGR) for gray in grays]
    player = Player(fa.Session(enrolled(frames), first_life_seconds=1e4).update, frames)
    name = f"Session.update, {size[0]}x{size[1]}, BGR"
    compare(name, player, "OpenCV scan", opencv_scan(frames), 2, ROUND_FRAMES, 5, rounds=2)
    assert player.last.state != "locked"


@pytest.mark.long
def test_a_million_frames(record, shared_data):
    frames = gray_frames(shared_data / CLIPS["GRID"], 320, 240)
    session, rounds, peaks = fa.Session(enrolled(frames)), [], []
    loop = back_and_forth(frames, 2 * len(frames) - 2)
    for first in range(0, 1_000_000, 100_000):
        start = time.process_time()
        for index in range(first, first + 100_000):
            decision = session.update(renewed(loop[index % len(loop)], index), index / RATE)
        rounds.append((time.process_time() - start) * 10)
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
    record(
        "A million frames",
        f"{rounds[0]:.0f} µs at first, {rounds[-1]:.0f} µs at last",
        f"peak memory grew {peaks[-1] - peaks[0]:.1f} MB",
    )
    assert decision.state == "owner"
    assert peaks[-1] - peaks[0] < 5
    assert rounds[-1] < 1.25 * rounds[0]
