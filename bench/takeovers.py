"""Whether strangers get locked out.

    python -m bench.takeovers DATA [--features NAME] [grid] [pairs] [swaps] [fades]

grid: every owner and stranger among the GRID talkers, with default settings.
pairs: every ordered pair of people, the stranger there from the first frame, for 60 s. The footage
    is simulated from stills, and liveness is off.
swaps: the same for the London set, with 5 s of the owner first.
fades: simulated cross-fades between GRID talkers, with and without the learning of new looks.
"""

import argparse
from itertools import permutations
from pathlib import Path

import cv2
import numpy as np

import faceaa_fast as fa
from faceaa_fast import _core
from faceaa_fast.face.features import describer
from faceaa_fast.face.tracker import find_face
from faceaa_fast.verifier import Verifier
from testbed.conditions import clip
from testbed.footage import back_and_forth
from testbed.people import caltech, clip_halves, gray_and_box, lfw, london, play

SECONDS = 60
# A face that stays this far under neutral is never verified, so no session need be run on it.
HOPELESS_EVIDENCE = _core.NEUTRAL_EVIDENCE - 1.5


def talkers(data, features):
    """Person, template and test frames of each GRID clip; all are at 25 fps."""
    paths = sorted(data.glob("grid/*/*.mpg"))
    return [(path.parent.name, *clip_halves(path, features)[:2]) for path in paths]


def grid(data, features):
    clips = talkers(data, features)
    for rate in (5, 25):
        shares, owner_locks, delays, as_owner = [], 0, [], 0
        for person, template, own in clips:
            for other, _, frames in clips:
                footage = back_and_forth(frames, 25 * SECONDS)[:: 25 // rate]
                session = fa.Session(template)
                if other == person:
                    decisions = play(session, footage, rate)
                    shares.append(sum(d.state == "owner" for d in decisions) / len(footage))
                    owner_locks += decisions[-1].state == "locked"
                    continue
                for lead_seconds in (0, 5):
                    session.reset()
                    play(session, back_and_forth(own, 25 * lead_seconds)[:: 25 // rate], rate)
                    decisions = play(session, footage, rate, lead_seconds)
                    as_owner += any(d.state == "owner" for d in decisions)
                    locked = decisions[-1].state == "locked"
                    delays.append(decisions[-1].time - lead_seconds if locked else np.inf)
        print(
            f"grid, {rate} fps: {len(shares)} owner sessions, {owner_locks} locked, `owner` on at "
            f"least {min(shares):.1%} of frames; {len(delays)} stranger sessions (from the start, "
            f"or after 5 s), {as_owner} ever `owner`, "
            f"{np.sum(np.greater(delays, 3))} not locked in 3 s, "
            f"median {np.median(delays):.2f} s, slowest {max(delays):.2f} s"
        )


def probe(person, features, seed):
    """Eight hand-held frames of one photo, and the vectors of the faces in them."""
    for gray, box in map(gray_and_box, person.probes):
        frames = clip(gray, box, "normal", 8, seed)[0] if box else []
        tracker = fa.FaceTracker()
        faces = [(frame, tracker.update(frame, n / 5)) for n, frame in enumerate(frames)]
        if vectors := [describer(features).describe(frame, face) for frame, face in faces if face]:
            return frames, np.array(vectors)
    return None


def stays_unlocked(template, verifier, frames, vectors):
    if verifier.evidence(vectors).max() < HOPELESS_EVIDENCE:
        return False
    session = fa.Session(template, liveness=False)
    return play(session, back_and_forth(frames, 5 * SECONDS), 5)[-1].state != "locked"


def pairs(data, features):
    sets = {"London": london(data), "Caltech": caltech(data), "LFW": lfw(data)[:150]}
    for label, people in sets.items():
        probes = [probe(person, features, n) for n, person in enumerate(people)]
        stays = {True: [], False: []}
        for owner, person in enumerate(people):
            try:
                template = fa.enroll(person.enrolled, features)
            except fa.InputError as error:
                print(f"  left out: {error}")
                continue
            verifier = Verifier(template.vectors, features)
            for index, seen in enumerate(probes):
                if seen:
                    stays[index == owner].append(stays_unlocked(template, verifier, *seen))
        print(
            f"pairs, {label}: {sum(stays[False])} of {len(stays[False])} strangers stay unlocked "
            f"({np.mean(stays[False]):.2%}); {sum(stays[True])} of {len(stays[True])} owners do"
        )


def swaps(data, features):
    people = london(data)
    probes = [probe(person, features, n) for n, person in enumerate(people)]
    even_score, slope = describer(features).calibration
    outcomes = {"a cut": [], "0.2 s with no face": []}
    for person, (own, own_vectors) in zip(people, probes, strict=True):
        template = fa.enroll(person.enrolled, features)
        verifier = Verifier(template.vectors, features)
        for frames, vectors in probes:
            link = slope * ((own_vectors @ vectors.T).max() - even_score)
            if frames is own or max(link, *verifier.evidence(vectors)) < HOPELESS_EVIDENCE:
                continue
            for gap, results in enumerate(outcomes.values()):
                session = fa.Session(template, liveness=False)
                play(session, back_and_forth(own, 25) + [np.full_like(own[0], 128)] * gap, 5)
                decisions = play(session, back_and_forth(frames, 5 * SECONDS), 5, 5 + gap / 5)
                results.append((len(decisions) / 5, any(d.state == "owner" for d in decisions)))
    for name, results in outcomes.items():
        seconds, as_owner = np.transpose(results)
        print(
            f"swaps after {name}, {len(people) * (len(people) - 1)} pairs: "
            f"{np.sum(seconds > 10.2)} stay over 10 s, {np.sum(seconds > 30.2)} over 30 s and "
            f"{np.sum(seconds >= SECONDS)} to the end; {as_owner.sum():.0f} are ever `owner`"
        )


def aligned_to(frames, target):
    """The frames, moved so that their face lies on that of `target`."""
    points = [find_face(frame).landmarks for frame in (frames[0], target)]
    matrix = cv2.estimateAffinePartial2D(*points, method=cv2.LMEDS)[0]
    size = target.shape[::-1]
    return [cv2.warpAffine(f, matrix, size, borderMode=cv2.BORDER_REPLICATE) for f in frames]


def fades(data, features):
    rate, lead_seconds = 12.5, 4
    people = {person: (template, frames) for person, template, frames in talkers(data, features)}
    for fade_seconds in (2, 30):
        times = np.arange(rate * (lead_seconds + fade_seconds + SECONDS)) / rate
        shares = np.clip((times - lead_seconds) / fade_seconds, 0, 1)
        stays, learned, slowest = {True: 0, False: 0}, 0, -np.inf
        for (template, own), (_, other) in permutations(people.values(), 2):
            own = [frame.gray for frame in own[::2]]
            other = aligned_to([frame.gray for frame in other[::2]], own[0])
            steps = [
                *zip(*(back_and_forth(f, len(times)) for f in (own, other)), shares, strict=True)
            ]
            for learn in stays:
                session = fa.Session(template, learn=learn)
                footage = (cv2.addWeighted(a, 1 - s, b, s, 0) for a, b, s in steps)
                last = play(session, footage, rate)[-1]
                stays[learn] += last.state != "locked"
                slowest = max(slowest, last.time - lead_seconds - fade_seconds)
                learned += session.learned_template().crop_count - template.crop_count
        print(
            f"fades of {fade_seconds} s, {len(people) * (len(people) - 1)} pairs: "
            f"{stays[True]} stay unlocked with learning, {stays[False]} without; "
            f"{learned} looks were learned; the slowest lock came {slowest:.1f} s after the fade"
        )


def main():
    parts = {"grid": grid, "pairs": pairs, "swaps": swaps, "fades": fades}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--features", default="builtin")
    arguments = parser.parse_intermixed_args()
    cv2.setNumThreads(1)
    for name in arguments.parts:
        parts[name](arguments.data, arguments.features)


if __name__ == "__main__":
    main()
