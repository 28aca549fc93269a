"""A training photo made to blink, glance and speak."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from faceaa_fast.demo.eyes import Eye, Lid
from training.meshes import MESH_VERTICES, MIRRORED, Photo

# The upright canvas, in pixels. The eyes lie level, either side of EYES_AT.
WIDTH, HEIGHT, EYE_DISTANCE, EYES_AT = 112, 136, 48.0, 56 + 36j
Y, X = np.indices((HEIGHT, WIDTH), np.float32)

# Mesh vertices along the inner edge of each lip, from left to right.
UPPER_LIP = [78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308]
LOWER_LIP = [78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308]


@dataclass(frozen=True)
class Expression:
    closure: float = 0.0  # of the lids, from 0 to 1
    gaze: float = 0.0  # in eye widths
    jaw: float = 0.0  # this and the next two in eye distances
    spread: float = 0.0
    smile: float = 0.0
    pout: float = 0.0  # how much thicker the lips are


def resampled(picture: NDArray, x: NDArray, y: NDArray, method: int = cv2.INTER_LINEAR) -> NDArray:
    x, y = x.astype(np.float32, copy=False), y.astype(np.float32, copy=False)
    return cv2.remap(picture, x, y, method, borderMode=cv2.BORDER_REPLICATE)


def smooth_noise(random: np.random.Generator, cells: int) -> NDArray[np.float32]:
    coarse = random.standard_normal((cells * HEIGHT // WIDTH, cells), np.float32)
    return cv2.resize(coarse, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)


def on_canvas(gray: NDArray, points: NDArray, left: complex, right: complex) -> tuple[NDArray, ...]:
    """The picture and its complex points, moved so that these two eyes lie at their places."""
    turn = EYE_DISTANCE / (right - left)
    shift = EYES_AT - turn * (left + right) / 2
    matrix = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    picture = cv2.warpAffine(
        gray, matrix, (WIDTH, HEIGHT), None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE
    )
    return picture, points * turn + shift


def random_lid(random: np.random.Generator) -> Lid:
    plain = random.random() < 0.2
    return Lid(
        reach=random.uniform(0.18, 0.45),
        margin=random.uniform(0.03, 0.11),
        smoothing=random.uniform(0.8 if plain else 0.1, 1),
        brightness=random.uniform(0.7, 1.12),
        lashes=random.uniform(0, 0.7),
        lash_length=random.uniform(0.03, 0.1),
        rim_fading=random.uniform(0.5, 1) if plain else random.uniform(0, 0.4),
        lower_share=random.uniform(-0.4, 0.5 if random.random() < 0.4 else 0.15),
        drag=random.uniform(-0.1, 0.8),
        sway=random.uniform(0, 0.35),
    )


class Actor:
    """A photo on the canvas, mirrored or not, with lids and teeth drawn at random."""

    def __init__(self, photo: Photo, random: np.random.Generator, mirrored: bool) -> None:
        mesh = photo.mesh[:, 0] + 1j * photo.mesh[:, 1]
        left, right = (mesh[33] + mesh[133]) / 2, (mesh[263] + mesh[362]) / 2
        picture, mesh = on_canvas(photo.gray(), mesh, left, right)
        picture = picture.astype(np.float32)
        order = np.array(MESH_VERTICES)
        if mirrored:
            picture, mesh, order = picture[:, ::-1].copy(), WIDTH - 1 - mesh.conj(), order[MIRRORED]
        self.landmarks = np.stack([mesh[order].real, mesh[order].imag], 1)
        if random.random() < 0.5:  # a near camera resolves more than these photos do
            picture += random.uniform(0, 1.8) * (picture - cv2.GaussianBlur(picture, (5, 5), 1.1))
            picture *= 1 + random.uniform(0, 0.025) * smooth_noise(random, 70)
        self.picture = picture.clip(0, 255)
        lid = random_lid(random)
        self.eyes = [Eye(self.picture, self.landmarks[i : i + 4], lid) for i in (0, 4)]
        # A landmark model lowers the corners of an eye as it shuts.
        self.corner_fall = random.uniform(-0.01, 0.07) * EYE_DISTANCE
        heights = self.landmarks[[3, 7], 1] - self.landmarks[[1, 5], 1]
        self.eye_opening = float(heights.mean() / EYE_DISTANCE)

        self.lips = []
        for vertices in (UPPER_LIP, LOWER_LIP):
            edge = np.sort_complex(mesh[vertices])
            self.lips.append(np.interp(X[0], edge.real, edge.imag).astype(np.float32))
        self.mouth = complex((mesh[61] + mesh[291]) / 2)
        self.mouth_radius = float(abs(mesh[61] - mesh[291]) / 2)
        self.gap = max(float(mesh[14].imag - mesh[13].imag), 0) / EYE_DISTANCE
        skin = float(np.median(self.picture[50:80, 30:82]))
        self.cavity = skin * random.uniform(0.08, 0.55) * (1 + 0.25 * smooth_noise(random, 16))
        self.teeth = skin * random.uniform(0.5, 1.4) * (1 + 0.1 * smooth_noise(random, 40))
        self.teeth_pixels = random.uniform(-3, 6, 2) - (0, 2)  # upper, lower
        self.lip_shape = random.uniform((0, 0.4, 0.3, 0.7), (0.55, 1.2, 1.0, 1.1)).tolist()
        # Lips and the folds beside them catch the light differently as they move.
        near = np.exp(-((X - self.mouth.real) ** 2 / 34**2 + (Y - self.mouth.imag) ** 2 / 20**2))
        folds = smooth_noise(random, int(random.integers(10, 24)))
        self.folds = random.uniform(0, 0.7) * near * (folds + folds[:, ::-1]) / 2

    def show(self, expression: Expression) -> tuple[NDArray[np.float32], NDArray]:
        """The picture and its landmarks."""
        picture, landmarks = self.picture.copy(), self.landmarks.copy()
        if expression.closure or expression.gaze:
            for eye in self.eyes:
                eye.draw(picture, expression.closure, expression.gaze)
            landmarks[:8, 1] += expression.closure * self.corner_fall
        if expression.jaw:
            picture = self.with_jaw(picture, expression.jaw * EYE_DISTANCE)
            landmarks[[13, 15], 1] += 0.3 * expression.jaw * EYE_DISTANCE
        if expression.spread or expression.smile or expression.pout:
            across = (X[:1] - self.mouth.real) / self.mouth_radius
            near = np.exp(-(((Y[:, :1] - self.mouth.imag) / 17) ** 2)) * EYE_DISTANCE
            corners = np.exp((1 - across**2) / 2) * across
            x = X - near * (expression.spread * corners)
            y = Y + near * (expression.smile * corners**2)
            off_line = Y - (self.lips[0] + self.lips[1]) / 2 - expression.jaw * EYE_DISTANCE / 3
            y -= expression.pout * off_line * np.exp(-((off_line / 11) ** 2) - across**2)
            picture = resampled(picture, x, y, cv2.INTER_CUBIC)
            landmarks[[13, 15], 1] -= expression.smile * EYE_DISTANCE
        strain = expression.jaw + 2 * (expression.spread + expression.smile) - expression.pout / 4
        return picture * (1 + strain * self.folds), landmarks

    def with_jaw(self, picture: NDArray, drop: float) -> NDArray:
        """Parts the lips by `drop` pixels, or brings them together if that is negative."""
        upper_share, roundness, chin_share, width = self.lip_shape
        upper, lower = self.lips
        across = (X[0] - self.mouth.real) / self.mouth_radius
        parting = drop * np.maximum(1 - (across / width) ** 2, 0) ** roundness
        parting = np.maximum(parting, np.minimum(upper - lower, 0))
        corners = 0.3 * drop * np.exp(-(across**2) / 3)
        rise = upper_share * parting - corners * np.minimum(across**2, 1)
        fall = parting - rise
        above = np.clip(1 - (upper - Y) / 18, 0, 1)
        below = np.clip((Y - lower - 6) / 16, 0, 1)
        chin = chin_share * drop * np.exp(-(across**2) / 5)
        top = resampled(picture, X, Y + rise * above, cv2.INTER_CUBIC)
        bottom = resampled(picture, X, Y - fall - (chin - fall) * below, cv2.INTER_CUBIC)
        # What showed between the lips stays with the upper teeth; the rest is new.
        under_top, over_bottom = Y - upper + rise, lower + fall - Y
        teeth = np.maximum(self.teeth_pixels[0] - under_top, self.teeth_pixels[1] - over_bottom)
        inside = self.cavity + (self.teeth - self.cavity) * teeth.clip(0, 1) * (1 - across**2).clip(
            0
        )
        new = (Y - lower + rise + 0.5).clip(0, 1) * parting.clip(0, 1)
        top += (inside - top) * new
        return top + (bottom - top) * (0.5 - over_bottom).clip(0, 1)
