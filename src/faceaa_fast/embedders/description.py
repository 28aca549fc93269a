"""What a network wants as input, how its scores are read, and the pack that tells the core both."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceaa_fast import _core
from faceaa_fast._base.errors import InputError, naming
from faceaa_fast._base.files import read_limited

Floats = NDArray[np.float32]

VERSION = 2  # of a calibration, and of the pack that holds one
MAX_JSON_BYTES = 1 << 20
MIN_CHIP_SIDE = 8
MAX_INTERVAL_SECONDS = 2
# dlib's network takes about 8 ms on a core with AVX2; this makes it 0.7 ms a frame at 30 fps.
INTERVAL_SECONDS = 0.4
CHANNEL_ORDERS = ("gray", "rgb", "bgr")
LAYOUTS = ("nchw", "nhwc")
# Each anchor is the mean of these landmarks. Left and right are those of the picture.
ANCHOR_LANDMARKS = {
    "left_eye": (0, 1, 2, 3),
    "left_eye_outer": (0,),
    "left_eye_inner": (2,),
    "right_eye": (4, 5, 6, 7),
    "right_eye_outer": (4,),
    "right_eye_inner": (6,),
    "nose_tip": (9,),
    "nose_base": (11,),
    "mouth": (13, 14, 15, 16),
    "mouth_left": (13,),
    "mouth_right": (15,),
}
# Where ArcFace, SFace and most networks since have their five points, in a chip of 112 pixels.
ARCFACE_SIDE = 112
ARCFACE_ANCHORS = {
    "left_eye": (38.2946, 51.6963),
    "right_eye": (73.5318, 51.5014),
    "nose_tip": (56.0252, 71.7366),
    "mouth_left": (41.5493, 92.3655),
    "mouth_right": (70.7299, 92.2041),
}


def tensor_shape(width: int, height: int, channels: int, layout: int) -> tuple[int, int, int, int]:
    return (
        (1, height, width, channels) if LAYOUTS[layout] == "nhwc" else (1, channels, height, width)
    )


def anchor_arrays(anchors: dict[str, tuple[float, float]]) -> dict[str, Floats]:
    """Where the anchors lie in the chip, and each as a weighted sum of the landmarks."""
    names = sorted(anchors)
    weights = np.zeros((len(names), _core.LANDMARK_COUNT), np.float32)
    for row, name in zip(weights, names, strict=True):
        row[list(ANCHOR_LANDMARKS[name])] = 1 / len(ANCHOR_LANDMARKS[name])
    points = np.array([anchors[name] for name in names], np.float32)
    return {"anchors": points, "anchor_weights": weights}


@dataclass(frozen=True)
class Description:
    """The network reads (pixel - mean) * scale, for pixels from 0 to 255."""

    width: int
    height: int
    channels: str
    mean: tuple[float, ...]
    scale: tuple[float, ...]
    anchors: dict[str, tuple[float, float]]
    layout: str = "nchw"
    interval_seconds: float = INTERVAL_SECONDS
    least_deviation: float = 0  # of grey levels; a dimmer or flatter face is lifted to it

    @property
    def shape(self) -> tuple[int, int, int, int]:
        return tensor_shape(self.width, self.height, len(self.mean), LAYOUTS.index(self.layout))

    def input_arrays(self) -> dict[str, NDArray[Any]]:
        """All that decides the tensor that the network sees."""
        order, layout = CHANNEL_ORDERS.index(self.channels), LAYOUTS.index(self.layout)
        return {
            "input": np.array([self.width, self.height, order, layout], np.int32),
            "pixel_mean": np.array(self.mean, np.float32),
            "pixel_scale": np.array(self.scale, np.float32),
            **anchor_arrays(self.anchors),
        }


@dataclass(frozen=True)
class Calibration:
    """A score is evidence of slope * (score - even_score). The default is no evidence at all."""

    even_score: float = 0.0
    slope: float = 0.0
    mean: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    cohort: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    axes: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    version: int = VERSION  # the core moves the line of version 1, whose neutral evidence was 2.5

    def arrays(self) -> dict[str, NDArray[Any]]:
        line = np.array([self.even_score, self.slope], np.float32)
        arrays = {"calibration": line, "mean": self.mean, "cohort": self.cohort}
        return arrays | ({"cohort": self.levels(), "axes": self.axes} if self.version > 1 else {})

    def levels(self) -> NDArray[np.int8]:
        """The cohort in bytes. Only directions matter, and bytes keep them well enough."""
        largest = abs(self.cohort).max(axis=-1, keepdims=True, initial=1e-9)
        return np.rint(self.cohort * (127 / largest)).astype(np.int8)

    def to_bytes(self, made_for: bytes) -> bytes:
        stamp = np.frombuffer(made_for, np.uint8)
        arrays = {"made_for": stamp, **self.arrays(), "cohort": self.levels()}
        return _core.write_pack("calibration", self.version, arrays)

    @classmethod
    def load(cls, path: Path, made_for: bytes) -> "Calibration":
        content = read_limited(path, _core.MAX_PACK_BYTES)
        with naming(path):
            arrays = _core.read_pack(content, "calibration", VERSION)
            version = VERSION if "axes" in arrays else 1
            arrays.setdefault("axes", np.zeros(0, np.float32))
            if (
                set(arrays) != {"made_for", *cls().arrays()}
                or arrays["calibration"].size != 2
                or not arrays["mean"].size
                or arrays["cohort"].size % arrays["mean"].size
            ):
                raise InputError("damaged: its arrays are not those of a calibration")
            if arrays["made_for"].tobytes() != made_for:
                raise InputError("made for another network or description")
        even_score, slope = arrays["calibration"].tolist()
        levels = arrays["cohort"].reshape(-1, arrays["mean"].size).astype(float)
        cohort = levels / np.linalg.norm(levels, axis=1, keepdims=True).clip(1)
        mean, axes = arrays["mean"], arrays["axes"]
        return cls(even_score, slope, mean, cohort.astype(np.float32), axes, version)


def pack(
    description: Description, calibration: Calibration, dimension: int, network_checksum: int
) -> bytes:
    """The bytes that `faceaa_embedder_open` reads."""
    arrays = {
        "network_checksum": np.array([network_checksum], np.uint32).view(np.int32),
        "dimension": np.array([dimension], np.int32),
        "interval_seconds": np.array([description.interval_seconds], np.float32),
        **description.input_arrays(),
        **calibration.arrays(),
    }
    if description.least_deviation:
        arrays["least_deviation"] = np.array([description.least_deviation], np.float32)
    return _core.write_pack("embedder", calibration.version, arrays)


def numbers(name: str, value: Any, count: int, low: float, high: float) -> tuple[float, ...]:
    """A list of `count` numbers, or one number that stands for them all."""
    values = value if isinstance(value, list) else [value] * count
    if len(values) != count or not all(
        type(each) in (int, float) and low <= each <= high for each in values
    ):
        many = f", or a list of {count}" if count > 1 else ""
        raise InputError(f'"{name}" must be a number from {low:g} to {high:g}{many}')
    return tuple(values)


def choice(name: str, value: Any, choices: tuple[str, ...]) -> str:
    word = str(value).lower().replace("grey", "gray")
    if word not in choices:
        raise InputError(f'"{name}" must be one of {", ".join(choices)}')
    return word


def parse_anchors(value: Any, width: int, height: int) -> dict[str, tuple[float, float]]:
    if value is None:
        if width != height:
            raise InputError('"anchors" is needed, since the chip is not square')
        zoom = width / ARCFACE_SIDE
        return {name: (x * zoom, y * zoom) for name, (x, y) in ARCFACE_ANCHORS.items()}
    if not isinstance(value, dict) or len(value) < 2 or set(value) - set(ANCHOR_LANDMARKS):
        raise InputError(
            f'"anchors" must give [x, y] for two or more of {", ".join(ANCHOR_LANDMARKS)}'
        )
    anchors = {}
    for name, point in value.items():
        if not isinstance(point, list) or len(point) != 2:
            raise InputError(f'"{name}" must be [x, y]')
        x, y = numbers(name, point, 2, 0, max(width, height))
        anchors[name] = x, y
    if np.ptp(list(anchors.values()), axis=0).max() < 2:
        raise InputError('"anchors" nearly coincide; give them in pixels of the chip')
    lefts = [x for name, (x, _) in anchors.items() if "left" in name]
    rights = [x for name, (x, _) in anchors.items() if "right" in name]
    if lefts and rights and np.mean(lefts) > np.mean(rights):
        raise InputError('"anchors" are swapped: left and right are those of the picture')
    return anchors


def parse_description(fields: Any) -> Description:
    required = ("size", "channels", "mean", "scale")
    known = (*required, "layout", "anchors", "interval_seconds", "least_deviation")
    if not isinstance(fields, dict):
        raise InputError(f"must be a JSON object with {', '.join(required)}")
    if unknown := [key for key in fields if key not in known]:
        raise InputError(f"unknown key {unknown[0]!r}; the keys are {', '.join(known)}")
    if missing := [key for key in required if key not in fields]:
        raise InputError(f"lacks {', '.join(missing)}")
    size = numbers("size", fields["size"], 2, MIN_CHIP_SIDE, _core.MAX_CHIP_SIDE)
    width, height = map(int, size)
    if size != (width, height):
        raise InputError('"size" must be in whole pixels')
    channels = choice("channels", fields["channels"], CHANNEL_ORDERS)
    count = 1 if channels == "gray" else 3
    interval = fields.get("interval_seconds", INTERVAL_SECONDS)
    return Description(
        width,
        height,
        channels,
        mean=numbers("mean", fields["mean"], count, 0, 255),
        # A scale above 1 is a divisor, such as 255, written in the wrong place.
        scale=numbers("scale", fields["scale"], count, 1e-4, 1),
        anchors=parse_anchors(fields.get("anchors"), width, height),
        layout=choice("layout", fields.get("layout", "nchw"), LAYOUTS),
        interval_seconds=numbers("interval_seconds", interval, 1, 0, MAX_INTERVAL_SECONDS)[0],
        least_deviation=numbers("least_deviation", fields.get("least_deviation", 0), 1, 0, 64)[0],
    )


def read_description(path: Path) -> Description:
    content = read_limited(path, MAX_JSON_BYTES)
    with naming(path):
        try:
            fields = json.loads(content)
        except (ValueError, RecursionError) as error:
            raise InputError(f"not JSON: {error}") from error
        return parse_description(fields)
