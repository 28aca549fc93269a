"""Photos that hold every pixel, in a wrapper that the decoders refuse."""

import struct
import zlib

from simplejpeg import decode_jpeg, decode_jpeg_header

from faceaa_fast._base.images import check_size
from faceaa_fast.media.kinds import photo_format

JPEG_END = b"\xff\xd9"
PNG_SIGNATURE_BYTES = 8
PNG_NOTES_READ = (b"eXIf", b"pHYs")  # the orientation, and the shape of a pixel


def rewrapped(content: bytes) -> bytes:
    """The same pixels in a plain wrapper, or the content as it is."""
    name = photo_format(content)
    return ended(content) if name == "Jpeg" else bare(content) if name == "Png" else content


def ended(jpeg: bytes) -> bytes:
    """With an end marker, unless pixels are missing: Pillow would then paint those grey."""
    try:
        height, width, space, _ = decode_jpeg_header(jpeg)
        check_size(width, height)
        decode_jpeg(jpeg + JPEG_END, "CMYK" if space in ("CMYK", "YCCK") else "GRAY", strict=True)
    except (ValueError, KeyError):
        return jpeg
    return jpeg + JPEG_END


def bare(png: bytes) -> bytes:
    """Without the optional chunks, for whose size or checksum Pillow refuses the whole file."""
    view, at = memoryview(png), PNG_SIGNATURE_BYTES
    kept = bytearray(view[:at])
    while at + 8 <= len(png):
        length, name = struct.unpack_from(">I4s", png, at)
        chunk = view[at : at + 12 + length]
        is_sound = zlib.crc32(chunk[4:-4]) == int.from_bytes(chunk[-4:])
        if name[:1].isupper() or (name in PNG_NOTES_READ and is_sound):
            kept += chunk
        elif not name.isalpha():
            break
        at += len(chunk)
    return bytes(kept)
