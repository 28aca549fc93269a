"""One pass over each take: its face boxes, histograms and frame differences."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from faceaa_fast._base.errors import InputError
from faceaa_fast.evaluation.cache import Arrays, FeatureCache, code_digest, content_digest, key_of
from faceaa_fast.evaluation.extraction import FEATURE_CODE
from faceaa_fast.evaluation.parallel import Failure, Workers
from faceaa_fast.evaluation.spoof.face_locations import read_face_locations
from faceaa_fast.evaluation.spoof.features import Block, FeatureKind, OfOneFrame, is_cacheable
from faceaa_fast.evaluation.spoof.pretrained import Pretrained
from faceaa_fast.evaluation.spoof.takes import TRAIN, Take
from faceaa_fast.face.tracker import DEFAULT_MIN_WINDOW, FaceTracker, find_face
from faceaa_fast.liveness.stream import Box, Shot, Window, Windows, fitted_box
from faceaa_fast.media import Frame, read_frames

MEASURING_CODE = (*FEATURE_CODE, "liveness/*.py", "evaluation/spoof/*.py")
RATE_VIDEOS, RATE_FRAMES = 15, 16  # enough for a median frame rate


@dataclass(frozen=True)
class Sampling:
    frame_rate: float | None  # None where there are only photos
    dataset_boxes: bool = False
    cropped: bool = False
    min_window: float = DEFAULT_MIN_WINDOW
    every: int = 1  # centre frames


@dataclass(frozen=True)
class Measured:
    take: Take
    contents: tuple[str, ...]  # each file's digest
    origin: str  # those, and how its frames and boxes were chosen
    arrays: Arrays

    @property
    def frames(self) -> int:
        return int(self.arrays["frames"][0])

    @property
    def frames_without_face(self) -> int:
        return int(self.arrays["frames"][1])

    @property
    def unreadable(self) -> list[Path]:
        return [self.take.files[number] for number in self.arrays["unreadable"]]


def usual_frame_rate(takes: Sequence[Take]) -> float | None:
    videos, rates = [take for take in takes if not take.still], []
    if not videos:
        return None
    for video in videos[:: max(1, len(videos) // RATE_VIDEOS)]:
        # A file that does not open is reported when it is measured.
        with suppress(InputError), closing(read_frames(video.path, threads=1)) as frames:
            steps = np.diff([frame.time for frame in islice(frames, RATE_FRAMES)])
            if steps.size and (usual := np.quantile(steps, 0.5, method="lower")) > 0:
                rates.append(1 / steps[steps < 1.5 * usual].mean())
    if not rates:
        raise InputError("the videos do not open, or are shorter than any window: one frame each")
    return round(float(np.quantile(rates, 0.5, method="lower")), 2)


def _box_finder(take: Take, sampling: Sampling) -> Callable[[int, Frame], Box | None]:
    given = read_face_locations(take.face_locations) if sampling.dataset_boxes else {}
    tracker = None if take.still else FaceTracker(min_window=sampling.min_window)

    def find(number: int, frame: Frame) -> Box | None:
        gray = frame.gray
        if sampling.dataset_boxes:
            return fitted_box(given.get(number), gray)
        if sampling.cropped:
            return fitted_box((0, 0, gray.shape[1], gray.shape[0]), gray)
        face = tracker.update(gray, frame.time) if tracker else find_face(gray, sampling.min_window)
        return fitted_box(face.box if face else None, gray)

    return find


def _photos(take: Take, unreadable: list[int]) -> Iterator[tuple[int, Frame]]:
    for number, file in enumerate(take.files):
        try:
            yield number, next(read_frames(file))
        except InputError:
            unreadable.append(number)
            if len(unreadable) == len(take.files):
                raise


def _windows(
    take: Take, sampling: Sampling, reach: int, frames: list[int], unreadable: list[int]
) -> Iterator[Window]:
    """Counts all frames, and those without a usable face, in `frames`."""
    find = _box_finder(take, sampling)
    if take.still:
        windows, numbered = Windows(0, None), _photos(take, unreadable)
    else:
        windows = Windows(reach, sampling.frame_rate)
        numbered = enumerate(read_frames(take.files[0], threads=1))
    for number, frame in numbered:
        box = find(number, frame)
        frames[:] = frames[0] + 1, frames[1] + (box is None)
        yield from windows.push(Shot(frame.gray, box, number, frame), frame.time)
    yield from windows.finish()


def _differences(window: Window) -> tuple[float, float]:
    """The mean absolute change since the frame before, in the face and outside it."""
    if not window.reach or not window.box or window.box_distance > 1:
        return np.nan, np.nan
    import cv2

    x, y, width, height = window.box
    change = cv2.absdiff(window.shots[window.reach - 1].gray, window.shots[window.reach].gray)
    inside, whole = cv2.sumElems(change[y : y + height, x : x + width])[0], cv2.sumElems(change)[0]
    return inside / (width * height), (whole - inside) / max(change.size - width * height, 1)


def _measure(
    take: Take, blocks: Sequence[Block], whole: Sequence[OfOneFrame], sampling: Sampling
) -> Arrays:
    reach = max([1, *(block.setting.reach for block in blocks)])
    frames, unreadable, differences, numbers, places = [0, 0], list[int](), [], [], []
    counts: list[list[np.ndarray]] = [[] for _ in blocks]
    vectors: list[dict[int, np.ndarray]] = [{} for _ in whole]
    for index, window in enumerate(_windows(take, sampling, reach, frames, unreadable)):
        differences.append(_differences(window))
        numbers.append(window.shots[window.reach].number)
        if not window.box or index % sampling.every:
            continue
        crops = window.crops()
        places.append((window.reach, window.box_distance, numbers[-1]))
        for rows, block in zip(counts, blocks, strict=True):
            rows.append(block.counts(crops))
        for found, kind in zip(vectors, whole, strict=True):
            if not window.box_distance and (vector := kind.measure(window)) is not None:
                found[numbers[-1]] = vector
    reaches, distances, centres = np.array(places, np.int32).reshape(-1, 3).T
    arrays = {
        "frames": np.array(frames),
        "unreadable": np.array(unreadable, np.int32),
        "differences": np.array(differences, np.float32),
        "difference_numbers": np.array(numbers, np.int32),
        "reach": reaches,
        "box_distance": distances,
        "numbers": centres,
    }
    for rows, block in zip(counts, blocks, strict=True):
        arrays[block.key] = np.array(rows, np.uint16).reshape(-1, block.setting.dimension)
    for found, kind in zip(vectors, whole, strict=True):
        arrays[kind.key] = np.array([*found.values()], np.float32).reshape(-1, kind.dimension)
        arrays[f"numbers of {kind.key}"] = np.array([*found], np.int32)
    return arrays


def _fetch(
    take: Take,
    blocks: Sequence[Block],
    whole: Sequence[OfOneFrame],
    sampling: Sampling,
    store: FeatureCache,
) -> Measured:
    whole = [kind for kind in whole if take.split != TRAIN or not isinstance(kind, Pretrained)]
    contents = tuple(map(content_digest, take.files))
    boxes = sampling.dataset_boxes and content_digest(take.face_locations)
    origin = key_of(contents, take.still, vars(sampling), boxes)
    parts = [block.key for block in blocks] + [kind.key for kind in whole]
    settings = {"spoof": code_digest(*MEASURING_CODE), "parts": parts}
    arrays = store.fetch(origin, settings, partial(_measure, take, blocks, whole, sampling))
    return Measured(take, contents, origin, arrays)


def _refuse_copies(measured: Sequence[Measured]) -> None:
    """Photos without a face, such as black frames, may well be alike."""
    first: dict[str, tuple[Path, Take]] = {}
    for each in measured:
        take = each.take
        for number in each.arrays["numbers"] if take.still else [0]:
            file, twin = first.setdefault(each.contents[number], (take.files[number], take))
            if (twin.person, twin.live, twin.split) != (take.person, take.live, take.split):
                raise InputError(
                    f"{take.files[number]} is a copy of {file}, "
                    "but its person, class or set differs"
                )


def measure(
    takes: Sequence[Take],
    kinds: Sequence[FeatureKind],
    sampling: Sampling,
    store: FeatureCache,
    workers: Workers,
) -> tuple[list[Measured], list[Failure]]:
    for take in takes if sampling.dataset_boxes else ():
        read_face_locations(take.face_locations)  # a fault here should not cost hours first
    blocks = sorted({block for kind in kinds for block in kind.blocks}, key=lambda block: block.key)
    whole = list({kind.key: kind for kind in kinds if isinstance(kind, OfOneFrame)}.values())
    store = store if all(map(is_cacheable, kinds)) else FeatureCache(None)
    work = partial(_fetch, blocks=blocks, whole=whole, sampling=sampling, store=store)
    located = [  # a worker may have another working folder
        replace(
            take,
            files=tuple(file.absolute() for file in take.files),
            face_locations=take.face_locations.absolute(),
        )
        for take in takes
    ]
    results = list(workers.map_files(work, located, "measuring"))
    measured = [
        replace(result, take=take)
        for take, result in zip(takes, results, strict=True)
        if isinstance(result, Measured)
    ]
    _refuse_copies(measured)
    return measured, [result for result in results if isinstance(result, Failure)]
