"""Drawn things that hide part of a chip. Each takes and gives grey levels as float32."""

import cv2
import numpy as np

from training.descriptor.geometry import SIDE, Array, smooth_noise

Generator = np.random.Generator
CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 28))
SUBPIXEL_BITS = 4


def outline(points: Array) -> Array:
    return (np.c_[points.real, points.imag] * 2**SUBPIXEL_BITS).astype(np.int32)


def filled(*shapes: Array) -> Array:
    mask = np.zeros((SIDE, SIDE), np.uint8)
    for shape in shapes:
        cv2.fillPoly(mask, [outline(shape)], 255, cv2.LINE_AA, SUBPIXEL_BITS)
    return mask / np.float32(255)


def stroked(lines: list[Array], width: int) -> Array:
    mask = np.zeros((SIDE, SIDE), np.uint8)
    cv2.polylines(mask, list(map(outline, lines)), False, 255, width, cv2.LINE_AA, SUBPIXEL_BITS)
    return mask / np.float32(255)


def rounded(half_width: float, half_height: float, roundness: float) -> Array:
    """About the origin. A roundness of 1 is an ellipse, and one near 0 a rectangle."""
    across, down = (np.sign(part) * abs(part) ** roundness for part in (CIRCLE.real, CIRCLE.imag))
    return across * half_width + 1j * down * half_height


def material(rng: Generator, tone: float | None = None) -> Array:
    """Plain, folded or patterned."""
    tone = rng.uniform(10, 245) if tone is None else tone
    folds = smooth_noise(rng, int(rng.integers(3, 12)), SIDE) * rng.uniform(0, 0.15)
    if rng.random() < 0.3:
        folds += smooth_noise(rng, int(rng.integers(12, 48)), SIDE) * rng.uniform(0, 0.3)
    return tone * (1 + folds)


def over(chip: Array, mask: Array, paint: Array | float) -> Array:
    return chip + (paint - chip) * mask


def glasses(chip: Array, marks: Array, rng: Generator) -> Array:
    left, right = marks[:4].mean(), marks[4:8].mean()
    across = right - left
    half_width, half_height = rng.uniform((0.33, 0.18), (0.46, 0.38))
    rim = rounded(half_width, half_height, rng.uniform(0.4, 1)) + 1j * rng.uniform(-0.02, 0.16)
    drift = complex(*rng.normal(0, 1, 2)) + (marks[8] - (left + right) / 2).real * 0.6
    lenses = [rim * across + eye + drift for eye in (left, right)]
    glass, kind = filled(*lenses), rng.random()
    if kind < 0.1:
        chip = over(chip, glass * rng.uniform(0.6, 1), material(rng, rng.uniform(5, 50)))
    elif kind < 0.45:  # a screen or a window shows in the lenses
        glare = (smooth_noise(rng, int(rng.integers(6, 20)), SIDE) - rng.uniform(0, 1.2)).clip(0, 1)
        chip = over(chip, glass * glare * rng.uniform(0.2, 0.9), rng.uniform(150, 255))
    inner = across * half_width
    bridge = np.array([left + inner, right - inner]) + drift - 1j * rng.uniform(0, 3)
    arms = [
        np.array([end, end + way * 14 - 2j]) + drift - 2j
        for end, way in ((left - inner, -1), (right + inner, 1))
    ]
    frame = stroked([*lenses, bridge, *arms], int(rng.choice([1, 1, 2, 2, 3])))
    tone = rng.uniform(5, 70) if rng.random() < 0.8 else rng.uniform(70, 230)
    return over(chip, cv2.GaussianBlur(frame, (3, 3), 0.6) * rng.uniform(0.6, 1), tone)


def face_mask(chip: Array, marks: Array, rng: Generator) -> Array:
    top = marks[8] + (marks[11] - marks[8]) * rng.uniform(0.25, 1.05)
    half, sag = rng.uniform(36, 46), 1j * rng.uniform(3, 12)
    sides = [48 - half + 1j * top.imag + sag, top, 48 + half + 1j * top.imag + sag]
    shape = np.array([*sides, 48 + half * 0.8 + 90j, 48 + 115j, 48 - half * 0.8 + 90j])
    return over(chip, filled(shape), material(rng))


def headwear(chip: Array, marks: Array, rng: Generator) -> Array:
    """A headscarf or hood about the face, or a hat or fringe over the brow."""
    brow = marks[19:].imag.min() - rng.uniform(-5, 14)
    if rng.random() < 0.5:
        height = (rng.uniform(90, 104) - brow) / 2
        opening = rounded(rng.uniform(28, 38), height, rng.uniform(0.7, 1))
        mask = 1 - filled(opening + rng.normal(48, 2) + 1j * (brow + height))
    else:
        edge = np.linspace(-10, 106, 12) + 1j * (brow + rng.normal(0, rng.uniform(0, 4), 12))
        mask = filled(np.r_[edge + 1j * rng.normal(0, 0.12) * (edge.real - 48), 106 - 40j, -40j])
    return over(chip, mask, material(rng))


def hand(chip: Array, marks: Array, rng: Generator) -> Array:
    palm = complex(rng.uniform(0, 96), rng.uniform(70, 110))
    way = np.exp(1j * (rng.normal(-np.pi / 2, 0.8)))
    paint = material(rng, float(chip[40:60, 30:66].mean()) * rng.uniform(0.7, 1.3))
    chip = over(chip, filled(palm + CIRCLE * rng.uniform(16, 25)), paint)
    for place in (-15, -5, 5, 15):
        root = palm + way * (14 + 1j * place)
        tip = root + way * np.exp(1j * place * rng.uniform(0, 0.015)) * rng.uniform(10, 36)
        finger = stroked([np.array([root, tip])], 9)
        chip = over(chip * (1 - 0.4 * cv2.blur(finger, (5, 5))), finger, paint)
    return chip


def mug(chip: Array, marks: Array, rng: Generator) -> Array:
    """Or a phone, a microphone or a book: something before the lower face, or beside it."""
    shape = rounded(rng.uniform(14, 34), 40, rng.uniform(0.1, 0.6))
    centre = marks[9] + rng.normal(0, 14) + 1j * (40 + rng.uniform(-10, 18))
    return over(chip, filled(shape * np.exp(1j * rng.normal(0, 0.25)) + centre), material(rng))


def cut_edge(chip: Array, marks: Array, rng: Generator) -> Array:
    """The frame ends within the chip, where sampling repeats its last row or column."""
    chip = chip.copy()
    lines = (chip, chip[::-1], chip[::-1], chip.T, chip.T[::-1])[rng.integers(5)]
    depth = int(rng.uniform(6, 32))
    lines[:depth] = lines[depth]
    return chip


# Each with the share of chips that get it.
COVERINGS = (
    (glasses, 0.15),
    (face_mask, 0.04),
    (headwear, 0.1),
    (hand, 0.04),
    (mug, 0.04),
    (cut_edge, 0.05),
)
