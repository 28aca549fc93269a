"""`faceaa doctor`: check this installation by using it, and say what to mend."""

import argparse
import os
import platform
import statistics
import tempfile
from collections.abc import Callable
from contextlib import closing
from functools import partial
from importlib import metadata
from itertools import takewhile
from pathlib import Path

from faceaa_fast import _core, media
from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import BUNDLED
from faceaa_fast.cli import options
from faceaa_fast.desktop import config, places
from faceaa_fast.desktop.screens import open_screen
from faceaa_fast.enrolment import enroll
from faceaa_fast.face.tracker import FaceTracker
from faceaa_fast.session import Session
from faceaa_fast.template import Template

LIBRARIES = (
    *("numpy", "av", "pillow", "pillow-heif", "simplejpeg", "scipy", "scikit-learn"),
    *("onnx", "onnxruntime", "skl2onnx"),
)
OPENCV_WHEELS = tuple(
    f"opencv{contrib}-python{headless}"
    for contrib in ("", "-contrib")
    for headless in ("", "-headless")
)
DECODERS = ("h264", "hevc", "vp8", "vp9", "mjpeg")
TRIAL_SECONDS = 3.0  # most webcams have found their exposure by then


class Lacking(Exception):
    """Something that only some users need is not there."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--camera", metavar="SOURCE", help="also try this camera, as in camera:0, for a few seconds"
    )
    options.add_rotate(parser)
    add("--template", metavar="FILE", help="also check that this template opens")
    parser.epilog = "Exits 1 if a check fails, and otherwise 0."


def run(arguments: argparse.Namespace) -> int:
    checks: dict[str, Callable[[], str]] = {
        "system": system,
        "kernels": kernels,
        "libraries": libraries,
        "OpenCV": opencv,
        "video": video,
        "models": models,
        "cameras": cameras,
        "locking": locking,
    }
    if arguments.camera:
        checks["camera"] = partial(camera_trial, arguments.camera, arguments.rotate)
    if arguments.template:
        checks["template"] = partial(template, arguments.template)
    failed = False
    for name, check in checks.items():
        try:
            verdict, finding = "ok", check()
        except Lacking as lack:
            verdict, finding = "none", str(lack)
        except Exception as error:  # a broken installation can raise anything; go on to the rest
            verdict, finding, failed = "FAIL", " ".join(str(error).split()), True
        print(f"{verdict:4}  {name:9}  {finding}", flush=True)
    return int(failed)


def installed(names: tuple[str, ...]) -> dict[str, str]:
    return {name: found.version for name in names for found in metadata.distributions(name=name)}


def listed(versions: dict[str, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in versions.items())


def system() -> str:
    version = installed(("faceaa-fast",)).get("faceaa-fast", "from source")
    return f"faceaa-fast {version}, Python {platform.python_version()}, {platform.platform()}"


def kernels() -> str:
    available = _core.available_instruction_sets()
    cap = os.environ.get("FACEAA_ISA")
    capped = f"; FACEAA_ISA is {cap}" if cap else ""
    return f"{_core.instruction_set()} in use, of {', '.join(available)}{capped}"


def libraries() -> str:
    versions = installed(LIBRARIES)
    if missing := [name for name in LIBRARIES if name not in versions]:
        raise InputError(f"missing; mend with: pip install {' '.join(missing)}")
    return listed(versions)


def opencv() -> str:
    wheels = installed(OPENCV_WHEELS)
    if len(wheels) > 1:
        raise InputError(f"{listed(wheels)} overwrite each other: uninstall all, then install one")
    import cv2

    return listed(wheels) or f"cv2 {cv2.__version__}"


def video() -> str:
    import av

    if missing := [name for name in DECODERS if name not in av.codecs_available]:
        raise InputError(f"FFmpeg cannot decode {', '.join(missing)}; install PyAV's own wheel")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "trial.mp4"
        media.write_video(path, media.read_frames(BUNDLED / "portraits" / "hopper.jpg"))
        list(media.read_frames(path))
    return f"wrote and read a clip; FFmpeg has {', '.join(DECODERS)}"


def models() -> str:
    owner, stranger = media.read_frames(BUNDLED / "portraits")
    enrolled = enroll([owner])
    same, other = (Session(enrolled).update(frame, 0.0).evidence for frame in (owner, stranger))
    if same is None or other is None or not same > 0 > other:
        raise InputError("the two bundled portraits were not told apart; reinstall faceaa-fast")
    return "found both bundled portraits and told them apart"


def cameras() -> str:
    if platform.system() != "Linux":
        return "not listed on this system; try --camera camera:0"
    devices = [
        str(path) if os.access(path, os.R_OK | os.W_OK) else f"{path} (needs the video group)"
        for path in sorted(Path("/dev").glob("video*"))
    ]
    return ", ".join(devices) or "none found; videos and photos need none"


def locking() -> str:
    settings = config.load()
    remedy = f"for the guard, name one as `locker` in {places.settings_file()}"
    try:
        with closing(open_screen(settings.locker)) as screen:
            locker = screen.locker()
    except InputError as error:
        if settings.locker:
            raise
        raise Lacking(f"{error}; only the guard needs one") from error
    if not locker:
        raise Lacking(f"logind is there, but no known locker; {remedy}")
    return f"found {locker}; `faceaa setup` tries it"


def camera_trial(source: str, rotate: int) -> str:
    tracker = FaceTracker()
    with closing(media.read_frames(source, rotate=rotate)) as frames:
        first = next(frames)
        trial = takewhile(lambda frame: frame.time <= first.time + TRIAL_SECONDS, frames)
        seen = [(frame.time, tracker.update(frame), frame.gray.mean()) for frame in trial]
    if not seen:
        raise InputError(f"{source}: gave only one frame in {TRIAL_SECONDS:g} s")
    times, faces, levels = zip(*seen, strict=True)
    height, width = first.gray.shape
    finding = (
        f"{width}x{height} at {len(seen) / (times[-1] - first.time):.0f} frames a second, "
        f"brightness {statistics.fmean(levels):.0f} of 255, "
        f"a face in {sum(map(bool, faces))} of {len(seen)} frames"
    )
    if not any(faces):
        raise InputError(f"{finding}: is it covered, pointing away, or in need of --rotate?")
    return finding


def template(path: str) -> str:
    loaded = Template.load(path)
    Session(loaded)
    return f"{path}: {loaded.features} features, face crops: {loaded.crop_count}"
