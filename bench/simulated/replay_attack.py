"""Writes a simulated set in Replay-Attack's layout, from the shared live clips.

    python -m bench.simulated.replay_attack DATA FOLDER
    faceaa spoof evaluate FOLDER --preset all --dataset-boxes --every 2 --note "Simulated attacks."

The live videos are real clips and the attacks are rendered from the same clips. Both pass through
one simulated camera. Figures from it check the software and say nothing about real attacks.
"""

import argparse
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path

import av
import cv2
import numpy as np

import faceaa_fast as fa
from faceaa_fast._base.images import Pixels
from testbed.attacks import HOLDS, Camera, filmed, printed, replayed

WIDTH, HEIGHT, FPS = 320, 240, 25
FACE_PIXELS = 90  # about as in Replay-Attack
LIGHTS = {
    "controlled": Camera(FPS, noise=1.5, blur=0.5, quality=None),
    "adverse": Camera(FPS, noise=3.0, blur=0.5, quality=None, gain=0.6),
}
SCREEN_BLURS = {"mobile": 0.9, "highdef": 0.4}
SPLITS = ["train", "devel", "test"]


def people(data: Path) -> list[Path]:
    """One clip of each."""
    folders = sorted([*(data / "grid").iterdir(), *(data / "signers").iterdir()])
    others = [data / "clips/face" / name for name in ("close-up-20s.mp4", "webcam.mp4")]
    return [min(folder.iterdir()) for folder in folders] + others


def framed(path: Path, seconds: float = 3.0) -> list[Pixels]:
    """The start of a clip at 25 fps, cut and scaled about the face."""
    frames = []
    for frame in fa.read_frames(path):
        if frame.time > seconds:
            break
        if frame.time >= (len(frames) - 0.5) / FPS:
            frames.append(frame.gray)
    detector = fa.HaarDetector(min_window=0.1)
    boxes = [
        max(found, key=lambda box: box[2]) for f in frames[::5] if len(found := detector.detect(f))
    ]
    x, y, side, _ = np.median(boxes, axis=0)
    scale = FACE_PIXELS / side
    centre = (x + side / 2) * scale, (y + side / 2) * scale
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    scaled = (cv2.resize(f, None, fx=scale, fy=scale, interpolation=method) for f in frames)
    return [cv2.getRectSubPix(f, (WIDTH, HEIGHT), np.floor(centre) + 0.5) for f in scaled]


def videos(
    clip: list[Pixels], client: int, seconds: float
) -> Iterator[tuple[str, Iterable[Pixels]]]:
    name, seeds = f"client{client:03}_session01", iter(range(100 * client, 100 * client + 100))
    for light, camera in LIGHTS.items():
        for take, part in enumerate([clip, clip[::-1]], 1):
            path = f"real/{name}_webcam_authenticate_{light}_{take}"
            yield path, filmed(part, seconds, camera, next(seeds))
        for support in ("fixed", "hand"):
            shot, folder = (HOLDS[support], seconds, camera), f"attack/{support}/attack"
            photo = clip[len(clip) // 2]
            yield f"{folder}_print_{name}_highdef_photo_{light}", printed(photo, *shot, next(seeds))
            for (device, blur), medium in product(SCREEN_BLURS.items(), ("photo", "video")):
                shown = clip if medium == "video" else [photo]
                path = f"{folder}_{device}_{name}_{device}_{medium}_{light}"
                yield path, replayed(shown, *shot, next(seeds), screen_blur=blur)


def write_video(path: Path, face_path: Path, frames: Iterable[Pixels]) -> None:
    """Motion JPEG, and the scanner's box in each frame."""
    detector, rows = fa.HaarDetector(min_window=0.27), []
    for each in (path, face_path):
        each.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w") as container:
        stream = container.add_stream("mjpeg", FPS, {"qmin": "3", "qmax": "3"})
        stream.width, stream.height, stream.pix_fmt = WIDTH, HEIGHT, "yuvj420p"
        for number, frame in enumerate(frames):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "gray")))
            box = max(detector.detect(frame), key=lambda box: box[2], default=(0, 0, 0, 0))
            rows.append(" ".join(map(str, [number, *box])) + "\n")
        container.mux(stream.encode())
    face_path.write_text("".join(rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=float, default=1.2)
    arguments = parser.parse_args()
    for index, source in enumerate(people(arguments.data)):
        for name, frames in videos(framed(source), index + 1, arguments.seconds):
            relative = f"{SPLITS[index % 3]}/{name}"
            faces = arguments.folder / "face-locations" / f"{relative}.face"
            write_video(arguments.folder / f"{relative}.mov", faces, frames)


if __name__ == "__main__":
    main()
