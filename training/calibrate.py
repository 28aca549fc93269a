"""Fit the calibration that comes with builtin, mobilefacenet or dlib.

    python -m training.calibrate DATA NAME

It rewrites that model's file in the package. No figure is reported on any of the people used:

- The whitening and the cohort are of LFW's training people who have one photo, and of SFHQ's
  synthetic faces, which have the skin tones and ages that LFW lacks.
- The owners are LFW's other training people, on two different days.
- The strangers share a room and a camera: the "canada" set, also in poor lights, and ORL.
"""

import argparse
from collections.abc import Iterable
from dataclasses import replace
from itertools import count, repeat
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from faceaa_fast import _core, embedders
from faceaa_fast._base.files import BUNDLED
from faceaa_fast.embedders.catalogue import locate
from faceaa_fast.embedders.description import Calibration, pack
from faceaa_fast.evaluation import calibration as fitting
from faceaa_fast.face.features import BUILTIN
from faceaa_fast.face.tracker import find_face
from training.descriptor.conditions import GAMMA
from training.descriptor.geometry import Array

View = tuple[Array, _core.Face]

REAL_MEMBERS, SYNTHETIC_MEMBERS, OWNERS = 500, 500, 400
SHARED_LIGHTS = 7
POOR_LIGHT_WEIGHT = 2  # of what poor light does to a vector, among the axes that are shrunk
LONGEST_SIDE = 400  # which gives a portrait about the pixels that a webcam gives a face
CALIBRATED_ARRAYS = ("mean", "axes", "cohort")


def views_of(paths: Iterable[Path]) -> list[View]:
    """Grey, and with room about the face, which ORL's photos lack."""
    photos = (cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths)
    sized = (
        cv2.resize(gray, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        for gray in photos
        for scale in [min(LONGEST_SIDE / max(gray.shape), 1)]
    )
    padded = (np.pad(gray, 30 * (len(gray) < 150), "edge") for gray in sized)
    return [(gray, face) for gray in padded if (face := find_face(gray))]


def spread(items: list, wanted: int) -> list:
    return [items[index * len(items) // wanted] for index in range(wanted)]


def training_people(data: Path) -> list[list[Path]]:
    """The photos of each of LFW's people on whom no figure is reported."""
    held_out = set((data / "lfw-a-validation.txt").read_text().split())
    folders = (each for each in sorted((data / "lfw-a").iterdir()) if each.name not in held_out)
    return [sorted(folder.glob("*.jpg")) for folder in folders if folder.is_dir()]


def before_a_window(gray: Array, face: _core.Face, rng: Generator, grain: Generator) -> Array:
    """The face dark and veiled by flare, in a surround that is burnt out."""
    x, y, side, _ = face.box
    down, across = (np.indices(gray.shape).T - (y + side / 2, x + side / 2)).T / (side / 2)
    radius = np.hypot(across / rng.uniform(0.85, 1.05), down / rng.uniform(1.15, 1.45))
    light = (gray / 255) ** GAMMA
    light *= rng.uniform(0.02, 0.05) / light[radius < 0.5].mean()
    light += rng.uniform(0.01, 0.03) * (1 + radius**2) + np.clip(3 * (radius - 1), 0, 1) ** 2
    levels = 255 * light ** (1 / GAMMA) + grain.normal(0, rng.uniform(1.5, 3), gray.shape)
    return levels.clip(0, 255).astype(np.uint8)


def in_lights(views: list[View], lights: Iterable[int]) -> list[View]:
    """People who share a light get the same lamp or window, blur and strength of noise."""
    grain, kinds = np.random.default_rng(0), [fitting.degraded] * 4 + [before_a_window] * 3
    return [
        (kinds[light % len(kinds)](*view, np.random.default_rng(light), grain), view[1])
        for view, light in zip(views, lights, strict=False)
    ]


def covered(view: View) -> View:
    """With something plain before the face, from the nose down."""
    gray, face = view[0].copy(), view[1]
    gray[int(face.landmarks[9, 1]) :] = 180
    return gray, face


class Model:
    """A network under any calibration."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.file = BUNDLED / ("descriptor.bin" if name == BUILTIN else f"{name}.calibration")
        if name == BUILTIN:
            arrays = _core.read_pack(self.file.read_bytes(), "descriptor", 2)
            self.arrays = {key: arrays[key] for key in arrays if key not in CALIBRATED_ARRAYS}
            self.arrays["clear_lengths"] = np.float32([0, 2])
            self.raw = _core.BuiltinDescriber(_core.write_pack("descriptor", 2, self.arrays))
        else:
            self.raw = embedders.load(name, calibrated=False)

    def vectors(self, views: list[View]) -> Array:
        return np.array([self.raw.describe(*view) for view in views])

    def fit_clarity(self, views: list[View]) -> None:
        """Nine in ten photos are to be clear, and the usual half-covered face half clear."""
        plain, half = (
            [2 * self.raw.describe_with_clarity(*view)[1] for view in some]
            for some in (views, map(covered, views))
        )
        clear = np.quantile(plain, 0.1)
        self.arrays["clear_lengths"] = np.float32([2 * np.median(half) - clear, clear])
        print(f"lengths: {np.median(plain):.2f} when clear, {np.median(half):.2f} half covered")

    def content(self, calibration: Calibration) -> bytes:
        if self.name == BUILTIN:
            return _core.write_pack("descriptor", 2, self.arrays | calibration.arrays())
        location = locate(self.name)
        return calibration.to_bytes(location.stamp(location.description(), 0))

    def scorer(self, calibration: Calibration) -> _core.Describer:
        """Only for `verifier_evidence`, which reads the cohort and the line."""
        description = locate("dlib").description()
        packed = pack(description, calibration, len(calibration.mean), 0)
        return _core.Embedder(packed, b"", print, self.name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("name", choices=[BUILTIN, "mobilefacenet", "dlib"])
    arguments = parser.parse_args()
    data, model = arguments.data, Model(arguments.name)
    lfw = training_people(data)
    singles = spread([own[0] for own in lfw if len(own) == 1], REAL_MEMBERS)
    members = views_of(singles + spread(sorted((data / "sfhq").glob("*.jpg")), SYNTHETIC_MEMBERS))
    if arguments.name == BUILTIN:
        model.fit_clarity(members)
    outputs, in_poor_light = map(model.vectors, (members, in_lights(members, count(100))))
    shifts = POOR_LIGHT_WEIGHT * (in_poor_light - outputs)
    outputs[::3] = in_poor_light[::3]
    mean = outputs.mean(0)
    axes = fitting.common_axes(np.vstack([outputs - mean, shifts]))
    calibration = Calibration(0, 1, mean, fitting.whitened(outputs, mean, axes), axes)
    scorer = model.scorer(calibration)

    def scores(views: list[View]) -> Array:
        """Of each view against each other, as the verifier gives them."""
        vectors = fitting.whitened(model.vectors(views), mean, axes)
        return np.array([_core.verifier_evidence(scorer, one[None], vectors) for one in vectors])

    pairs = (views_of(own[:2]) for own in spread([own for own in lfw if own[1:]], OWNERS))
    owners = np.array([scores(pair)[0, 1] for pair in pairs if len(pair) == 2])
    canada = views_of(sorted((data / "face-lab" / "canada").glob("*.jpg")))
    orl = {path.parent: path for path in sorted(data.glob("orl/*/*.pgm"))}  # one of each person
    rooms = {"canada": canada, "ORL": views_of(orl.values())}
    for light in range(SHARED_LIGHTS):
        rooms[f"canada {light}"] = in_lights(canada, repeat(light))
    edges = []
    for name, views in rooms.items():
        strangers = scores(views)[~np.eye(len(views), dtype=bool)]
        estimate, most = fitting.edge_of(strangers), float(strangers.max())
        edges.append(max(estimate, most))
        print(f"{name}: one stranger in 10,000 scores {estimate:.3f}; the most was {most:.3f}")
    even_score, slope = fitting.line_between(owners, max(edges))
    print(f"owners: mean {owners.mean():.3f}, edge {np.quantile(owners, 0.05):.3f}")
    print(f"even score {even_score:.3f}, slope {slope:.1f}")
    print(f"{np.mean(slope * (owners - even_score) > 1):.1%} of these owners are verified")
    model.file.write_bytes(model.content(replace(calibration, even_score=even_score, slope=slope)))


if __name__ == "__main__":
    main()
