"""Builds the C core with harness.c and runs it. Whatever this machine lacks is skipped.

FACEAA_HARNESS_ROUNDS=20 runs twenty times as many random cases.
"""

import os
import platform
import shutil
import subprocess
from pathlib import Path

import pytest

from faceaa_fast import _core
from faceaa_fast._base.files import BUNDLED

HERE = Path(__file__).parent
CORE = HERE.parents[1] / "csrc"
SOURCES = sorted({*CORE.glob("*/*.c"), *HERE.rglob("*.c")} - {*CORE.glob("kernels/*.c")})
FLAGS = ["-std=c11", "-ffp-contract=off", "-fno-math-errno"]
FLAGS += [f"-I{folder}" for folder in (CORE / "include", CORE, HERE)]
SANITIZERS = [
    "-g1",
    "-fsanitize=address,undefined,float-cast-overflow",
    "-fno-sanitize-recover=all",
]
EMULATION = ["-DFACEAA_EMULATE_AVX512", "-Wno-psabi"]

on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 machine")
pytestmark = pytest.mark.xdist_group("harness")


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def need(compiler, flags, folder, header="stdio.h"):
    probe = folder / "probe.c"
    probe.write_text(f"#include <{header}>\nint main(void) {{ return 0; }}\n")
    command = [compiler, *flags, probe, "-o", folder / "probe"]
    if not shutil.which(compiler) or subprocess.run(command, capture_output=True).returncode:
        pytest.skip(f"needs {' '.join([compiler, *flags])}, with {header}")


def compile_each(compiler, flags, sources, folder):
    objects = {source: folder / f"{source.parent.name}-{source.stem}.o" for source in sources}
    for source, target in objects.items():
        run(compiler, *FLAGS, *flags, "-c", source, "-o", target)
    return objects


def link_and_run(compiler, flags, objects, folder, emulator=()):
    """The instruction sets that ran, and each family's checksum."""
    run(compiler, *flags, *objects.values(), "-lm", "-o", folder / "harness")
    rounds = os.environ.get("FACEAA_HARNESS_ROUNDS", "1")
    sets, *families = run(*emulator, folder / "harness", BUNDLED, rounds).splitlines()
    return sets.split(), dict(line.split() for line in families)


@pytest.fixture(scope="module")
def sanitized(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sanitized")
    need("cc", SANITIZERS, folder)
    objects = compile_each("cc", SANITIZERS, SOURCES, folder)
    return objects, link_and_run("cc", SANITIZERS, objects, folder)[1]


def test_every_instruction_set_equals_plain_c_under_sanitizers(sanitized):
    kernels = {path.stem for path in CORE.glob("kernels/*.h") if "_KERNELS(" in path.read_text()}
    assert set(sanitized[1]) >= kernels, "each kernel family needs a file in tests/c/families"


@on_x86
def test_emulated_avx512_gives_the_same_results(sanitized, tmp_path):
    need("cc", [], tmp_path, "simde/x86/avx512/add.h")
    objects, expected = sanitized
    changed = [CORE / "vector" / "set_avx512.c", CORE / "vector" / "dispatch.c"]
    objects = objects | compile_each("cc", ["-fsanitize=address", *EMULATION], changed, tmp_path)
    sets, checksums = link_and_run("cc", SANITIZERS, objects, tmp_path)
    assert sets[-1] == "avx512"
    assert checksums == expected


@pytest.mark.skipif("avx512" not in _core.available_instruction_sets(), reason="needs AVX-512")
def test_avxvnni_in_the_encoding_of_avx512_gives_the_same_results(sanitized, tmp_path):
    objects, expected = sanitized
    changed = [CORE / "vector" / "set_avxvnni.c", CORE / "vector" / "dispatch.c"]
    objects = objects | compile_each("cc", ["-O1", "-DFACEAA_EMULATE_AVXVNNI"], changed, tmp_path)
    sets, checksums = link_and_run("cc", SANITIZERS, objects, tmp_path)
    assert "avxvnni" in sets
    assert checksums == expected


@on_x86
def test_emulated_arm_gives_the_same_results(sanitized, tmp_path):
    compiler = "aarch64-linux-gnu-gcc"
    need(compiler, ["-static"], tmp_path)
    if not shutil.which("qemu-aarch64"):
        pytest.skip("needs qemu-aarch64")
    objects = compile_each(compiler, ["-O1"], SOURCES, tmp_path)
    sets, checksums = link_and_run(compiler, ["-static"], objects, tmp_path, ["qemu-aarch64"])
    assert sets == ["plain", "neon", "dotprod"]
    assert checksums == sanitized[1]


def test_dotprod_builds_for_a_named_processor_with_fortified_headers(tmp_path):
    compiler, flags = "aarch64-linux-gnu-gcc", ["-mcpu=cortex-a72+crypto", "-O1", "-Werror"]
    need(compiler, flags, tmp_path)
    source = CORE / "vector" / "set_dotprod.c"
    assert "sdot" in run(compiler, *FLAGS, *flags, "-D_FORTIFY_SOURCE=2", "-S", "-o", "-", source)


def test_clang_gives_the_same_results(sanitized, tmp_path):
    need("clang", [], tmp_path)
    objects = compile_each("clang", ["-O1"], SOURCES, tmp_path)
    assert link_and_run("clang", [], objects, tmp_path)[1] == sanitized[1]
