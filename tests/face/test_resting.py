"""With nobody there the searches rest, and whoever comes is found as soon as if they had not."""

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast.face.tracker import find_face
from testbed.conditions import CONDITIONS
from testbed.footage import noisy
from tests.footage import OWNER, held, true_box

RATE = 10


def without_face(condition):
    """The same frame, with a blur in the face's place."""
    frame, (x, y, side, _) = held(OWNER, 1, condition)[0], true_box(OWNER, condition)
    room = frame.copy()
    rim = side // 3
    place = room[max(y - rim, 0) : y + side + rim, max(x - rim, 0) : x + side + rim]
    place[:] = place.mean()
    return room, frame


def rested(room):
    tracker = fa.FaceTracker()
    assert not any(tracker.update(noisy(room, n), n / RATE) for n in range(5 * RATE))
    return tracker


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_face_that_appears_is_found_at_once(condition):
    room, frame = without_face(condition)
    assert rested(room).update(frame, 5.0)


def test_a_face_that_fades_in_slowly_is_found_within_a_second():
    room, frame = without_face("rolled")
    fade = [noisy(cv2.addWeighted(frame, n / 60, room, 1 - n / 60, 0), n) for n in range(61)]
    tracker = rested(room)
    found = next(n for n, mixed in enumerate(fade) if tracker.update(mixed, 5 + n / RATE))
    plain = next(n for n in range(0, 61, 3) if find_face(fade[n]))
    assert found <= plain + RATE


def test_a_face_is_found_when_the_light_comes_on():
    frame = held(OWNER, 1)[0]
    assert rested(np.zeros_like(frame)).update(frame, 5.0)


@pytest.mark.parametrize("lit", [0, 1])
def test_a_face_is_found_on_an_infrared_camera_that_lights_every_other_frame(lit):
    room, frame = without_face("rolled")  # only the wider search finds it
    tracker, rate, arrival = fa.FaceTracker(), 30, 270

    def look(n):
        shown = room if n < arrival else frame
        return tracker.update(noisy(shown if n % 2 == lit else np.zeros_like(room), n), n / rate)

    assert not any(map(look, range(arrival)))
    assert any(map(look, range(arrival, arrival + 2 * rate)))
