"""Puts a known model in the user's folder: from its maker's file, or by downloading that."""

import bz2
import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

from faceaa_fast._base.errors import InputError, naming
from faceaa_fast._base.files import StrPath, read_limited
from faceaa_fast.embedders.catalogue import MINIFASNET, ON_ENGINE, known_location, published
from faceaa_fast.embedders.download import download

if TYPE_CHECKING:
    import onnx

MAX_SOURCE_BYTES = 64 << 20  # the largest known model has 37 MiB


def find_source(name: str, source: Path) -> Path:
    if not source.is_dir():
        return source
    known = published()[name]
    for file_name in (known.file_name, f"{known.file_name}.bz2"):
        if (source / file_name).is_file():
            return source / file_name
    raise InputError(f"{source}: holds no {known.file_name}; it is at {known.page}")


def unpacked(content: bytes) -> bytes:
    if not content.startswith(b"BZh"):
        return content
    stream = bz2.BZ2Decompressor()
    try:
        content = stream.decompress(content, MAX_SOURCE_BYTES)
    except OSError as error:
        raise InputError("the archive is damaged") from error
    if not stream.eof:
        raise InputError(f"the archive is cut short, or holds over {MAX_SOURCE_BYTES >> 20} MiB")
    return content


def float_graph(name: str, content: bytes) -> "onnx.ModelProto":
    """A model that the engine runs, as it is before it is rounded to 8 bits."""
    from faceaa_fast.embedders import espdl, minifasnet_file

    return (minifasnet_file if name == MINIFASNET else espdl).to_onnx(content)


def to_network(name: str, content: bytes) -> bytes:
    """What is installed for the maker's file, which must be the very one that was published."""
    known = published()[name]
    if hashlib.sha256(content).hexdigest() != known.sha256:
        raise InputError(f"its SHA-256 is not that of {known.file_name}")
    if name == "dlib":
        from faceaa_fast.embedders.dlib_file import read_resnet
        from faceaa_fast.embedders.dlib_onnx import resnet_to_onnx

        return resnet_to_onnx(read_resnet(content))
    if name in ON_ENGINE:
        from faceaa_fast.embedders.conversion import to_engine

        return to_engine(name, float_graph(name, content))
    return content


def import_model(name: str, source: StrPath) -> Path:
    """Installs from the maker's file, or the folder that holds it. Gives the network's path."""
    path = find_source(name, Path(source).expanduser())
    content = read_limited(path, MAX_SOURCE_BYTES)
    with naming(path):
        try:
            network = to_network(name, unpacked(content))
        except InputError as error:
            raise InputError(f"{error}; get it again from {published()[name].page}") from error
    location = known_location(name)
    location.install(network)
    return location.network


def pull_model(name: str) -> Path:
    """Downloads and installs. Gives the network's path."""
    known, location = published()[name], known_location(name)
    if not known.url:
        raise InputError(f"{name}: it has no pinned download; {location.install_advice}")
    try:
        content = download(known.url, known.sha256)
    except InputError as error:
        raise InputError(
            f"{error}; you can get {known.file_name} from {known.page} yourself, "
            f"and run `faceaa models import {name} FOLDER`"
        ) from error
    location.install(to_network(name, content))
    return location.network
