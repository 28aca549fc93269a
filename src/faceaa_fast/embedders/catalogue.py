"""The models known by name, and where the files of any model are."""

import hashlib
import os
import shlex
import zlib
from dataclasses import dataclass, field
from pathlib import Path

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import BUNDLED, StrPath, read_limited, write_atomically
from faceaa_fast.embedders.description import (
    ARCFACE_ANCHORS,
    ARCFACE_SIDE,
    Calibration,
    Description,
    read_description,
)

MAX_NAME_BYTES = 255  # what a template has room for
MAX_NETWORK_BYTES = 512 << 20
LEAST_DEVIATION = 30  # grey levels; chosen on the "canada" set in simulated dim light
MOBILEFACENET = "mobilefacenet"
ESP_DL_COMMIT = "12c0616de145b704e1149c474b9a1e852e631d67"
ESP_DL_FOLDER = f"{ESP_DL_COMMIT}/models/human_face_recognition/models/p4"
MINIFASNET = "minifasnet"
MINIVISION = "minivision-ai/Silent-Face-Anti-Spoofing"
MINIVISION_FOLDER = "b6d5f04ad78778917853b25c778acef6d5626d15/resources/anti_spoof_models"
ON_ENGINE = (MOBILEFACENET, MINIFASNET)  # ONNX Runtime runs the others
ENGINE_SUFFIX = ".engine"


@dataclass(frozen=True)
class Published:
    summary: str
    file_name: str  # as its maker publishes it
    sha256: str  # of that file
    page: str  # where its maker publishes it
    url: str | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class KnownModel(Published):
    """A network that describes faces."""

    description: Description
    # Serves where there is no calibration file, the user's or a bundled one.
    makers_calibration: Calibration | None = None


KNOWN = {
    MOBILEFACENET: KnownModel(
        "Espressif's MobileFaceNet (MIT), the most accurate",
        "human_face_feat_mbf_s8_v1.espdl",
        "0cd2629f7111b821f419531d0d3ff33d81018391fa57039acd1022a4531cfd48",
        f"https://github.com/espressif/esp-dl/tree/{ESP_DL_FOLDER}",
        Description(
            ARCFACE_SIDE,
            ARCFACE_SIDE,
            "rgb",
            (127.5,) * 3,
            (1 / 127.5,) * 3,
            ARCFACE_ANCHORS,
            least_deviation=LEAST_DEVIATION,
        ),
        url=f"https://raw.githubusercontent.com/espressif/esp-dl/{ESP_DL_FOLDER}/"
        "human_face_feat_mbf_s8_v1.espdl",
    ),
    "dlib": KnownModel(
        "Davis King's ResNet (public domain)",
        "dlib_face_recognition_resnet_model_v1.dat",
        "55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30",
        "https://github.com/davisking/dlib-models",
        Description(
            150,
            150,
            "rgb",
            mean=(122.782, 117.001, 104.298),
            scale=(1 / 256,) * 3,
            # The median places of our landmarks in the chips that dlib cuts with its own five
            # points, over 570 LFW training photos.
            anchors={
                "left_eye_outer": (35.9, 45.6),
                "left_eye_inner": (58.7, 46.9),
                "right_eye_inner": (88.4, 46.9),
                "right_eye_outer": (111.4, 45.6),
                "nose_base": (73.6, 85.9),
            },
            least_deviation=LEAST_DEVIATION,
        ),
    ),
    "sface": KnownModel(
        "SFace, from the OpenCV model zoo (Apache-2.0)",
        "face_recognition_sface_2021dec.onnx",
        "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79",
        "https://huggingface.co/opencv/face_recognition_sface",
        Description(ARCFACE_SIDE, ARCFACE_SIDE, "rgb", (0,) * 3, (1,) * 3, ARCFACE_ANCHORS),
        url="https://huggingface.co/opencv/face_recognition_sface/resolve/main/"
        "face_recognition_sface_2021dec.onnx",
        # The makers' cosine threshold. The slope is not fitted: it is a cautious one, below dlib's.
        makers_calibration=Calibration(even_score=0.363, slope=15),
    ),
}
SPOOF_NETWORKS = {
    MINIFASNET: Published(
        "Minivision's MiniFASNetV2 (Apache-2.0), which stops prints and some screens",
        "2.7_80x80_MiniFASNetV2.pth",
        "a5eb02e1843f19b5386b953cc4c9f011c3f985d0ee2bb9819eea9a142099bec0",
        f"https://github.com/{MINIVISION}/tree/{MINIVISION_FOLDER}",
        url=f"https://raw.githubusercontent.com/{MINIVISION}/{MINIVISION_FOLDER}/"
        "2.7_80x80_MiniFASNetV2.pth",
    ),
}


def published() -> dict[str, Published]:
    """Every model that can be installed by name."""
    return {**KNOWN, **SPOOF_NETWORKS}


def models_folder() -> Path:
    if chosen := os.environ.get("FACEAA_MODELS"):
        return Path(chosen).expanduser().absolute()
    import platformdirs

    return platformdirs.user_data_path("faceaa", appauthor=False) / "models"


@dataclass(frozen=True)
class Location:
    """A model's files. `name` finds it again from any working directory."""

    name: str
    network: Path

    @property
    def known(self) -> KnownModel | None:
        return KNOWN.get(self.name)

    @property
    def description_file(self) -> Path:
        return self.network.with_suffix(".json")

    @property
    def checksum_file(self) -> Path:
        return self.network.with_suffix(".crc32")

    @property
    def calibration_file(self) -> Path:
        return self.network.with_suffix(".calibration")

    @property
    def install_advice(self) -> str:
        known = published()[self.name]
        if known.url:
            return f"run `faceaa models pull {self.name}`"
        return (
            f"put {known.file_name}.bz2 from {known.page} in a folder, "
            f"and run `faceaa models import {self.name} FOLDER`"
        )

    @property
    def calibrate_advice(self) -> str:
        return f"run `faceaa models calibrate {shlex.quote(self.name)} FOLDER`"

    def description(self) -> Description:
        if self.known:
            return self.known.description
        if not self.description_file.exists():
            raise InputError(
                f"{self.description_file}: missing; it describes the network's input, as in "
                '{"size": 112, "channels": "rgb", "mean": 127.5, "scale": 0.0078125}'
            )
        return read_description(self.description_file)

    def install(self, content: bytes) -> None:
        self.network.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self.network, content)
        write_atomically(self.checksum_file, b"%08x\n" % zlib.crc32(content))

    def read_network(self) -> tuple[bytes, int]:
        """The network's file and its CRC-32. An installed one must be as it was written."""
        by_name = self.name in published()
        if by_name and not self.network.exists():
            raise InputError(f"{self.name}: the model is not installed; {self.install_advice}")
        try:
            content = read_limited(self.network, MAX_NETWORK_BYTES)
            checksum = zlib.crc32(content)
            if by_name and not (
                self.checksum_file.exists()
                and read_limited(self.checksum_file, 1 << 20).strip() == b"%08x" % checksum
            ):
                raise InputError(f"{self.network}: damaged, or not installed by faceaa")
        except InputError as error:
            if by_name:
                raise InputError(f"{error}; {self.install_advice}") from error
            raise
        return content, checksum

    def stamp(self, description: Description, network_checksum: int) -> bytes:
        """Ties a calibration to the weights and the input that it was fitted with."""
        # The bytes of a converted network may vary with the onnx package; its source does not.
        digest = hashlib.sha256(str(self.known.sha256 if self.known else network_checksum).encode())
        for array in description.input_arrays().values():
            digest.update(array.tobytes())
        # A known model's is fixed, and its calibrations of version 1 were stamped without it.
        if description.least_deviation and not self.known:
            digest.update(repr(float(description.least_deviation)).encode())
        return digest.digest()

    def calibration(self, stamp: bytes) -> Calibration:
        """The user's own if there is one; otherwise the one that comes with a known model."""
        if self.calibration_file.exists():
            try:
                return Calibration.load(self.calibration_file, stamp)
            except InputError as error:
                raise InputError(f"{error}; {self.calibrate_advice}") from error
        if not self.known:
            raise InputError(
                f"{self.name}: not calibrated, so its scores cannot decide a lock; "
                f"{self.calibrate_advice} on photos of other people"
            )
        bundled = BUNDLED / f"{self.name}.calibration"
        return self.known.makers_calibration or Calibration.load(bundled, stamp)


def known_location(name: str) -> Location:
    suffix = ENGINE_SUFFIX if name in ON_ENGINE else ".onnx"
    return Location(name, models_folder() / f"{name}{suffix}")


def locate(name_or_path: StrPath) -> Location:
    """The files of a known model, or of the network or the description at a path."""
    text = os.fspath(name_or_path)
    if text.lower() in KNOWN:
        return known_location(text.lower())
    path = Path(os.path.expanduser(text))  # noqa: PTH111 (Path's raises on an unknown user)
    if path.suffix.lower() == ".json":
        path = path.with_suffix(".onnx")
    if path.suffix.lower() != ".onnx":
        raise InputError(
            f"{text}: unknown features; besides builtin, holistic and meen, there are the "
            f"networks {', '.join(KNOWN)} and the path of an .onnx file"
        )
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    # A linked network keeps its own name, since its description is beside the link.
    path = path.parent.resolve() / path.name
    if len(os.fsencode(path)) > MAX_NAME_BYTES:
        raise InputError(f"{path}: a template holds a path of at most {MAX_NAME_BYTES} bytes")
    return Location(str(path), path)
