"""Labelled pairs of frames for the signs-of-life network."""

from collections import defaultdict
from itertools import combinations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from faceaa_fast import _core
from training.life_faces import Actor, Expression
from training.life_scenes import Codec, Scene
from training.meshes import Photo, labelled_photos

# In the order of csrc/liveness/life_change.h.
OUTPUTS = ["lid fell", "lid rose", "iris left", "iris right", "eye shut", "eye opened", "lips"]
MOUTH = 2
UNSURE = -1  # the label of a movement too slight to demand and too real to forbid
FRAMES = 5
LIVE_SHARE, SWAP_SHARE = 0.42, 0.05
QUANTISERS = (22, 27, 31, 36)
STORED_UNIT = 32  # inputs are kept in 8 bits, as this many of the engine's units


def split_photos(data: Path, work: Path) -> tuple[list[Photo], list[Photo]]:
    """The training people in two parts: those to fit on, and those to set thresholds on."""
    photos = labelled_photos(data, work, "training")
    monitored = set(sorted({photo.person for photo in photos})[::12])
    return (
        [photo for photo in photos if photo.person not in monitored],
        [photo for photo in photos if photo.person in monitored],
    )


def label(amount: float, forbidden: float, demanded: float) -> int:
    return 1 if amount >= demanded else 0 if amount <= forbidden else UNSURE


def labels(actor: Actor, before: Expression, after: Expression, part: int) -> list[int]:
    if part == MOUTH:
        moved = abs(after.jaw - before.jaw) + abs(after.spread - before.spread)
        moved += abs(after.smile - before.smile) + abs(after.pout - before.pout) / 10
        return [0] * 6 + [label(moved, 0, 0.045)]
    closing, glance = after.closure - before.closure, after.gaze - before.gaze
    fall = closing * actor.eye_opening
    hidden = max(before.closure, after.closure) > 0.5 or actor.eye_opening < 0.07
    least_glance = np.inf if hidden else 0.05
    least_closing = 0.45 if actor.eye_opening >= 0.07 else np.inf
    return [
        *(label(way * fall, 0, 0.025) for way in (1, -1)),
        *(label(way * glance, 0, least_glance) for way in (-1, 1)),
        *(label(way * closing, 0.1, least_closing) for way in (1, -1)),
        0,
    ]


class Studio:
    def __init__(self, photos: list[Photo], seed: int) -> None:
        self.photos, self.random = photos, np.random.default_rng(seed)
        self.codecs = [Codec(quantiser) for quantiser in QUANTISERS]
        self.albums = defaultdict(list)
        for photo in photos:
            self.albums[photo.person].append(photo)
        self.repeated = [photo for photo in photos if len(self.albums[photo.person]) > 1]

    def actor(self, photos: list[Photo]) -> tuple[Actor, list[Photo]]:
        """Someone, and all photos of them."""
        photo = photos[self.random.integers(len(photos))]
        return Actor(photo, self.random, self.random.random() < 0.5), self.albums[photo.person]

    def expression(self, actor: Actor, rest: Expression) -> Expression:
        """`rest`, with some of its parts moved."""
        uniform, normal = self.random.uniform, self.random.normal
        lids, irises, jaw, corners = self.random.random(4)
        closure = min(uniform(0.5, 1.2), 1) if lids < 0.25 else uniform(0, 0.5)
        drop = uniform(-actor.gap, 0.1 if jaw < 0.35 else 0.3)
        return Expression(
            closure if lids < 0.45 else rest.closure,
            float(np.clip(normal(0, 0.09), -0.2, 0.2)) if irises < 0.6 else rest.gaze,
            drop if jaw < 0.65 else rest.jaw,
            normal(0, 0.045) if corners < 0.5 else rest.spread,
            normal(0, 0.03) if corners < 0.3 else rest.smile,
            normal(0, 0.2) if 0.2 < corners < 0.5 else rest.pout,
        )

    def take(self) -> list[tuple[NDArray[np.int8], list[int]]]:
        """The pairs of one short scene that reach the network, with their labels."""
        kind = self.random.random()
        live, swapped = kind < LIVE_SHARE, kind > 1 - SWAP_SHARE
        actor, album = self.actor(self.repeated if swapped else self.photos)
        rest = Expression()
        if self.random.random() < 0.25:  # so that the marks of rendering alone tell nothing
            rest = self.expression(actor, rest)
        steadiness = self.random.uniform(0, 0.95)
        scene = Scene(
            self.random, actor.landmarks, self.codecs, not live and not swapped, steadiness
        )
        shown, frames = actor.show(rest), []
        for index in range(FRAMES):
            expression = self.expression(actor, rest) if live and index else rest
            if live:
                shown = actor.show(expression)
            elif swapped:
                shown = self.actor(album)[0].show(rest)
            frames.append((scene.film(*shown), expression))
        pairs = []
        for pair in combinations(frames, 2):
            (earlier, before), (later, after) = pair[:: self.random.choice((1, -1))]
            for part in range(MOUTH + 1):
                if self.random.random() < 0.2:
                    continue
                change = _core.life_change(*earlier, *later, part)
                if change is not None:
                    stored = (change // STORED_UNIT).astype(np.int8)
                    pairs.append((stored, labels(actor, before, after, part)))
        return pairs

    def pairs(self, takes: int) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        inputs, targets = zip(*(pair for _ in range(takes) for pair in self.take()), strict=True)
        return np.array(inputs), np.array(targets, np.int8)
