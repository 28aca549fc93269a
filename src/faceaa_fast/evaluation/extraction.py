"""From a recording to one feature vector for each frame that shows a face."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import StrPath
from faceaa_fast._core import Face
from faceaa_fast.evaluation.cache import Arrays, FeatureCache, code_digest, content_digest, key_of
from faceaa_fast.evaluation.own_code import names_code
from faceaa_fast.evaluation.own_features import OwnFeatures
from faceaa_fast.face.crops import holistic_pixels, meen_pixels, passes_edge_rule
from faceaa_fast.face.detector import HaarDetector
from faceaa_fast.face.features import PIXEL_FEATURES, describer
from faceaa_fast.face.tracker import FaceTracker, core_window, face_in_box, find_face
from faceaa_fast.media import Frame, expand, is_photo, read_frames

FEATURE_CODE = (
    *("_core.*", "data/*.*", "_base/images.py", "evaluation/extraction.py"),
    "evaluation/own_features.py",
    *("face/*.py", "media/*.py", "embedders/*.py"),
)
TIME_SLACK_SECONDS = 1e-3  # containers round timestamps to as little as a millisecond

Own = Mapping[str, OwnFeatures]  # the researcher's own among the features, by name
NONE_OWN: Own = {}


@dataclass(frozen=True)
class Extraction:
    """The settings that features depend on."""

    min_window: float = 0.25
    cropped: bool = False  # every picture is a face, cut out already
    photo_fps: float = 30.0
    max_fps: float | None = None

    def __post_init__(self) -> None:
        core_window(self.min_window)


@dataclass(frozen=True)
class Faces:
    """`times` and `found` have an item for each frame; `vectors` a row for each face found."""

    times: NDArray[np.float64]
    found: NDArray[np.bool_]
    vectors: NDArray[Any]


@dataclass(frozen=True)
class Extracted:
    digests: tuple[str, ...]  # of each file
    faces: dict[str, Faces]  # by kind of features
    damage: list[str]  # what could not be read of it


_describer = cache(describer)


@cache
def _detector(min_window: float) -> HaarDetector:
    return HaarDetector(min_window=min_window)


def fingerprint(features: str) -> int:
    """Changes whenever the model behind the features does. Raises InputError if there is none."""
    return int(_describer(features).fingerprint)


def chosen_features(features: Sequence[Any]) -> tuple[list[str], Own]:
    """The name of each, from names, models' paths, `module:function` and functions."""
    names, own = list[str](), {}
    for each in features:
        if callable(each) or (isinstance(each, str) and names_code(each)):
            found = OwnFeatures.of(each)
            is_second = callable(each) and found.code.name in (*names, *PIXEL_FEATURES)
            names.append(f"{found.code.name} {len(names) + 1}" if is_second else found.code.name)
            own[names[-1]] = found
        else:
            names.append(str(each))
    return list(dict.fromkeys(names)), own


def _paper_face(frame: Frame, settings: Extraction) -> Face | None:
    """Section 3 of the paper: a scan of each frame, landmarks in the box, and the edge rule."""
    boxes = _detector(settings.min_window).detect(frame.gray)
    if not len(boxes):
        return None
    face = face_in_box(frame.gray, boxes[boxes[:, 2].argmax()])
    return face if passes_edge_rule(face) else None


def _whole_picture(frame: Frame) -> Face:
    height, width = frame.gray.shape
    side = round((width + height) / 2)
    square = face_in_box(frame.gray, ((width - side) // 2, (height - side) // 2, side, side))
    return Face((0, 0, width, height), square.landmarks)


def _finder(for_paper: bool, stills: bool, settings: Extraction) -> Callable[[Frame], Face | None]:
    if settings.cropped:
        return _whole_picture
    if for_paper:
        return partial(_paper_face, settings=settings)
    if stills:
        return partial(find_face, min_window=settings.min_window)
    tracker = FaceTracker(min_window=settings.min_window)
    return lambda frame: tracker.update(frame.gray, frame.time)


def _vector(features: str, frame: Frame, face: Face, own: Own) -> NDArray[Any]:
    if features in own:
        return own[features].describe(frame.gray, face.box)
    if features == "holistic":
        return holistic_pixels(frame.gray, face.box)
    if features == "meen":
        return meen_pixels(frame.gray, face)
    model = _describer(features)
    color = frame.color if model.wants_color and frame.has_color else None
    return model.describe(frame.gray, face, color)


@contextmanager
def _collecting_warnings(path: Path, messages: list[str]) -> Iterator[None]:
    """The decoder logs where a video breaks; that belongs in the cache and the report."""

    def keep(record: logging.LogRecord) -> bool:
        cause = record.getMessage().removeprefix(f"{path}: ")
        if cause == record.getMessage():
            return True
        messages.append(cause)
        return False

    log = logging.getLogger("faceaa_fast.media.videos")
    log.addFilter(keep)
    try:
        yield
    finally:
        log.removeFilter(keep)


def _frames(files: Sequence[Path], settings: Extraction, damage: list[str]) -> Iterator[Frame]:
    if len(files) == 1:
        with _collecting_warnings(files[0], damage):
            yield from read_frames(files[0], threads=1)
        return
    for index, file in enumerate(files):
        try:
            photo = next(read_frames(file))
            photo.time, _ = index / settings.photo_fps, photo.gray
        except InputError as error:
            damage.append(str(error).replace(str(file), file.name))
        else:
            yield photo


def used_frames(files: Sequence[Path], settings: Extraction, damage: list[str]) -> Iterator[Frame]:
    """The frames of a recording, thinned to `max_fps`. `damage` gets what cannot be read."""
    last_step = -1
    for frame in _frames(files, settings, damage):
        step = int((frame.time + TIME_SLACK_SECONDS) * (settings.max_fps or 0))
        if step != last_step or not settings.max_fps:
            yield frame
        last_step = step


def _compute(
    files: Sequence[Path], settings: Extraction, kinds: list[str], own: Own = NONE_OWN
) -> dict[str, Arrays]:
    by_paper = {kind: kind in PIXEL_FEATURES or kind in own for kind in kinds}
    finders = {paper: _finder(paper, is_photo(files[0]), settings) for paper in by_paper.values()}
    found: dict[str, list[bool]] = {kind: [] for kind in kinds}
    vectors: dict[str, list[NDArray[Any]]] = {kind: [] for kind in kinds}
    times = []
    damage: list[str] = []
    for frame in used_frames(files, settings, damage):
        times.append(frame.time)
        faces = {paper: find(frame) for paper, find in finders.items()}
        for kind in kinds:
            face = faces[by_paper[kind]]
            found[kind].append(face is not None)
            if face is not None:
                vectors[kind].append(_vector(kind, frame, face, own))
    if not times:
        raise InputError(f"{files[0].parent}: none of its photos can be read")
    return {
        kind: {
            "times": np.array(times),
            "found": np.array(found[kind]),
            "vectors": np.array(
                vectors[kind], np.uint8 if kind in PIXEL_FEATURES else np.float32
            ).reshape(-1, own[kind].dimension if kind in own else _describer(kind).dimension),
            "damage": np.array(damage, str),
        }
        for kind in kinds
    }


def _identity(kind: str, own: Own) -> dict[str, Any]:
    if kind in own:
        return {"function": kind, "source": own[kind].code.digest}
    return {"model": fingerprint(kind), "paper": kind in PIXEL_FEATURES and kind}


def extract(
    files: Sequence[Path],
    kinds: Sequence[str],
    settings: Extraction,
    store: FeatureCache,
    own: Own = NONE_OWN,
) -> Extracted:
    """Every kind of features from one video, or from photos, in one pass."""
    digests = tuple(map(content_digest, files))
    common = vars(settings) | {"code": code_digest(*FEATURE_CODE), "photo": is_photo(files[0])}
    if any(each.code.digest is None for each in own.values()):
        store = FeatureCache(None)  # nothing would tell when such a function has changed
    entries = store.fetch_many(
        key_of(*digests),
        {kind: common | _identity(kind, own) for kind in kinds},
        partial(_compute, files, settings, own=own),
    )
    faces = {
        kind: Faces(arrays["times"], arrays["found"], arrays["vectors"])
        for kind, arrays in entries.items()
    }
    return Extracted(digests, faces, entries[kinds[0]]["damage"].tolist())


def _features_of(model: Any) -> str:
    metadata = getattr(model, "metadata_", {})
    if not isinstance(features := metadata.get("features"), str):
        raise InputError("the model does not record its features; one from `faceaa train` does")
    if metadata.get("fingerprint", fingerprint(features)) != fingerprint(features):
        raise InputError(
            f"the model was trained on other {features} features than these; train it again"
        )
    return features


def face_vectors(
    source: StrPath, features: Any = "builtin", **settings: Any
) -> NDArray[np.float32]:
    """(faces, dimension) of a video, a photo or a folder, as `faceaa train` computes them.

    `features` is their name, or a trained model, which is refused if its features have changed
    since. The keywords are those of `Extraction`."""
    if not isinstance(features, str | os.PathLike):
        features = _features_of(features)
    found = [
        _compute([file], Extraction(**settings), [features])[features]["vectors"]
        for file in expand(source)
    ]
    return np.concatenate(found, dtype=np.float32)
