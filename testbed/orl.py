"""The ORL faces, and a recogniser's rates on photos like them."""

from pathlib import Path

import cv2
import numpy as np


def read_orl(folder, size=None):
    """uint8 (people, photos, height, width), resized to `size` (width, height) if given."""

    def read(path):
        photo = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        return cv2.resize(photo, size, interpolation=cv2.INTER_AREA) if size else photo

    people = sorted(path for path in Path(folder).iterdir() if path.is_dir())
    return np.array([[read(path) for path in sorted(person.glob("*.pgm"))] for person in people])


def rates(model, photos):
    """The shares of photos, and of sets of five, that are named rightly.

    The first half of each person's photos enrols, and the second half tests."""
    half = photos.shape[1] // 2
    vectors = photos.reshape(len(photos), 2 * half, -1)
    people = np.arange(len(photos))
    labels = people.repeat(half)
    model.fit(np.concatenate(vectors[:, :half]), labels)
    return (
        model.score(np.concatenate(vectors[:, half:]), labels),
        np.mean(model.predict_sets(vectors[:, half : half + 5]) == people),
    )
