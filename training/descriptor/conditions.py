"""The student's copy of a chip: covered, in other light, and through a worse camera."""

import cv2
import numpy as np

from training.descriptor.coverings import COVERINGS, face_mask, hand, mug
from training.descriptor.geometry import MIDDLE, SIDE, Array, as_matrix, smooth_noise

Generator = np.random.Generator
GAMMA = 2.2
HOPELESS_SHARE = 0.025  # nearly black, and as many very blurred, so that it learns to doubt those
CELLS = SIDE // 4
GRID = np.dstack(np.mgrid[:CELLS, :CELLS][::-1]).astype(np.float32)


def lamp(height: Array, rng: Generator) -> Array:
    """Linear light on the face from one direction and an ambient glow, with cast shadows."""
    down, across = np.gradient(height, 4)
    flat = np.exp(1j * rng.uniform(0, 2 * np.pi))
    way, slant = np.float32([flat.real, flat.imag]), float(rng.uniform(0.3, 1.5))
    facing = np.cos(slant) - np.sin(slant) * (across * way[0] + down * way[1])
    facing = facing / np.sqrt(1 + across**2 + down**2) + rng.uniform(0, 0.3)
    blocked = np.full_like(height, -99)
    for cells in (1, 2, 4):
        ahead = cv2.remap(height, GRID + way * cells, None, cv2.INTER_LINEAR, None, 1)
        blocked = np.maximum(blocked, ahead - height - 4 * cells / np.tan(slant))
    lit = np.maximum(facing, 0) * (0.7 - blocked / rng.uniform(2, 10)).clip(0, 1)
    return (lit + np.exp(rng.uniform(np.log(0.04), np.log(0.6)))).astype(np.float32)


def relit(chip: Array, height: Array, rng: Generator) -> Array:
    gain = np.exp(smooth_noise(rng, int(rng.integers(2, 5)), CELLS) * rng.uniform(0, 0.6))
    if rng.random() < 0.45:
        gain *= lamp(height, rng)
    gain /= gain[6:-6, 6:-6].mean()
    chip = chip * cv2.resize(cv2.pow(gain, 1 / GAMMA), (SIDE, SIDE))
    if rng.random() < 0.2:  # a bright window or a dark room behind, and its glow over the face
        outside = (height < height.min() + rng.uniform(2, 12)).astype(np.float32)
        glow = cv2.GaussianBlur(outside, (0, 0), rng.uniform(1, 4)) * rng.uniform(0, 0.25)
        share = cv2.resize(np.maximum(outside * rng.uniform(0.4, 1), glow), (SIDE, SIDE))
        chip += share * (float(chip[MIDDLE].mean() * np.exp(rng.uniform(-1, 1.3))) - chip)
    return chip


def softened(chip: Array, rng: Generator) -> Array:
    """Of too few pixels, out of focus, or shaken."""
    if rng.random() < 0.5:
        side = int(SIDE * rng.uniform(0.28, 0.8))
        small = cv2.resize(chip, (side, side), interpolation=cv2.INTER_AREA)
        return cv2.resize(small, (SIDE, SIDE))
    axes = np.mgrid[-4:5, -4:5].T @ cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 180), 1)[:, :2]
    kernel = np.exp(-0.5 * ((axes / rng.uniform(0.4, 2.1, 2)) ** 2).sum(-1))
    return cv2.filter2D(chip, -1, kernel / kernel.sum())


def photographed(chip: Array, rng: Generator) -> Array:
    """Tone curve, flare, exposure, grain and compression, to 8 bits."""
    chip = cv2.pow(np.maximum(chip, 0) + 1, float(np.exp(rng.normal(0, 0.22))))
    flare = rng.uniform(0, 1) * (rng.random() < 0.2)
    level = rng.uniform(20, 215) if rng.random() < 0.45 else rng.uniform(90, 160)
    if nearly_black := rng.random() < HOPELESS_SHARE:
        level = rng.uniform(5, 22)
    chip = (chip / chip[MIDDLE].mean() + flare) * (level / (1 + flare))
    if rng.random() < 0.5:
        cells = SIDE if rng.random() < 0.5 else int(rng.integers(36, 80))
        chip += smooth_noise(rng, cells, SIDE) * rng.uniform(0, 4.5)
    gray = (chip + 0.5).clip(0, 255).astype(np.uint8)
    if rng.random() < (0.7 if nearly_black else 0.2):
        _, file = cv2.imencode(".jpg", gray, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 90))])
        gray = cv2.imdecode(file, cv2.IMREAD_GRAYSCALE)
    return gray


def misaligned(chip: Array, rng: Generator) -> Array:
    """The tracker's landmarks stray where they are hidden."""
    turn, centre = 1 + complex(*rng.normal(0, (0.04, 0.025))), 48 + 36j
    matrix = as_matrix(turn, centre * (1 - turn) + complex(*rng.normal(0, 1, 2)))
    return cv2.warpAffine(chip, matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)


def worsened(chip: Array, landmarks: Array, height: Array, rng: Generator) -> Array:
    levels = chip.astype(np.float32)
    for covering, share in COVERINGS:
        if rng.random() < share:
            levels = covering(levels, landmarks, rng).astype(np.float32)
            if covering in (face_mask, hand, mug):
                levels = misaligned(levels, rng)
    if rng.random() < 0.65:
        levels = relit(levels, height.astype(np.float32), rng)
    if rng.random() < 0.22:
        levels = softened(levels, rng)
    if rng.random() < HOPELESS_SHARE:
        levels = cv2.GaussianBlur(levels, (0, 0), rng.uniform(2, 5))
    return photographed(levels, rng)
