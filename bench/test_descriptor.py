"""One face through the built-in network, chip included, beside OpenCV's scan of the frame."""

import pytest

from bench.test_session import SCANNED_FRAMES, opencv_scan
from faceaa_fast import _core
from faceaa_fast.face.features import describer
from faceaa_fast.face.tracker import find_face
from testbed.footage import FACE_CLIPS, gray_frames


@pytest.mark.parametrize("clip", FACE_CLIPS)
def test_one_face(shared_data, clip, compare):
    frames = gray_frames(shared_data / "clips" / "face" / clip, 1280, 720, limit=20)
    views = [(frame, face) for frame in frames if (face := find_face(frame))]
    builtin = describer()
    compare(
        f"Built-in features of one face at 720p, {clip}, {_core.instruction_set()}",
        lambda: [builtin.describe(*view) for view in views],
        "OpenCV scan",
        opencv_scan(frames),
        target=10,
        items=len(views),
        peer_items=SCANNED_FRAMES,
    )
