"""Photos of any format, mode, depth and EXIF orientation, through Pillow."""

import io
import re
import struct
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import cast

import numpy as np
from PIL import ExifTags, Image

from faceaa_fast._base.errors import InputError, naming
from faceaa_fast._base.images import Pixels, check_size
from faceaa_fast.media.depth import eight_bit, used_bits
from faceaa_fast.media.frame import UPRIGHT, Frame, Orientation
from faceaa_fast.media.kinds import photo_format

FAULTS = (
    *(OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, LookupError),
    *(ArithmeticError, struct.error, Image.DecompressionBombError),
)
# Decoders raise the same errors for a rare kind as for a bad file. These words mean a bad file.
DAMAGE = re.compile(
    "truncat|broken|corrupt|end of file|not enough|create decoder|invalid input", re.I
)
# Pillow keeps only the high bytes of 16-bit colour. These FFmpeg decoders keep both.
DEEP_COLOR_DECODERS = {"PNG": "png", "TIFF": "tiff", "PPM": "ppm"}
BRIGHTEST_OF_14_BITS = 64  # in the high byte, rounded up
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
def decoding(source: str, content: bytes) -> Iterator[None]:
    with naming(source):
        try:
            yield
        except InputError:
            raise
        except FAULTS as error:
            cause = str(error).strip()
            if DAMAGE.search(cause):
                raise InputError(f"the photo is damaged: {cause}") from error
            name = str(photo_format(content)).upper()
            raise InputError(
                f"this {name} file is of a kind that is not read, or is malformed: {cause}"
            ) from error


def open_photo(content: bytes) -> Image.Image:
    name = photo_format(content)
    if name is None:
        raise InputError("not a photo in a known format")
    if name == "Heif":
        import pillow_heif

        heic = pillow_heif.open_heif(content)  # libheif crops it and turns it upright
        check_size(*heic.size)
        pixels = heic.data  # first, since decoding may change the size
        return Image.frombytes(heic.mode, heic.size, pixels, "raw", heic.mode, heic.stride)
    # `Image.open` would hide why a plug-in refuses a file, and the size of one that is too large.
    plug_in = getattr(import_module(f"PIL.{name}ImagePlugin"), f"{name}ImageFile")
    with quietly():
        image: Image.Image = plug_in(io.BytesIO(content))
    check_size(*image.size)
    return image


def pixel_aspect(image: Image.Image) -> float:
    across, down = image.info.get("dpi") or (1, 1)
    # A ratio with no unit comes from FFmpeg, which writes the pixel's sides and not the densities.
    if image.info.get("jfif_unit") == 0 or "aspect" in image.info:
        down, across = image.info.get("aspect") or image.info["jfif_density"]
    return float(down) / float(across) if float(across) else 1.0


def orientation_of(image: Image.Image) -> Orientation:
    """Notes that cannot be read state nothing, as in any viewer."""
    orientation = UPRIGHT
    with quietly(), suppress(*FAULTS):
        tag = image.getexif().get(ExifTags.Base.Orientation, 1)
        orientation = EXIF_ORIENTATIONS.get(tag, UPRIGHT)
    return orientation.with_pixel_aspect(pixel_aspect(image))


def load(image: Image.Image) -> tuple[Orientation, Orientation]:
    """Decodes it. Gives what the file states, and what of that is still to be applied."""
    if image.format != "TIFF":
        image.load()  # first, since a PNG's notes may follow its pixels
        stated = orientation_of(image)
        return stated, stated
    stated = orientation_of(image)
    with quietly():
        image.load()  # which turns a TIFF upright
    aspect = stated.pixel_aspect
    return stated, Orientation(pixel_aspect=1 / aspect if stated.rotation % 180 else aspect)


def from_few_bits(image: Image.Image, content: bytes) -> Pixels | None:
    """The pixels of a 16-bit colour photo whose high bytes are nearly black; else None."""
    decoder = DEEP_COLOR_DECODERS.get(image.format or "")
    if not decoder or not image.mode.startswith("RGB"):
        return None
    if np.max(image.getextrema()[:3]) > BRIGHTEST_OF_14_BITS:
        return None
    import av

    from faceaa_fast.media.decoded import deep_samples

    with suppress(av.FFmpegError):  # a kind of TIFF that only Pillow knows
        context = cast(av.VideoCodecContext, av.CodecContext.create(decoder, "r"))
        for picture in context.decode(av.Packet(content)):
            if (samples := deep_samples(picture)) is not None:
                return eight_bit(samples, used_bits(samples))
    return None


class Picture(Frame):
    def __init__(self, content: bytes, time: float, source: str) -> None:
        self.time, self.source = time, source
        with decoding(source, content):
            image = open_photo(content)
            stated, self._orientation = load(image)
            if (pixels := from_few_bits(image, content)) is not None:
                super().__init__(stated.apply(pixels), time, source)
            else:
                self._take(image)

    def _take(self, image: Image.Image) -> None:
        image.info.pop("transparency", None)  # or `convert` warns of some palettes
        if image.mode == "F":
            raise InputError("a floating-point photo has no fixed white; save it with 8 or 16 bits")
        if image.mode == "LAB":  # Pillow takes it to no other mode
            image = image.convert("RGB")
        if image.mode.startswith("I"):  # 16 or 32 bits, which `convert` would clip
            samples = np.asarray(image).clip(0)
            luma = eight_bit(samples, used_bits(samples))
        else:
            luma = np.array(image if image.mode == "L" else image.convert("L"))
        self._gray = self._orientation.apply(luma)
        self.has_color = image.mode.startswith("P") or Image.getmodebase(image.mode) != "L"
        if self.has_color:
            self._image = image

    def _make_color(self) -> Pixels:
        image = self._image if self._image.mode == "RGB" else self._image.convert("RGB")
        pixels = np.frombuffer(bytearray(image.tobytes("raw", "BGR")), np.uint8)
        return self._orientation.apply(pixels.reshape(image.height, image.width, 3))
