"""A full scan, with its pyramid and grouping, against OpenCV's detectMultiScale."""

import cv2
import pytest

from faceaa_fast import HaarDetector, _core
from testbed.footage import FACE_CLIPS, SHAPES, gray_frames

pytestmark = pytest.mark.skipif(
    not hasattr(cv2, "CascadeClassifier"), reason="needs OpenCV 4 or a contrib wheel"
)

TARGETS = {"avx512": 16, "avx2": 7}
OTHER_TARGET = 4
WIDE_TARGET = 20 if _core.instruction_set() == "avx512" else OTHER_TARGET  # no face, 1080p and 4K


@pytest.fixture
def compare_scans(compare, shared_data):
    def run(size, clips, share=0.25, cascade="frontalface_alt", each=4, target=OTHER_TARGET):
        paths = [shared_data / "clips" / clip for clip in clips]
        frames = [frame for path in paths for frame in gray_frames(path, *size, 3 * each)[::3]]
        xml, least = f"{cv2.data.haarcascades}haarcascade_{cascade}.xml", round(share * min(size))
        ours, peer = HaarDetector(xml, least), cv2.CascadeClassifier(xml)
        compare(
            f"scan, {cascade}, {size[0]}x{size[1]}, from {least} px, {_core.instruction_set()}, "
            + (clips[0] if len(clips) == 1 else f"{len(clips)} clips"),
            lambda: [ours.detect(frame) for frame in frames],
            "OpenCV",
            lambda: [peer.detectMultiScale(frame, 1.1, 3, 0, (least, least)) for frame in frames],
            target=target,
            items=len(frames),
            rounds=5,
        )

    return run


FACES = [f"face/{clip}" for clip in FACE_CLIPS]


@pytest.mark.parametrize("shape", SHAPES)
def test_720p(compare_scans, shape):
    compare_scans(SHAPES[shape], FACES, target=TARGETS.get(_core.instruction_set(), OTHER_TARGET))


def test_each_instruction_set(compare_scans, instruction_set):
    compare_scans(SHAPES["landscape"], FACES, each=1, target=0.5)


def test_no_face(compare_scans):
    compare_scans(SHAPES["landscape"], ["no-face/room.mp4"], target=WIDE_TARGET)


@pytest.mark.parametrize("size", [(160, 160), (320, 240), (1920, 1080), (3840, 2160)], ids=str)
def test_other_sizes(compare_scans, size):
    compare_scans(size, FACES, each=2, target=WIDE_TARGET if size[1] > 720 else OTHER_TARGET)


@pytest.mark.parametrize("size", [(320, 240), (1280, 720)], ids=str)
def test_no_smallest_window(compare_scans, size):
    compare_scans(size, FACES[1:2], share=0, each=1)


@pytest.mark.parametrize("cascade", ["frontalface_default", "frontalface_alt2", "upperbody"])
def test_other_cascades(compare_scans, cascade):
    compare_scans(SHAPES["landscape"], FACES, cascade=cascade, each=1)
