"""Simulated lighting: flat changes to a picture, standing in for footage that we do not have.

Each function takes a grey or BGR uint8 picture, its face box (x, y, width, height) and a NumPy
random generator, and gives a new picture of the same shape. Light is scaled in linear units and
lengths follow the box, so a condition is as hard at any resolution. Nothing here is shared with
the augmentation that trains the models.
"""

import cv2
import numpy as np

GAMMA = 2.2
LINEAR = np.float32((np.arange(256) / 255) ** GAMMA)


def face_coordinates(image, box):
    """Across and down from the box's centre, in half box sides; they broadcast over `image`."""
    x, y, width, height = box
    channels = (1,) * (image.ndim - 2)
    across = (np.arange(image.shape[1], dtype=np.float32) - x) * (2 / width) - 1
    down = (np.arange(image.shape[0], dtype=np.float32) - y) * (2 / height) - 1
    return np.float32(across).reshape(1, -1, *channels), np.float32(down).reshape(-1, 1, *channels)


def face_level(image, box):
    """The median linear brightness of the middle of the face."""
    x, y, width, height = (int(value) for value in box)
    top, left = max(y + height // 4, 0), max(x + width // 4, 0)
    middle = image[top : top + max(height // 2, 1), left : left + max(width // 2, 1)]
    return max(float(np.median(LINEAR[middle if middle.size else image])), 1e-3)


def exposed(image, box, gray_level):
    """The picture as linear light, scaled so that the face would record as `gray_level`."""
    return LINEAR[image] * (float(LINEAR[gray_level]) / face_level(image, box))


def recorded(light, noise_levels, rng):
    """Linear light as a camera stores it, with this much noise in grey levels."""
    levels = 255 * cv2.pow(np.minimum(light, 1), 1 / GAMMA)
    grain = rng.standard_normal(light.shape[:2], np.float32) * noise_levels
    levels += grain if light.ndim == 2 else grain[..., None]
    return np.clip(np.rint(levels), 0, 255).astype(np.uint8)


def dim(image, box, rng):
    """A dark room: the face at grey level 40, under noise of 5 levels."""
    return recorded(exposed(image, box, 40), 5, rng)


def back_lit(image, box, rng):
    """A window behind the head: the face at grey level 55, in flare from a burnt-out surround."""
    across, down = face_coordinates(image, box)
    radius = np.sqrt((across / 0.95) ** 2 + (down / 1.3) ** 2)
    window = np.clip((radius - 1) * 4, 0, 1) ** 2
    flare = 0.012 + 0.02 * np.minimum(radius, 1) ** 2
    return recorded(exposed(image, box, 55) + flare + 0.9 * window, 2.5, rng)


def side_lit(image, box, rng):
    """A lamp to the left or right: one cheek gets 12 times the light of the other."""
    across, down = face_coordinates(image, box)
    towards_lamp = rng.choice((-1, 1)).item() * across + rng.uniform(-0.25, 0.25) * down
    lit = 0.5 + 0.5 * np.tanh(4 * towards_lamp)
    return recorded(exposed(image, box, 180) * (1 + 11 * lit) / 12, 2, rng)


def overexposed(image, box, rng):
    """Too much light: the face at grey level 240, so that its highlights clip."""
    return recorded(exposed(image, box, 240), 1, rng)


def blurred(image, box, rng):
    """Poor focus (a Gaussian of 1.2% of the box) and a shake of 5% of it, in any direction."""
    reach = max(round(0.025 * box[2]), 1)
    angle = rng.uniform(0, np.pi)
    step = np.rint(reach * np.array([np.cos(angle), np.sin(angle)])).astype(int)
    streak = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    cv2.line(streak, (reach - step).tolist(), (reach + step).tolist(), 1.0)
    light = cv2.filter2D(LINEAR[image], -1, streak / streak.sum())
    return recorded(np.maximum(cv2.GaussianBlur(light, (0, 0), 0.012 * box[2]), 0), 1, rng)


LIGHTINGS = {
    "dim": dim,
    "back-lit": back_lit,
    "side-lit": side_lit,
    "overexposed": overexposed,
    "blurred": blurred,
}
