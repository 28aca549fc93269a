"""Photos of any format, mode, depth and EXIF orientation, through Pillow."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from faceaa_fast._base.errors import InputError, naming
from faceaa_fast._base.images import Pixels, check_size
from faceaa_fast.media.frame import UPRIGHT, Frame, Orientation

# Pillow knows more, some of them through other programs.
FORMATS = ["JPEG", "PNG", "BMP", "PPM", "WEBP", "TIFF", "GIF", "JPEG2000", "AVIF"]
HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
EXIF_ORIENTATIONS = {
    2: Orientation(0, True),
    3: Orientation(180),
    4: Orientation(180, True),
    5: Orientation(90, True),
    6: Orientation(90),
    7: Orientation(270, True),
    8: Orientation(270),
}
WARNING_FILTERS = threading.Lock()  # they are global, so threads must take turns to change them


@contextmanager
def quietly() -> Iterator[None]:
    """Pillow warns of odd metadata, and of sizes that are within our own limit."""
    with WARNING_FILTERS, warnings.catch_warnings(action="ignore"):
        yield


@contextmanager
def decoding(source: str) -> Iterator[None]:
    with naming(source):
        try:
            yield
        except InputError:
            raise
        except UnidentifiedImageError as error:
            raise InputError("not a photo in a known format") from error
        except Image.DecompressionBombError as error:
            raise InputError("the photo is past the limit on pixels") from error
        except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
            raise InputError(f"the photo is damaged: {str(error).strip()}") from error


def open_photo(content: bytes) -> Image.Image:
    if content[4:8] == b"ftyp" and content[8:12] in HEIC_BRANDS and b"avif" not in content[:40]:
        import pi_heif

        heic = pi_heif.open_heif(content)  # libheif turns it upright
        check_size(*heic.size)
        return Image.frombytes(heic.mode, heic.size, heic.data, "raw", heic.mode, heic.stride)
    with quietly():
        image = Image.open(io.BytesIO(content), formats=FORMATS)
    check_size(*image.size)
    return image


def eight_bit_gray(image: Image.Image) -> Pixels:
    image.load()
    image.info.pop("transparency", None)  # or `convert` warns of some palettes
    if image.mode == "F":
        raise InputError("a floating-point photo has no fixed white; save it with 8 or 16 bits")
    if image.mode.startswith("I"):  # 16 bits, which `convert` would clip
        return (np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8)
    return np.array(image if image.mode == "L" else image.convert("L"))


def orientation_of(image: Image.Image) -> Orientation:
    with quietly():
        return EXIF_ORIENTATIONS.get(image.getexif().get(ExifTags.Base.Orientation, 1), UPRIGHT)


class Picture(Frame):
    def __init__(self, content: bytes, time: float, source: str) -> None:
        self.time, self.source = time, source
        with decoding(source):
            image = open_photo(content)
            self.has_color = image.mode == "P" or Image.getmodebase(image.mode) != "L"
            luma = eight_bit_gray(image)
            self._orientation = orientation_of(image)
            self._gray = self._orientation.apply(luma)
        if self.has_color:
            self._image = image

    def _make_color(self) -> Pixels:
        with decoding(self.source):
            image = self._image if self._image.mode == "RGB" else self._image.convert("RGB")
            pixels = np.frombuffer(bytearray(image.tobytes("raw", "BGR")), np.uint8)
        return self._orientation.apply(pixels.reshape(image.height, image.width, 3))
