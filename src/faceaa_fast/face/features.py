"""Feature kinds by name, and the vector of a photo's main face."""

import os
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceaa_fast import _core
from faceaa_fast._base.bundled import bundled_model
from faceaa_fast._base.files import StrPath
from faceaa_fast._base.images import as_color, as_gray
from faceaa_fast.face.cascade import load_cascade
from faceaa_fast.face.landmarks import landmarker
from faceaa_fast.face.tracker import DEFAULT_MIN_WINDOW, find_face

BUILTIN = "builtin"
PIXEL_FEATURES = ("holistic", "meen")
Features = StrPath | _core.Embedder  # a name, a network's path, or a network that is loaded


@cache
def _pixel_describer(name: str) -> _core.Describer:
    return _core.PixelDescriber(name)


def describer(features: Features = BUILTIN) -> _core.Describer:
    """`builtin`, `holistic`, `meen`, `mobilefacenet`, `dlib`, `sface`, or a model's path."""
    if isinstance(features, _core.Embedder):
        return features
    if features == BUILTIN:
        return bundled_model("descriptor.bin", _core.BuiltinDescriber)
    if features in PIXEL_FEATURES:
        return _pixel_describer(features)
    from faceaa_fast import embedders

    return embedders.load(features)


def best_installed() -> str:
    """The features of a new enrolment: `mobilefacenet` if it is installed, or else `builtin`."""
    from faceaa_fast.embedders.catalogue import MOBILEFACENET, known_location

    return MOBILEFACENET if known_location(MOBILEFACENET).network.exists() else BUILTIN


def models(features: Features) -> _core.Models:
    """Everything that enrolment and sessions need for these features."""
    chosen = describer(features)
    name = os.fsencode(chosen.name if isinstance(chosen, _core.Embedder) else str(features))
    return _core.Models(load_cascade(), landmarker(), chosen, name)


def describe(
    image: Any, features: StrPath = BUILTIN, min_window: float = DEFAULT_MIN_WINDOW
) -> NDArray[np.float32] | None:
    """Gives the unit vector of a picture's main face.

    Parameters
    ----------
    image : ndarray of uint8, shape (h, w) or (h, w, 3); Frame; or a photo's path
    features : str or path
        "builtin", "mobilefacenet", "holistic", "meen", "dlib", "sface", or a model's path.
    min_window : float or int
        The smallest face of the ordinary search; see `FaceTracker`.

    Returns
    -------
    ndarray of float32, shape (dimension,), or None if there is no face
        Compare two by their dot product: higher is more alike.

    Examples
    --------
    >>> from faceaa_fast.demo.render import clip
    >>> one, same = (describe(frame) for frame, _ in clip("collins", seconds=1, fps=2))
    >>> other = describe(next(clip("hopper"))[0])
    >>> bool(one @ same > one @ other)
    True
    """
    chosen = describer(features)
    if isinstance(image, str | os.PathLike):
        from faceaa_fast.media import read_frames

        image = next(read_frames(image))
    gray = as_gray(image)
    face = find_face(gray, min_window)
    if face is None:
        return None
    return chosen.describe(gray, face, as_color(image) if chosen.wants_color else None)
