"""Single-photo accuracy of a feature kind on people whom no bundled model was trained on.

    python -m bench.accuracy DATA [--features NAME] [--only lfw caltech lightings groups]

Scores are plain dot products of `describe` vectors; an enrolled person is the mean of theirs.
Error rates leave out the photos with no face, which are counted beside them; rank-1 counts those
as wrong. The lightings are simulated.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

import faceaa_fast as fa
from faceaa_fast._core import VERIFYING_EVIDENCE
from faceaa_fast.evaluation.metrics import equal_error, error_rates, ranks, threshold_at_far
from faceaa_fast.face.tracker import find_face
from faceaa_fast.verifier import Verifier
from testbed.lighting import LIGHTINGS
from testbed.people import ENROLLED_PHOTOS, caltech_people, lfw_people, london_people

GALLERY_PEOPLE = 50


class Vectors:
    """One of our feature kinds."""

    def __init__(self, features):
        self.name = features

    def describe(self, image):
        return fa.describe(image, self.name)

    def enrol(self, people):
        means = np.array([np.mean(vectors, axis=0) for vectors in people])
        means /= np.linalg.norm(means, axis=1, keepdims=True)
        return lambda vector: means @ vector


class LBPH:
    """OpenCV's recogniser with its defaults, on the largest box of the plain Haar scan."""

    name = "Haar + LBPH"

    def __init__(self):
        self.detector = fa.HaarDetector()

    def describe(self, image):
        gray = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if image.ndim == 3 else image
        boxes = self.detector.detect(gray)
        return fa.equalized_crop(gray, max(boxes, key=lambda b: b[2]), 128) if len(boxes) else None

    def enrol(self, people):
        model = cv2.face.LBPHFaceRecognizer_create()
        labels = np.repeat(range(len(people)), [len(crops) for crops in people])
        model.train([crop for crops in people for crop in crops], labels)

        def scores(crop):
            collector = cv2.face.StandardCollector_create()
            model.predict_collect(crop, collector)
            nearest = np.full(len(people), np.inf)
            np.minimum.at(nearest, labels, [distance for _, distance in collector.getResults()])
            return -nearest

        return scores


def read(path):
    return cv2.imread(str(path), cv2.IMREAD_ANYCOLOR)


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(title, *cells):
    print(f"\n{title}\n")
    row(*cells)
    row(*["---"] * len(cells))


def described(method, images, people):
    """The descriptions of the images that have a face, and whose they are."""
    results = zip(map(method.describe, images), people, strict=True)
    found = [(result, person) for result, person in results if result is not None]
    return [result for result, _ in found], np.array([person for _, person in found])


def flattened(people):
    """All the photos, and the number of each one's person."""
    paths = [path for photos in people for path in photos]
    return paths, np.repeat(range(len(people)), [len(photos) for photos in people])


def enrolled(method, people):
    """A function from a description to its score against each of these people."""
    return method.enrol([described(method, map(read, photos), photos)[0] for photos in people])


def report_verification(title, genuine, impostor, missing, photos):
    rate, threshold = equal_error(genuine, impostor)
    heading(title, "measure", "value")
    row("no face", f"{missing} of {photos} photos")
    row("equal error", f"{rate:.2%}")
    row("owners rejected there", f"{(genuine < threshold).sum()} of {genuine.size}")
    row("strangers accepted there", f"{(impostor >= threshold).sum()} of {impostor.size}")
    for far in (0.01, 0.002):
        misses = genuine < threshold_at_far(impostor, far)
        row(f"owners rejected at {far:.1%} false accepts", f"{misses.sum()} ({misses.mean():.1%})")


def lfw(data, method):
    paths, people = flattened([photos[:6] for photos in lfw_people(data)])
    vectors, people = described(method, map(read, paths), people)
    first, second = np.triu_indices(len(people), 1)
    scores = np.inner(vectors, vectors)[first, second]
    same = people[first] == people[second]
    missing = len(paths) - len(people)
    report_verification("LFW pairs", scores[same], scores[~same], missing, len(paths))


def caltech(data, method):
    owners, others = caltech_people(data)
    score = enrolled(method, [photos[:ENROLLED_PHOTOS] for photos in owners])
    paths, people = flattened([photos[ENROLLED_PHOTOS:] for photos in owners] + others)
    probes, people = described(method, map(read, paths), people)
    scores = np.array([score(probe) for probe in probes])
    same = people[:, None] == np.arange(len(owners))
    missing = len(paths) - len(people)
    report_verification("Caltech, enrolled on 5", scores[same], scores[~same], missing, len(paths))


def report_lightings(title, methods, people, enrolled_count):
    scorers = [enrolled(m, [photos[:enrolled_count] for photos in people]) for m in methods]
    paths, truth = flattened([photos[enrolled_count:][:10] for photos in people])
    images = [read(path) for path in paths]
    faces = [find_face(image) for image in images]
    heading(
        f"Simulated lightings on {title}: {len(people)} people enrolled on {enrolled_count}, "
        f"{len(paths)} probes, of which {faces.count(None)} have no face to light",
        *("lighting", "method", "face found", "equal error", "rank-1"),
    )
    for name, light in {"normal": lambda image, box, rng: image, **LIGHTINGS}.items():
        rng = np.random.default_rng(0)
        lit = [light(i, face.box, rng) for i, face in zip(images, faces, strict=True) if face]
        for method, score in zip(methods, scorers, strict=True):
            probes, whose = described(method, lit, truth[[face is not None for face in faces]])
            if not probes:
                row(name, method.name, "0%", "-", "0%")
                continue
            scores = np.array([score(probe) for probe in probes])
            same = whose[:, None] == np.arange(len(people))
            row(
                *(name, method.name, f"{len(probes) / len(paths):.1%}"),
                f"{equal_error(scores[same], scores[~same]).rate:.1%}",
                f"{(ranks(scores, whose) == 1).sum() / len(paths):.1%}",
            )


def lightings(data, method):
    methods = [method, LBPH()] if hasattr(cv2, "face") else [method]
    if len(methods) == 1:
        print("\nLBPH is left out: it needs opencv-contrib-python-headless.")
    most_photographed = sorted(lfw_people(data), key=len, reverse=True)[:GALLERY_PEOPLE]
    report_lightings("LFW", methods, most_photographed, ENROLLED_PHOTOS)
    report_lightings("Caltech", methods, caltech_people(data)[0], ENROLLED_PHOTOS)
    london = [photos for _, photos in london_people(data)[:GALLERY_PEOPLE]]
    report_lightings("the London Set", methods, london, 1)


def groups(data, method):
    """Neutral against smiling. Strangers come from the owner's own group, which is hardest."""
    members, pairs = defaultdict(list), []
    people = london_people(data)
    for person, photos in people:
        vectors = [method.describe(read(path)) for path in photos]
        if all(vector is not None for vector in vectors):
            for group in ("all", person["face_gender"], person["face_eth"]):
                members[group].append(len(pairs))
            pairs.append(vectors)
    neutral, smiling = np.swapaxes(pairs, 0, 1)
    scores = np.array([Verifier(vector, method.name).evidence(smiling) for vector in neutral])
    heading(
        f"The London Set by group: {len(pairs)} of {len(people)} people have both faces found",
        *("group", "people", "equal error", "owners not accepted", "strangers accepted"),
    )
    for group, indices in sorted(members.items(), key=lambda item: -len(item[1])):
        if len(indices) < 2:
            continue
        own = scores[np.ix_(indices, indices)]
        genuine, impostor = own.diagonal(), own[~np.eye(len(own), dtype=bool)]
        far, frr, _ = error_rates(genuine, impostor, VERIFYING_EVIDENCE)
        row(
            *(group.replace("_", " "), len(own), f"{equal_error(genuine, impostor).rate:.1%}"),
            f"{frr * genuine.size:.0f}",
            f"{far * impostor.size:.0f} of {impostor.size} ({far:.1%})",
        )


def main():
    parts = {part.__name__: part for part in (lfw, caltech, lightings, groups)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--features", default="builtin")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    for name in arguments.only:
        parts[name](arguments.data, Vectors(arguments.features))


if __name__ == "__main__":
    main()
