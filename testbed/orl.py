"""The recognisers on the ORL faces: each person's first five photos against their last five.

python -m testbed.orl DATA/orl
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

from faceaa_fast.recognition import METHODS


def read_orl(folder, size=None):
    """uint8 (people, photos, height, width), resized to `size` (width, height) if given."""

    def read(path):
        photo = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        return cv2.resize(photo, size, interpolation=cv2.INTER_AREA) if size else photo

    people = sorted(path for path in Path(folder).iterdir() if path.is_dir())
    return np.array([[read(path) for path in sorted(person.glob("*.pgm"))] for person in people])


def rates(model, photos):
    """The shares of photos, and of five-photo sets, that are named rightly."""
    vectors = photos.reshape(len(photos), 10, -1)
    people = np.arange(len(photos))
    labels = people.repeat(5)
    model.fit(np.concatenate(vectors[:, :5]), labels)
    return (
        model.score(np.concatenate(vectors[:, 5:]), labels),
        np.mean(model.predict_sets(vectors[:, 5:]) == people),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    folder = parser.parse_args().folder
    sizes = [read_orl(folder), read_orl(folder, (20, 20))]
    print("| method | photos, 92x112 | sets, 92x112 | photos, 20x20 | sets, 20x20 |")
    print("|---|---|---|---|---|")
    for method in METHODS.values():
        cells = [f"{rate:.1%}" for photos in sizes for rate in rates(method(), photos)]
        print(f"| {method.__name__} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
