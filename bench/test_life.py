"""The cost of watching for signs of life, with no rest between signs."""

import cv2
import pytest

import faceaa_fast as fa
from faceaa_fast import _core
from faceaa_fast._base.bundled import bundled_model
from testbed.footage import FACE_CLIPS, SHAPES, back_and_forth, gray_frames

FPS, PEER_FRAMES = 30, 10
TARGET_MICROSECONDS = 100


@pytest.mark.parametrize("name", FACE_CLIPS)
def test_signs_of_life(compare, shared_data, name):
    tracker = fa.FaceTracker()
    frames = gray_frames(shared_data / "clips" / "face" / name, *SHAPES["landscape"])
    tracked = [(gray, tracker.update(gray, index / FPS)) for index, gray in enumerate(frames)]
    played = back_and_forth([pair for pair in tracked if pair[1]], 10 * FPS)
    check = _core.LifeCheck(bundled_model("life.bin", _core.LifeModel))

    def watch():
        check.reset()
        for index, (gray, face) in enumerate(played):
            check.update(gray, face, index / FPS)

    def find_eyes():
        for gray, face in played[:PEER_FRAMES]:
            x, y, side, _ = face.box
            upper_half = gray[max(y, 0) : y + side // 2, max(x, 0) : x + side]
            eyes.detectMultiScale(upper_half, 1.1, 3, minSize=(side // 6,) * 2)

    eyes = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_eye.xml")
    label = f"Signs of life, {name} rescaled to 720p"
    spent = compare(label, watch, "OpenCV's eye cascade", find_eyes, 2, len(played), PEER_FRAMES)
    assert 1e6 * spent <= TARGET_MICROSECONDS
