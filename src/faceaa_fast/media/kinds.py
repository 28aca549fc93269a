"""The kinds of file that are read, and those that are known and not read."""

import os
import re

from faceaa_fast._base.files import StrPath

PHOTO_SUFFIX = re.compile(
    r"\.(jpe?g|jpe|jf?if|mpo|png|bmp|tiff?|webp|p[bgpn]m|hei[cf]|hif|avif|jp[2fx]|j2[ck])"
)
VIDEO_SUFFIX = re.compile(
    r"\.(mp4|[fm]4v|mov|qt|lrv|3gpp?|3g2|mkv|webm|avi|divx|mpe?g|mpe|m[12]v|vob|m2?ts|m2t|ts|flv|wmv"
    r"|asf|og[gmv]|nut|y4m|ivf|obu|h?26[45]|hevc|mjpe?g|mxf|dv|gif|apng)"
)
# Pictures that someone may expect to be read, unlike the notes and sidecars that lie beside them.
UNREAD_SUFFIXES = {
    "camera raw": "3fr arw cr2 cr3 crw dng erf iiq kdc mrw nef nrw orf pef raf rw2 rwl sr2 srw x3f",
    "JPEG XL": "jxl",
    "JPEG XR": "jxr wdp",
    "layered image": "kra psb psd xcf",
    "floating-point image": "exr fits hdr pfm",
    "legacy image": "dds dib ico pam pcx pict ras sgi tga",
    "DICOM": "dcm",
    "document": "eps pdf svg",
    "headerless pixel": "nv12 nv21 raw rgb yuv",
    "RealMedia": "rm rmvb",
    "proprietary video": "braw dav r3d swf wtv",
}
UNREAD = {f".{end}": kind for kind, ends in UNREAD_SUFFIXES.items() for end in ends.split()}

SIGNATURE_BYTES = 40
# In the order of trying, each under the name that Pillow's plug-in has.
SIGNATURES = {
    "Jpeg": rb"\xff\xd8\xff",
    "Png": rb"\x89PNG",
    "Bmp": rb"BM",
    "Ppm": rb"P[1-6fF]\s",
    "WebP": rb"RIFF....WEBP",
    "Gif": rb"GIF8",
    "Tiff": rb"II[*+]\0|MM\0[*+]",
    "Jpeg2K": rb"\xff\x4f\xff\x51|\0\0\0\x0cjP  ",
    "Avif": rb"....ftyp(avi[fs]|m[is]f1.*avif)",
    "Heif": rb"....ftyp(hei[cxms]|hev[cx]|m[is]f1)",
}
SIGNATURE = re.compile(
    b"|".join(b"(?P<%b>%b)" % (name.encode(), start) for name, start in SIGNATURES.items()), re.S
)
NEVER_VIDEO = ("Tiff", "Jpeg2K", "Avif", "Heif")  # any of the others may be one frame of a stream


def suffix_of(path: StrPath) -> str:
    return os.path.splitext(path)[1].lower()  # noqa: PTH122 - far quicker, and run on every frame


def is_photo(path: StrPath) -> bool:
    """Whether the name ends as a photo's does, in either case."""
    return bool(PHOTO_SUFFIX.fullmatch(suffix_of(path)))


def is_video(path: StrPath) -> bool:
    return bool(VIDEO_SUFFIX.fullmatch(suffix_of(path)))


def unread_kind(path: StrPath) -> str | None:
    """Such as "camera raw (.dng)", if the name is that of a picture which is not read."""
    suffix = suffix_of(path)
    return f"{UNREAD[suffix]} ({suffix})" if suffix in UNREAD else None


def photo_format(content: bytes) -> str | None:
    """The key in SIGNATURES of the format that the content starts as."""
    found = SIGNATURE.match(content[:SIGNATURE_BYTES])
    return found.lastgroup if found else None
