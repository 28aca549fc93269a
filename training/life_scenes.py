"""Everything that changes a face in a video without being a sign of life."""

from collections.abc import Callable
from fractions import Fraction

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from faceaa_fast import _core
from training.life_faces import EYE_DISTANCE, EYES_AT, HEIGHT, WIDTH, X, Y, resampled, smooth_noise

LARGEST_ZOOM = 1.4  # the patch sampler averages larger faces down to about this
CODED_SHAPE = (192, 160)
ACROSS, DOWN = (X - WIDTH / 2) / EYE_DISTANCE, (Y - HEIGHT / 2) / EYE_DISTANCE

Effect = Callable[[NDArray], NDArray]


class Codec:
    """One endless H.264 stream, with key frames, that gives each frame straight back."""

    def __init__(self, quantiser: int) -> None:
        self.encoder = av.CodecContext.create("libx264", "w")
        self.encoder.height, self.encoder.width = CODED_SHAPE
        self.encoder.pix_fmt, self.encoder.time_base = "yuv420p", Fraction(1, 30)
        self.encoder.gop_size, self.encoder.thread_count = 13, 1
        self.encoder.options = {"qp": str(quantiser), "preset": "veryfast", "tune": "zerolatency"}
        self.decoder = av.CodecContext.create("h264", "r")
        self.decoder.thread_count = 1

    def __call__(self, picture: NDArray) -> NDArray:
        planes = np.full((CODED_SHAPE[0] * 3 // 2, CODED_SHAPE[1]), 128, np.uint8)
        window = np.s_[: picture.shape[0], : picture.shape[1]]
        planes[window] = picture
        (packet,) = self.encoder.encode(av.VideoFrame.from_ndarray(planes, "yuv420p"))
        return self.decoder.decode(packet)[0].to_ndarray()[window]


class Scene:
    """One room, camera and way of holding. A harsh scene has more of every trouble.

    `steadiness`, from 0 to 1, is the correlation of each trouble from one frame to the next."""

    def __init__(
        self,
        random: np.random.Generator,
        landmarks: NDArray,
        codecs: list[Codec],
        harsh: bool,
        steadiness: float,
    ) -> None:
        self.random, self.steadiness = random, steadiness
        self.targets = [landmarks[rows].mean(0) for rows in ([0, 2], [4, 6], [13, 15])]
        self.zoom = (
            self.spread(0.48, LARGEST_ZOOM) if self.chance(0.6) else random.uniform(0.9, 1.4)
        )
        self.shape = (int(HEIGHT * self.zoom), int(WIDTH * self.zoom))
        self.fields = self.motion_fields(landmarks, harsh)
        self.pose, self.jitter = self.wander(len(self.fields)), self.spread(0.003, 0.035)
        self.method = cv2.INTER_NEAREST if harsh and self.chance(0.05) else cv2.INTER_LINEAR
        troubles = [
            (self.glasses, 0.25, 0.15),
            (self.shading, 0.5, 0.4),
            (self.fingers, 0.02, 0.4),
            (self.fingers, 0, 0.1),
            (self.shadow, 0.08, 0.25),
            (self.glare, 0.14, 0.3),
            (self.bands, 0.04, 0.15),
            (self.exposure, 1, 1),
            (self.blur, 0.3, 0.45),
            (self.ghost, 0.05, 0.12),
        ]
        self.effects = [make() for make, *chances in troubles if self.chance(chances[harsh])]
        self.noise = self.spread(0.3, 9 if harsh else 6)
        self.sharpening = random.uniform(0.3, 2) if self.chance(0.35) else 0
        self.grain = random.uniform(0.3, 1.0)
        self.codec = codecs[random.integers(len(codecs))] if self.chance(0.45) else None
        self.quality = random.uniform(25, 90) if self.chance(0.2) else None

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def spread(self, low: float, high: float) -> float:
        return float(low * (high / low) ** self.random.random())

    def wander(self, count: int) -> Callable[[], list[float]]:
        """Gives `count` standard normal values a frame, each near its last."""
        values = self.random.standard_normal(count)

        def step() -> list[float]:
            fresh = self.random.standard_normal(count) * np.sqrt(1 - self.steadiness**2)
            values[:] = self.steadiness * values + fresh
            return values.tolist()

        return step

    def line(self, scatter: float) -> tuple[NDArray, NDArray]:
        """Pixels along and across a line that passes near an eye or the mouth, often level."""
        target = self.targets[self.random.choice(3, p=(0.3, 0.3, 0.4))]
        x, y = (target + self.random.normal(0, scatter, 2)).tolist()
        angle = self.random.uniform(0, 2 * np.pi)
        if self.chance(0.4):
            angle = self.random.integers(4) * np.pi / 2 + self.random.normal(0, 0.1)
        cosine, sine = float(np.cos(angle)), float(np.sin(angle))
        return (X - x) * cosine + (Y - y) * sine, (Y - y) * cosine - (X - x) * sine

    def motion_fields(self, landmarks: NDArray, harsh: bool) -> NDArray[np.float32]:
        """A row for each way to move: one deviation of it, as x and y maps in pixels."""
        zero, one = np.zeros_like(X), np.ones_like(X)
        size = self.spread(0.05, 3.5 if harsh else 2)
        fields = [(size * one, zero), (zero, size * one), (-size * DOWN, size * ACROSS)]
        tilt = size * self.random.uniform(0.1, 0.8)
        fields += [(tilt * term, zero) for term in (ACROSS, DOWN, ACROSS**2 / 2)]
        fields += [(zero, tilt * term) for term in (DOWN, ACROSS * DOWN / 2)]
        if self.chance(0.6):  # a bending sheet, a rolling shutter, or skin
            cells = int(self.random.integers(3, 8))
            bend = self.spread(0.3, 7 if harsh else 2.5) / cells
            fields += [bend * np.array([smooth_noise(self.random, cells) for _ in "xy"])]
        if harsh and self.chance(0.25):  # a fold or a ripple
            across = self.line(6)[1] / self.spread(4, 20)
            profile = np.sin(across) if self.chance(0.4) else np.minimum(abs(across), 2)
            fields += [self.random.normal(0, 0.6, (2, 1, 1)) * profile]
        if self.chance(0.25 if harsh else 0.7):  # a turning head, whose nose and brows stand out
            depth = smooth_noise(self.random, 9) * 0.15 - ACROSS**2
            for row, radius, height in ((9, 11, 1.3), (8, 9, 0.6), (20, 9, 0.3), (23, 9, 0.3)):
                x, y = landmarks[row].tolist()
                depth += height * np.exp(-((X - x) ** 2 + (Y - y) ** 2) / radius**2)
            depth *= self.spread(0.1, 1.5)
            fields += [(depth, zero), (zero, 0.7 * depth)]
            fields += [(zero, self.spread(0.05, 1) * np.exp(-(((Y - EYES_AT.imag + 16) / 9) ** 2)))]
        return np.array(fields, np.float32).reshape(len(fields), -1)

    def glasses(self) -> Effect:
        """Rims that shift a little against the eyes, and the same reflection in each lens."""
        uniform, step = self.random.uniform, self.wander(4)
        width, height, power, drop = uniform((15, 8, 2, -1), (22, 18, 5, 6)).tolist()
        middle_x, middle_y = ((self.targets[0] + self.targets[1]) / 2).tolist()
        aside = (X - middle_x) % EYE_DISTANCE - EYE_DISTANCE / 2  # from the nearer eye
        radius = abs(aside / width) ** power + abs((Y - middle_y - drop) / height) ** power
        edge = np.where(abs(X - middle_x) < EYE_DISTANCE, radius ** (1 / power) - 1, 1) * height
        rims = (uniform(0.6, 2) - abs(edge)).clip(0, 1) * uniform(0.3, 1)
        tone = uniform(5, 70) if self.chance(0.8) else uniform(70, 230)
        pattern = smooth_noise(self.random, int(self.spread(6, 24))) - uniform(0.3, 1.2)
        shine = (pattern * self.spread(1, 8)).clip(0, 1) * max(uniform(-0.2, 0.6), 0)
        parallax, travel = max(uniform(-0.4, 0.8), 0), self.spread(0.3, 5)

        def draw(picture: NDArray) -> NDArray:
            x, y, shine_x, shine_y = step()
            seen = resampled(shine, aside + middle_x + travel * shine_x, Y + travel * shine_y)
            picture = picture + (255 - picture) * seen * (edge < 0)
            return picture + (tone - picture) * resampled(rims, X + parallax * x, Y + parallax * y)

        return draw

    def shading(self) -> Effect:
        field = self.spread(0.004, 0.05) * smooth_noise(self.random, int(self.spread(3, 14)))
        step = self.wander(1)
        return lambda picture: picture * (1 + step()[0] * field)

    def fingers(self) -> Effect:
        """A finger, a pen or a hand, which ends at an eye or the mouth or lies across it."""
        along, across = self.line(4)
        radius, travel = self.spread(2, 14), self.spread(0.7, 16)
        tip = self.random.uniform(-4, 8) if self.chance(0.55) else 200
        length = self.random.uniform(30, 60) if self.chance(0.2) else 400
        shade = self.random.uniform(0.7, 1.25) if self.chance(0.7) else self.spread(0.1, 1.8)
        rounding, cast, softness = self.random.uniform((-0.2, -0.3, 0.7), (0.5, 0.4, 3)).tolist()
        texture = 1 + self.random.uniform(0, 0.06) * smooth_noise(self.random, 14)
        step, presence = self.wander(3), self.random.uniform(-2.5, 0)

        def draw(picture: NDArray) -> NDArray:
            slide, push, present = step()
            if present < presence:
                return picture
            reach = along - tip + radius - travel * push
            distance = cv2.magnitude(reach - reach.clip(-length, 0), across - travel * slide)
            skin = shade * float(picture[50:80, 30:82].mean()) * texture
            skin *= 1 - max(rounding, 0) * np.minimum(distance / radius, 1) ** 2
            picture = picture * (1 - max(cast, 0) * (1 - (distance - radius) / 5).clip(0, 1))
            return picture + (skin - picture) * ((radius - distance) / softness + 0.5).clip(0, 1)

        return draw

    def level_finger(self) -> Effect:
        """A finger that lies across both eyes and sweeps up and down, much as two lids would."""
        uniform, step = self.random.uniform, self.wander(2)
        x, y = self.targets[self.random.integers(2)].tolist()
        along = (X - x) * float(self.random.choice((-1, 1)))
        across = Y - y + uniform(-3, 7) + self.random.normal(0, 0.1) * along
        radius, travel, tip = uniform(3.5, 10), self.spread(2, 12), self.spread(10, 200)
        shade, softness, rounding = uniform((0.75, 0.7, -0.4), (1.2, 2.5, 0.3)).tolist()

        def draw(picture: NDArray) -> NDArray:
            slide, push = step()
            beyond = np.maximum(along - tip + radius - travel * push, 0)
            distance = cv2.magnitude(beyond, across - travel * slide)
            skin = shade * float(np.median(picture[20:100, 16:96]))
            skin *= 1 - max(rounding, 0) * np.minimum(distance / radius, 1) ** 2
            return picture + (skin - picture) * ((radius - distance) / softness + 0.5).clip(0, 1)

        return draw

    def shadow(self) -> Effect:
        across, step = self.line(10)[1], self.wander(1)
        depth, softness, travel = self.spread(0.1, 0.7), self.spread(1.5, 20), self.spread(1, 20)
        half_width = self.spread(3, 100)

        def draw(picture: NDArray) -> NDArray:
            inside = (half_width - abs(across + half_width - travel * step()[0])) / softness
            return picture * (1 - depth * (inside + 0.5).clip(0, 1))

        return draw

    def glare(self) -> Effect:
        """A spot or a streak, on paper or on glasses."""
        (along, across), step = self.line(7), self.wander(3)
        width, travel, strength = self.spread(1.5, 30), self.spread(0.5, 12), self.spread(0.08, 0.9)
        length = width * self.spread(1, 8)

        def draw(picture: NDArray) -> NDArray:
            x, y, glow = step()
            distance = ((along - travel * x) / length) ** 2 + ((across - travel * y) / width) ** 2
            shine = np.exp(-np.minimum(distance, 20)) * min(strength * max(1 + 0.5 * glow, 0), 1)
            return picture + (270 - picture) * shine

        return draw

    def bands(self) -> Effect:
        """Mains flicker under a rolling shutter, or moiré."""
        phase = (Y if self.chance(0.6) else self.line(0)[0]) / self.spread(0.7, 20)
        depth, step = self.spread(0.01, 0.15), self.wander(1)
        return lambda picture: picture * (1 + depth * np.sin(phase + 3 * step()[0]))

    def exposure(self) -> Effect:
        gain = self.spread(0.15, 1.7) if self.chance(0.45) else 1
        gamma, haze = self.spread(0.65, 1.6), max(self.random.uniform(-40, 35), -10)
        flicker, step = self.spread(0.003, 0.25), self.wander(2)

        def draw(picture: NDArray) -> NDArray:
            brighter, steeper = step()
            curved = cv2.pow(np.maximum(picture, 0.1) / 160, gamma * (1 + 0.4 * flicker * steeper))
            return np.minimum((curved * 160 + haze) * (gain * 2 ** (flicker * brighter)), 255)

        return draw

    def blur(self) -> Effect:
        """Hunting focus, or a shake."""
        size, shaken, step = self.spread(0.4, 2.2), self.chance(0.5), self.wander(2)

        def draw(picture: NDArray) -> NDArray:
            x, y = (size * value for value in step())
            if not shaken:
                return cv2.GaussianBlur(picture, (0, 0), 0.3 + 0.8 * abs(x))
            kernel = np.zeros((11, 11), np.uint8)
            ends = np.rint(16 * (5 + np.outer((1.5, -1.5), (x, y)).clip(-4, 4))).astype(int)
            cv2.line(kernel, *ends.tolist(), 255, 1, cv2.LINE_AA, 4)
            return cv2.filter2D(picture, -1, kernel / np.float32(kernel.sum()))

        return draw

    def ghost(self) -> Effect:
        """A double image, as temporal denoising leaves."""
        share, size, step = self.random.uniform(0.1, 0.5), self.spread(0.5, 3), self.wander(2)

        def draw(picture: NDArray) -> NDArray:
            x, y = step()
            return picture + share * (resampled(picture, X + size * x, Y + size * y) - picture)

        return draw

    def film(self, picture: NDArray, landmarks: NDArray) -> tuple[NDArray[np.uint8], _core.Face]:
        """The next frame, and the face as a tracker would give it."""
        for effect in self.effects:
            picture = effect(picture)
        flow = (np.float32(self.pose()) @ self.fields).reshape(2, HEIGHT, WIDTH)
        if self.zoom < 0.9:
            picture = cv2.GaussianBlur(picture, (3, 3), 0.35 / self.zoom)
        x, y = (cv2.resize(values, self.shape[::-1]) for values in (X + flow[0], Y + flow[1]))
        picture = resampled(picture, x, y, self.method)
        if self.sharpening:
            picture += self.sharpening * (picture - cv2.GaussianBlur(picture, (3, 3), 0.9))
        noise = self.random.standard_normal(self.shape, np.float32)
        noise = cv2.GaussianBlur(noise, (3, 3), self.grain) * (self.noise * (0.5 + self.grain))
        frame = (picture + noise * np.sqrt(picture.clip(30) / 128)).clip(0, 255).astype(np.uint8)
        if self.quality:
            quality = int(self.quality + self.random.uniform(-8, 8))
            frame = cv2.imdecode(
                cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 0
            )
        if self.codec:
            frame = self.codec(frame)

        columns, rows = landmarks.clip(0, (WIDTH - 1, HEIGHT - 1)).astype(int).T
        errors = self.random.standard_normal(landmarks.shape) + self.random.standard_normal(2)
        points = landmarks - flow[:, rows, columns].T + errors * self.jitter * EYE_DISTANCE * 0.7
        points = (points + 0.5) * (self.shape[1] / WIDTH, self.shape[0] / HEIGHT) - 0.5
        return frame, _core.Face((0, 0, self.shape[1], self.shape[1]), points)
