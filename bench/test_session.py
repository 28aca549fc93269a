"""The tracker and the session at 720p and 30 fps, against one OpenCV scan of the same frames."""

import itertools
import resource
import time

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from bench.clock import goal
from faceaa_fast.embedders.install import import_model
from faceaa_fast.liveness import LDA
from faceaa_fast.liveness.lbp import LBPTop
from faceaa_fast.liveness.spoof import make_spoof_model
from testbed.footage import SHAPES, back_and_forth, clip_frames, gray_frames, noisy, renewed
from testbed.stand_ins import dlib_source

RATE, ROUND_FRAMES, SCANNED_FRAMES = 30, 300, 5
# OpenCV's scan takes half as long on GRID's plain backdrop as on the others.
CLIPS = {
    "close-up": "clips/face/close-up-20s.mp4",
    "webcam": "clips/face/webcam.mp4",
    "GRID": "grid/t04/lbbc2a.mpg",
}
FIRST_FRAMES = {"close-up": 230}  # her eyes are shut before, so she shows no life
HD, UHD = SHAPES["landscape"], (3840, 2160)
PATIENT = {"absent_seconds": 1e4, "first_life_seconds": 1e4, "life_seconds": 1e4}

each_clip = pytest.mark.parametrize("clip", CLIPS)


@pytest.fixture
def footage(shared_data):
    def frames(clip, size=HD, color=False):
        limit = 12 if size == UHD else 50
        return clip_frames(
            shared_data / CLIPS[clip], *size, limit, FIRST_FRAMES.get(clip, 0), color
        )

    return frames


def opencv_scan(frames):
    cascade = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_alt.xml")
    some = [fa.Frame(f).gray for f in frames[:: len(frames) // SCANNED_FRAMES][:SCANNED_FRAMES]]
    window = (min(frames[0].shape[:2]) // 4,) * 2
    return lambda: [cascade.detectMultiScale(f, 1.1, 3, minSize=window) for f in some]


def enrolled(frames, features="builtin"):
    return fa.enroll([fa.Frame(f, n / RATE, "clip") for n, f in enumerate(frames[:RATE])], features)


def session_for(frames, features="builtin", **settings):
    """A short loop may hold no blink. The check then never rests, which is its dearest case."""
    return fa.Session(enrolled(frames, features), first_life_seconds=1e4, **settings)


class Player:
    """Each call plays the next ten seconds, and keeps the time of each frame."""

    def __init__(self, update, frames, renew=renewed):
        self.update, self.renew, self.durations = update, renew, []
        self.frames = enumerate(itertools.cycle(back_and_forth(frames, 2 * len(frames) - 2)))

    def __call__(self):
        self.centile_ms = None
        for index, frame in itertools.islice(self.frames, ROUND_FRAMES):
            self.renew(frame, index)
            start = time.thread_time()
            self.last = self.update(frame, index / RATE)
            self.durations.append(time.thread_time() - start)
        # A locked session does no work, so its time must not reach the table.
        assert self.last and getattr(self.last, "state", None) != "locked"
        self.centile_ms = np.percentile(self.durations, 99) * 1e3

    def timed(self):
        """Leaves out the making of each frame."""
        self()
        return sum(self.durations[-ROUND_FRAMES:])


@pytest.fixture
def race(compare, record):
    def run(name, update, frames, target, slowest_ms=None, **options):
        player, peer = Player(update, frames, **options), opencv_scan(frames)
        try:
            compare(name, player, "OpenCV scan", peer, target, ROUND_FRAMES, SCANNED_FRAMES, 5)
        finally:
            if slowest_ms and (centile := player.centile_ms):
                limit = goal(f"{slowest_ms} ms", centile < slowest_ms)
                record("its 99th centile", f"{centile:.2f} ms", "", "", limit)
        assert not slowest_ms or centile < slowest_ms
        return player.last

    return run


@each_clip
def test_tracked_frame(race, footage, clip):
    race(f"Tracked frame, 720p, {clip}", fa.FaceTracker().update, footage(clip), 60)


@each_clip
@pytest.mark.parametrize(("kind", "target"), [("grey", 70), ("BGR", 60)])
def test_default_session(race, footage, clip, kind, target):
    frames = footage(clip, color=kind == "BGR")
    race(f"Session.update, 720p {kind}, {clip}", session_for(frames).update, frames, target, 2)


@each_clip
def test_both_pretrained_models(race, footage, clip, pretrained):
    frames = footage(clip, color=True)
    update = session_for(frames, "mobilefacenet").update
    last = race(f"Session.update, 720p BGR, both models, {clip}", update, frames, 25, 10)
    assert "screen" in last.checked


@pytest.mark.parametrize(
    ("size", "kind", "target"),
    [((720, 1280), "grey", 50), ((320, 240), "grey", 50), (UHD, "grey", 30), (UHD, "BGR", 30)],
    ids=str,
)
def test_other_sizes(race, footage, size, kind, target):
    frames = footage("close-up", size, kind == "BGR")
    name = f"Session.update, {size[0]}x{size[1]} {kind}, close-up"
    race(name, session_for(frames).update, frames, target)


LAYOUTS = {
    "BGRA": lambda frame: cv2.cvtColor(frame, cv2.COLOR_BGR2BGRA),
    "a reversed view of RGB": lambda frame: frame[..., ::-1].copy()[..., ::-1],
    "a mirrored view": lambda frame: frame[:, ::-1],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_arrays_that_have_to_be_copied(race, footage, layout):
    frames = [LAYOUTS[layout](frame) for frame in footage("close-up", color=True)[:10]]
    race(f"Session.update, 720p, {layout}, close-up", session_for(frames).update, frames, 15)


def test_eight_owners(race, footage):
    frames = footage("close-up")
    session = fa.Session([enrolled(frames)] * 8, **PATIENT)
    race("Session.update, 720p grey, eight owners, close-up", session.update, frames, 60)


def test_session_with_an_lda_spoof_model(race, footage):
    """The model is fitted to noise and its threshold passes everything: only its cost is real."""
    frames, setting = footage("close-up"), LBPTop(radii_t=(1, 2, 3, 4))
    noise = np.random.default_rng(0).random((700, 531))
    lda = LDA().fit(noise, np.arange(700) % 2)
    model = make_spoof_model(lda, setting, 25, -1e4, [0], [-2e4])
    update = session_for(frames, spoof_model=model).update
    race("Session.update, 720p grey, with LDA, close-up", update, frames, 15)


def test_session_with_dlib(race, footage, tmp_path, monkeypatch):
    monkeypatch.setenv("FACEAA_MODELS", str(tmp_path))
    import_model("dlib", dlib_source())
    frames = footage("close-up")
    race(
        "Session.update, 720p grey, dlib, close-up", session_for(frames, "dlib").update, frames, 10
    )


def test_a_moving_scene_with_no_face(race, footage, shared_data):
    frames = gray_frames(shared_data / "clips/no-face/room.mp4", *HD, 50)
    session = fa.Session(enrolled(footage("GRID")), **PATIENT)
    race("Session.update, 720p grey, no face, moving", session.update, frames, 10)


def test_an_empty_still_room(race, record, footage, shared_data):
    """One real frame, with simulated sensor noise. The first ten seconds are not timed."""

    def renew(frame, index):
        frame[15, :4] = np.frombuffer(np.uint32(index).tobytes(), np.uint8) % 16 + 100
        frame[15, 4:8] = np.frombuffer(np.uint32(index).tobytes(), np.uint8) // 16 + 100

    def update(frame, moment):
        clock[0] = moment
        return session.update(frame, moment)

    room = gray_frames(shared_data / "clips/no-face/room.mp4", *HD, 1)[0]
    owner, clock = footage("close-up"), [0]
    session, frames = fa.Session(enrolled(owner), **PATIENT), [noisy(room, n) for n in range(20)]
    try:
        race("Session.update, 720p grey, an empty, still room", update, frames, 100, renew=renew)
    finally:
        waits = ((n / RATE, frame) for n, frame in enumerate(owner, 1))
        waited = next(t for t, f in waits if session.update(f, clock[0] + t).face)
        limit = goal("0.3 s", waited <= 0.3)
        record("a face that then appears is found in", f"{waited:.2f} s", "", "", limit)
    assert waited <= 0.3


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
