"""Simulated cut-outs: a live person's eyes or mouth, seen through a photo of somebody else."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

import faceaa_fast as fa
from faceaa_fast._base.images import Pixels
from faceaa_fast.face.tracker import find_face
from testbed.attacks import Wander

EYES, NOSE_BASE = (slice(0, 4), slice(4, 8)), 11
STEADY_LANDMARKS = [0, 2, 4, 6, 8, 10, 11, 12]  # the corners of the eyes, and the nose


def cut_out(
    photo: Pixels,
    wearer: Sequence[tuple[Pixels, fa.Face]],
    part: str,
    shake: float | None,
    fps: float,
    seed: int = 0,
) -> Iterator[Pixels]:
    """The photo before each tracked frame of the wearer, open at the "eyes" or the "mouth".

    It is held still but for `shake`, in eye distances. With None it is worn, and follows the face.
    """
    random = np.random.default_rng(seed)
    marks = find_face(photo).landmarks
    eyes = [marks[rows].mean(0) for rows in EYES]
    apart = float(np.linalg.norm(eyes[1] - eyes[0]))
    paper = np.full_like(photo, 255)
    if part == "mouth":
        paper[round(float(marks[NOSE_BASE, 1]) + 0.04 * apart) :] = 0
    else:
        size = random.uniform((0.5, 0.26), (0.7, 0.42)) * apart
        for eye in eyes:
            cv2.ellipse(paper, (eye.tolist(), size.tolist(), 0), 0, -1, cv2.LINE_AA)
    places = np.array([face.landmarks[STEADY_LANDMARKS] for _, face in wearer])
    hand = Wander(random, 2, (0.15, 0.6))
    for index, (gray, _) in enumerate(wearer):
        # The landmarks' jitter is averaged away, or it would shake a print that is worn.
        target = (places if shake else places[max(index - 2, 0) : index + 3]).mean(0)
        source = marks[STEADY_LANDMARKS] @ [1, 1j]
        turn, shift = np.polyfit(source, target @ [1, 1j], 1)
        shift += (shake or 0) * apart * abs(turn) * (hand.at(index / fps) @ [1, 1j])
        matrix = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
        seen, cover = (cv2.warpAffine(x, matrix, gray.shape[::-1]) for x in (photo, paper))
        share = cover / np.float32(255)
        yield cv2.blendLinear(seen, gray, share, 1 - share)
