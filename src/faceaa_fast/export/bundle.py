"""Everything that the C runner needs, as one folder. docs/bundles.md gives the format."""

import hashlib
import json
import os
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceaa_fast import _core
from faceaa_fast._base.errors import InputError, naming
from faceaa_fast._base.files import BUNDLED, StrPath
from faceaa_fast.embedders.catalogue import ENGINE_SUFFIX, ON_ENGINE
from faceaa_fast.export.folder import (
    CONTENTS,
    MANIFEST,
    TEMPLATE,
    VERSION,
    check_folder,
    write_folder,
)
from faceaa_fast.export.golden import golden_clip, golden_screen
from faceaa_fast.face.features import BUILTIN, PIXEL_FEATURES, Features, describer
from faceaa_fast.face.tracker import DEFAULT_MIN_WINDOW, core_window
from faceaa_fast.liveness.screen import installed_network, screen_check
from faceaa_fast.settings import NUMBERS, SWITCHES, core_settings
from faceaa_fast.template import Template

BUILT_IN_MODELS = ("cascade.bin", "landmarks.bin", "life.bin", "descriptor.bin")
# In the order of the runner's faceaa_features.
FEATURE_CODES = (BUILTIN, *PIXEL_FEATURES, "embedder", "unknown")


def _texts(*texts: str) -> NDArray[np.uint8]:
    return np.frombuffer(b"".join(os.fsencode(text) + b"\0" for text in texts), np.uint8)


@dataclass
class Bundle:
    """A bundle's parts, as they are gathered."""

    batch_size: int | None = None
    parts: dict[str, bytes] = field(default_factory=dict)
    manifest: dict[str, NDArray[Any]] = field(default_factory=dict)
    golden: dict[str, NDArray[Any]] = field(default_factory=dict)
    contents: dict[str, Any] = field(default_factory=dict)

    def add_features(self, features: StrPath) -> int:
        """Gives their code."""
        chosen = describer(features)
        if not isinstance(chosen, _core.Embedder):
            return FEATURE_CODES.index(str(features))
        description = chosen.description_bytes
        if self.parts.setdefault("embedder.bin", description) != description:
            raise InputError(
                f"a bundle holds one embedding network, and {chosen.name} is not the lock's"
            )
        suffix = ENGINE_SUFFIX if chosen.name in ON_ENGINE else ".onnx"
        self.parts[f"embedder{suffix}"] = Path(chosen.network_path).read_bytes()
        return FEATURE_CODES.index("embedder")

    def add_graph(self, name: str, model: Any) -> None:
        from faceaa_fast.export.converters import to_onnx
        from faceaa_fast.export.parity import check_parity

        graph = self.parts[f"{name}.onnx"] = to_onnx(model, self.batch_size).SerializeToString()
        parity = check_parity(model, graph)
        self.golden |= parity.golden(name)
        self.contents[name] = {"method": type(model).__name__, "parity_error": parity.error}

    def add_spoof_model(self, model: Any) -> None:
        from faceaa_fast.liveness.spoof import settings_pack

        self.parts["spoof.bin"] = settings = settings_pack(model)
        _core.SpoofCheck(settings, model.decision_function)  # the loader that the phone will use
        self.add_graph("spoof", model)

    def add_screen_check(self, network: bytes) -> None:
        self.parts["screen.engine"] = network
        self.golden |= golden_screen(screen_check(network))

    def add_recogniser(self, model: Any) -> None:
        from faceaa_fast.recognition import Recogniser

        if not isinstance(model, Recogniser):
            raise InputError(f"a {type(model).__name__} is no recogniser; is it the spoof model?")
        self.add_graph("model", model)
        metadata = getattr(model, "metadata_", {})
        features = metadata.get("features")
        code = FEATURE_CODES.index("unknown")
        if isinstance(features, str):
            code, chosen = self.add_features(features), describer(features)
            if model.n_features_in_ != chosen.dimension or (
                metadata.get("fingerprint", chosen.fingerprint) != chosen.fingerprint
            ):
                raise InputError(f"trained on other {features} features than these; train it again")
        people = [str(label) for label in model.classes_.tolist()]
        threshold = np.finfo(np.float32).min if model.threshold is None else model.threshold
        window = core_window(metadata.get("min_window", DEFAULT_MIN_WINDOW))
        self.manifest |= {
            "model_input": np.array([code, model.n_features_in_], np.int32),
            "model_rule": np.array([window, np.nan_to_num(np.float32(threshold))], np.float32),
            "model_people": _texts(*(person.replace("\0", " ") for person in people)),
        }
        self.contents["model"] |= {"features": features, "people": people}

    def add_lock(self, features: Features, owner: Template | None) -> None:
        """All that comes from this release's models."""
        self.parts |= {file: (BUNDLED / file).read_bytes() for file in BUILT_IN_MODELS}
        if owner:
            self.parts[TEMPLATE] = owner.with_features(features).to_bytes()
        self.golden |= golden_clip(features)
        self.contents["version"] = VERSION

    def files(self) -> dict[str, bytes]:
        files = {**self.parts, "golden.bin": _core.write_pack("golden", VERSION, self.golden)}
        if len(files["golden.bin"]) > _core.MAX_PACK_BYTES:
            raise InputError("the models take too many features for a bundle")
        self.contents["sha256"] = {n: hashlib.sha256(c).hexdigest() for n, c in files.items()}
        files[CONTENTS] = json.dumps(self.contents, indent=2).encode() + b"\n"
        listing = {
            name: np.array([len(content), zlib.crc32(content)], np.uint32).view(np.int32)
            for name, content in files.items()
        }
        return files | {MANIFEST: _core.write_pack("bundle", VERSION, self.manifest | listing)}


def _named(model: Any, role: str) -> tuple[Any, StrPath]:
    from faceaa_fast._base.model_files import load_model

    if not isinstance(model, str | os.PathLike):
        return model, role
    return load_model(model), model


def write_bundle(
    folder: StrPath,
    model: Any = None,
    spoof_model: Any = None,
    template: Template | None = None,
    features: StrPath | None = None,
    *,
    fixed_batch: bool = False,
    **changes: Any,
) -> dict[str, Any]:
    """Writes the bundle once its graphs have passed the parity check, and gives its contents.json.

    `model` is a recogniser and `spoof_model` a spoof model, or the path of one. With a `template`
    the bundle holds pictures of its owner. `changes` are settings of `Session`. The bundle has the
    screen check if a session with those settings would."""
    settings = core_settings(**changes)
    check_folder(folder, template is not None)
    features = features or (template.features if template else BUILTIN)
    name = os.fspath(getattr(describer(features), "name", features))

    bundle = Bundle(1 if fixed_batch else None)
    network = installed_network() if settings["liveness"] and settings["screen"] else None
    settings["screen"] = network is not None
    if network:
        bundle.add_screen_check(network)
    bundle.contents = {"features": name, "settings": settings}
    bundle.manifest = {
        "rule": np.array([settings[name] for name in NUMBERS], np.float32),
        "choices": np.array(
            [bundle.add_features(features), *map(settings.get, SWITCHES)], np.int32
        ),
        "features_name": _texts(name),
    }
    for given, role, add in (
        (spoof_model, "the spoof model", bundle.add_spoof_model),
        (model, "the recogniser", bundle.add_recogniser),
    ):
        if given is not None:
            loaded, source = _named(given, role)
            with naming(source):
                add(loaded)
    bundle.add_lock(features, template)
    write_folder(folder, bundle.files())
    return bundle.contents
