"""A print with holes or a fold, through which somebody else's eyes and mouth show."""

import cv2
import numpy as np
from numpy.typing import NDArray

from training.life_faces import EYE_DISTANCE, Actor, Expression, X, Y, resampled, smooth_noise


def oval(centre: NDArray, half_size: NDArray, power: float) -> NDArray[np.float32]:
    """Roughly the pixels from its edge, negative inside. A power of 2 is an ellipse, 5 a box."""
    (x, y), (width, height) = centre.tolist(), half_size.tolist()
    radius = (abs((X - x) / width) ** power + abs((Y - y) / height) ** power) ** (1 / power)
    return (radius - 1) * min(width, height)


class Cutout:
    """Acts as the wearer does, behind the still picture of the owner."""

    def __init__(self, owner: Actor, wearer: Actor, random: np.random.Generator) -> None:
        self.wearer, self.random, self.landmarks = wearer, random, owner.landmarks
        self.eye_opening, self.gap = wearer.eye_opening, wearer.gap
        uniform = random.uniform
        eyes = [owner.landmarks[first : first + 4].mean(0) for first in (0, 4)]
        mouth = owner.landmarks[[13, 15]].mean(0)
        size, power = uniform((0.22, 0.1), (0.38, 0.24)) * EYE_DISTANCE, uniform(1.6, 4)
        holes = [oval(eye + random.normal(0, 0.8, 2), size, power) for eye in eyes]
        if random.random() < 0.15:  # one slit for both eyes
            holes = [oval(np.mean(eyes, 0), size + np.array([EYE_DISTANCE / 2, 0]), 5)]
        if random.random() < 0.4:
            holes.append(oval(mouth, uniform((0.42, 0.18), (0.62, 0.36)) * EYE_DISTANCE, power))
        else:  # folded or cut under the nose
            level = float(owner.landmarks[11, 1] + uniform(-1, 5))
            holes.append(level + random.normal(0, 0.04) * (X - float(mouth[0])) - Y)
        edge = np.min(holes, 0) + uniform(0, 0.5) * smooth_noise(random, 16)
        self.opening = (0.5 - edge / uniform(0.7, 1.8)).clip(0, 1)

        # Half of the wearers match the print's tone, as they can in the same light.
        gain = np.exp(random.normal(-0.1, 0.2))
        if random.random() < 0.5:
            cheeks = np.s_[24:100, 20:92]
            gain = owner.picture[cheeks].mean() / wearer.picture[cheeks].mean() * uniform(0.9, 1.1)
        cast = resampled(self.opening, X + uniform(-2, 2), Y - uniform(0, 3))
        shadow = max(uniform(-0.5, 0.6), 0) * (1 - cv2.GaussianBlur(cast, (0, 0), uniform(0.6, 2)))
        self.light = np.float32(gain) * (1 - shadow)
        self.paper = owner.picture
        self.offset, self.slip = random.normal(0, 1, 2), max(uniform(-0.8, 1.2), 0)

    def show(self, expression: Expression) -> tuple[NDArray[np.float32], NDArray]:
        picture, landmarks = self.wearer.show(expression)
        shift = self.offset + self.random.normal(0, self.slip, 2)
        behind = resampled(picture, X - shift[0], Y - shift[1], cv2.INTER_CUBIC) * self.light
        shown = self.paper + (behind - self.paper) * self.opening
        return shown.clip(0, 255), (self.landmarks + landmarks + shift) / 2
