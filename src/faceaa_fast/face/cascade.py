"""Loads the bundled cascade, or one of OpenCV's XML files."""

from faceaa_fast import _core
from faceaa_fast._base.bundled import bundled_model
from faceaa_fast._base.errors import naming
from faceaa_fast._base.files import StrPath, read_limited

MAX_XML_BYTES = 16 << 20  # six times the largest cascade that OpenCV ships


def load_cascade(path: StrPath | None = None) -> _core.Cascade:
    """The cascade in an OpenCV XML file; without a path, the bundled frontal-face one."""
    if path is None:
        return bundled_model("cascade.bin", _core.Cascade)
    from faceaa_fast.face.cascade_xml import pack_cascade

    content = read_limited(path, MAX_XML_BYTES)
    with naming(path):
        return _core.Cascade(pack_cascade(content))
