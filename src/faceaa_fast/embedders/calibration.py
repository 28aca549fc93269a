"""Fits what turns a network's vectors into evidence: their mean, a cohort, and a line."""

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from faceaa_fast._base.errors import InputError, naming
from faceaa_fast._base.files import StrPath, write_atomically
from faceaa_fast._base.images import Pixels, as_gray
from faceaa_fast._base.progress import progress
from faceaa_fast._core import Describer, Face
from faceaa_fast.embedders import load
from faceaa_fast.embedders.catalogue import locate
from faceaa_fast.embedders.description import Calibration, Floats
from faceaa_fast.evaluation.metrics import equal_error
from faceaa_fast.face.tracker import find_face
from faceaa_fast.media import is_photo, read_frames
from faceaa_fast.media.paths import natural_key

MIN_PEOPLE = 20  # with two photos or more; fewer say too little about strangers
COHORT_SIZE = 1000  # with 400, too few members resemble a face of a kind that is rare among them
# The stranger whom a lock meets shares the owner's camera and room, and often their age and looks,
# so the line is fitted against only this share of each photo's strangers: the most alike. With
# dlib, about 1 in 3,000 pairs of LFW training people then reaches the lock rule's neutral evidence.
LOOK_ALIKE_SHARE = 0.05
# Past this the network or its description is wrong: raw pixels do about as well.
WORST_EQUAL_ERROR = 0.25
PHOTOS_A_PERSON = 4  # so that a few much-photographed people do not make most of the pairs
MAX_PHOTOS = 2000  # every photo is compared with every other, so this bounds the memory


@dataclass(frozen=True)
class Fit:
    calibration: Calibration
    people: int
    photos: int
    equal_error: float  # on the photos that were fitted, degraded copies included

    def __str__(self) -> str:
        return (
            f"{self.photos} photos of {self.people} people, with degraded copies: "
            f"equal error {self.equal_error:.1%}, even score {self.calibration.even_score:.3f}, "
            f"slope {self.calibration.slope:.1f}"
        )


def degraded(image: Pixels, face: Face, rng: np.random.Generator) -> Pixels:
    """The picture as a poor front camera might show it: unevenly lit, soft, noisy, often grey."""
    if rng.random() < 0.5:
        image = as_gray(image)
    x, y, side, _ = face.box
    angle = rng.uniform(0, 2 * np.pi)
    across = (np.arange(image.shape[1]) - x) / side - 0.5
    down = (np.arange(image.shape[0]) - y)[:, None] / side - 0.5
    towards_light = np.clip(across * np.cos(angle) + down * np.sin(angle), -0.6, 0.6)
    gain = np.exp(rng.uniform(-1.1, 0.4) + rng.uniform(0, 1.4) * towards_light).astype(np.float32)
    channels = (1,) * (image.ndim - 2)
    lit = image * gain.reshape(*gain.shape, *channels) + np.float32(rng.uniform(0, 20))
    soft = cv2.GaussianBlur(lit, (0, 0), side * rng.uniform(0.002, 0.014))
    noise = rng.standard_normal((*gain.shape, *channels), np.float32) * rng.uniform(0, 4)
    return np.clip(soft + noise, 0, 255).astype(np.uint8)


def describe_twice(
    describer: Describer, image: Pixels, face: Face, rng: np.random.Generator
) -> list[Floats]:
    """The vectors of a photo and of a degraded copy of it."""
    x, y, side, _ = face.box
    left, top = max(x - side, 0), max(y - side, 0)
    crop = image[top : y + 2 * side, left : x + 2 * side]  # degrading a whole photo is slow
    face = Face((x - left, y - top, side, side), face.landmarks - (left, top))
    return [
        describer.describe(as_gray(copy), face, copy if copy.ndim == 3 else None)
        for copy in (crop, degraded(crop, face, rng))
    ]


def pair_scores(vectors: Floats, people: NDArray[np.intp]) -> tuple[Floats, Floats, Floats]:
    """Genuine, stranger and look-alike scores, of each photo against both copies of the others."""
    scores = np.moveaxis(vectors @ vectors[:, 0].T, 1, 2)
    same = people[:, None] == people
    genuine, strangers = scores[same & ~np.eye(len(people), dtype=bool)], scores[~same]
    scores[same] = -1
    count = math.ceil(LOOK_ALIKE_SHARE * len(people))
    look_alikes = np.partition(scores, -count, axis=1)[:, -count:]
    return genuine.ravel(), strangers.ravel(), look_alikes.ravel()


def fit_line(genuine: Floats, impostor: Floats) -> tuple[float, float]:
    """The even score and the slope, by logistic regression with both classes weighed alike."""
    from sklearn.linear_model import LogisticRegression

    bins = np.linspace(-1, 1, 2001)
    shares = [np.histogram(s.clip(-1, 1), bins)[0] / len(s) for s in (impostor, genuine)]
    centres = (bins[1:] + bins[:-1]) / 2
    # Each class counts as 20,000 pairs, so the penalty matters only where the two never overlap.
    model = LogisticRegression(tol=1e-8, max_iter=1000).fit(
        np.tile(centres, 2)[:, None],
        np.repeat([0, 1], len(centres)),
        sample_weight=20_000 * np.concatenate(shares),
    )
    slope = float(model.coef_[0, 0])
    return -float(model.intercept_[0]) / slope, slope


def fit(people: list[str], copies: list[list[Floats]]) -> Fit:
    """Calibrates on each photo's person and its two vectors from `describe_twice`."""
    _, firsts, labels, counts = np.unique(
        people, return_index=True, return_inverse=True, return_counts=True
    )
    if (paired := int((counts > 1).sum())) < MIN_PEOPLE:
        raise InputError(
            f"{paired} people have a face in two photos or more; calibration needs {MIN_PEOPLE}"
        )
    vectors = np.array(copies)
    mean = vectors.mean(axis=(0, 1))
    vectors -= mean
    lengths = np.linalg.norm(vectors, axis=2, keepdims=True)
    if np.median(lengths) < 1e-3:
        raise InputError("the network gives every face the same vector; check its description")
    vectors /= lengths

    genuine, strangers, look_alikes = pair_scores(vectors, labels)
    error = equal_error(genuine, strangers).rate
    if error > WORST_EQUAL_ERROR or genuine.mean() <= look_alikes.mean():
        raise InputError(
            f"the network hardly tells these people apart ({error:.0%} equal error); "
            "check its description, and that each folder holds one person"
        )
    # One vector a person: the verifier takes a member's nearest neighbours for strangers.
    chosen = np.random.default_rng(0).permutation(firsts)[:COHORT_SIZE]
    cohort = vectors[chosen, np.arange(len(chosen)) % 2]
    calibration = Calibration(*fit_line(genuine, look_alikes), mean, cohort)
    return Fit(calibration, len(counts), len(labels), error)


def photos_in(folder: Path) -> dict[str, list[Path]]:
    """The first photos of each folder inside `folder`, by its name."""
    people = {}
    for person in sorted(folder.iterdir()):
        if person.is_dir() and not person.name.startswith("."):
            files = sorted(person.iterdir(), key=natural_key)
            photos = [path for path in files if is_photo(path) and not path.name.startswith(".")]
            people[person.name] = photos[:PHOTOS_A_PERSON]
    if not any(people.values()):
        raise InputError(f"{folder}: must hold a folder of photos for each person")
    return people


def fit_photos(describer: Describer, photos: dict[str, list[Path]], source: Path) -> Fit:
    """Calibrates an uncalibrated describer on each person's photos."""
    # People with a single photo make no genuine pair, so they come last.
    ordered = sorted(photos, key=lambda person: len(photos[person]) < 2)
    chosen = [(person, path) for person in ordered for path in photos[person]][:MAX_PHOTOS]
    rng = np.random.default_rng(0)
    people, copies = [], []
    for person, path in progress(chosen, "calibrating", unit="photo"):
        frame = next(read_frames(path))
        if face := find_face(frame.gray):
            people.append(person)
            image = frame.color if describer.wants_colour else frame.gray
            copies.append(describe_twice(describer, image, face, rng))
    with naming(source):
        return fit(people, copies)


def calibrate(name_or_path: StrPath, folder: StrPath) -> Fit:
    """Fits a model on a folder of people, and stores the result beside its network."""
    location, folder = locate(name_or_path), Path(folder).expanduser()
    describer = load(location.name, calibrated=False)
    stamp = location.stamp(location.description(), location.read_network()[1])
    result = fit_photos(describer, photos_in(folder), folder)
    write_atomically(location.calibration_file, result.calibration.to_bytes(stamp))
    return result
