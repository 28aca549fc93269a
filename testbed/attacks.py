"""Simulated presentation attacks: a picture or a clip, on paper or a screen, before a camera.

    frames = printed(photo, HOLDS["hand"], seconds=25)     # grey uint8; frame i is at i / fps
    frames = replayed(clip_frames, HOLDS["fixed"], seconds=3)
    frames = filmed(clip_frames, seconds=3)                # the live clip through the same camera

The picture fills the frame as it is given, so frame it first. None of this is real footage.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import cycle

import cv2
import numpy as np

from faceaa_fast._base.images import Pixels, as_gray

MESH_SIDE = 12  # points across the sheet at which its shape is worked out
FOCAL_LENGTH = 1.6  # in shorter sides of the frame: about 55 degrees across at 16:9


@dataclass(frozen=True)
class Hold:
    """How the sheet moves. Each figure is the standard deviation of a smooth random motion."""

    drift: float = 0.0  # across and in depth, as a share of the frame's shorter side
    tremor: float = 0.0  # the same, at 6 to 11 Hz
    roll_degrees: float = 0.0
    tilt_degrees: float = 0.0
    bend: float = 0.0  # how far its edges curl towards the camera, in the same unit
    speed: float = 1.0


HOLDS = {
    "fixed": Hold(),
    "hand": Hold(drift=0.012, tremor=0.0006, roll_degrees=1.2, tilt_degrees=2.5, bend=0.004),
    "tilted": Hold(drift=0.015, tremor=0.0006, roll_degrees=4, tilt_degrees=13, bend=0.004),
    "bent": Hold(drift=0.012, tremor=0.0008, roll_degrees=2, tilt_degrees=5, bend=0.07, speed=1.6),
}


@dataclass(frozen=True)
class Camera:
    fps: float = 30.0
    noise: float = 2.0  # grey levels, at mid grey
    blur: float = 0.7  # pixels
    quality: int | None = 80  # of each frame's JPEG compression; None for none
    flicker: float = 0.004  # of the exposure
    gain: float = 1.0


class Wander:
    """Smooth random signals of unit variance: a few sines between two frequencies."""

    def __init__(self, random: np.random.Generator, count: int, hertz: tuple[float, float]) -> None:
        self.rates = 2 * np.pi * np.exp(random.uniform(*np.log(hertz), (count, 4)))
        self.phases = random.uniform(0, 2 * np.pi, (count, 4))

    def at(self, time: float) -> np.ndarray:
        return np.sin(self.rates * time + self.phases).sum(axis=1) / np.sqrt(2)


def _captured(scenes: Iterator[np.ndarray], camera: Camera, seed: int) -> Iterator[Pixels]:
    random = np.random.default_rng([seed, 1])
    exposure, grain = Wander(random, 1, (0.3, 9)), None
    for index, scene in enumerate(scenes):
        height, width = scene.shape
        if grain is None:  # one sheet of noise, cut at a new place each frame, is much quicker
            grain = random.standard_normal((2 * height, 2 * width), np.float32)
        gain = camera.gain * (1 + camera.flicker * float(exposure.at(index / camera.fps)[0]))
        light = np.maximum(scene, 0, dtype=np.float32) * np.float32(gain)
        if camera.blur:
            light = cv2.GaussianBlur(light, (0, 0), camera.blur)
        top, left = random.integers(height), random.integers(width)
        spread = cv2.sqrt(light + 20) * (camera.noise / 12)
        frame = cv2.add(light, grain[top:, left:][:height, :width] * spread, dtype=cv2.CV_8U)
        if camera.quality:
            encoded = cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, camera.quality])[1]
            frame = cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE)
        yield frame


def _sheet_positions(shape: tuple[int, ...], hold: Hold, slow: np.ndarray, quick: np.ndarray):
    """For each pixel of the frame, the point of the sheet that it sees, as x and y maps."""
    height, width = shape
    side = min(shape)
    # One point beyond each edge, so that the enlarged mesh is smooth up to the frame's border.
    steps = (np.arange(-1, MESH_SIDE + 1) + 0.5) / MESH_SIDE - 0.5
    across, down = np.meshgrid(steps * width / side, steps * height / side)
    shift = hold.drift * slow[:3] + hold.tremor * quick
    angles = np.radians([hold.tilt_degrees, hold.tilt_degrees, hold.roll_degrees]) * slow[3:6]
    turn = cv2.Rodrigues(angles)[0]
    rays = np.dstack([across, down, np.full_like(across, FOCAL_LENGTH)]) @ turn
    eye = -(shift + np.array([0, 0, FOCAL_LENGTH])) @ turn
    depth = np.zeros_like(across)
    for _ in range(3):
        points = eye + rays * ((depth - eye[2]) / rays[..., 2])[..., None]
        x, y = points[..., 0].clip(-1, 1), points[..., 1].clip(-1, 1)
        depth = 4 * hold.bend * (slow[6] * x * x + 0.4 * slow[7] * y * y + 0.4 * slow[8] * x * y)
    mesh = points[..., :2] * side + [(width - 1) / 2, (height - 1) / 2]
    rows, columns = _enlargement(height), _enlargement(width).T
    return [rows @ mesh[..., axis].astype(np.float32) @ columns for axis in (0, 1)]


@cache
def _enlargement(pixels: int) -> np.ndarray:
    """Linear weights from the mesh to the pixels. OpenCV's warps would round them to 1/32."""
    places = (np.arange(pixels) + 0.5) * MESH_SIDE / pixels + 0.5
    return np.maximum(1 - abs(places[:, None] - np.arange(MESH_SIDE + 2)), 0, dtype=np.float32)


def _held(
    pictures: Iterator[np.ndarray], hold: Hold, count: int, fps: float, seed: int
) -> Iterator[np.ndarray]:
    random = np.random.default_rng([seed, 2])
    slow, quick = Wander(random, 9, (0.08, 0.9)), Wander(random, 3, (6, 11))
    for index, picture in zip(range(count), pictures, strict=False):
        motion = slow.at(hold.speed * index / fps)
        positions = _sheet_positions(picture.shape, hold, motion, quick.at(index / fps))
        seen = cv2.remap(picture, *positions, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        # A sheet that turns from the light grows darker.
        yield seen * np.float32(1 + 0.004 * hold.tilt_degrees * motion[4])


def _back_and_forth(clip: Sequence[Pixels]) -> Iterator[Pixels]:
    return map(as_gray, cycle([*clip, *clip[-2:0:-1]]))


def _reproduced(
    picture: Pixels, black: float, white: float, gamma: float, blur: float
) -> np.ndarray:
    tones = (black + (white - black) * np.linspace(0, 1, 256) ** gamma).astype(np.float32)
    return cv2.GaussianBlur(cv2.LUT(picture, tones), (0, 0), blur)


def printed(
    picture: Pixels,
    hold: Hold = HOLDS["hand"],
    seconds: float = 5.0,
    camera: Camera = Camera(),
    seed: int = 0,
) -> Iterator[Pixels]:
    """A paper print: less contrast, spread ink, and a grain that moves with the sheet."""
    random = np.random.default_rng([seed, 3])
    paper = _reproduced(
        as_gray(picture), *random.uniform([10, 215, 0.85, 0.4], [35, 245, 1.15, 0.8])
    )
    paper += random.standard_normal(paper.shape, np.float32) * np.float32(random.uniform(0.5, 2))
    scenes = _held(cycle([paper]), hold, round(seconds * camera.fps), camera.fps, seed)
    return _captured(scenes, camera, seed)


def creased(
    picture: Pixels,
    through: Sequence[float],
    seconds: float = 5.0,
    camera: Camera = Camera(),
    seed: int = 0,
) -> Iterator[Pixels]:
    """A print with one sharp crease through a point, which flexes while the sheet is turned far.

    The crease is upright, level or slanting, by the seed. Each half falls back by up to 45 degrees.
    """
    random = np.random.default_rng([seed, 5])
    paper = _reproduced(as_gray(picture), 20, 230, 1, 0.5)
    height, width = paper.shape
    focal, slant = (
        FOCAL_LENGTH * min(paper.shape),
        (0, np.pi / 2, random.uniform(0, np.pi))[seed % 3],
    )
    along, across = np.array(
        [[-np.sin(slant), np.cos(slant), 0], [np.cos(slant), np.sin(slant), 0]]
    )
    lens = np.array([[focal, 0, through[0]], [0, focal, through[1]], [0, 0, 1]])
    centring = np.array([[1, 0, -through[0]], [0, 1, -through[1]], [0, 0, 1]])
    rows, columns = np.indices(paper.shape, np.float32)
    fall, slow = random.uniform(10, 35), Wander(random, 4, (0.1, 0.6))

    def scenes() -> Iterator[np.ndarray]:
        for index in range(round(seconds * camera.fps)):
            motion = slow.at(index / camera.fps).clip(-2, 2)
            turn = cv2.Rodrigues(np.radians([10, 20, 3]) * motion[:3])[0]
            halves = []
            for side in (1, -1):
                pose = turn @ cv2.Rodrigues(-side * np.radians(fall + 5 * motion[3]) * along)[0]
                view = lens @ np.c_[pose[:, :2], [0, 0, focal]] @ centring
                seen = cv2.warpPerspective(paper, view, (width, height), borderValue=90)
                halves.append(seen * np.float32(0.6 + 0.4 * pose[2, 2]))
            a, b, c = (across @ centring @ np.linalg.inv(view)).tolist()
            yield np.where(a * columns + b * rows + c > 0, *halves)

    return _captured(scenes(), camera, seed)


def replayed(
    clip: Sequence[Pixels],
    hold: Hold = HOLDS["hand"],
    seconds: float = 5.0,
    camera: Camera = Camera(),
    seed: int = 0,
    clip_fps: float | None = None,
    screen_blur: float = 0.6,
) -> Iterator[Pixels]:
    """A screen that plays `clip` forwards and backwards; a list of one picture is a still.

    It has a screen's tone curve, moiré, rolling backlight bands, and exposures that straddle two
    of its frames. `clip_fps` is the camera's unless given."""
    random = np.random.default_rng([seed, 4])
    tones = random.uniform([5, 240, 0.9], [25, 275, 1.25])
    height, width = clip[0].shape[:2]
    rows, columns = np.ogrid[:height, :width]
    waves = random.uniform(0.5, 1.6, 2)
    moire = (1 + 0.012 * np.sin(waves[0] * rows) * np.sin(waves[1] * columns)).astype(np.float32)
    bands, band_hertz, lag = random.uniform([1, 1, 0], [4, 9, 1])
    rate = (clip_fps or camera.fps) / camera.fps

    def shown() -> Iterator[np.ndarray]:
        frames = (_reproduced(frame, *tones, screen_blur) for frame in _back_and_forth(clip))
        earlier, later, position, time = next(frames), next(frames), lag, 0.0
        while True:
            for _ in range(int(position)):
                earlier, later = later, next(frames)
            position %= 1
            backlight = 1 + 0.008 * np.sin(2 * np.pi * (bands * rows / height + band_hertz * time))
            mixed = cv2.addWeighted(earlier, 1 - position / 2, later, position / 2, 0)
            yield mixed * moire * backlight.astype(np.float32)
            position, time = position + rate, time + 1 / camera.fps

    scenes = _held(shown(), hold, round(seconds * camera.fps), camera.fps, seed)
    return _captured(scenes, camera, seed)


def filmed(
    clip: Sequence[Pixels],
    seconds: float = 5.0,
    camera: Camera = Camera(),
    seed: int = 0,
) -> Iterator[Pixels]:
    """A live clip with the same noise, blur and compression, so that those give nothing away."""
    frames = zip(range(round(seconds * camera.fps)), _back_and_forth(clip), strict=False)
    return _captured((frame for _, frame in frames), camera, seed)


def troubled(kind: str, frames: Iterator[Pixels], box: tuple, fps: float) -> Iterator[Pixels]:
    """Fingers that sweep over the eyes and the mouth, shadow and glare, or hunting focus."""
    left, top, side, _ = box
    for index, frame in enumerate(frames):
        slow, quick = np.sin(np.array([1.3, 5.1]) * index / fps)
        if kind == "focus":
            frame = cv2.GaussianBlur(frame, (0, 0), 0.3 + side / 50 * max(slow * quick, 0))
            yield cv2.convertScaleAbs(frame, alpha=1 + 0.25 * quick)
            continue
        mask = np.zeros_like(frame)
        tips = [(0.55 + 0.3 * slow, 0.58 + 0.28 * quick), (0.5 + 0.2 * quick, 0.55 + 0.25 * slow)]
        roots = [(-1, tips[0][1]), (tips[1][0] + 0.3, 2)]
        for line in zip(roots, tips, strict=True):
            ends = (np.array(line) * side + (left, top)).astype(int).tolist()
            cv2.line(mask, *ends, 255, side // 10, cv2.LINE_AA)
        if kind == "fingers":
            skin = np.median(frame[top : top + side, left : left + side]) * (1 + 0.15 * slow)
            yield cv2.add(frame, (skin - frame) * (mask / 255), dtype=cv2.CV_8U)
        else:
            soft = cv2.blur(mask, (side // 12, side // 12)) / np.float32(255)
            yield cv2.multiply(frame, 1 + 0.6 * float(slow) * soft, dtype=cv2.CV_8U)
