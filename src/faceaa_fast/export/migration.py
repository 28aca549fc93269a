"""Brings a bundle of an earlier release up to date, from nothing but the bundle itself."""

import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceaa_fast import _core
from faceaa_fast._base.errors import InputError, naming
from faceaa_fast._base.files import StrPath, read_limited
from faceaa_fast.embedders import from_pack
from faceaa_fast.embedders.catalogue import MAX_NETWORK_BYTES
from faceaa_fast.export.bundle import BUILT_IN_MODELS, FEATURE_CODES, Bundle
from faceaa_fast.export.folder import CONTENTS, MANIFEST, TEMPLATE, VERSION, write_folder
from faceaa_fast.face.features import BUILTIN, Features
from faceaa_fast.template import Template

GOLDEN = "golden.bin"
KEPT_FILES = (
    "embedder.onnx",
    "embedder.engine",
    "embedder.bin",
    "spoof.onnx",
    "spoof.bin",
    "model.onnx",
    "screen.engine",
)


def _read(folder: Path) -> tuple[dict[str, NDArray[Any]], dict[str, bytes]]:
    """The manifest without its list of files, and those files, each as it was written."""
    content = read_limited(folder / MANIFEST, _core.MAX_PACK_BYTES)
    with naming(folder / MANIFEST):
        manifest = _core.read_pack(content, "bundle", VERSION)
        if not {"rule", "choices", "features_name", CONTENTS, GOLDEN} <= manifest.keys():
            raise InputError("damaged: its arrays are not those of a bundle")
    files = {}
    for name in (CONTENTS, GOLDEN, TEMPLATE, *BUILT_IN_MODELS, *KEPT_FILES):
        if name not in manifest:
            continue
        content = read_limited(folder / name, MAX_NETWORK_BYTES)
        files[name] = content.replace(b"\r", b"") if name == CONTENTS else content
        if manifest.pop(name).view(np.uint32).tolist() != [
            len(files[name]),
            zlib.crc32(files[name]),
        ]:
            raise InputError(f"{folder / name}: damaged, or from another bundle")
    return manifest, files


def migrate_bundle(source: StrPath, folder: StrPath) -> dict[str, Any]:
    """Write an earlier release's bundle again, with this release's built-in models.

    Its owner, settings, classifiers and networks are kept, and it gains no screen check. A
    recogniser that was trained on other built-in features still scores arrays, but is no longer fed
    from the camera.

    Parameters
    ----------
    source, folder : path
        The old bundle, and where the new one goes. They may be the same.

    Returns
    -------
    dict
        The new bundle's contents.json.
    """
    manifest, files = _read(Path(source))
    bundle = Bundle(manifest=manifest, contents=json.loads(files[CONTENTS]))
    bundle.parts = {name: files[name] for name in KEPT_FILES if name in files}
    if "screen" not in bundle.contents["settings"]:  # version 1
        bundle.contents["settings"]["screen"] = False
        manifest["choices"] = np.append(manifest["choices"], np.int32(0))
    bundle.golden = _core.read_pack(files[GOLDEN], "golden", VERSION)
    features: Features = FEATURE_CODES[manifest["choices"][0]]
    if features == "embedder":
        name = bundle.contents["features"]
        on_engine = "embedder.engine" in files
        network = files["embedder.engine" if on_engine else "embedder.onnx"]
        features = from_pack(files["embedder.bin"], network, name, on_engine)
    owner = Template.from_bytes(files[TEMPLATE]) if TEMPLATE in files else None
    bundle.add_lock(features, owner)

    on_builtin = "model_input" in manifest and FEATURE_CODES[manifest["model_input"][0]] == BUILTIN
    if on_builtin and files["descriptor.bin"] != bundle.parts["descriptor.bin"]:
        unfed = FEATURE_CODES.index("unknown"), manifest["model_input"][1]
        manifest["model_input"] = np.array(unfed, np.int32)
        bundle.contents["model"]["features"] = None
    write_folder(folder, bundle.files())
    return bundle.contents
