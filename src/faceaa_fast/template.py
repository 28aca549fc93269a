"""What is stored of the owner."""

import os
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from faceaa_fast import _core
from faceaa_fast._base.errors import naming
from faceaa_fast._base.files import StrPath, read_limited, write_atomically
from faceaa_fast.face.features import Features, models

MAX_TEMPLATE_BYTES = 16 << 20  # twice the fullest template


class Template:
    """Up to 40 crops of the owner's face, and their vectors. It is as sensitive as a photo.

    Make one with `enroll`. It never changes, and can be copied or sent to another process.

    Attributes
    ----------
    advice : list of str
        What would make a better one.
    features : str
        The name of the features that last described the crops.
    vectors : ndarray of float32, shape (crop_count, dimension)
    crop_count : int

    Examples
    --------
    >>> import faceaa_fast as fa
    >>> from faceaa_fast.demo.render import clip
    >>> fa.enroll(next(clip("collins"))[0], "builtin").save("me.faceaa")
    >>> Template.load("me.faceaa")
    Template(features='builtin', crop_count=1)
    """

    def __init__(self, core: _core.Template, advice: Iterable[str] = ()) -> None:
        self.core = core
        self.advice = list(advice)

    @classmethod
    def from_bytes(cls, content: bytes) -> "Template":
        with naming("not a usable template"):
            return cls(_core.Template(bytes(content)))

    @classmethod
    def load(cls, path: StrPath) -> "Template":
        content = read_limited(path, MAX_TEMPLATE_BYTES)
        with naming(path):
            return cls.from_bytes(content)

    def to_bytes(self) -> bytes:
        return self.core.to_bytes()

    def save(self, path: StrPath, overwrite: bool = False) -> None:
        """Writes it whole or not at all, for its owner's eyes alone."""
        write_atomically(path, self.to_bytes(), overwrite=overwrite)

    def with_features(self, features: Features) -> "Template":
        """The same crops, described by other features."""
        return Template(self.core.derive(models(features)), self.advice)

    @property
    def features(self) -> str:
        return os.fsdecode(self.core.features)

    @property
    def vectors(self) -> NDArray[np.float32]:
        """One unit vector for each crop, by the models that last described them."""
        return self.core.vectors

    @property
    def crop_count(self) -> int:
        return len(self.vectors)

    def __repr__(self) -> str:
        return f"Template(features={self.features!r}, crop_count={self.crop_count})"
