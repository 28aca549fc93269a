"""Trained classifiers on disk: an uncompressed .npz of plain arrays, and one JSON description.

Nothing in a file is executed, and every part is checked against what its class declares."""

import io
import json
import math
import zipfile
from importlib import import_module
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from faceaa_fast._base.errors import InputError, naming
from faceaa_fast._base.estimator import Array, Classifier
from faceaa_fast._base.files import StrPath, atomic_writer, past_limit, read_limited

FORMAT = "faceaa-model"
VERSION = 1
MAX_FILE_BYTES = 1 << 30
MAX_DESCRIPTION_BYTES = 1 << 20
MEMBER_BYTES = 1024  # ample for the headers of one array
DESCRIPTION = "model.json"

_HOMES = {
    **dict.fromkeys(("ChiSquare", "LDA", "SVM", "CompactSVM"), "liveness.classifiers"),
    **dict.fromkeys(("Eigenfaces", "Fisherfaces", "LMNN", "SRC", "MSSRC"), "recognition"),
    **dict.fromkeys(("AHISD", "CHISD", "SANP", "DFRV"), "recognition"),
}


def _class_named(name: str) -> type[Classifier]:
    if name not in _HOMES:
        raise InputError(f"{name!r:.40} is not one of the classifiers of faceaa-fast")
    return getattr(import_module(f"faceaa_fast.{_HOMES[name]}"), name)


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} is not a JSON value")


def save_model(model: Classifier, path: StrPath, metadata: dict[str, Any] | None = None) -> None:
    """Writes a fitted recogniser or liveness classifier, replacing `path` only once it is whole.

    Parameters
    ----------
    model : estimator
    path : path
    metadata : dict, optional
        Any JSON dictionary. It comes back as `metadata_`. Without it, a loaded model keeps the one
        that it has.

    Examples
    --------
    >>> from faceaa_fast.liveness import LDA
    >>> save_model(LDA().fit([[8], [7], [2], [1]], [1, 1, 0, 0]), "lda.model", {"camera": "front"})
    >>> load_model("lda.model").metadata_
    {'camera': 'front'}
    """
    kind = type(model)
    if _class_named(kind.__name__) is not kind:
        raise InputError(f"{kind.__module__}.{kind.__name__} is not a classifier of faceaa-fast")
    check_is_fitted(model, list(model._learned))
    description = {
        "format": FORMAT,
        "version": VERSION,
        "class": kind.__name__,
        "settings": model.get_params(),
        "features": model.n_features_in_,
        "feature_names": getattr(model, "feature_names_in_", None),
        "labels_are_objects": model.classes_.dtype == object,
        "metadata": getattr(model, "metadata_", {}) if metadata is None else metadata,
    }
    arrays = {name: np.asarray(getattr(model, name)) for name in model._learned}
    labels = model.classes_
    arrays["classes_"] = np.array(labels.tolist()) if labels.dtype == object else labels
    with naming(path):
        try:
            text = json.dumps(description, default=_plain).encode()
        except (TypeError, ValueError) as error:
            raise InputError(f"the metadata cannot be stored: {error}") from error
        size = len(text) + sum(a.nbytes + MEMBER_BYTES for a in arrays.values())
        if size > MAX_FILE_BYTES:
            raise InputError(f"the model is {past_limit(size, MAX_FILE_BYTES)}")
        _assemble(_parse(text), arrays)  # a file that would not open must not replace one that does
        with atomic_writer(path) as file, zipfile.ZipFile(file, "w") as archive:
            archive.writestr(zipfile.ZipInfo(DESCRIPTION), text)
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, array, allow_pickle=False)


def load_model(path: StrPath) -> Any:
    """Reads the classifier that `save_model` wrote. No code in the file is run.

    Parameters
    ----------
    path : path

    Returns
    -------
    estimator
        Fitted, with its JSON dictionary as `metadata_`. `save_model` has an example.
    """
    content = read_limited(path, MAX_FILE_BYTES)
    with naming(path):
        try:
            return _assemble(*_unpack(content))
        except InputError:
            raise
        except Exception as error:  # zipfile, json and NumPy raise a dozen kinds on damaged bytes
            raise InputError("not a model file, or a damaged one") from error


def _parse(text: bytes) -> dict[str, Any]:
    if len(text) > MAX_DESCRIPTION_BYTES:
        raise InputError(f"the metadata is {past_limit(len(text), MAX_DESCRIPTION_BYTES)}")
    description = json.loads(text)
    if description["format"] != FORMAT or description["version"] < 1:
        raise InputError("not a model file")
    if description["version"] > VERSION:
        raise InputError("written by a newer release of faceaa-fast; upgrade to open it")
    if not isinstance(description["metadata"], dict):
        raise InputError("the metadata must be a dictionary")
    return description


def _array(content: bytes) -> Array:
    """NumPy would set aside whatever memory the header claims."""
    file = io.BytesIO(content)
    np.lib.format.read_magic(file)
    shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    if math.prod(shape) * dtype.itemsize > len(content):
        raise InputError("not a model file: an array claims more than it holds")
    return np.lib.format.read_array(io.BytesIO(content))


def _unpack(content: bytes) -> tuple[dict[str, Any], dict[str, Array]]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
        stored_bytes = sum(max(member.file_size, member.compress_size) for member in members)
        if stored_bytes > len(content) or any(member.compress_type for member in members):
            raise InputError("not a model file: it is compressed, or claims more than it holds")
        description = _parse(archive.read(DESCRIPTION))
        arrays = {
            name: _array(archive.read(f"{name}.npy"))
            for name in [*_class_named(description["class"])._learned, "classes_"]
        }
    return description, arrays


def _assemble(description: dict[str, Any], arrays: dict[str, Array]) -> Classifier:
    model = _class_named(description["class"])(**description["settings"])
    model._check_settings()
    labels = arrays["classes_"]
    if (
        labels.ndim != 1
        or labels.dtype.kind not in "biufUS"
        or not labels.nbytes
        or not (labels[:-1] < labels[1:]).all()
    ):
        raise InputError("the labels must be distinct numbers or texts, in order")
    model.classes_ = labels.astype(object) if description["labels_are_objects"] else labels
    model.n_features_in_ = int(description["features"])
    model.metadata_ = description["metadata"]
    if description["feature_names"] is not None:
        names = np.array(description["feature_names"], object)
        model.feature_names_in_ = names.reshape(model.n_features_in_)
    sizes = {"features": model.n_features_in_, "people": len(labels)}
    for name, declaration in model._learned.items():
        dtype, *axes = declaration.split()
        array = arrays[name]
        shape = tuple(sizes.setdefault(a, n) for a, n in zip(axes, array.shape, strict=False))
        if array.dtype != dtype or array.ndim != len(axes) or array.shape != shape or 0 in shape:
            raise InputError(f"the array {name} has the wrong type or shape")
        if not np.isfinite(array).all():
            raise InputError(f"the array {name} holds values that are not finite")
        setattr(model, name, np.ascontiguousarray(array) if axes else array[()])
    if not model._is_consistent():
        raise InputError("the model's arrays contradict each other")
    model._prepare()
    return model
