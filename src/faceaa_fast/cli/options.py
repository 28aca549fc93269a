"""Options that several commands share."""

import argparse
import math
from pathlib import Path

from faceaa_fast._base.errors import InputError
from faceaa_fast.face.tracker import DEFAULT_MIN_WINDOW
from faceaa_fast.media import expand
from faceaa_fast.media.frame import ROTATIONS

FEATURE_NAMES = "builtin, mobilefacenet, dlib, sface, holistic, meen or a model's path"
SOURCE_HELP = "a video, a photo, a folder, camera:N, a video device, or - for standard input"


def finite(text: str) -> float:
    value = float(text)
    if not math.isfinite(value):
        raise argparse.ArgumentTypeError(f"{text} is not a finite number")
    return value


def positive(text: str) -> float:
    value = finite(text)
    if value < 0.001:
        raise argparse.ArgumentTypeError(f"{text} must be above 0, and at least 0.001")
    return value


def count(text: str) -> int:
    """An argparse type for a whole number from 1 up."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def window(text: str) -> float | int:
    """Up to 1 it is a share of the shorter side; above, a whole number of pixels."""
    value = positive(text)
    if value > 1 and not value.is_integer():
        raise argparse.ArgumentTypeError(f"{text} is neither a share up to 1 nor whole pixels")
    return value if value <= 1 else int(value)


def feature_name(text: str) -> str:
    """The paper writes MEEN in capitals; a path keeps its case."""
    name = text.lower().replace("built-in", "builtin")
    return name if name.isalpha() and not Path(text).exists() else text


def check_not_a_source(output: Path, sources: list[str]) -> None:
    if output.resolve() in (path.resolve() for source in sources for path in expand(source)):
        raise InputError(f"{output}: is a source; write to another file")


def add_min_window(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--min-window",
        type=window,
        default=DEFAULT_MIN_WINDOW,
        metavar="SIZE",
        help="the smallest face: a share of the shorter side, or pixels (default: %(default)s)",
    )


def add_rotate(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rotate",
        type=int,
        choices=ROTATIONS,
        default=0,
        help="turn each frame clockwise, for a camera that is mounted sideways or upside down",
    )


def add_features(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--features",
        metavar="NAME",
        type=feature_name,
        help=f"{FEATURE_NAMES} (default: {default})",
    )
