"""What grey frames cost a pretrained embedder, and whom the session's verifier would accept.

python -m bench.embedder_accuracy DATA [--features dlib]
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

from bench.accuracy import Vectors, groups, heading, read, row
from faceaa_fast._base.images import as_gray
from faceaa_fast._core import VERIFYING_EVIDENCE
from faceaa_fast.evaluation.metrics import equal_error, threshold_at_far
from faceaa_fast.face.features import describer
from faceaa_fast.face.tracker import find_face
from faceaa_fast.verifier import Verifier
from testbed.people import ENROLLED_PHOTOS, caltech_people

COLOR, GRAY = 0, 1
FORMS = ["colour", "grey"]


def both_forms(model, paths):
    """(photos with a face, 2, dimension)"""
    vectors = []
    for image in map(read, paths):
        gray = as_gray(image)
        if face := find_face(gray):
            vectors.append([model.describe(gray, face, color) for color in (image, None)])
    return np.reshape(vectors, (-1, 2, model.dimension))


def caltech(data, features):
    model = describer(features)
    owners, others = caltech_people(data)
    enrolled = [both_forms(model, photos[:ENROLLED_PHOTOS]) for photos in owners]
    later = [photos[ENROLLED_PHOTOS:] for photos in owners] + others
    probes = [both_forms(model, photos) for photos in later]
    people = np.repeat(range(len(probes)), list(map(len, probes)))
    same, probes = people[:, None] == np.arange(len(owners)), np.concatenate(probes)
    heading(
        f"Caltech: a face in {len(probes)} of {sum(map(len, later))} probes; "
        f"{same.sum()} owner and {(~same).sum()} stranger trials",
        *("enrolled", "probes", "equal error", "misses at 0.2% false accepts"),
        *("owners not accepted", "strangers accepted"),
    )
    for kept, shown in [(COLOR, COLOR), (COLOR, GRAY), (GRAY, GRAY), (GRAY, COLOR)]:
        gallery = [vectors[:, kept] for vectors in enrolled]
        scores = Vectors(features).enrol(gallery)(probes[:, shown].T).T
        verifiers = [Verifier(vectors, features) for vectors in gallery]
        evidence = np.transpose([verifier.evidence(probes[:, shown]) for verifier in verifiers])
        row(
            *(FORMS[kept], FORMS[shown], f"{equal_error(scores[same], scores[~same]).rate:.2%}"),
            (scores[same] < threshold_at_far(scores[~same], 0.002)).sum(),
            (evidence[same] <= VERIFYING_EVIDENCE).sum(),
            (evidence[~same] > VERIFYING_EVIDENCE).sum(),
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--features", default="dlib")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    caltech(arguments.data, arguments.features)
    groups(arguments.data, Vectors(arguments.features))


if __name__ == "__main__":
    main()
