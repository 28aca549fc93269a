"""Whether strangers in the owner's own room get locked out.

    python -m bench.takeovers DATA [--features NAME] [grid] [relit] [pairs] [fades]

grid: every owner and stranger among the GRID talkers, in real sessions with default settings.
relit: the same people, with owner and stranger both in simulated poor light. Liveness is off.
pairs: every ordered pair of the London set for 60 s, in footage simulated from stills: in ordinary
    and in poor light, by group, and after a cut from 5 s of the owner. Liveness is off.
fades: simulated cross-fades between GRID talkers, in real sessions that learn new looks.
"""

from itertools import permutations

import cv2
import numpy as np

import faceaa_fast as fa
from bench.records import (
    RATE,
    SECONDS,
    after,
    enrolled,
    hand_held,
    outcome,
    recorded,
    run_parts,
    score_all,
)
from faceaa_fast.face.tracker import find_face
from testbed.footage import back_and_forth, looped, noisy
from testbed.lighting import LIGHTINGS
from testbed.people import clip_halves, gray_and_box, london_people, play

POOR_LIGHT = ("dim", "back-lit")
GRID_FPS, LEAD_SECONDS = 25, 5


def talkers(data, features):
    """Person, template and test frames of each GRID clip."""
    paths = sorted(data.glob("grid/*/*.mpg"))
    return [(path.parent.name, *clip_halves(path, features)[:2]) for path in paths]


def grid(data, features):
    clips = talkers(data, features)
    for rate in (5, GRID_FPS):
        shares, owner_locks, delays, as_owner, step = [], 0, [], 0, GRID_FPS // rate
        for person, template, own in clips:
            for other, _, frames in clips:
                session = fa.Session(template)
                if other == person:
                    decisions = play(session, looped(frames, GRID_FPS * SECONDS, step), rate)
                    shares.append(sum(d.state == "owner" for d in decisions) / (rate * SECONDS))
                    owner_locks += decisions[-1].state == "locked"
                    continue
                for lead in (0, LEAD_SECONDS):
                    session.reset()
                    play(session, looped(own, GRID_FPS * lead, step), rate)
                    decisions = play(session, looped(frames, GRID_FPS * SECONDS, step), rate, lead)
                    as_owner += any(d.state == "owner" for d in decisions)
                    delays.append(decisions[-1].time - lead if decisions[-1].reason else np.inf)
        print(
            f"grid, {rate} fps: {len(shares)} owner sessions, {owner_locks} locked, `owner` on at "
            f"least {min(shares):.1%} of frames; {len(delays)} stranger sessions (from the start, "
            f"or after 5 s), {as_owner} ever `owner`, "
            f"{np.sum(np.greater(delays, 3))} not locked in 3 s, "
            f"median {np.median(delays):.2f} s, slowest {max(delays):.2f} s",
            flush=True,
        )


def all_pairs(owners, rows):
    """The two fields of an outcome, by owner and by footage; NaN where nobody is enrolled."""
    table = np.full((len(owners), len(owners), 2), np.nan)
    for place, row in enumerate(rows):
        if row:
            table[place] = [outcome(record, owners[place]) for record in row]
    return np.moveaxis(table, 2, 0)


def tally(seconds, last_owner, chosen):
    chosen = chosen & ~np.isnan(seconds)
    return (
        f"{np.isinf(seconds[chosen]).sum()} of {chosen.sum()} strangers stay unlocked, "
        f"{np.sum(last_owner[chosen] >= 0)} are ever `owner`, "
        f"{np.sum(seconds[chosen] > 3)} last 3 s"
    )


def relit(data, features):
    paths = sorted(data.glob("grid/*/*.mpg"))
    clips = [
        [frame.gray.copy() for frame in fa.read_frames(path)][:: GRID_FPS // RATE] for path in paths
    ]
    people, random = np.array([path.parent.name for path in paths]), np.random.default_rng(0)
    for light in POOR_LIGHT:
        boxes = [find_face(frames[0]).box for frames in clips]
        lit = [
            [LIGHTINGS[light](f, box, random) for f in c]
            for c, box in zip(clips, boxes, strict=True)
        ]
        owners = [enrolled(frames[:RATE], features) for frames in lit]
        seconds, last_owner = all_pairs(
            owners, score_all([recorded(f[RATE:], features) for f in lit], owners)
        )
        same = people == people[:, None]
        print(
            f"GRID, both {light}: {tally(seconds, last_owner, ~same)}; "
            f"{np.isinf(seconds[same]).sum()} of {same.sum()} owners stay",
            flush=True,
        )


def pairs(data, features):
    rows, paths = zip(*london_people(data), strict=True)
    photos = [[gray_and_box(path) for path in both] for both in paths]
    others = ~np.eye(len(rows), dtype=bool)
    for light in ("normal", *POOR_LIGHT):
        owners = [
            enrolled(
                both[0] if light == "normal" else hand_held(neutral, light, 1000 + n)[:3], features
            )
            for n, (both, (neutral, _)) in enumerate(zip(paths, photos, strict=True))
        ]
        records = [recorded(hand_held(p[1], light, n), features) for n, p in enumerate(photos)]
        table = score_all(records, owners)
        seconds, last_owner = all_pairs(owners, table)
        print(
            f"London, both {light}: {tally(seconds, last_owner, others)}; "
            f"{np.isinf(seconds.diagonal()).sum()} of {len(rows)} owners stay"
        )
        for trait in ("face_gender", "face_eth"):
            groups = np.array([row[trait] for row in rows])
            for group in np.unique(groups):
                if (among := others & np.outer(groups == group, groups == group)).any():
                    print(f"  {group}: {tally(seconds, last_owner, among)}", flush=True)
        if light == "normal":
            cuts(owners, table, seconds)


def cuts(owners, table, cold_seconds):
    """The tracker is taken never to notice the cut, which is the worst case."""
    ends = [
        (*outcome(after(table[a][a], LEAD_SECONDS, table[a][b]), owners[a]), cold_seconds[a, b])
        for a, b in permutations(range(len(owners)), 2)
        if owners[a]
    ]
    seconds, last_owner, cold = np.transpose(ends)
    gain = np.minimum(seconds, SECONDS) - np.minimum(cold, SECONDS)
    print(
        f"  after a cut, {len(ends)} pairs: {np.sum(seconds > 10.2)} stay over 10 s and "
        f"{np.isinf(seconds).sum()} to the end; {np.sum(gain > 3)} outlast a cold start by 3 s, "
        f"and the most is {gain.max():.1f} s; {np.sum(last_owner >= 1)} are `owner` after 1 s"
    )


def aligned_to(frames, target):
    """The frames, moved so that their face lies on that of `target`."""
    points = [find_face(frame).landmarks for frame in (frames[0], target)]
    matrix = cv2.estimateAffinePartial2D(*points, method=cv2.LMEDS)[0]
    size = target.shape[::-1]
    return [cv2.warpAffine(f, matrix, size, borderMode=cv2.BORDER_REPLICATE) for f in frames]


def fades(data, features):
    rate, lead_seconds = GRID_FPS / 2, 4
    people = {person: (template, frames) for person, template, frames in talkers(data, features)}
    for fade_seconds in (2, 30):
        times = np.arange(rate * (lead_seconds + fade_seconds + SECONDS)) / rate
        shares = np.clip((times - lead_seconds) / fade_seconds, 0, 1)
        stays, learned, slowest = 0, 0, -np.inf
        for (template, own), (_, other) in permutations(people.values(), 2):
            own = [frame.gray for frame in own[::2]]
            other = aligned_to([frame.gray for frame in other[::2]], own[0])
            steps = zip(*(back_and_forth(f, len(times)) for f in (own, other)), shares, strict=True)
            footage = (
                noisy(cv2.addWeighted(a, 1 - s, b, s, 0), n) for n, (a, b, s) in enumerate(steps)
            )
            session = fa.Session(template)
            last = play(session, footage, rate)[-1]
            stays += last.state != "locked"
            slowest = max(slowest, last.time - lead_seconds - fade_seconds)
            learned += session.learned_template().crop_count - template.crop_count
        print(
            f"fades of {fade_seconds} s, {len(people) * (len(people) - 1)} pairs: {stays} stay "
            f"unlocked; {learned} looks were learned; the slowest lock came {slowest:.1f} s after "
            "the fade",
            flush=True,
        )


if __name__ == "__main__":
    run_parts(__doc__, grid, relit, pairs, fades)
