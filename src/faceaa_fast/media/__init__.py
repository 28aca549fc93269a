"""Videos, photos, folders, cameras and arrays, as upright frames with their times."""

import os
import sys

from faceaa_fast.media.frame import Frame
from faceaa_fast.media.kinds import is_photo, is_video
from faceaa_fast.media.paths import expand, is_camera, is_stream
from faceaa_fast.media.reading import read_frames
from faceaa_fast.media.writing import write_video

if sys.platform == "win32":
    # With these, Media Foundation takes from seconds to minutes to open a camera. OpenCV copies
    # the environment when it is imported, which may be long before a camera is named.
    os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")

__all__ = [
    "Frame",
    "expand",
    "is_camera",
    "is_photo",
    "is_stream",
    "is_video",
    "read_frames",
    "write_video",
]
