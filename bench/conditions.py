"""Faces found, error, false locks and time to lock in each simulated hard condition.

    python -m bench.conditions DATA [--features NAME]

The footage is rendered from stills, so liveness is off. Each owner is enrolled on photos as they
are, and watched at 5 fps for 60 s in another photo under the condition. In a takeover, 2 s of the
owner are followed by the next person of the same set, under the condition. Each clip is observed
once, and the lock is replayed on it.

The peer is OpenCV's Haar scan with LBPH under our lock rule. Its threshold accepts 1% of the pairs
among the 40 people of face-lab/canada, who are not reported on.
"""

import cv2
import numpy as np

import faceaa_fast as fa
from bench.records import (
    DISTINCT_FRAMES,
    RATE,
    SECONDS,
    after,
    first_face,
    outcome,
    parser_for,
    recorded,
)
from faceaa_fast.evaluation.metrics import equal_error
from faceaa_fast.record import Enrolled, observe, scored
from faceaa_fast.verifier import replay
from testbed.conditions import CONDITIONS, FACE_SHARE, SMALL_SHARE, clip
from testbed.people import caltech, london

PEER_EVIDENCE = 10.0  # for or against: past the cap either way


class Peer:
    def __init__(self, data):
        self.cascade = cv2.CascadeClassifier(
            cv2.data.haarcascades + "haarcascade_frontalface_alt.xml"
        )
        others = np.array([self.photo(p) for p in sorted((data / "face-lab/canada").glob("*.jpg"))])
        scores = [self.score(others[i : i + 1], o) for i in range(len(others)) for o in others[:i]]
        self.threshold = np.quantile(scores, 0.99)

    def describe(self, gray):
        window = min(gray.shape) // 4
        boxes = self.cascade.detectMultiScale(gray, 1.1, 3, minSize=(window, window))
        if not len(boxes):
            return None
        x, y, side, _ = max(boxes, key=lambda box: box[2])
        model = cv2.face.LBPHFaceRecognizer_create()
        crop = cv2.resize(gray[y : y + side, x : x + side], (100, 100), None, 0, 0, cv2.INTER_AREA)
        model.train([crop], np.zeros(1, np.int32))
        return model.getHistograms()[0].ravel().copy()

    def photo(self, path):
        return self.describe(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE))

    @staticmethod
    def score(enrolled, probe):
        return -min(cv2.compareHist(row, probe, cv2.HISTCMP_CHISQR_ALT) for row in enrolled)

    def lock_time(self, enrolled, probe):
        evidence = np.nan
        if probe is not None:
            evidence = PEER_EVIDENCE * np.sign(self.score(enrolled, probe) - self.threshold)
        decision = replay(np.arange(RATE * SECONDS) / RATE, np.full(RATE * SECONDS, evidence))
        return decision.time if decision.state == "locked" else np.inf


def backing_away(photo, frames, features):
    """The owner's record for the small face, which counts only on a track that began nearer."""
    shares = np.geomspace(FACE_SHARE, SMALL_SHARE, 2 * RATE)
    lead = [clip(*photo, "normal", 1, n, share)[0][0] for n, share in enumerate(shares)]
    record = observe(((f, n / RATE - 2) for n, f in enumerate([*lead, *frames])), features)
    return record[: len(lead)].cut_to(record[len(lead) :].looped(len(frames) / RATE, SECONDS))


def usable_faces(frames, boxes):
    """The tracker's face in each frame, or None where it has none at the true place."""
    tracker, faces = fa.FaceTracker(), []
    for index, (frame, box) in enumerate(zip(frames, boxes, strict=True)):
        face = tracker.update(frame, index / RATE)
        faces.append(
            face if face and np.abs(np.subtract(face.box, box)).max() < 0.35 * box[2] else None
        )
    return faces


def summary(found, scores, owner_locks, takeovers):
    minutes = np.minimum(owner_locks, SECONDS).sum() / 60
    error = f"{equal_error(scores[True], scores[False]).rate:.1%}" if scores[True] else "-"
    return (
        f"{np.mean(found):.0%} | {error} | {np.isfinite(owner_locks).sum()} in {minutes:.0f} min | "
        f"{np.mean(np.less_equal(takeovers, 3)):.0%}, {np.median(takeovers):.1f} s"
    )


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--london", type=int, default=40, help="how many London people to take")
    parser.add_argument("--conditions", nargs="+", default=CONDITIONS)
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()
    features = arguments.features
    groups = [london(arguments.data)[: arguments.london], caltech(arguments.data)]
    people = [person for group in groups for person in group]
    group_of = [number for number, group in enumerate(groups) for _ in group]
    victims = [people.index(group[n - 1]) for group in groups for n in range(len(group))]
    photos = [first_face(person.probes) for person in people]
    owners = [Enrolled.of(fa.enroll(person.enrolled, features), features) for person in people]
    peer = None if arguments.no_peer else Peer(arguments.data)
    if peer:
        galleries = [[h for h in map(peer.photo, p.enrolled) if h is not None] for p in people]
    near = [recorded(clip(*p, "normal", DISTINCT_FRAMES, 1000)[0], features) for p in photos]
    near = [row[place] for place, row in enumerate(scored(near, owners))]
    every_lock = []

    print(f"{len(people)} people; simulated footage; liveness off")
    print(
        "| condition | system | usable face | equal error | false locks | locked in 3 s, median |"
    )
    for condition in arguments.conditions:
        ours, theirs = ([[], {True: [], False: []}, [], []] for _ in range(2))
        records, approaches = [], []
        for index, (photo, victim) in enumerate(zip(photos, victims, strict=True)):
            frames, boxes = clip(*photo, condition, DISTINCT_FRAMES, index)
            faces = usable_faces(frames, boxes)
            ours[0] += [face is not None for face in faces]
            records.append(recorded(frames, features))
            if condition == "small":
                approaches.append(backing_away(photo, frames, features))
            if not peer:
                continue
            histogram = peer.describe(frames[0])
            theirs[0].append(histogram is not None)
            theirs[2].append(peer.lock_time(galleries[index], histogram))
            theirs[3].append(peer.lock_time(galleries[victim], histogram))
            for owner, gallery in enumerate(galleries):
                if histogram is not None and group_of[owner] == group_of[index]:
                    theirs[1][owner == index].append(peer.score(gallery, histogram))
        table = scored(records, owners)
        own = scored(approaches, owners) if approaches else table
        for index, victim in enumerate(victims):
            ours[2].append(outcome(own[index][index], owners[index]).seconds)
            ours[3].append(
                outcome(after(near[victim], 2, table[victim][index]), owners[victim]).seconds
            )
            for owner, row in enumerate(table):
                if group_of[owner] == group_of[index]:
                    ours[1][owner == index].extend(row[index].vectors[:, 0])
        every_lock += ours[2]
        print(f"| {condition} | {features} | {summary(*ours)} |", flush=True)
        if peer:
            print(f"| | Haar and LBPH | {summary(*theirs)} |", flush=True)
    locks, minutes = np.isfinite(every_lock).sum(), np.minimum(every_lock, SECONDS).sum() / 60
    print(
        f"In all, {locks} false locks in {minutes:.0f} minutes: {100 * locks / minutes:.1f} in 100"
    )


if __name__ == "__main__":
    main()
