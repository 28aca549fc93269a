"""The paper's crop pipeline against the OpenCV calls that do the same."""

import cv2
import pytest

from faceaa_fast import HaarDetector, equalized_crop
from faceaa_fast.face.crops import holistic_pixels
from testbed.footage import FACE_CLIPS, SHAPES, gray_frames


@pytest.fixture(params=SHAPES)
def faces(request, shared_data):
    detector, size = HaarDetector(), SHAPES[request.param]
    clips = [gray_frames(shared_data / "clips" / "face" / clip, *size, 12) for clip in FACE_CLIPS]
    found = [(frame, box) for clip in clips for frame in clip for box in detector.detect(frame)[:1]]
    return request.param, found


def opencv_crop(frame, box):
    x, y, width, height = box
    return cv2.equalizeHist(cv2.resize(frame[y : y + height, x : x + width], (256, 256)))


def opencv_holistic(frame, box):
    return cv2.resize(opencv_crop(frame, box), (20, 20), interpolation=cv2.INTER_AREA)


@pytest.mark.parametrize(
    ("work", "ours", "peer", "target"),
    [
        ("crop, equalise and shrink", holistic_pixels, opencv_holistic, 3),
        ("crop and equalise", equalized_crop, opencv_crop, 1.5),
    ],
    ids=["shrunk", "whole"],
)
def test_crops(compare, faces, work, ours, peer, target):
    shape, found = faces
    compare(
        f"{work}, 720p {shape}",
        lambda: [ours(*face) for face in found],
        "OpenCV",
        lambda: [peer(*face) for face in found],
        target=target,
        items=len(found),
        rounds=25,
    )
