"""Simulated hard conditions: short hand-held clips rendered from one photo."""

import cv2
import numpy as np

from testbed.lighting import LIGHTINGS

WIDTH, HEIGHT = 640, 480
FACE_SHARE = 0.45  # of the height
SMALL_SHARE = 0.16  # the smallest window is 0.25
TURNED_SHIFT = 0.24  # of the box: how far a turn of 30 degrees moves the features
CONDITIONS = ("normal", *LIGHTINGS, "rolled", "turned", "cut", "small")


def turned(gray, box, degrees):
    """The head as a cylinder a little wider than its box, turned about its axis."""
    x, _, side, _ = box
    radius, centre = 0.56 * side, x + side / 2
    seen = (np.arange(gray.shape[1]) - centre) / radius
    angle = np.arcsin(np.clip(seen, -1, 1)) - np.radians(degrees)
    source = np.where(abs(seen) < 1, np.sin(np.clip(angle, -np.pi / 2, np.pi / 2)), seen)
    columns, rows = np.meshgrid(centre + radius * source, np.arange(gray.shape[0]))
    return cv2.remap(gray, np.float32(columns), np.float32(rows), cv2.INTER_LINEAR)


def placed(gray, box, centre, side, degrees):
    """The photo in a frame, with its face box at this centre, size and roll; and that box."""
    x, y, width, _ = box
    if side < 0.7 * width:
        gray = cv2.GaussianBlur(gray, (0, 0), 0.4 * width / side)
    middle = (x + width / 2, y + width / 2)
    matrix = cv2.getRotationMatrix2D(middle, degrees, side / width)
    matrix[:, 2] += np.subtract(centre, middle)
    frame = cv2.warpAffine(gray, matrix, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)
    return frame, (
        round(centre[0] - side / 2),
        round(centre[1] - side / 2),
        round(side),
        round(side),
    )


def clip(gray, box, condition, count, seed, share=None):
    """`count` frames, and the true box in each.

    rolled: 30 degrees. turned: 30 degrees. cut: 30% of the box is past one edge."""
    random = np.random.default_rng(seed)
    sign, edge = random.choice((-1, 1)), random.integers(2)
    side = HEIGHT * (share or (SMALL_SHARE if condition == "small" else FACE_SHARE))
    centre = np.array([WIDTH, HEIGHT]) / 2
    if condition == "cut":
        centre[edge] += sign * (centre[edge] - 0.2 * side)
    if condition == "turned":
        gray = turned(gray, box, 30 * sign)
        box = (box[0] + sign * TURNED_SHIFT * box[2], *box[1:])
    frames, boxes = [], []
    for index, shake in enumerate(random.normal(0, 1, (count, 4))):
        frame, true_box = placed(
            gray,
            box,
            centre + 0.012 * side * shake[:2],
            side * (1 + 0.01 * shake[2]),
            30 * sign * (condition == "rolled") + shake[3],
        )
        if condition in LIGHTINGS:
            # The lamp stays where it is, while the noise moves.
            frame = LIGHTINGS[condition](frame, true_box, np.random.default_rng(seed))
        grain = np.empty(frame.shape, np.int16)
        cv2.setRNGSeed(seed + index)
        cv2.randn(grain, 0, 1.5)
        frames.append(cv2.add(frame, grain, dtype=cv2.CV_8U))
        boxes.append(true_box)
    return frames, boxes
