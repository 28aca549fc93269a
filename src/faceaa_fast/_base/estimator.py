"""What the recognisers and the liveness classifiers share: checks, and a declared state."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from faceaa_fast._base.errors import InputError

Array = NDArray[Any]

FLOATS = (np.float32, np.float64)
# Sums of squares are taken in float32, which ends at 3e38.
LARGEST_FEATURE = 1e12
# The size of a temporary matrix: large enough for BLAS to reach its speed, at 16 MiB of float32.
BLOCK_VALUES = 1 << 22


@dataclass(frozen=True)
class Range:
    """The values that a setting may take. Whole-number limits ask for a whole number."""

    low: float
    high: float
    optional: bool = False

    def check(self, name: str, value: object) -> None:
        if value is None and self.optional:
            return
        whole = isinstance(self.low, int)
        if not (
            isinstance(value, Integral if whole else Real) and self.low <= value <= self.high  # type: ignore[operator]
        ):
            kind = "a whole number" if whole else "a number"
            raise InputError(
                f"{name} must be {kind} from {self.low:g} to {self.high:g}, not {value!r:.40}"
            )


def blocks(count: int, width: int, values: int = BLOCK_VALUES) -> Iterator[slice]:
    """Slices of `count` rows, so that each holds about `values` numbers at `width` a row."""
    step = max(1, values // max(1, width))
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


def squared_lengths(rows: Array) -> Array:
    return np.einsum("...i,...i->...", rows, rows)


@contextmanager
def _as_input_error() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        # scikit-learn may print the whole array, between the cause and its advice.
        text = re.sub(r"array=.*\.\n", "", str(error), flags=re.DOTALL).replace(":\n", ". ")
        raise InputError(textwrap.shorten(text, 250)) from error


class Classifier(ClassifierMixin, BaseEstimator):
    """A classifier whose settings and learned arrays are declared, so that a file can be checked.

    `_settings` gives the range of each constructor argument. `_learned` gives each learned array
    as its type followed by the names of its axes, such as "float32 samples features"."""

    _settings: ClassVar[dict[str, Range]] = {}
    _learned: ClassVar[dict[str, str]] = {}

    classes_: Array
    n_features_in_: int
    metadata_: dict[str, Any]

    def _check_settings(self) -> None:
        for name, allowed in self._settings.items():
            allowed.check(name, getattr(self, name))

    def _is_consistent(self) -> bool:
        """Whether learned arrays of the right shapes also hold values that can be used."""
        return True

    def _prepare(self) -> None:
        """Derive from the learned arrays whatever scoring needs and a file need not hold."""

    def _check_values(self, X: Array) -> None:
        if max(X.max(), -X.min()) > LARGEST_FEATURE:
            raise InputError(f"features must lie within ±{LARGEST_FEATURE:g}")

    def _training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        """The samples, and the place of each one's label in `classes_`."""
        self._check_settings()
        with _as_input_error():
            samples, labels = validate_data(self, X, y, dtype=FLOATS, order="C")
            check_classification_targets(labels)
        self._check_values(samples)
        self.__dict__.pop("metadata_", None)  # a threshold in it would be that of the last fit
        self.classes_, places = np.unique(labels, return_inverse=True)
        return samples, places

    def _query_data(self, X: ArrayLike) -> Array:
        check_is_fitted(self, list(self._learned))
        # scikit-learn's checks cost more than scoring one frame, so a sound array skips them.
        if (
            type(X) is np.ndarray
            and X.dtype in FLOATS
            and X.flags.c_contiguous
            and X.shape[1:] == (self.n_features_in_,)
            and not hasattr(self, "feature_names_in_")
            and len(X)
            and X.min() >= -LARGEST_FEATURE
            and X.max() <= LARGEST_FEATURE
        ):
            return X
        with _as_input_error():
            samples = validate_data(self, X, reset=False, dtype=FLOATS, order="C")
        self._check_values(samples)
        return samples
