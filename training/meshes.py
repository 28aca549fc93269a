"""The labelled training photos, their split by person, and the 25 landmarks within a mesh."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

# MediaPipe's vertex for each landmark, in the order of faceaa_fast.LANDMARK_NAMES.
MESH_VERTICES = [
    *(33, 159, 133, 145, 263, 386, 362, 374),
    *(168, 4, 129, 2, 358),
    *(61, 0, 291, 17, 13, 14),
    *(70, 105, 107, 300, 334, 336),
]
# Where each landmark goes when the picture is mirrored.
MIRRORED = [
    *(4, 5, 6, 7, 0, 1, 2, 3),
    *(8, 9, 12, 11, 10),
    *(15, 14, 13, 16, 17, 18),
    *(22, 23, 24, 19, 20, 21),
]


@dataclass(frozen=True)
class Photo:
    path: Path
    person: str
    mesh: NDArray[np.float32]  # (478, 3): x, y and depth in pixels

    @property
    def landmarks(self) -> NDArray[np.float32]:
        return self.mesh[MESH_VERTICES, :2]

    def gray(self) -> NDArray[np.uint8]:
        return cv2.imread(str(self.path), cv2.IMREAD_GRAYSCALE)


def as_complex(points: NDArray) -> NDArray:
    return points[..., 0] + 1j * points[..., 1]


def labelled_photos(data: Path, work: Path, part: str) -> list[Photo]:
    """The photos of one part: "training" or "validation" (both LFW), "sfhq" or "face-lab"."""
    held_out = set((data / "lfw-a-validation.txt").read_text().split())
    labels = np.load(work / "meshes.npz")
    photos = []
    for name, mesh in zip(labels["files"], labels["points"], strict=True):
        path = Path(name)
        if path.parts[0] == "lfw-a":
            person = path.parent.name
            own_part = "validation" if person in held_out else "training"
        else:
            own_part, person = path.parts[0], path.stem.split("_")[0]
        if own_part == part:
            photos.append(Photo(data / name, person, mesh))
    return photos
