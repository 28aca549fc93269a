"""With this folder on PYTHONPATH, `faceaa setup` and `faceaa guard` get a fake camera.

FAKE_WEBCAM names a folder. The camera films the picture.npy in it, and keeps a file named `open`
there while it is in use."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

FOLDER = Path(os.environ["FAKE_WEBCAM"])


class Webcam:
    def __init__(self, number, _):
        self.number = number
        (FOLDER / "open").touch()
        self.random = np.random.default_rng()

    def isOpened(self):
        return self.number < 2

    def getBackendName(self):
        return "FAKE"

    def get(self, _):
        return 0.0

    def grab(self):
        time.sleep(0.05)
        return True

    def retrieve(self):
        with suppress(OSError, ValueError, EOFError):  # it is being written
            picture = np.load(FOLDER / "picture.npy")
            return True, cv2.add(picture, self.random.integers(0, 4, picture.shape, np.uint8))
        return False, None

    def release(self):
        (FOLDER / "open").unlink(missing_ok=True)


if {"setup", "guard"} & set(sys.orig_argv):
    import cv2
    import numpy as np

    cv2.VideoCapture = Webcam

if "setup" in sys.orig_argv:  # a portrait strikes no pose, so there is nothing to wait for
    from faceaa_fast.cli.setup import camera, owners
    from faceaa_fast.desktop import guide, screens

    guide.PATIENCE_SECONDS, owners.TRIAL_SECONDS, screens.CONFIRM_SECONDS = 0.1, 0.3, 0.2
    screens.FAILED_ATTEMPTS = 100
    camera.candidates = lambda: ["camera:0", "camera:1"]
