"""Puts a known model in the user's folder: from its maker's file, or from the Hugging Face hub."""

import bz2
import hashlib
import tempfile
from pathlib import Path

from faceaa_fast._base.errors import InputError, naming
from faceaa_fast._base.files import StrPath, read_limited
from faceaa_fast.embedders.catalogue import KNOWN, known_location

MAX_SOURCE_BYTES = 64 << 20  # the largest known model has 37 MiB


def find_source(name: str, source: Path) -> Path:
    if not source.is_dir():
        return source
    known = KNOWN[name]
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


def to_network(name: str, content: bytes) -> bytes:
    """The ONNX file for the maker's file, which must be the very one that was published."""
    known, network = KNOWN[name], content
    if name == "dlib":
        from faceaa_fast.embedders.dlib_file import read_resnet
        from faceaa_fast.embedders.dlib_onnx import resnet_to_onnx

        network = resnet_to_onnx(read_resnet(content))
    if hashlib.sha256(content).hexdigest() != known.sha256:
        raise InputError(f"its SHA-256 is not that of {known.file_name}")
    return network


def import_model(name: str, source: StrPath) -> Path:
    """Installs from the maker's file, or the folder that holds it. Gives the network's path."""
    path = find_source(name, Path(source).expanduser())
    content = read_limited(path, MAX_SOURCE_BYTES)
    with naming(path):
        try:
            network = to_network(name, unpacked(content))
        except InputError as error:
            raise InputError(f"{error}; get it again from {KNOWN[name].page}") from error
    location = known_location(name)
    location.install(network)
    return location.network


def pull_model(name: str) -> Path:
    """Downloads and installs. Nothing else in the package uses the network."""
    known = KNOWN[name]
    if not known.hub_repository:
        advice = known_location(name).install_advice
        raise InputError(f"{name}: its maker does not publish it on the hub; {advice}")
    import huggingface_hub

    with tempfile.TemporaryDirectory() as cache:
        try:
            path = huggingface_hub.hf_hub_download(
                known.hub_repository, known.file_name, cache_dir=cache, token=False
            )
        except Exception as error:  # the hub's own errors, and those of its HTTP client
            cause = " ".join(str(error.__cause__ or error).split())
            raise InputError(
                f"{name}: the download failed ({cause}); you can get {known.file_name} from "
                f"{known.page} yourself, and run `faceaa models import {name} FOLDER`"
            ) from error
        return import_model(name, path)
