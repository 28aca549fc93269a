"""`faceaa detect`: face boxes and landmarks, as JSON lines or drawn."""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from pathlib import Path

import numpy as np

from faceaa_fast import media
from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import check_writable, is_replaceable, write_atomically
from faceaa_fast._base.images import Pixels
from faceaa_fast._core import Face
from faceaa_fast.cli import options
from faceaa_fast.face.tracker import FaceTracker, face_in_box
from faceaa_fast.media import Frame
from faceaa_fast.media.reading import frames_with_progress

Sighting = tuple[Frame, list[Face]]

DOMINANT_BGR, OTHER_BGR = (80, 220, 60), (0, 170, 255)
MARK = "Drawn by faceaa detect"  # in each output, so that running again may replace it
PHOTO_OUTPUTS = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="SOURCE", help=options.SOURCE_HELP)
    add(
        "-o",
        "--output",
        metavar="FILE",
        help="draw on a copy, a video or a photo, and print nothing",
    )
    add("--force", action="store_true", help="replace FILE even if `detect` did not draw it")
    add("--cascade", metavar="FILE.xml", help="an OpenCV Haar cascade, for the bundled one")
    add("--seconds", type=options.positive, help="stop after this much of the source")
    options.add_min_window(parser)
    options.add_rotate(parser)
    parser.epilog = "Prints one JSON object for each frame. Its first face is the dominant one."


def run(arguments: argparse.Namespace) -> int:
    source, output = arguments.source, arguments.output
    tracker = FaceTracker(arguments.min_window, arguments.cascade)
    if output:
        check_output(Path(output), arguments)
    printing_to_terminal = not output and sys.stdout.isatty()
    frames = (
        media.read_frames(source, rotate=arguments.rotate)
        if printing_to_terminal
        else frames_with_progress(source, "detecting", rotate=arguments.rotate)
    )
    if arguments.seconds:
        frames = takewhile(lambda frame: frame.time < arguments.seconds, frames)
    found = sightings(frames, tracker)
    if not output:
        for index, (frame, faces) in enumerate(found):
            print(as_json(index, frame, faces), flush=True)
    elif media.is_photo(output):
        write_photo(Path(output), found)
    else:
        drawings = (Frame(drawn(frame, faces), frame.time) for frame, faces in found)
        media.write_video(output, drawings, comment=MARK)
    return 0


def check_output(output: Path, arguments: argparse.Namespace) -> None:
    check_writable(output)
    options.check_not_a_source(output, [arguments.source])
    if not (arguments.force or is_replaceable(output, MARK)):
        raise InputError(f"{output}: exists already; --force replaces it")
    if media.is_photo(output):
        if output.suffix.lower() not in PHOTO_OUTPUTS:
            raise InputError(
                f"{output}: a photo's name must end in one of {', '.join(PHOTO_OUTPUTS)}"
            )
    elif media.is_camera(arguments.source) and not arguments.seconds:
        raise InputError("a camera never ends: say how long to record with --seconds")


def sightings(frames: Iterable[Frame], tracker: FaceTracker) -> Iterator[Sighting]:
    source = None
    for frame in frames:
        if frame.source != source:  # each file of a folder stands alone
            source = frame.source
            tracker.reset()
        dominant = tracker.update(frame, frame.time)
        others = [face_in_box(frame, box) for box in tracker.others]
        yield frame, [dominant, *others] if dominant else others


def as_json(index: int, frame: Frame, faces: list[Face]) -> str:
    height, width = frame.gray.shape
    described = [
        {
            "box": face.box,
            "confidence": round(face.confidence, 3),
            "landmarks": face.landmarks.astype(np.float64).round(2).tolist(),
        }
        for face in faces
    ]
    where = {"source": frame.source, "frame": index, "time": round(frame.time, 6)}
    return json.dumps({**where, "width": width, "height": height, "faces": described})


def drawn(frame: Frame, faces: list[Face]) -> Pixels:
    import cv2

    canvas = frame.color.copy()
    for rank, face in enumerate(faces):
        color = OTHER_BGR if rank else DOMINANT_BGR
        thickness = max(1, face.box[2] // 100)
        cv2.rectangle(canvas, face.box, color, thickness)
        for point in np.rint(face.landmarks).astype(int).tolist():
            cv2.circle(canvas, point, thickness, color, cv2.FILLED, cv2.LINE_AA)
    return canvas


def write_photo(path: Path, found: Iterator[Sighting]) -> None:
    import cv2

    first, *more = islice(found, 2)
    if more:
        raise InputError(f"{path}: the source has several frames; draw to a video, such as out.mp4")
    encoded = cv2.imencode(path.suffix, drawn(*first))[1].tobytes()
    write_atomically(path, encoded + MARK.encode())  # BMP has no comments; readers stop before this
