"""Fits what turns a network's vectors into evidence: their whitening, a cohort, and a line."""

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
AXES = 64  # more gave nothing on the "canada" set and ORL
PEOPLE_FOR_AXES = 200  # half of them give the axes, and the rest the line
OWNERS_UNDER_EDGE = 0.05
# One stranger in 10,000 lies this many deviations above their mean.
STRANGER_DEVIATIONS = 3.7
# The stranger whom a lock meets shares the owner's camera and room, and often their age. Against
# LFW's strangers, that of the "canada" set's lies this many deviations higher with mobilefacenet.
SAME_ROOM_DEVIATIONS = 1.3
# The lock doubts evidence within 1 of neutral, and finds 3 ample. At this slope they are a third of
# a deviation of owners' scores, and a whole one.
EVIDENCE_PER_DEVIATION = 3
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


def degraded(
    image: Pixels, face: Face, rng: np.random.Generator, grain: np.random.Generator
) -> Pixels:
    """The picture as a poor front camera might show it: unevenly lit, soft, noisy, often grey.

    `rng` chooses the light and the camera, which people may share. Nobody shares the `grain`."""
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
    noise = grain.standard_normal((*gain.shape, *channels), np.float32) * rng.uniform(0, 4)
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
        for copy in (crop, degraded(crop, face, rng, rng))
    ]


def pair_scores(vectors: Floats, people: NDArray[np.intp]) -> tuple[Floats, Floats]:
    """Genuine and stranger scores, of each photo against both copies of the others."""
    scores = np.moveaxis(vectors @ vectors[:, 0].T, 1, 2)
    same = people[:, None] == people
    return scores[same & ~np.eye(len(people), dtype=bool)].ravel(), scores[~same].ravel()


def common_axes(centred: Floats) -> Floats:
    """The axes along which people's vectors spread most, each as long as evens that spread out."""
    _, spreads, axes = np.linalg.svd(centred, full_matrices=False)
    count = min(AXES, len(axes) // 2)
    # Adding the usual variance keeps chance differences between the axes from being evened out.
    variances = spreads**2 + np.mean(spreads[: 2 * count] ** 2)
    kept = np.sqrt(variances[count] / variances[:count])
    return axes[:count] * np.sqrt(1 - kept)[:, None]


def whitened(vectors: Floats, mean: Floats, axes: Floats) -> Floats:
    """What the core makes of a network's unit outputs."""
    centred = vectors - mean
    centred -= centred @ axes.T @ axes
    return centred / np.linalg.norm(centred, axis=-1, keepdims=True)


def edge_of(strangers: Floats, deviations: float = STRANGER_DEVIATIONS) -> float:
    """The score this far above the strangers' mean. Fisher's transform makes cosines normal."""
    normal = np.arctanh(strangers.clip(-0.999, 0.999))
    return float(np.tanh(normal.mean() + deviations * normal.std()))


def line_between(owners: Floats, stranger_edge: float) -> tuple[float, float]:
    """The even score and the slope, from owners' scores on other days and the most that a
    stranger scores. The lock verifies from midway between the two, and never under that edge."""
    slope = EVIDENCE_PER_DEVIATION / max(float(owners.std()), 0.02)
    midway = (float(np.quantile(owners, OWNERS_UNDER_EDGE)) + stranger_edge) / 2
    return min(max(midway, stranger_edge) - 1 / slope, 1), slope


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
    if np.median(np.linalg.norm(vectors - mean, axis=2)) < 1e-3:
        raise InputError("the network gives every face the same vector; check its description")
    for_axes = (np.argsort(np.argsort(-counts))[labels] % 2 == 0) & (len(counts) >= PEOPLE_FOR_AXES)
    axes = np.zeros((0, len(mean)), np.float32)
    if for_axes.any():
        axes = common_axes(np.vstack(vectors[for_axes]) - mean)
    vectors = whitened(vectors, mean, axes)

    genuine, strangers = pair_scores(vectors[~for_axes], labels[~for_axes])
    error = equal_error(genuine, strangers).rate
    if error > WORST_EQUAL_ERROR:
        raise InputError(
            f"the network hardly tells these people apart ({error:.0%} equal error); "
            "check its description, and that each folder holds one person"
        )
    # One vector a person: the verifier takes a member's nearest neighbours for strangers.
    chosen = np.random.default_rng(0).permutation(firsts)[:COHORT_SIZE]
    cohort = vectors[chosen, np.arange(len(chosen)) % 2]
    edge = edge_of(strangers, STRANGER_DEVIATIONS + SAME_ROOM_DEVIATIONS)
    calibration = Calibration(*line_between(genuine, edge), mean, cohort, axes)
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
            image = frame.color if describer.wants_color else frame.gray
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
