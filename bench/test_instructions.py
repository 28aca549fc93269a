"""The session's cost in instructions, which a busy machine does not disturb.

Valgrind counts them, and offers both sides AVX2 at most. They are no time, so the ratios of
test_session.py do not apply. Each budget is about a quarter over the count, to show a slowdown."""

import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

from bench.clock import goal
from bench.test_session import CLIPS, HD, RATE, enrolled
from testbed.footage import clip_frames

pytestmark = [
    pytest.mark.long,
    pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind"),
]

CLIP, FRAMES, SCANNED = "webcam", 4 * RATE, 2
SESSIONS = {  # whether it gets colour, its features, and its budget in millions
    "grey": (False, "builtin", 3.5),
    "BGR": (True, "builtin", 4.4),
    "BGR, both models": (True, "mobilefacenet", 7.5),
}
# Valgrind writes a count at each call of getppid, which nothing else here calls.
PROGRAM = f"""
import os, sys, cv2, numpy as np, faceaa_fast as fa
from testbed.footage import back_and_forth, renewed

def count(work):
    os.getppid()
    work()
    os.getppid()

def play(update, frames, first, last):
    for index in range(first, last):
        decision = update(renewed(frames[index], index), index / {RATE})
    assert not getattr(decision, "reason", None)

cv2.setNumThreads(1)
cascade = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_alt.xml")
some = np.load("0.npy")[::25][:{SCANNED}]
count(lambda: [cascade.detectMultiScale(f, 1.1, 3, minSize=(len(f) // 4,) * 2) for f in some])
for number, features in enumerate(sys.argv[1:]):
    frames = back_and_forth(list(np.load(f"{{number}}.npy")), {RATE + FRAMES})
    owner = fa.Template.load(f"{{number}}.faceaa")
    session = fa.Session(owner, first_life_seconds=1e4, screen=features != "builtin")
    play(session.update, frames, 0, {RATE})
    count(lambda: play(session.update, frames, {RATE}, len(frames)))
    count(lambda: play(lambda *_: None, frames, {RATE}, len(frames)))
print(fa._core.instruction_set())
"""


def test_instructions_of_an_update(record, request, shared_data, pretrained, tmp_path):
    for number, (color, features, _) in enumerate(SESSIONS.values()):
        frames = clip_frames(shared_data / CLIPS[CLIP], *HD, 50, 0, color)
        np.save(tmp_path / f"{number}.npy", frames)
        enrolled(frames[:5], features).save(tmp_path / f"{number}.faceaa")
    valgrind = ["valgrind", "--tool=callgrind", "--dump-before=getppid", "--callgrind-out-file=out"]
    paths = os.pathsep.join([str(request.config.rootpath), os.environ.get("PYTHONPATH", "")])
    done = subprocess.run(
        [*valgrind, sys.executable, "-c", PROGRAM, *(row[1] for row in SESSIONS.values())],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-2000:]
    dumps = sorted(tmp_path.glob("out.*"), key=lambda path: int(path.suffix[1:]))
    assert len(dumps) == 2 * (1 + 2 * len(SESSIONS))
    scans, *counts = (int(re.search(r"summary: (\d+)", d.read_text())[1]) for d in dumps[1::2])

    peer, missed = scans / SCANNED, []
    for (name, (*_, budget)), whole, idle in zip(
        SESSIONS.items(), counts[::2], counts[1::2], strict=True
    ):
        ours = (whole - idle) / FRAMES
        record(
            f"Session.update, 720p {name}, {CLIP}, {done.stdout.strip()}",
            f"{ours / 1e6:.2f} million instructions",
            f"OpenCV scan: {peer / 1e6:.0f} million",
            f"{peer / ours:.3g}x",
            goal(f"{budget} million", ours <= budget * 1e6),
        )
        missed += [name] * (ours > budget * 1e6)
    assert not missed
