"""Fits the calibrations of the holistic and MEEN describers, for csrc/describe/crops.c.

python -m training.calibrate_pixels DATA WORK
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from faceaa_fast import _core
from faceaa_fast.face.crops import passes_edge_rule
from faceaa_fast.face.detector import HaarDetector
from training.meshes import labelled_photos

PHOTOS_A_PERSON = 4  # so that a few much-photographed people do not make most of the pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds lfw-a")
    parser.add_argument("work", type=Path, help="the folder that holds meshes.npz")
    arguments = parser.parse_args()
    photos = labelled_photos(arguments.data, arguments.work, "training")
    totals, taken = Counter(photo.person for photo in photos), Counter[str]()
    detector = HaarDetector()
    describers = {name: _core.PixelDescriber(name) for name in ("holistic", "meen")}
    people, vectors = [], []
    for photo in photos:
        if totals[photo.person] < 2 or taken[photo.person] == PHOTOS_A_PERSON:
            continue
        gray = photo.gray()
        faces = (_core.Face(box, photo.landmarks) for box in detector.detect(gray))
        if face := next(filter(passes_edge_rule, faces), None):
            taken[photo.person] += 1
            people.append(photo.person)
            vectors.append([describer.describe(gray, face) for describer in describers.values()])

    labels = np.unique(people, return_inverse=True)[1]
    first, second = np.triu_indices(len(labels), 1)
    same = labels[first] == labels[second]
    chosen = same | (np.random.default_rng(0).random(len(same)) < 0.05)
    print(f"{len(labels)} photos of {len(taken)} people; {same.sum()} genuine pairs")
    for name, own in zip(describers, np.swapaxes(vectors, 0, 1), strict=True):
        scores = (own @ own.T)[first[chosen], second[chosen], None].astype(float)
        # With the classes balanced, the log-odds is the log-likelihood ratio.
        fit = LogisticRegression(C=1e6, class_weight="balanced").fit(scores, same[chosen])
        slope = fit.coef_[0, 0]
        print(f"{name}: even_score {-fit.intercept_[0] / slope:.3f}, slope {slope:.2f}")


if __name__ == "__main__":
    main()
