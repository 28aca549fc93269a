import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast._core import NEUTRAL_EVIDENCE
from faceaa_fast.evaluation.cache import FeatureCache
from faceaa_fast.evaluation.datasets.manifest import read_manifest
from faceaa_fast.evaluation.extraction import Extraction
from faceaa_fast.evaluation.lock import sessions as lock_sessions
from faceaa_fast.evaluation.lock.replay import replay_study
from faceaa_fast.evaluation.parallel import Workers
from faceaa_fast.evaluation.study import load_study
from faceaa_fast.media import write_video
from faceaa_fast.verifier import Verifier
from tests.footage import OWNER, STRANGER, empty, held

FPS = 2


def real_sessions(folder, videos):
    for name, frames in videos.items():
        (folder / name).parent.mkdir(exist_ok=True)
        write_video(folder / f"{name}.mp4", frames, FPS)
    rest = Extraction(), FeatureCache(None), Workers()
    study = load_study(read_manifest(folder).recordings, ["builtin"], *rest)
    return lock_sessions.RealSessions(study, "builtin", *rest)


def test_an_empty_room_is_a_false_lock_and_a_stranger_is_timed_from_the_cut(tmp_path):
    real = real_sessions(
        tmp_path,
        {
            "a/enroll": held(OWNER, 4),
            "a/test": held(OWNER, 3) + empty(25),
            "b/enroll": held(STRANGER, 4) + held(OWNER, 4),
            "b/test": held(STRANGER, 3),
        },
    )
    runs = real.run({0, 1}, [0.0])
    assert runs.owners["false_locks"].tolist() == [[1]]
    assert runs.owners["hours"] * 3600 == pytest.approx([14])
    assert runs.takeovers["seconds"].tolist() == [[pytest.approx(2, abs=0.5)]]
    assert real.refused == {"b/enroll.mp4"}


def test_a_face_that_stays_only_by_its_chain_is_reported_as_never_locked(tmp_path):
    """One portrait under two names stands in for a look-alike, who passes only in good light."""
    real = real_sessions(
        tmp_path,
        {
            "a/enroll": held(OWNER, 4),
            "b/test": held(OWNER, 6) + held(OWNER, 28, "dim"),
        },
    )
    vectors = real.study.faces("builtin", enrols=False)[0][1].vectors
    evidence = Verifier(fa.enroll(tmp_path / "a/enroll.mp4").vectors).evidence(vectors)
    thresholds = [float(np.median(evidence[6:])) + 0.5 - NEUTRAL_EVIDENCE]
    replayed = replay_study(real.study, "builtin", thresholds, Workers())
    assert replayed.takeovers["seconds"] < 17
    assert real.run({0, 1}, thresholds).takeovers["seconds"] == np.inf


def test_every_stranger_comes_before_any_comes_twice():
    reels = [(person, session) for person in range(18) for session in "123"]
    chosen = lock_sessions._takeovers_of(5, reels)
    assert len(chosen) == lock_sessions.TAKEOVERS_PER_TEMPLATE
    assert {person for person, _ in chosen} == set(range(18)) - {5}
