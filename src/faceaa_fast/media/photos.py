"""Reads a photo. Luma is decoded at once, so that a damaged file is refused where it is read."""

from contextlib import suppress

from simplejpeg import decode_jpeg, decode_jpeg_header

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import read_limited
from faceaa_fast._base.images import Pixels, check_size
from faceaa_fast.media.frame import UPRIGHT, Frame
from faceaa_fast.media.rewrapping import rewrapped

MAX_PHOTO_BYTES = 512 << 20  # an uncompressed colour picture at the limit on pixels fits
METADATA_MARKER, SCAN_MARKER = 0xE1, 0xDA  # EXIF and XMP share the first


def may_state_a_shape(jpeg: bytes) -> bool:
    """Whether it is worth asking Pillow for an orientation, or for the shape of a pixel."""
    if jpeg[6:10] == b"JFIF" and jpeg[14:16] != jpeg[16:18]:  # the two densities
        return True
    at = 2
    while at + 4 < len(jpeg) and jpeg[at + 1] not in (METADATA_MARKER, 0xFF) and jpeg[at] == 0xFF:
        if jpeg[at + 1] == SCAN_MARKER:
            return False
        at += 2 + (jpeg[at + 2] << 8 | jpeg[at + 3])
    return True


class Jpeg(Frame):
    """A sound JPEG stores its luma apart, so its colour is decoded only when it is asked for."""

    _orientation = UPRIGHT

    def __init__(self, content: bytes, time: float, source: str) -> None:
        height, width, space, _ = decode_jpeg_header(content)
        check_size(width, height)
        if space not in ("YCbCr", "Gray"):
            raise ValueError("it stores no luma")
        self.time, self.source, self.has_color = time, source, space != "Gray"
        self._content = content
        self._gray = decode_jpeg(content, "GRAY").reshape(height, width)
        if may_state_a_shape(content):
            from faceaa_fast.media import pillow

            with suppress(*pillow.FAULTS):  # its pixels are sound, whatever its notes are
                self._orientation = pillow.orientation_of(pillow.open_photo(content))
            self._gray = self._orientation.apply(self._gray)

    def _make_color(self) -> Pixels:
        return self._orientation.apply(decode_jpeg(self._content, "BGR"))


def decode(content: bytes, time: float, source: str) -> Frame:
    try:
        return Jpeg(content, time, source)
    except (ValueError, KeyError):  # Pillow reads every other photo, and names a bad one's fault
        from faceaa_fast.media.pillow import Picture

        return Picture(content, time, source)


def read_photo(path: str, time: float) -> Frame:
    content = read_limited(path, MAX_PHOTO_BYTES)
    try:
        return decode(content, time, path)
    except InputError:
        if (mended := rewrapped(content)) == content:
            raise
    return decode(mended, time, path)
