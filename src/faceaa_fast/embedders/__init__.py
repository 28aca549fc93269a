"""Pretrained embedding networks as features: those known by name, or any ONNX file."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from faceaa_fast._base.bundled import bundled_model
from faceaa_fast._base.errors import naming
from faceaa_fast._base.files import StrPath
from faceaa_fast._core import BuiltinDescriber, Embedder, Engine, read_pack
from faceaa_fast.embedders.catalogue import ON_ENGINE, Location, locate
from faceaa_fast.embedders.description import VERSION, Calibration, pack, tensor_shape

if TYPE_CHECKING:
    from faceaa_fast.embedders.network import Network

__all__ = ["load"]

CACHED_MODELS = 4


def load(name_or_path: StrPath, *, calibrated: bool = True) -> Embedder:
    """The describer of a model, which threads may share. It never downloads.

    With `calibrated=False` it gives the network's own unit vectors and needs no calibration.
    Its scores are then no evidence, so it cannot vouch for an owner."""
    location = locate(name_or_path)
    files = (
        location.network,
        location.description_file,
        location.checksum_file,
        location.calibration_file,
    )
    return _load(location, calibrated, tuple(map(_file_version, files)))


def _file_version(path: Path) -> tuple[int, ...]:
    if not path.exists():
        return ()
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


@lru_cache(CACHED_MODELS)
def _load(location: Location, calibrated: bool, _file_versions: object) -> Embedder:
    description = location.description()
    content, checksum = location.read_network()
    stamp = location.stamp(description, checksum)
    calibration = location.calibration(stamp) if calibrated else Calibration()
    network = None
    if location.name not in ON_ENGINE:
        network = _network(location.name, content, description.shape)
    with naming(location.name):
        packed = pack(description, calibration, (network or Engine(content)).dimension, checksum)
        return Embedder(packed, content, network, location.name, location.network, _judge())


def from_pack(description: bytes, content: bytes, name: str, on_engine: bool) -> Embedder:
    """The describer of a network and its `description_bytes`, as a phone's bundle holds them."""
    with naming(name):
        width, height, order, layout = read_pack(description, "embedder", VERSION)["input"].tolist()
        shape = tensor_shape(width, height, 3 if order else 1, layout)
        network = None if on_engine else _network(name, content, shape)
        return Embedder(description, content, network, name, None, _judge())


def _network(name: str, content: bytes, shape: tuple[int, ...]) -> "Network":
    from faceaa_fast.embedders.network import Network

    return Network(name, content, shape)


def _judge() -> BuiltinDescriber:
    """The built-in network says how clear each view is, whichever network describes it."""
    return bundled_model("descriptor.bin", BuiltinDescriber)
