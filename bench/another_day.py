"""Whether the owner stays unlocked on another day. Liveness is off.

    python -m bench.another_day DATA [--features NAME] [stills] [webcam]

stills: enrolled on photos, and watched for 60 s in footage simulated from another photo. Everybody
    else of the set is tried as a stranger too.
webcam: real footage of one man, enrolled on one session or clip and watched on the other session.
"""

import numpy as np

import faceaa_fast as fa
from bench.records import enrolled, first_face, hand_held, outcome, recorded, run_parts, score_all
from faceaa_fast.evaluation.lock.replay import count_locks
from faceaa_fast.record import observe
from testbed.people import caltech, lfw

LFW_PEOPLE = 150


def stills(data, features):
    for label, people in {"LFW": lfw(data)[:LFW_PEOPLE], "Caltech": caltech(data)}.items():
        owners = [enrolled(person.enrolled, features) for person in people]
        photos = [first_face(person.probes) for person in people]
        shown = [place for place, photo in enumerate(photos) if photo]
        records = [recorded(hand_held(photos[n], "normal", n), features) for n in shown]
        own, others = [], []
        for place, row in enumerate(score_all(records, owners)):
            for index, record in zip(shown, row, strict=True) if row else ():
                (own if index == place else others).append(outcome(record, owners[place]))
        print(
            f"{label}: {sum(np.isinf(o.seconds) for o in own)} of {len(people)} owners stay "
            f"unlocked; {sum(np.isinf(o.seconds) for o in others)} of {len(others)} strangers do, "
            f"and {sum(o.last_owner >= 0 for o in others)} are ever `owner`",
            flush=True,
        )


def webcam(data, features):
    sessions = [sorted((data / "webcam" / "a").glob(name)) for name in ("cap1*", "capture*")]
    for enrolling, watched in (sessions, sessions[::-1]):
        records = [observe(fa.read_frames(path), features) for path in watched]
        seconds = sum(record.observations["time"][-1] for record in records)
        for sources in (enrolling, *([path] for path in enrolling)):
            if not (owner := enrolled(sources, features)):
                continue
            (bare,) = score_all(records, [owner])
            decisions = [d for r in bare for d in r.replay([owner], liveness=False)]
            share = np.mean([d.state == "owner" for d in decisions])
            least = min(d.deadline - d.time for d in decisions)
            print(
                f"webcam, enrolled on {' and '.join(path.stem for path in sources)}: "
                f"{sum(count_locks(record, [owner], 0) for record in bare)} locks in "
                f"{seconds:.0f} s; `owner` on {share:.0%} of frames; the least time left was "
                f"{least:.1f} s, "
                f"and the most suspicion {max(d.suspicion for d in decisions):.2f}",
                flush=True,
            )


if __name__ == "__main__":
    run_parts(__doc__, stills, webcam)
