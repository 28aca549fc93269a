"""The people whom the benchmarks report on. No bundled model was trained on them."""

import csv
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

import faceaa_fast as fa
from faceaa_fast.face.tracker import find_face

ENROLLED_PHOTOS = 5


@dataclass
class Person:
    enrolled: list[Path]
    probes: list[Path]  # other photos, never copies of the enrolled ones


def lfw_people(data):
    names = sorted((data / "lfw-a-validation.txt").read_text().split())
    return [sorted((data / "lfw-a" / name).glob("*.jpg")) for name in names]


def caltech_people(data):
    """Those with enough photos to enrol, and the rest."""
    people = [sorted(folder.glob("*.jpg")) for folder in sorted((data / "caltech").iterdir())]
    return [p for p in people if len(p) >= 15], [p for p in people if len(p) < 15]


def london_people(data):
    """Each person's row of the makers' table, with their neutral and their smiling photo."""
    folder = data / "face-lab"
    with (folder / "london-people.csv").open() as file:
        return [
            (
                person,
                [
                    next((folder / f"london-{look}").glob(f"{person['face_id']}_*"))
                    for look in ("neutral", "smiling")
                ],
            )
            for person in csv.DictReader(file)
        ]


def london(data):
    """102 people in one studio: a neutral photo to enrol, a smiling one to probe."""
    pairs = sorted(photos for _, photos in london_people(data))
    return [Person([neutral], [smiling]) for neutral, smiling in pairs]


def caltech(data):
    """In varied rooms and light."""
    return [Person(p[:ENROLLED_PHOTOS], p[ENROLLED_PHOTOS:]) for p in caltech_people(data)[0]]


def lfw(data):
    """One photo to enrol, and the rest from other days."""
    return [Person(photos[:1], photos[1:]) for photos in lfw_people(data) if photos[1:]]


def gray_and_box(path):
    gray = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    face = find_face(gray)
    return gray, face and face.box


def clip_halves(path, features="builtin", **settings):
    """The template of a clip's first second, and its other frames with their rate."""
    frames = list(fa.read_frames(path))
    rate = 1 / np.median(np.diff([frame.time for frame in frames]))
    template = fa.enroll([frame for frame in frames if frame.time < 1], features, **settings)
    return template, [frame for frame in frames if frame.time >= 1], rate


def play(session, frames, rate, start=0.0):
    """The decisions on these frames, up to the lock."""
    decisions = []
    for index, frame in enumerate(frames):
        decisions.append(session.update(frame, start + index / rate))
        if decisions[-1].state == "locked":
            break
    return decisions
