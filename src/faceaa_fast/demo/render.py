"""Hand-held footage of a portrait, with or without rendered blinks."""

from collections.abc import Iterator

import cv2
import numpy as np

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import BUNDLED
from faceaa_fast._base.images import Pixels
from faceaa_fast.demo.eyes import Eye, Lid

# The outer, top, inner and bottom landmark of each eye, model-labelled by MediaPipe's face mesh.
EYES = {
    "collins": [
        [(194.7, 100.3), (202.4, 97.2), (213.1, 102.9), (202.8, 103.8)],
        [(255.3, 104.0), (247.9, 99.5), (236.5, 104.3), (246.2, 106.2)],
    ],
    "hopper": [
        [(204.9, 192.6), (219.1, 185.2), (242.8, 192.3), (224.4, 196.5)],
        [(323.1, 187.6), (308.4, 181.9), (287.6, 191.7), (306.2, 192.0)],
    ],
}
EYE_DISTANCE_SHARE = 0.18  # of the frame's shorter side: a phone at arm's length
FIRST_BLINK_SECONDS = 0.6
BLINK_INTERVAL_SECONDS = (2.0, 4.0)
BLINK_TIMES, BLINK_CLOSURES = (0, 0.08, 0.2, 0.36), (0, 1, 1, 0)  # lids rise slower than they fall
SWAY = (0.05, 0.04, 0.03, 0.02, 0.03)  # x and y in eye distances, roll, log size and log exposure
NOISE_LEVELS = 3  # the most that sensor noise adds or takes
NOISE_SHIFTS = 64  # each frame takes its noise from another place in one larger field


def clip(
    portrait: str = "collins",
    seconds: float = 3.0,
    fps: float = 30,
    size: tuple[int, int] = (640, 480),
    live: bool = True,
    seed: int = 0,
    start: float = 0.0,
) -> Iterator[tuple[Pixels, float]]:
    """Yields BGR frames of `size` (width, height), each with its time counted from `start`.

    A live face blinks 0.6 s in, and then every 2 to 4 s. Otherwise it is a hand-held photo."""
    if portrait not in EYES:
        raise InputError(f"no portrait is named {portrait!r}; choose from {', '.join(EYES)}")
    width, height = size
    eye_distance = EYE_DISTANCE_SHARE * min(size)
    points = np.array(EYES[portrait])
    scale = eye_distance / np.linalg.norm(points[1].mean(0) - points[0].mean(0))
    original = cv2.imdecode(np.fromfile(BUNDLED / "portraits" / f"{portrait}.jpg", np.uint8), 1)
    assert original is not None
    resampling = cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA
    photo = cv2.resize(original, None, fx=scale, fy=scale, interpolation=resampling)
    # OpenCV warps four channels faster than three.
    photo = cv2.cvtColor(photo, cv2.COLOR_BGR2BGRA)
    points = (points + 0.5) * scale - 0.5
    eyes = [Eye(photo, landmarks, Lid()) for landmarks in points]
    pivot = points.mean((0, 1))

    random = np.random.default_rng(seed)
    rates, phases = random.uniform(0.8, 4, (3, len(SWAY))), random.uniform(0, 7, (3, len(SWAY)))
    noise_shape = (height + NOISE_SHIFTS, width + NOISE_SHIFTS, 1)
    noise = random.integers(2 * NOISE_LEVELS + 1, size=noise_shape, dtype=np.uint8).repeat(3, 2)
    blink, drawn = FIRST_BLINK_SECONDS, 0.0
    for index in range(round(seconds * fps)):
        time = index / fps
        if time > blink + BLINK_TIMES[-1]:
            blink += random.uniform(*BLINK_INTERVAL_SECONDS)
        closure = float(np.interp(time - blink, BLINK_TIMES, BLINK_CLOSURES))
        if live and closure != drawn:
            drawn = closure
            for eye in eyes:
                eye.draw(photo, closure)
        x, y, roll, zoom, exposure = np.sin(rates * time + phases).sum(0) / 2 * SWAY
        matrix = cv2.getRotationMatrix2D(pivot.tolist(), np.degrees(roll), np.exp(zoom))
        matrix[:, 2] += (width / 2 + x * eye_distance, 0.42 * height + y * eye_distance) - pivot
        frame = cv2.warpAffine(photo, matrix, size, borderMode=cv2.BORDER_REFLECT)
        frame = cv2.cvtColor(frame, cv2.COLOR_BGRA2BGR)
        top, left = random.integers(NOISE_SHIFTS, size=2)
        grain = noise[top : top + height, left : left + width]
        frame = cv2.addWeighted(frame, np.exp(exposure), grain, 1, -NOISE_LEVELS)
        yield np.asarray(frame, np.uint8), start + time
