"""The toolchains that .ci/arm installs, and the runner's builds."""

import json
import os
import platform
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import onnxruntime
import pytest
from filelock import FileLock

ROOT = Path(__file__).parents[1]
HERE = ROOT / "tests" / "mobile"
MOBILE = ROOT / "mobile_export"
BUILDS = ROOT / "build" / "mobile"
TOOLS = Path(os.environ["FACEAA_TOOLS"]) if os.environ.get("FACEAA_TOOLS") else None
INCLUDES = [f"-I{ROOT / folder}" for folder in ("csrc", "csrc/include", "mobile_export/include")]
CROSS = "aarch64-linux-gnu-"
ARM_PROCESSORS = ["cortex-a72", "max"]


def missing(what):
    (pytest.fail if TOOLS else pytest.skip)(f"needs {what}; .ci/arm installs it")


def installed(path):
    if not TOOLS or not (TOOLS / path).exists():
        missing(f"$FACEAA_TOOLS/{path}")
    return TOOLS / path


def program(name):
    return shutil.which(name) or missing(name)


def attempt(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)


def run(*command, **options):
    done = attempt(*command, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def onnx_runtime_in(package):
    return next(Path(package, "capi").glob("libonnxruntime.so.*"))


def emulator(processor):
    return [program("qemu-aarch64"), "-cpu", processor, "-L", installed("sysroot")]


@cache
def built(name):
    """The build folder of "native" or "arm"."""
    if sys.platform != "linux" or (name == "arm" and platform.machine() != "x86_64"):
        missing("x86-64 Linux")
    if name == "arm":
        options = ["-DCMAKE_SYSTEM_NAME=Linux", f"-DCMAKE_C_COMPILER={program(CROSS + 'gcc')}"]
    else:
        options = [f"-DFACEAA_JNI={bool(TOOLS)}"]
    folder = BUILDS / name
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        generator = ["-GNinja", f"-DCMAKE_MAKE_PROGRAM={program('ninja')}"]
        run(program("cmake"), "-S", MOBILE, "-B", folder, *generator, *options)
        run("cmake", "--build", folder, "-j2")
    return folder


def compiled(output, *sources_and_flags, compiler="gcc"):
    """A program of the runner's sources, compiled afresh, over the native build of the core."""
    core = built("native") / "core" / "libfaceaa.a"
    flags = ["-g1", "-ffp-contract=off", *INCLUDES]
    sources = [*sources_and_flags, *MOBILE.glob("runner/*.c")]
    run(program(compiler), *flags, *sources, core, "-lm", "-ldl", "-pthread", "-o", output)
    return output


@dataclass(frozen=True)
class Machine:
    """Runs faceaa-run natively, or on an emulated ARM processor."""

    processor: str = "native"

    def attempt(self, *words, graphs=False):
        native = self.processor == "native"
        command = [] if native else emulator(self.processor)
        command += [built("native" if native else "arm") / "faceaa-run", *words]
        if graphs:
            package = onnxruntime.__path__[0] if native else installed("arm-python/onnxruntime")
            command += ["--onnx-runtime", onnx_runtime_in(package)]
        return attempt(*command)

    def lines(self, *words, graphs=False):
        done = self.attempt(*words, graphs=graphs)
        assert done.returncode in (0, 1), done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]


NATIVE = Machine()
