"""A researcher's own features: a function from the equalised grey crop to a vector."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import BUNDLED
from faceaa_fast._base.images import Pixels
from faceaa_fast.evaluation.own_code import OwnCode, blaming
from faceaa_fast.face.crops import equalized_crop
from faceaa_fast.face.tracker import find_face
from faceaa_fast.media import read_frames


def _called(code: OwnCode, gray: Pixels, box: ArrayLike) -> NDArray[np.float32]:
    function, crop = code.load(), equalized_crop(gray, box)
    with blaming(code.name):
        result = function(crop)
        if result is None:
            raise InputError("it returned None, not a vector")
        vector = np.array(result, np.float32).ravel()  # a copy, as it may reuse its buffer
        if not vector.size or not np.isfinite(vector).all():
            raise InputError("its vector is empty, or holds NaN or infinity")
    return vector


@dataclass(frozen=True)
class OwnFeatures:
    code: OwnCode
    dimension: int

    @classmethod
    def of(cls, named: Any) -> "OwnFeatures":
        """Tries the function on a bundled portrait, so that a fault shows before the long work."""
        code, photo = OwnCode.of(named), next(read_frames(BUNDLED / "portraits" / "hopper.jpg"))
        face = find_face(photo.gray)
        assert face
        return cls(code, _called(code, photo.gray, face.box).size)

    def describe(self, gray: Pixels, box: ArrayLike) -> NDArray[np.float32]:
        vector = _called(self.code, gray, box)
        with blaming(self.code.name):
            if vector.size != self.dimension:
                raise InputError(
                    f"it gave {self.dimension} values for one face and {vector.size} for another"
                )
        return vector
