"""Frames of real clips on the canvas, with model-labelled expressions."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

import faceaa_fast as fa
from training.clip_labels import Clip
from training.life_faces import Expression, on_canvas
from training.meshes import as_complex

REACH_FRAMES = 20  # either side of a movement, as the check compares frames up to 1.6 s apart
EYE_WIDTH = 0.46  # in eye distances


class Recording:
    def __init__(self, data: Path, clip: Clip) -> None:
        tracker, self.views = fa.FaceTracker(), {}
        for index, frame in enumerate(fa.read_frames(data / clip.name)):
            face = tracker.update(frame)
            if face and np.isfinite(clip.meshes[index]).all():
                points = as_complex(face.landmarks)
                eyes = points[[0, 2]].mean(), points[[4, 6]].mean()
                picture, points = on_canvas(frame.gray, points, *eyes)
                self.views[index] = picture, np.c_[points.real, points.imag]
        self.movements = [*clip.blinks(), *clip.glances()]

        mesh, opening = as_complex(clip.meshes), clip.opening
        apart = abs(mesh[:, [33, 133]].mean(1) - mesh[:, [263, 362]].mean(1))
        usual = float(np.nanpercentile(opening, 70))
        self.eye_opening = usual * EYE_WIDTH
        jaw, spread = (abs(mesh[:, a] - mesh[:, b]) / apart for a, b in ((13, 14), (61, 291)))
        rows = np.c_[1 - opening / usual, clip.gaze, jaw, spread / 2]
        self.expressions = [Expression(*row) for row in rows.tolist()]

    def frames(self, random: np.random.Generator, count: int) -> list[int]:
        """Frames close in time, most often about a blink or a glance."""
        chosen = [int(random.integers(len(self.expressions)))]
        if self.movements and random.random() < 0.6:
            movement = self.movements[random.integers(len(self.movements))]
            chosen = [int(index + random.integers(-1, 2)) for index in movement]
        chosen += (chosen[0] + random.integers(-REACH_FRAMES, REACH_FRAMES, count)).tolist()
        return [index for index in chosen if index in self.views][:count]

    def show(self, index: int, size: float) -> tuple[NDArray[np.float32], NDArray]:
        """One frame, with the face made `size` times as long, for variety."""
        picture, landmarks = self.views[index]
        level = float(landmarks[:8, 1].mean())
        matrix = np.array([[1, 0, 0], [0, size, level * (1 - size)]])
        picture = cv2.warpAffine(
            picture, matrix, picture.shape[::-1], None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE
        )
        return picture.astype(np.float32), landmarks @ matrix[:, :2].T + matrix[:, 2]
