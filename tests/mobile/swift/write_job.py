"""Writes what the Swift host reads into the folder that is named, and prints its arguments."""

import sys
from pathlib import Path

import numpy as np

from faceaa_fast.export.bundle import write_bundle
from testbed.footage import looped
from testbed.phone_scenes import FPS, SIZE, rendered

folder = Path(sys.argv[1])
write_bundle(folder / "bundle")
wall = [np.full(SIZE[::-1], 90, np.uint8)] * 2
scenes = {"ann": rendered("collins", 4, seed=1), "bob": rendered("hopper", 4, seed=1)}
for name, frames in (scenes | {"nobody": wall}).items():
    (folder / name).write_bytes(b"".join(frame.tobytes() for frame in looped(frames, 20 * FPS)))
print(*SIZE, FPS)
