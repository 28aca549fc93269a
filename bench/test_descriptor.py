"""One face through the built-in descriptor, beside OpenCV's LBPH with one enrolled crop."""

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast._base.files import BUNDLED
from faceaa_fast.face.features import describer
from faceaa_fast.face.tracker import find_face


@pytest.mark.skipif(not hasattr(cv2, "face"), reason="needs OpenCV's contrib modules")
@pytest.mark.parametrize("box_pixels", [120, 480])
def test_one_face(box_pixels, compare):
    portrait = cv2.imread(str(BUNDLED / "portraits" / "hopper.jpg"), cv2.IMREAD_GRAYSCALE)
    scale = box_pixels / find_face(portrait).box[2]
    gray = cv2.resize(portrait, None, fx=scale, fy=scale)
    face, builtin = find_face(gray), describer()
    crop = fa.equalized_crop(gray, face.box, 128)
    peer = cv2.face.LBPHFaceRecognizer_create()
    peer.train([crop], np.int32([0]))
    compare(
        f"Built-in descriptor, a face of {box_pixels} px",
        lambda: builtin.describe(gray, face),
        "OpenCV LBPH on a ready 128 px crop",
        lambda: peer.predict(crop),
        rounds=50,
    )
