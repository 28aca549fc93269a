"""Labelled pairs of frames for the signs-of-life network."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from faceaa_fast import _core
from training.life_cutouts import Cutout
from training.life_faces import Actor, Expression
from training.life_recordings import Recording
from training.life_scenes import Codec, Scene
from training.meshes import Photo, labelled_photos

# In the order of csrc/liveness/life_change.h.
OUTPUTS = [
    *("lid fell", "lid rose", "iris left", "iris right"),
    *("eye shut", "eye opened", "lips", "lent"),
]
MOUTH = 2
UNSURE = -1  # the label of a movement too slight to demand and too real to forbid
FRAMES = 5
TAKE_SHARES = {"live": 0.41, "print": 0.43, "cut-out": 0.13, "swapped": 0.03}
# Two photos of one person do differ in lids and irises, but a cut between them is no blink.
SWAP_LABELS = [UNSURE] * 4 + [0] * 4
CUTOUT_LABELS = [UNSURE] * 7 + [1]
SWEPT_LABELS = [0] * 7 + [UNSURE]
# A model's labels wobble, so a movement is forbidden only if it plainly went the other way.
RECORDED_SLACK = 0.01
QUANTISERS = (22, 27, 31, 36)
STORED_UNIT = 32  # inputs are kept in 8 bits, as this many of the engine's units

Pair = tuple[NDArray[np.int8], list[int]]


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


def labels(
    eye_opening: float, before: Expression, after: Expression, part: int, slack: float = 0
) -> list[int]:
    if part == MOUTH:
        moved = abs(after.jaw - before.jaw) + abs(after.spread - before.spread)
        moved += abs(after.smile - before.smile) + abs(after.pout - before.pout) / 10
        return [0] * 6 + [label(moved, -slack, 0.045), 0]
    closing, glance = after.closure - before.closure, after.gaze - before.gaze
    fall = closing * eye_opening
    hidden = max(before.closure, after.closure) > 0.5 or eye_opening < 0.07
    least_glance = np.inf if hidden else 0.05
    least_closing = 0.45 if eye_opening >= 0.07 else np.inf
    return [
        *(label(way * fall, -slack, 0.025) for way in (1, -1)),
        *(label(way * glance, -slack, least_glance) for way in (-1, 1)),
        *(label(way * closing, 0.1, least_closing) for way in (1, -1)),
        *(0, 0),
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

    def expression(self, actor: Actor | Cutout, rest: Expression) -> Expression:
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

    def take(self) -> list[Pair]:
        """The pairs of one short scene made from photos."""
        kind = self.random.choice(list(TAKE_SHARES), p=list(TAKE_SHARES.values()))
        actor, album = self.actor(self.repeated if kind == "swapped" else self.photos)
        if kind == "cut-out":
            actor = Cutout(actor, self.actor(self.photos)[0], self.random)
        rest = Expression()
        if self.random.random() < 0.25:  # so that the marks of rendering alone tell nothing
            rest = self.expression(actor, rest)
        shots = [(actor.show(rest), rest)] * FRAMES
        for index in range(1, FRAMES):
            if kind == "swapped":
                shots[index] = self.actor(album)[0].show(rest), rest
            elif kind != "print":
                expression = self.expression(actor, rest)
                shots[index] = actor.show(expression), expression
        fixed = {"swapped": SWAP_LABELS, "cut-out": CUTOUT_LABELS}.get(kind)
        judge = (lambda *_: fixed) if fixed else partial(labels, actor.eye_opening)
        return self.filmed(shots, kind == "print", judge)

    def recorded_take(self, recording: Recording) -> list[Pair]:
        """Real frames, or a print of one of them, so that the person alone tells nothing."""
        is_print, size = self.random.random() < 0.4, self.random.uniform(0.88, 1.12)
        frames = recording.frames(self.random, FRAMES)
        if is_print and frames:
            frames = [self.random.choice(frames)] * FRAMES
        shots = [(recording.show(index, size), recording.expressions[index]) for index in frames]
        judge = partial(labels, recording.eye_opening, slack=0 if is_print else RECORDED_SLACK)
        return self.filmed(shots, is_print, judge) if shots else []

    def swept_take(self) -> list[Pair]:
        """A print under a level finger, which is the nearest that paper comes to a blink."""
        shots = [(self.actor(self.photos)[0].show(Expression()), None)] * FRAMES
        return self.filmed(shots, False, lambda *_: SWEPT_LABELS, swept=True)

    def filmed(
        self, shots: list, harsh: bool, judge: Callable[..., list[int]], swept: bool = False
    ) -> list[Pair]:
        """Those pairs of the shots that reach the network, with their labels."""
        (_, landmarks), _ = shots[0]
        scene = Scene(self.random, landmarks, self.codecs, harsh, self.random.uniform(0, 0.95))
        if swept:
            scene.effects.insert(0, scene.level_finger())
        frames, pairs = [(scene.film(*shown), expression) for shown, expression in shots], []
        for pair in combinations(frames, 2):
            (earlier, before), (later, after) = pair[:: self.random.choice((1, -1))]
            for part in range(MOUTH + 1):
                if self.random.random() < 0.2:
                    continue
                change = _core.life_change(*earlier, *later, part)
                if change is not None:
                    stored = (change // STORED_UNIT).astype(np.int8)
                    pairs.append((stored, judge(before, after, part)))
        return pairs


def gathered(take: Callable[[], list[Pair]], count: int) -> tuple[NDArray, NDArray]:
    """The inputs and labels of this many takes."""
    inputs, targets = zip(*(pair for _ in range(count) for pair in take()), strict=True)
    return np.array(inputs), np.array(targets, np.int8)
