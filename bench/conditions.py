"""Faces found, error, false locks and time to lock in each simulated hard condition.

    python -m bench.conditions DATA [--features NAME]

The footage is rendered from stills, so liveness is off. Each owner is enrolled on photos as they
are, and watched at 5 fps for 60 s in another photo under the condition. In a takeover, 2 s of the
owner are followed by the next person of the same set, under the condition.

The peer is OpenCV's Haar scan with LBPH under our lock rule. Its threshold accepts 1% of the pairs
among the 40 people of face-lab/canada, who are not reported on.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

import faceaa_fast as fa
from faceaa_fast.evaluation.metrics import equal_error
from faceaa_fast.face.features import describer
from faceaa_fast.verifier import Verifier, replay
from testbed.conditions import CONDITIONS, FACE_SHARE, SMALL_SHARE, clip
from testbed.footage import back_and_forth
from testbed.people import caltech, gray_and_box, london, play

RATE, SECONDS, DISTINCT_FRAMES = 5, 60, 5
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


def lock_time(template, lead_in, frames):
    """Seconds from the end of the lead-in to the lock."""
    footage = [*lead_in, *back_and_forth(frames, RATE * SECONDS)]
    last = play(fa.Session(template, liveness=False), footage, RATE)[-1]
    return last.time - len(lead_in) / RATE if last.state == "locked" else np.inf


def lead_in(gray, box, condition):
    """2 s of the owner. For the small face they back away, since it must continue their track."""
    last = SMALL_SHARE if condition == "small" else FACE_SHARE
    shares = np.geomspace(FACE_SHARE, last, 2 * RATE)
    return [clip(gray, box, "normal", 1, n, share)[0][0] for n, share in enumerate(shares)]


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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--features", default="builtin")
    parser.add_argument("--london", type=int, default=50, help="how many London people to take")
    parser.add_argument("--conditions", nargs="+", default=CONDITIONS)
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    groups = [london(arguments.data)[: arguments.london], caltech(arguments.data)]
    people = [person for group in groups for person in group]
    group_of = [number for number, group in enumerate(groups) for _ in group]
    victims = [people.index(group[n - 1]) for group in groups for n in range(len(group))]
    photos = [next(p for p in map(gray_and_box, person.probes) if p[1]) for person in people]
    templates = [fa.enroll(person.enrolled, arguments.features) for person in people]
    verifiers = [Verifier(template.vectors, arguments.features) for template in templates]
    describe = describer(arguments.features).describe
    peer = None if arguments.no_peer else Peer(arguments.data)
    if peer:
        galleries = [[h for h in map(peer.photo, p.enrolled) if h is not None] for p in people]
    near = [lead_in(*photo, "normal") for photo in photos]

    print(f"{len(people)} people; simulated footage; liveness off")
    print(
        "| condition | system | usable face | equal error | false locks | locked in 3 s, median |"
    )
    for condition in arguments.conditions:
        ours, theirs = ([[], {True: [], False: []}, [], []] for _ in range(2))
        probes = []
        for index, (photo, victim) in enumerate(zip(photos, victims, strict=True)):
            frames, boxes = clip(*photo, condition, DISTINCT_FRAMES, index)
            faces = usable_faces(frames, boxes)
            ours[0] += [face is not None for face in faces]
            probes += [
                (index, describe(f, face)) for f, face in zip(frames, faces, strict=True) if face
            ]
            start = lead_in(*photo, condition) if condition == "small" else []
            ours[2].append(lock_time(templates[index], start, frames))
            ours[3].append(lock_time(templates[victim], near[victim], frames))
            if not peer:
                continue
            histogram = peer.describe(frames[0])
            theirs[0].append(histogram is not None)
            theirs[2].append(peer.lock_time(galleries[index], histogram))
            theirs[3].append(peer.lock_time(galleries[victim], histogram))
            for owner, gallery in enumerate(galleries):
                if histogram is not None and group_of[owner] == group_of[index]:
                    theirs[1][owner == index].append(peer.score(gallery, histogram))
        for owner, verifier in enumerate(verifiers):
            evidence = verifier.evidence([vector for _, vector in probes])
            for (index, _), value in zip(probes, evidence, strict=True):
                if group_of[owner] == group_of[index]:
                    ours[1][owner == index].append(value)
        print(f"| {condition} | {arguments.features} | {summary(*ours)} |", flush=True)
        if peer:
            print(f"| | Haar and LBPH | {summary(*theirs)} |", flush=True)


if __name__ == "__main__":
    main()
