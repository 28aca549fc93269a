"""Label the training photos with MediaPipe's face mesh (478 points with depth).

MediaPipe pins its own NumPy and OpenCV, so run this in an environment of its own:

    pip install mediapipe==0.10.21
    python training/label_meshes.py DATA WORK

It writes WORK/meshes.npz: `files`, relative to DATA, and `points`, float32 (n, 478, 3) in
pixels, where the centre of the top left pixel is (0, 0). These labels are model-labelled.
"""

import argparse
from pathlib import Path

import cv2
import mediapipe
import numpy as np


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    mesher = mediapipe.solutions.face_mesh.FaceMesh(
        static_image_mode=True, max_num_faces=3, refine_landmarks=True
    )
    files, meshes = [], []
    for folder in ("face-lab", "lfw-a", "sfhq"):
        for path in sorted((arguments.data / folder).rglob("*.jpg")):
            image = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
            height, width = image.shape[:2]
            found = [
                np.array([(p.x * width - 0.5, p.y * height - 0.5, p.z * width) for p in f.landmark])
                for f in mesher.process(image).multi_face_landmarks or ()
            ]
            # The named person is the one in the middle of the photo.
            offsets = [np.hypot(*(m[:, :2].mean(0) - (width / 2, height / 2))) for m in found]
            if found and min(offsets) < 0.16 * width:
                files.append(path.relative_to(arguments.data).as_posix())
                meshes.append(found[int(np.argmin(offsets))])
    arguments.work.mkdir(parents=True, exist_ok=True)
    np.savez(arguments.work / "meshes.npz", files=files, points=np.float32(meshes))
    print(f"{len(files)} photos labelled")


if __name__ == "__main__":
    main()
