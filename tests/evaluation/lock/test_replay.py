import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast.evaluation.cache import FeatureCache
from faceaa_fast.evaluation.datasets.manifest import read_manifest
from faceaa_fast.evaluation.extraction import Extraction
from faceaa_fast.evaluation.lock.replay import (
    LEAD_TIMES,
    Footage,
    LockStudy,
    count_locks,
    seconds_to_lock,
)
from faceaa_fast.evaluation.parallel import Workers
from faceaa_fast.evaluation.study import load_study
from faceaa_fast.media import write_video
from faceaa_fast.verifier import record_of
from tests.footage import OWNER, STRANGER, empty, held

FPS = 2


def lock_study(folder, videos):
    for name, frames in videos.items():
        (folder / name).parent.mkdir(exist_ok=True)
        write_video(folder / f"{name}.mp4", frames, FPS)
    rest = Extraction(), FeatureCache(None), Workers()
    study = load_study(read_manifest(folder).recordings, ["builtin"], *rest)
    return LockStudy(study, "builtin", *rest)


def test_an_empty_room_is_a_false_lock_and_a_stranger_is_timed_from_the_cut(tmp_path):
    study = lock_study(
        tmp_path,
        {
            "a/enroll": held(OWNER, 4),
            "a/test": held(OWNER, 3) + empty(25),
            "b/enroll": held(STRANGER, 4) + held(OWNER, 4),
            "b/test": held(STRANGER, 3),
        },
    )
    runs, refused = study.run([0.0])
    assert runs.owners["false_locks"].tolist() == [[1]]
    assert runs.owners["hours"] * 3600 == pytest.approx([14])
    assert runs.takeovers["seconds"].tolist() == [[pytest.approx(1.5, abs=0.5)]]
    assert refused == ["b/enroll.mp4"]


def test_false_locks_are_those_of_a_session_at_each_threshold(tmp_path):
    footage = (
        held(OWNER, 8) + held(OWNER, 12, "dim") + held(STRANGER, 8) + held(OWNER, 30, "turned")
    )
    study = lock_study(tmp_path, {"a/enroll": held(OWNER, 4), "a/test": footage})
    thresholds, expected = [0, 4, 8, 100], []
    template = fa.enroll(tmp_path / "a/enroll.mp4")
    for threshold in thresholds:
        session, locks = fa.Session(template, liveness=False, threshold=threshold), 0
        for frame in fa.read_frames(tmp_path / "a/test.mp4"):
            if session.update(frame).reason:
                locks += 1
                session.reset()
        expected.append(locks)
    assert len(set(expected)) > 1
    assert study.run(thresholds)[0].owners["false_locks"].tolist() == [expected]


def steady(seconds, evidence):
    times = np.arange(seconds * 10) / 10
    return record_of(times, np.full(times.size, float(evidence)))


def test_false_locks_are_counted_with_an_unlock_after_each():
    assert count_locks(steady(35, 20), [], 0) == 0
    assert count_locks(steady(35, np.nan), [], 0) == 3


def test_a_takeover_is_timed_from_the_cut_even_on_short_footage():
    def delays(evidence, thresholds):
        lead = record_of(LEAD_TIMES, np.full(LEAD_TIMES.size, 20))
        return seconds_to_lock(lead, Footage(1, "", 1, steady(1, evidence)), [], thresholds)

    assert delays(-20, [-40, 0]) == [np.inf, pytest.approx(1.5, abs=0.3)]
    assert delays(np.nan, [0]) == [pytest.approx(9.7, abs=0.3)]
