"""Label every frame of the live clips with MediaPipe's face mesh.

Run it in the environment that label_meshes.py describes:

    python training/label_clips.py DATA WORK

It writes WORK/clips.npz. Each clip's path, relative to DATA, names a float32 (frames, 478, 3)
array, which is NaN where no face was found. These labels are model-labelled.
"""

import argparse
from pathlib import Path

import cv2
import mediapipe
import numpy as np
from numpy.typing import NDArray

PATTERNS = ("webcam/*/*.mp4", "grid/*/*", "clips/face/*", "signers/*/*")
VERTICES = 478


def meshes(path: Path) -> NDArray[np.float32]:
    video, found = cv2.VideoCapture(str(path)), []
    with mediapipe.solutions.face_mesh.FaceMesh(refine_landmarks=True) as mesher:
        while (image := video.read()[1]) is not None:
            height, width = image.shape[:2]
            faces = mesher.process(cv2.cvtColor(image, cv2.COLOR_BGR2RGB)).multi_face_landmarks
            points = [(p.x, p.y, p.z) for p in faces[0].landmark] if faces else np.nan
            found.append(np.full((VERTICES, 3), points) * (width, height, width) - (0.5, 0.5, 0))
    return np.float32(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    paths = [path for pattern in PATTERNS for path in sorted(arguments.data.glob(pattern))]
    labels = {path.relative_to(arguments.data).as_posix(): meshes(path) for path in paths}
    arguments.work.mkdir(parents=True, exist_ok=True)
    np.savez(arguments.work / "clips.npz", **labels)
    print(f"{sum(map(len, labels.values()))} frames labelled")


if __name__ == "__main__":
    main()
