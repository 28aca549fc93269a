"""Colour is converted only where and when it is looked at, and that changes no result."""

from functools import cache

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast import _core
from faceaa_fast.demo import render
from faceaa_fast.liveness import ChiSquare
from faceaa_fast.liveness.lbp import LBPTop
from faceaa_fast.liveness.spoof import make_spoof_model
from testbed.stand_ins import greened
from tests.footage import OWNER, empty, in_color, owner_template


@cache
def footage():
    return list(render.clip(OWNER, 2, fps=15, size=(401, 300)))


class Undecoded(fa.Frame):
    """As a video's frame: luma at hand, and colour that has to be made."""

    def __init__(self, image, time, made):
        super().__init__(_core.luma(image), time)
        self.has_color, self._make_color = True, lambda: made.append(time) or image


@pytest.mark.parametrize("width", [7, 33, 160, 401, 1283, 3000])
def test_the_tracker_finds_the_same_in_bgr(width, instruction_set):
    frames = [cv2.resize(frame, (width, width * 3 // 4)) for frame, _ in footage()[:2]]
    frames = [frame[:, 1:-1] for frame in frames]  # rows with gaps between them
    of_color, of_gray = fa.FaceTracker(), fa.FaceTracker()
    for time, frame in enumerate(frames):
        face = of_color.update(frame, time / 15)
        assert face == of_gray.update(_core.luma(frame), time / 15)
        assert face or width < 160


@pytest.mark.parametrize("features", ["builtin", "holistic"])
def test_a_session_observes_the_same_in_bgr(features):
    owner = fa.enroll([footage()[0][0]], features)
    of_color, of_gray = (fa.Session(owner, record=True) for _ in range(2))
    signs = []
    for frame, time in footage():
        decision = of_color.update(frame, time)
        assert decision == of_gray.update(_core.luma(frame), time)
        signs += decision.signs
    assert signs or features == "holistic"  # raw pixels verify too few frames to carry a sign
    assert np.array_equal(of_color.record().vectors, of_gray.record().vectors)


def test_a_frame_is_repeated_in_grey_or_in_colour():
    session, (frame, _) = fa.Session(owner_template(), liveness=False), footage()[0]
    deadline = session.update(frame, 0).deadline
    assert session.update(_core.luma(frame), 1).deadline == deadline


def test_a_spoof_model_sees_the_same_in_bgr():
    noise = np.random.default_rng(0).random((20, 177))
    model = make_spoof_model(ChiSquare().fit(noise, [0, 1] * 10), LBPTop(), 15, 0, [1], [-1])
    seen = []
    model.decision_function = lambda rows: seen.append(rows[0].copy()) or [1]
    for convert in (np.asarray, _core.luma):
        session = fa.Session(owner_template(), spoof_model=model)
        for frame, time in footage()[:8]:
            session.update(convert(frame), time)
    assert seen
    assert np.array_equal(*np.split(np.array(seen), 2))


def test_colour_is_made_only_for_the_faces_that_are_checked(screen_model):
    session, made = fa.Session(owner_template(), record=True), []
    for frame, time in footage():
        decision = session.update(Undecoded(greened(frame), time, made))
    assert "screen" in decision.checked
    assert len(made) == len(session.record().vectors) <= 8
    made.clear()
    for index, frame in enumerate(empty(10)):
        session.update(Undecoded(in_color(frame), 2 + index / 15, made))
    assert not made


def test_no_colour_is_made_where_nothing_looks_at_it():
    session, made = fa.Session(owner_template()), []
    assert all(session.update(Undecoded(*moment, made)).face for moment in footage()[:5])
    assert not made


def test_a_failure_to_make_colour_is_raised_and_earns_nothing(screen_model):
    session, frame = fa.Session(owner_template()), Undecoded(footage()[0][0], 1, [])
    frame._make_color = lambda: 1 / 0
    session.tick(0)
    with pytest.raises(ZeroDivisionError):
        session.update(frame)
    assert session.tick(1).deadline == 10
