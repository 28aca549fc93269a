"""New faces without end: training photos reshaped, turned in depth, and blended in pairs."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial import cKDTree

from faceaa_fast import _core
from faceaa_fast._base.files import BUNDLED
from faceaa_fast.embedders.description import ARCFACE_SIDE
from faceaa_fast.embedders.quantise import engine_pack
from training.descriptor.geometry import (
    WINDOW,
    Array,
    alignment,
    as_levels,
    as_matrix,
    smooth_noise,
    standardised,
)
from training.meshes import MESH_VERTICES, MIRRORED, Photo, as_complex, labelled_photos

CELLS = ARCFACE_SIDE // 4  # warps and depth are worked out on a grid of this side
NODES = (np.arange(CELLS) * 4 + 1.5) + 1j * (np.arange(CELLS)[:, None] * 4 + 1.5)
CENTRE = 56 + 68j
ZOOM, MARGIN = 1.25, 10  # a source keeps the photo's own resolution, and some room about the chip
SOURCE_SIDE = round((ARCFACE_SIDE + 2 * MARGIN) * ZOOM)
SYNTHETIC_SHARE = 0.3  # SFHQ has the skin tones and ages that LFW lacks
YOUTH_WEIGHT = 0.6  # the logarithm of a photo's chance, for each deviation towards young faces
KIND_AXES, PARTNERS, PIXELS_PER_KIND = 6, 32, 1.5  # how a face's partner in a blend is chosen


@dataclass(frozen=True)
class Face:
    gray: Array
    landmarks: Array  # x + iy in ArcFace's chip
    height: Array  # (CELLS, CELLS): pixels towards the camera, 0 at the landmarks' mean

    def mirrored(self) -> "Face":
        landmarks = ARCFACE_SIDE - 1 - self.landmarks[MIRRORED].conj()
        return Face(self.gray[:, ::-1], landmarks, self.height[:, ::-1])


def source_of(photo: Photo) -> Face:
    turn, shift = alignment(as_complex(photo.landmarks))
    points = as_complex(photo.mesh[:468]) * turn + shift
    heights = (photo.mesh[MESH_VERTICES, 2].mean() - photo.mesh[:468, 2]) * abs(turn)
    distances, nearest = cKDTree(np.c_[points.real, points.imag]).query(
        np.dstack([NODES.real, NODES.imag]), 4
    )
    weights = 1 / (1 + distances**2)
    height = (heights[nearest] * weights).sum(-1) / weights.sum(-1)
    height -= (distances[..., 0] - 6).clip(0, 12)  # the head rounds off beyond the mesh
    matrix = as_matrix(turn * ZOOM, (shift + MARGIN * (1 + 1j) + 0.5 + 0.5j) * ZOOM - 0.5 - 0.5j)
    gray = cv2.warpAffine(
        photo.gray(), matrix, (SOURCE_SIDE,) * 2, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE
    )
    return Face(gray, points[MESH_VERTICES], height.astype(np.float32))


def planes(points: Array) -> Array:
    return np.ascontiguousarray(points, np.complex64).view(np.float32).reshape(*points.shape, 2)


def looked_up(field: Array, points: Array) -> Array:
    cells = planes(np.atleast_2d((points - 1.5 - 1.5j) / 4))
    found = cv2.remap(field, cells, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return found.reshape(points.shape)


def blend_mask(rng: np.random.Generator) -> Array:
    """How much of the second face shows: a mix, a lower half, or smooth random regions."""
    kind = rng.random()
    if kind < 0.3:
        return np.full((CELLS, CELLS), rng.uniform(0.3, 0.7), np.float32)
    if kind < 0.6:
        field = (NODES.imag - rng.choice([44, 62, 62, 82]) + rng.normal(0, 2)) / 8
    else:
        field = smooth_noise(rng, int(rng.integers(4, 7)), CELLS)
        field = (field + field[:, ::-1] * (rng.random() < 0.7)) * rng.uniform(0.5, 1.5)
    return np.clip(0.5 + field, 0, 1).astype(np.float32)


def enlarged(field: Array) -> Array:
    return cv2.resize(field, (ARCFACE_SIDE, ARCFACE_SIDE))


def impressions(sources: list[Face]) -> Array:
    """The outputs of the network that ships. Their main axes are age, sex and skin tone."""
    arrays = _core.read_pack((BUNDLED / "descriptor.bin").read_bytes(), "descriptor", 2)
    network, side = _core.Engine(engine_pack(arrays)), ARCFACE_SIDE + 2 * MARGIN
    chips = [cv2.resize(each.gray, (side, side))[MARGIN:, MARGIN:][WINDOW] for each in sources]
    return np.array([network(chip) for chip in as_levels(standardised(np.array(chips)))])


class FaceMaker:
    def __init__(self, data: Path, work: Path) -> None:
        real, synthetic = (labelled_photos(data, work, part) for part in ("training", "sfhq"))
        sources = [source_of(photo) for photo in real + synthetic]
        seen = impressions(sources)
        mean = seen.mean(0)
        kinds = (seen - mean) @ np.linalg.svd(seen - mean, full_matrices=False)[2][:KIND_AXES].T
        self.kinds = np.tile(kinds / kinds.std(), (2, 1))
        # Young people are the hardest to tell apart, and LFW has few. Only their mean is used.
        portraits = labelled_photos(data, work, "face-lab")
        young = impressions([source_of(p) for p in portraits if p.path.parent.name == "canada"])
        youth = (seen - mean) @ (young.mean(0) - mean)
        chances = np.exp(YOUTH_WEIGHT * (youth / youth.std()).clip(-2, 2))
        counts = Counter(photo.person for photo in real)
        of_real, of_synthetic = np.split(chances, [len(real)])
        of_real *= [counts[photo.person] ** -0.6 for photo in real]
        of_real *= (1 - SYNTHETIC_SHARE) / of_real.sum()
        of_synthetic *= SYNTHETIC_SHARE / of_synthetic.sum()
        self.sources = sources + [source.mirrored() for source in sources]
        self.cumulative = np.cumsum(np.tile(chances, 2) / 2)
        self.shapes = np.array([source.landmarks for source in self.sources])
        # Each node moves with the landmarks about it, and not at all far from the face.
        nearness = np.exp(-(abs(NODES[..., None] - self.shapes.mean(0)) ** 2) / 120)
        self.spread = nearness / (nearness.sum(-1, keepdims=True) + 0.003)

    def pick(self, rng: np.random.Generator, count: int) -> Array:
        return np.searchsorted(self.cumulative, rng.random(count) * self.cumulative[-1])

    def partner(self, index: int, rng: np.random.Generator) -> Face:
        """Of a like pose and kind, so that blends are not all of middling age and sex."""
        others = self.pick(rng, PARTNERS)
        noses = abs(self.shapes[others, 9] - self.shapes[index, 9])
        kinds = np.linalg.norm(self.kinds[others] - self.kinds[index], axis=1)
        return self.sources[others[(noses + PIXELS_PER_KIND * kinds).argmin()]]

    def make(self, rng: np.random.Generator) -> Face:
        """A face in ArcFace's chip, aligned about as well as the tracker aligns one."""
        index = self.pick(rng, 1)[0]
        first = self.sources[index]
        parents = [first, self.partner(index, rng)] if rng.random() < 0.7 else [first]
        shape = np.mean([parent.landmarks for parent in parents], axis=0)
        if rng.random() < 0.5:
            shape += (self.partner(index, rng).landmarks - shape) * rng.uniform(-0.6, 1)
        height = cv2.GaussianBlur(sum(p.height for p in parents) / len(parents), (5, 5), 1)

        yaw, pitch = rng.normal(0, (0.16, 0.2)) * (rng.random() < 0.45)
        closeness = rng.uniform(0, 1 / 160) * (rng.random() < 0.35)  # 160 pixels are about 28 cm

        def moves(points: Array) -> Array:
            depth, offset = looked_up(height, points), points - CENTRE
            turned = offset.real * np.cos(yaw) + 1j * offset.imag * np.cos(pitch)
            turned += depth * complex(np.sin(yaw), np.sin(pitch))
            return turned / (1 - depth * closeness) - offset

        landmarks = shape + moves(shape)
        turn, shift = alignment(landmarks + point_noise(rng, len(shape)) * 1.2)
        shown = (NODES - shift) / turn
        places = shown - moves(shown)
        places = 0.5 * places + 0.5 * (shown - moves(places))
        across, down = (smooth_noise(rng, 5, CELLS) for _ in range(2))
        warp = (across - across[:, ::-1]) + 1j * (down + down[:, ::-1])
        warp *= rng.uniform(0, 1.1)

        layers = []
        for parent in parents:
            origins = places + warp + self.spread @ (parent.landmarks - shape)
            origins = (origins + (MARGIN + 0.5) * (1 + 1j)) * ZOOM - 0.5 - 0.5j
            where = cv2.resize(planes(origins), (ARCFACE_SIDE, ARCFACE_SIDE))
            layer = cv2.remap(
                parent.gray, where, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
            )
            layers.append(layer.astype(np.float32))
        gray = layers[0]
        if len(layers) == 2:
            broad = [cv2.blur(layer, (31, 31)) + 8 for layer in layers]
            gray = gray + (layers[1] * broad[0] / broad[1] - gray) * enlarged(blend_mask(rng))
        if rng.random() < 0.4:  # blending and resampling soften a face
            gray = gray + rng.uniform(0, 1.2) * (gray - cv2.GaussianBlur(gray, (5, 5), 1.1))
        gray = (gray + 0.5).clip(0, 255).astype(np.uint8)
        return Face(gray, landmarks * turn + shift, looked_up(height, places))


def point_noise(rng: np.random.Generator, count: int) -> Array:
    return rng.normal(size=count) + 1j * rng.normal(size=count)
