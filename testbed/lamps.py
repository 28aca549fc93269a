"""Simulated hard light: portraits draped over a made-up relief, under one lamp at a time.

The set has the shape of Extended Yale B (38 people, 64 lamps, some of them behind the head), which
we do not have. Each face is matte, casts its own shadows, and moves a little between photos. The
portraits are those of the Face Research Lab London Set (DeBruine and Jones).
"""

import csv
from pathlib import Path

import cv2
import numpy as np

PEOPLE, LAMPS = 38, 64
WIDTH, HEIGHT = 42, 48  # rendered at twice the size of the result
EYES = np.float32([[10.5, 13], [31.5, 13]])
# x, y, the two radii and the height of each bump, in rendered pixels.
BUMPS = np.float32(
    [
        [21, 24, 19, 42, 26],  # head
        [21, 25, 3.2, 5, 6],  # tip of the nose
        [21, 17, 2.5, 7, 3],  # its bridge
        [11, 13, 5, 3.5, -2.5],  # eye sockets
        [31, 13, 5, 3.5, -2.5],
        [21, 36, 7, 3, 2],  # lips
    ]
)
DOWN, ACROSS = np.mgrid[:HEIGHT, :WIDTH].astype(np.float32)


def portraits(folder):
    """Grey, with the eyes in fixed places."""
    eyes = {}
    with (Path(folder) / "landmarks.csv").open() as file:
        for row in csv.DictReader(file):
            if row["point"] in ("0", "1") and row["file"].startswith("london-neutral"):
                eyes.setdefault(row["file"], []).append([float(row["x"]), float(row["y"])])
    for name in sorted(eyes)[:PEOPLE]:
        photo = cv2.GaussianBlur(cv2.imread(f"{folder}/{name}", cv2.IMREAD_GRAYSCALE), (0, 0), 2)
        placing = cv2.estimateAffinePartial2D(np.float32(eyes[name]), EYES)[0]
        yield cv2.warpAffine(photo, placing, (WIDTH, HEIGHT)).astype(np.float32)


def relief(rng):
    bumps = BUMPS * (1 + rng.normal(size=BUMPS.shape) * [0.005, 0.01, 0.04, 0.04, 0.05])
    x, y, wide, tall, height = bumps.T[:, :, None, None]
    shapes = height * np.exp(-(((ACROSS - x) / wide) ** 2 + ((DOWN - y) / tall) ** 2))
    return shapes.sum(axis=0).astype(np.float32)


def shading(depth, azimuth, elevation):
    right, up = np.sin(azimuth) * np.cos(elevation), np.sin(elevation)
    out = np.cos(azimuth) * np.cos(elevation)
    slope_down, slope_across = np.gradient(depth)
    facing = (out - slope_across * right + slope_down * up) / np.sqrt(
        1 + slope_across**2 + slope_down**2
    )
    clearance = np.full_like(depth, np.inf)
    for step in range(2, 22, 3):
        places = np.float32(ACROSS + step * right), np.float32(DOWN - step * up)
        in_the_way = cv2.remap(depth, *places, cv2.INTER_LINEAR, borderValue=-99)
        clearance = np.minimum(clearance, depth + step * out - in_the_way)
    return np.maximum(facing, 0) * np.clip(1 + clearance, 0, 1)


def lit_faces(folder, seed=0):
    """uint8 (people, lamps, 24, 21), from the folder `face-lab`. Each person's are shuffled."""
    rng = np.random.default_rng(seed)
    lamps = np.radians([np.linspace(-120, 120, LAMPS), rng.uniform(-40, 60, LAMPS)]).T
    photos = []
    for portrait in portraits(folder):
        depth = relief(rng)
        for lamp in lamps:
            light = portrait * (shading(depth, *lamp) + 0.02)
            moved = np.float32([[1, 0, 0], [0, 1, 0]] + rng.normal(size=(2, 3)) * [0, 0, 0.25])
            light = cv2.warpAffine(light, moved, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)
            small = cv2.resize(light, (WIDTH // 2, HEIGHT // 2), interpolation=cv2.INTER_AREA)
            photos.append(rng.normal(small, 0.5).clip(0, 255).round())
    photos = np.uint8(photos).reshape(PEOPLE, LAMPS, HEIGHT // 2, WIDTH // 2)
    return np.array([rng.permutation(person) for person in photos])
