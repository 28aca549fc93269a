"""One pass over each video: its face boxes, histograms and frame differences."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from faceaa_fast._base.errors import InputError
from faceaa_fast.evaluation.cache import Arrays, FeatureCache, code_digest, content_digest
from faceaa_fast.evaluation.extraction import FEATURE_CODE
from faceaa_fast.evaluation.parallel import Failure, Workers
from faceaa_fast.evaluation.spoof.face_locations import read_face_locations
from faceaa_fast.evaluation.spoof.features import Block, FeatureKind
from faceaa_fast.evaluation.spoof.videos import Video
from faceaa_fast.face.tracker import DEFAULT_MIN_WINDOW, FaceTracker
from faceaa_fast.liveness.stream import Shot, Window, Windows, fitted_box
from faceaa_fast.media import read_frames

MEASURING_CODE = (*FEATURE_CODE, "liveness/*.py", "evaluation/spoof/*.py")
RATE_VIDEOS, RATE_FRAMES = 15, 16  # enough for a median frame rate


@dataclass(frozen=True)
class Sampling:
    frame_rate: float
    own_boxes: bool = False
    min_window: float = DEFAULT_MIN_WINDOW
    every: int = 1  # centre frames


@dataclass(frozen=True)
class Measured:
    video: Video
    content: str  # the file's digest
    origin: str  # that, and how its frames and boxes were chosen
    arrays: Arrays

    @property
    def frames(self) -> int:
        return int(self.arrays["frames"][0])

    @property
    def frames_without_face(self) -> int:
        return int(self.arrays["frames"][1])


def usual_frame_rate(videos: Sequence[Video]) -> float:
    rates = []
    for video in videos[:: max(1, len(videos) // RATE_VIDEOS)]:
        # A file that does not open is reported when it is measured.
        with suppress(InputError), closing(read_frames(video.path, threads=1)) as frames:
            steps = np.diff([frame.time for frame in islice(frames, RATE_FRAMES)])
            if steps.size and (usual := np.quantile(steps, 0.5, method="lower")) > 0:
                rates.append(1 / steps[steps < 1.5 * usual].mean())
    if not rates:
        raise InputError("the videos do not open, or are shorter than any window: one frame each")
    return round(float(np.quantile(rates, 0.5, method="lower")), 2)


def _windows(video: Video, sampling: Sampling, reach: int, frames: list[int]) -> Iterator[Window]:
    """Counts all frames, and those without a usable face, in `frames`."""
    if sampling.own_boxes:
        boxes = read_face_locations(video.face_locations)
    else:
        tracker = FaceTracker(min_window=sampling.min_window)
    windows = Windows(reach, sampling.frame_rate)
    for number, frame in enumerate(read_frames(video.path, threads=1)):
        if sampling.own_boxes:
            box = fitted_box(boxes.get(number), frame.gray)
        else:
            face = tracker.update(frame.gray, frame.time)
            box = fitted_box(face.box if face else None, frame.gray)
        frames[:] = number + 1, frames[1] + (box is None)
        yield from windows.push(Shot(frame.gray, box), frame.time)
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


def _measure(video: Video, blocks: Sequence[Block], sampling: Sampling) -> Arrays:
    reach = max([1, *(block.setting.reach for block in blocks)])
    frames, differences, places = [0, 0], [], []
    counts: list[list[np.ndarray]] = [[] for _ in blocks]
    for index, window in enumerate(_windows(video, sampling, reach, frames)):
        differences.append(_differences(window))
        if window.box and not index % sampling.every:
            crops = window.crops()
            places.append((window.reach, window.box_distance))
            for rows, block in zip(counts, blocks, strict=True):
                rows.append(block.counts(crops))
    reaches, distances = np.array(places, np.uint8).reshape(-1, 2).T
    return {
        "frames": np.array(frames),
        "differences": np.array(differences, np.float32),
        "reach": reaches,
        "box_distance": distances,
        **{
            block.key: np.array(rows, np.uint16).reshape(-1, block.setting.dimension)
            for rows, block in zip(counts, blocks, strict=True)
        },
    }


def _fetch(
    video: Video, blocks: Sequence[Block], sampling: Sampling, store: FeatureCache
) -> Measured:
    content = content_digest(video.path)
    origin = repr([content, sampling, sampling.own_boxes and content_digest(video.face_locations)])
    settings = {"spoof": code_digest(*MEASURING_CODE), "blocks": [block.key for block in blocks]}
    arrays = store.fetch(origin, settings, partial(_measure, video, blocks, sampling))
    return Measured(video, content, origin, arrays)


def measure(
    videos: Sequence[Video],
    kinds: Sequence[FeatureKind],
    sampling: Sampling,
    store: FeatureCache,
    workers: Workers,
) -> tuple[list[Measured], list[Failure]]:
    for video in videos if sampling.own_boxes else ():
        read_face_locations(video.face_locations)  # a fault here should not cost hours first
    blocks = sorted({block for kind in kinds for block in kind.blocks}, key=lambda block: block.key)
    work = partial(_fetch, blocks=blocks, sampling=sampling, store=store)
    located = [  # a worker may have another working folder
        replace(v, path=v.path.absolute(), face_locations=v.face_locations.absolute())
        for v in videos
    ]
    results = list(workers.map_files(work, located, "measuring"))
    measured = [
        replace(result, video=video)
        for video, result in zip(videos, results, strict=True)
        if isinstance(result, Measured)
    ]
    first: dict[str, Video] = {}
    for each in measured:
        twin = first.setdefault(each.content, each.video)
        if (twin.person, twin.live) != (each.video.person, each.video.live):
            raise InputError(
                f"{each.video.path} is a copy of {twin.path}, but its person or class differs"
            )
    return measured, [result for result in results if isinstance(result, Failure)]
