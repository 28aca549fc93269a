import numpy as np
import pytest

from faceaa_fast.evaluation.extraction import Faces
from faceaa_fast.evaluation.identification import paper
from faceaa_fast.evaluation.protocols import Trial, clips, trials


def test_three_sessions_give_the_papers_rows_in_its_order():
    rows = [f"{''.join(t.enrolled)}>{t.tested}" for t in trials("123", "123", "123")]
    assert " ".join(rows[:6]) == "1>2 1>3 2>1 2>3 3>1 3>2"
    assert " ".join(rows[6:9]) == "12>3 23>1 13>2"
    assert " ".join(rows[9:]) == "1>1 2>2 3>3 12>1 12>2 23>2 23>3 13>1 13>3"
    assert paper.RATES[Trial(2, ("2", "3"), "1")]["fisherfaces"] == 54.69


def test_only_rows_that_have_data_are_run():
    assert trials("abc", "a", "bc") == [Trial(1, ("a",), "b"), Trial(1, ("a",), "c")]


@pytest.mark.parametrize(
    ("frames", "expected"),
    [
        (1, [(0, 0, 1)]),
        (300, [(0, 0, 300)]),
        (305, [(0, 0, 305)]),
        (330, [(0, 0, 300), (10, 300, 330)]),
        (750, [(0, 0, 300), (10, 300, 600), (20, 600, 750)]),
    ],
)
def test_clips_last_ten_seconds_and_a_stub_joins_the_one_before(frames, expected):
    faces = Faces(np.arange(frames) / 30, np.ones(frames, bool), np.empty((frames, 1)))
    assert list(clips(faces, 10)) == expected


def test_clips_follow_timestamps_and_may_hold_no_face():
    times = np.array([0, 1, 9.9996, 12, 41, 43])
    faces = Faces(times, np.array([1, 1, 0, 0, 0, 1], bool), np.empty((3, 1)))
    assert list(clips(faces, 10)) == [(0, 0, 2), (10, 2, 2), (40, 2, 3)]
