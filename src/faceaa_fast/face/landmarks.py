"""The 25 landmarks, and the network that places them."""

from faceaa_fast import _core
from faceaa_fast._base.bundled import bundled_model

# Left and right are those of the picture. The order is that of csrc/include/faceaa/base.h.
LANDMARK_NAMES = (
    *("left_eye_outer", "left_eye_top", "left_eye_inner", "left_eye_bottom"),
    *("right_eye_outer", "right_eye_top", "right_eye_inner", "right_eye_bottom"),
    *("nose_bridge", "nose_tip", "nose_left", "nose_base", "nose_right"),
    *("mouth_left", "mouth_top", "mouth_right", "mouth_bottom"),
    *("mouth_inner_top", "mouth_inner_bottom"),
    *("left_brow_outer", "left_brow_middle", "left_brow_inner"),
    *("right_brow_outer", "right_brow_middle", "right_brow_inner"),
)


def landmarker() -> _core.Landmarker:
    return bundled_model("landmarks.bin", _core.Landmarker)
