"""What 8 bits cost: mobilefacenet or minifasnet on the engine, beside the same network in float32.

    python -m bench.engine_accuracy DATA NAME

The makers' files are in DATA/../models. No span was measured on the people of these photos.
"""

import argparse
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

import faceaa_fast as fa
from bench.accuracy import flattened, read
from faceaa_fast import _core
from faceaa_fast.embedders.catalogue import MINIFASNET, MOBILEFACENET, known_location
from faceaa_fast.embedders.conversion import to_engine
from faceaa_fast.embedders.description import pack
from faceaa_fast.embedders.network import Network
from faceaa_fast.evaluation.metrics import equal_error, threshold_at_far
from faceaa_fast.face.tracker import find_face
from testbed.float_networks import float_model
from testbed.people import lfw_people

FRAME_STEP, FRAMES_OF_A_CLIP = 10, 12


def recognition(data: Path, exact: bytes, rounded: bytes) -> None:
    location = known_location(MOBILEFACENET)
    description = location.description()
    calibration = location.calibration(location.stamp(description, 0))
    paths, people = flattened([photos[:6] for photos in lfw_people(data)])
    faces = {n: (gray, find_face(gray)) for n, gray in enumerate(map(read, paths))}
    views = {n: view for n, view in faces.items() if view[1]}
    pairs = np.triu_indices(len(views), 1)
    same = np.equal.outer(*[people[list(views)]] * 2)[pairs]
    forms = {}
    for name, content, run in (
        ("float32", exact, Network("float32", exact, description.shape)),
        ("8 bits", rounded, None),
    ):
        packed = pack(description, calibration, len(calibration.mean), zlib.crc32(content))
        model = _core.Embedder(packed, content, run, name)
        vectors = forms[name] = np.array([model.describe(*view) for view in views.values()])
        scores = np.inner(vectors, vectors)[pairs]
        misses = scores[same] < threshold_at_far(scores[~same], 1e-4)
        print(
            f"{name}: equal error {equal_error(scores[same], scores[~same])[0]:.3%} on the LFW "
            f"pairs; {misses.sum()} of {same.sum()} owners rejected at 1 false accept in 10,000"
        )
    cosines = np.multiply(*forms.values()).sum(1)
    print(f"cosine between the two: mean {cosines.mean():.4f}, least {cosines.min():.4f}")


def color_frames(path: Path) -> Iterator[np.ndarray]:
    frames = islice(fa.read_frames(path), 0, FRAME_STEP * FRAMES_OF_A_CLIP, FRAME_STEP)
    return (frame.color for frame in frames if frame.color is not None)


def log_odds(logits: np.ndarray) -> float:
    return logits[1] - np.logaddexp(logits[0], logits[2])


def verdicts(data: Path, exact: bytes, rounded: bytes) -> None:
    network, check = Network("float32", exact, (1, 3, 80, 80)), _core.ScreenCheck(rounded)

    def scores(path: Path) -> list[tuple[float, float, float]]:
        """In float32, in 8 bits, and in float32 with the box a hundredth of its side further on."""
        found = []
        for color in color_frames(path):
            if face := find_face(color):
                x, y, side, _ = face.box
                boxes = face.box, (x + max(side // 100, 1), y, side, side)
                crops = [_core.screen_crop(color, box) for box in boxes]
                if all(crop is not None for crop in crops):
                    own, moved = (network(np.float32([c.transpose(2, 0, 1)]))[0] for c in crops)
                    found.append((log_odds(own), check.score(color, face.box), log_odds(moved)))
        return found

    for name, patterns in {
        "makers' photos": ["../models/minifasnet/samples/*.jpg"],
        "Caltech's photos": ["caltech/*/*.jpg"],
        "London's photos": ["face-lab/london*/*.jpg"],
        "clips": ["clips/face/*", "webcam/a/*.mp4", "grid/*/*"],
    }.items():
        files = [own for each in patterns for path in data.glob(each) if (own := scores(path))]
        medians, frames = np.array([np.median(own, 0) for own in files]), np.vstack(files)
        live = medians > _core.EVEN_SCREEN_SCORE
        print(f"{name}: {live[:, 0].sum()} of {len(files)} are live in float32")
        for column, form in ((1, "in 8 bits"), (2, "in float32, with the box moved by 1%")):
            errors = abs(frames[:, column] - frames[:, 0])
            print(
                f"  {form}: {(live[:, column] != live[:, 0]).sum()} verdicts change; the log odds "
                f"of {len(frames)} frames move by {errors.mean():.2f}, at most {errors.max():.2f}"
            )


def main() -> None:
    studies = {MOBILEFACENET: recognition, MINIFASNET: verdicts}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("name", choices=studies)
    arguments = parser.parse_args()
    data, name = arguments.data, arguments.name
    model = float_model(name, data.parent / "models" / name)
    studies[name](data, model.SerializeToString(), to_engine(name, model))


if __name__ == "__main__":
    main()
