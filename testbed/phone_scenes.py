"""Footage for both the runner and Python: lists of (grey frame, time)."""

import math
import tarfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

import faceaa_fast as fa
from faceaa_fast._base.images import as_gray
from faceaa_fast.demo.render import clip
from faceaa_fast.export.bundle import write_bundle
from faceaa_fast.liveness import LDA, LBPTop
from faceaa_fast.liveness.spoof import make_spoof_model
from faceaa_fast.recognition import Eigenfaces
from testbed.footage import looped

FPS = 25
SIZE = (256, 192)


def timed(frames):
    return [(frame, index / FPS) for index, frame in enumerate(frames)]


def rendered(portrait, seconds, **options):
    return [as_gray(frame) for frame, _ in clip(portrait, seconds, FPS, SIZE, **options)]


@dataclass(frozen=True)
class Scenes:
    enrolment: list
    owner: list
    takeover: list
    photo: list


@cache
def rendered_scenes():
    owner = rendered("collins", 4, seed=1)
    return Scenes(
        timed(rendered("collins", 1)),
        timed(owner),
        timed(owner[:35] + rendered("hopper", 5)),
        timed(rendered("collins", 5, live=False)),
    )


@cache
def real_scenes(data):
    """Two talkers of GRID. The photo is simulated: one frame, shaken, with sensor noise."""
    owner, stranger = (
        [frame.gray.copy() for frame in fa.read_frames(data / "grid" / name)]
        for name in ("t01/bbaf2n.mpg", "t04/lbbc2a.mpg")
    )
    random = np.random.default_rng(0)
    shakes = np.rint(4 * np.sin(np.arange(5 * FPS)[:, None] * [0.11, 0.17])).astype(int)
    photo = [np.roll(owner[0], shake, (0, 1)).clip(0, 252) for shake in shakes]
    return Scenes(
        timed(owner[:FPS]),
        timed(looped(owner[FPS:], 4 * FPS)),
        timed(owner[FPS:60] + list(looped(stranger, 5 * FPS))),
        timed([frame + random.integers(3, size=frame.shape, dtype=np.uint8) for frame in photo]),
    )


def write_y4m(path, footage, sideways=False):
    """Sideways frames need --rotation 90 --mirrored."""
    with path.open("wb") as file:
        for index, (frame, time) in enumerate(footage):
            plane = np.rot90(frame[:, ::-1]) if sideways else frame
            if not index:
                height, width = plane.shape
                file.write(f"YUV4MPEG2 W{width} H{height} F30:1 Cmono XCOLORRANGE=FULL\n".encode())
            file.write(f"FRAME XTIME={time!r}\n".encode() + plane.tobytes())
    return path


def write_color_y4m(path, colors, fps):
    height, width = colors[0].shape[:2]
    planes = (cv2.cvtColor(color, cv2.COLOR_BGR2YUV_I420) for color in colors)
    header = f"YUV4MPEG2 W{width} H{height} F{fps}:1\n".encode()
    path.write_bytes(header + b"".join(b"FRAME\n" + each.tobytes() for each in planes))
    return path


def enrolled(footage, features="builtin"):
    return fa.enroll(
        [fa.Frame(frame, time=time, source="camera") for frame, time in footage], features
    )


def watched(session, footage):
    """As `faceaa-run watch` prints them: it obeys next_frame_time, and stops at a lock."""
    lines, next_time = [], -math.inf
    for frame, time in footage:
        if time < next_time:
            continue
        decision = session.update(frame, time)
        next_time = decision.next_frame_time
        names = ("time", "state", "reason", "objection", "deadline", "evidence")
        line = {name: getattr(decision, name) for name in names}
        line["box"] = decision.face and list(decision.face.box)
        lines.append({name: value for name, value in line.items() if value is not None})
        if decision.reason:
            break
    return lines


def spoof_model(classifier, scenes):
    """Fitted to the very scenes that it will judge: it tests the plumbing, not the accuracy."""
    setting, sides = LBPTop(), []
    for footage in (scenes.owner, scenes.photo):
        tracker, frames = fa.FaceTracker(), [frame for frame, _ in footage]
        boxes = [tracker.update(frame, time).box for frame, time in footage]
        windows = [fa._core.lbp_crops(frames[i - 1 : i + 2], boxes[i]) for i in range(1, 99)]
        sides.append(np.vstack([setting.describe(window) for window in windows]))
    classifier.fit(np.vstack(sides), np.repeat([1, 0], len(sides[0])))
    scores = [classifier.decision_function(side) for side in sides]
    return make_spoof_model(classifier, setting, FPS, np.median(scores, 1).mean(), *scores)


def recogniser(kind, features, **settings):
    """Of the two portraits, as `faceaa train` would leave it."""
    from faceaa_fast.evaluation.extraction import Extraction, _finder, _vector, fingerprint

    find = _finder(features != "builtin", True, Extraction())

    def vectors(frames):
        found = ((frame, find(frame)) for frame in (fa.Frame(f, time=0) for f in frames))
        return np.array([_vector(features, *pair, {}) for pair in found if pair[1]], np.float32)

    people = {'Zoë "C"': "collins", "007": "hopper"}
    samples = [vectors(rendered(portrait, 4)[::10]) for portrait in people.values()]
    labels = np.repeat(list(people), list(map(len, samples)))
    model = kind(**settings).fit(np.vstack(samples), labels)
    model.metadata_ = {"features": features, "fingerprint": fingerprint(features)}
    return model, vectors


def write_full_bundle(folder):
    """With a recogniser, a spoof model and an owner."""
    scenes = rendered_scenes()
    model = recogniser(Eigenfaces, "holistic")[0]
    write_bundle(folder, model, spoof_model(LDA(), scenes), enrolled(scenes.enrolment))


def released_bundle(folder):
    """Unpacks a bundle of format 1, made from the demo portraits. Never write that again.

    It has every optional part, and `absent_seconds` of 7. To be small, its descriptor is that
    release's cut to 32 dimensions, and its recogniser's embedding network is a stand-in."""
    with tarfile.open(Path(__file__).parents[1] / "tests/stored/bundle-1.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder
