from types import SimpleNamespace

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import BUNDLED
from faceaa_fast.evaluation.cache import FeatureCache
from faceaa_fast.evaluation.extraction import Extraction, extract, face_vectors, fingerprint
from faceaa_fast.face.crops import meen_pixels
from faceaa_fast.face.tracker import face_in_box
from faceaa_fast.media import write_video
from testbed.sessions import SESSIONS, hand_held, portraits

PHOTO = BUNDLED / "portraits" / "hopper.jpg"


def frames(seconds, fps):
    rng = np.random.default_rng(0)
    return hand_held(list(portraits([PHOTO])), SESSIONS["1"], seconds, fps, rng)


def test_meen_features_are_raw_pixels_of_the_haar_box(monkeypatch):
    gray = next(fa.read_frames(PHOTO)).gray
    box = max(fa.HaarDetector().detect(gray), key=lambda box: box[2])
    expected = meen_pixels(gray, face_in_box(gray, box))
    np.testing.assert_array_equal(face_vectors(PHOTO, "meen"), [expected])
    monkeypatch.setattr("faceaa_fast.evaluation.extraction.passes_edge_rule", lambda _: False)
    assert face_vectors(PHOTO, "holistic").shape == (0, 400)


def test_a_bad_photo_costs_its_folder_one_frame(tmp_path):
    files = [tmp_path / f"{number}.png" for number in range(3)]
    for file, frame in zip(files, frames(1, 3), strict=True):
        cv2.imwrite(str(file), frame)
    files[1].write_text("broken")
    found = extract(files, ["meen"], Extraction(photo_fps=2), FeatureCache(None))
    assert found.faces["meen"].times.tolist() == [0, 1]
    assert [cause.split(":")[0] for cause in found.damage] == ["1.png"]


def test_a_video_that_breaks_off_is_used_and_reported_from_the_cache_too(tmp_path):
    video = tmp_path / "cut.mkv"
    write_video(video, frames(8, 3), 3)
    video.write_bytes(video.read_bytes()[: video.stat().st_size * 3 // 4])
    for _ in range(2):
        found = extract([video], ["builtin"], Extraction(max_fps=1), FeatureCache(tmp_path / "c"))
        assert 1 < len(found.faces["builtin"].vectors) < 8
        assert "breaks off" in found.damage[0]


def test_a_model_is_given_only_the_features_that_it_was_trained_on():
    model = SimpleNamespace(metadata_={"features": "meen", "fingerprint": fingerprint("meen")})
    np.testing.assert_array_equal(face_vectors(PHOTO, model), face_vectors(PHOTO, "meen"))
    model.metadata_["fingerprint"] += 1
    with pytest.raises(InputError, match="other meen features"):
        face_vectors(PHOTO, model)
    with pytest.raises(InputError, match="does not record"):
        face_vectors(PHOTO, SimpleNamespace())
