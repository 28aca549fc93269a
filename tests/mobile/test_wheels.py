"""Builds the x86-64 and aarch64 wheels from the source archive, and checks the other platforms'
configuration as far as Linux can."""

import ast
import os
import re
import shutil
import sys
import tarfile
import zipfile
from functools import cache

import numpy as np
import pytest

from testbed.phone_scenes import rendered
from testbed.phone_tools import BUILDS, CROSS, HERE, NATIVE, ROOT, emulator, installed, program, run

DECIDE = """
import sys, faceaa_fast as fa, numpy as np
from faceaa_fast import _core
frames = np.load(sys.argv[1])
session = fa.Session(fa.enroll([frames[0]]))
print(_core.__file__, _core.instruction_set())
print([(d.face.box, d.evidence) for d in map(session.update, frames, range(len(frames)))])
"""


def tool(name):
    return installed(f"venv/bin/{name}")


def environment(**changes):
    """Without the paths that would bring in the checkout's own package."""
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | changes


@pytest.fixture(scope="module")
def source():
    """The source archive, unpacked in a place that stays the same, for ccache's sake."""
    python, folder = tool("python"), BUILDS / "wheels"
    shutil.rmtree(folder, ignore_errors=True)
    run(python, "-m", "build", "--sdist", "--no-isolation", "-o", folder, ROOT, env=environment())
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        archive.extractall(folder, filter="data")
    return next(folder.glob("*/"))


@cache
def built_wheel(source, architecture):
    changes = {}
    if architecture == "aarch64":
        headers = installed("sysroot/usr/include")
        changes = {
            "CC": program(f"{CROSS}gcc"),
            "LDSHARED": f"{CROSS}gcc -shared",
            "CFLAGS": f"-DNDEBUG -I{headers / 'python3.11'} -idirafter {headers}",
            "_PYTHON_HOST_PLATFORM": "linux-aarch64",
        }
    command = [tool("python"), "-m", "build", "--wheel", "--no-isolation", "-o", source.parent]
    run(*command, source, env=environment(**changes))
    return next(source.parent.glob(f"*-cp311-abi3-linux_{architecture}.whl"))


@pytest.fixture(params=["x86_64", "aarch64"])
def wheel(request, source):
    return built_wheel(source, request.param)


def test_it_passes_auditwheel_and_abi3audit(wheel):
    verdict = " ".join(run(tool("auditwheel"), "show", wheel).split())
    glibc = re.search(r'consistent with the following platform tag: "manylinux_2_(\d+)_', verdict)
    assert glibc and int(glibc[1]) <= 28, verdict
    run(tool("abi3audit"), "--strict", wheel)


def test_once_installed_it_decides_as_the_checkout(wheel, tmp_path):
    np.save(tmp_path / "frames", rendered("collins", 0.12))
    site, script = tmp_path / "site", ["-c", DECIDE, tmp_path / "frames.npy"]
    zipfile.ZipFile(wheel).extractall(site)
    python, paths = [sys.executable], str(site)
    if "aarch64" in wheel.name:
        python = [*emulator("cortex-a72"), installed("sysroot/usr/bin/python3.11")]
        paths += f":{installed('arm-python')}"
    origin, decisions = run(*python, *script, env=environment(PYTHONPATH=paths)).splitlines()
    assert origin.startswith(str(site)) and not origin.endswith("plain")
    assert decisions == run(sys.executable, *script).splitlines()[1]


def test_it_exports_with_no_compiler_in_reach(source, tmp_path):
    zipfile.ZipFile(built_wheel(source, "x86_64")).extractall(tmp_path / "site")
    export = [sys.executable, "-m", "faceaa_fast", "export", "-o", tmp_path / "bundle"]
    run(*export, env={"PYTHONPATH": str(tmp_path / "site"), "PATH": ""}, cwd=tmp_path)
    assert NATIVE.lines(tmp_path / "bundle", "self-test")


def test_the_workflows_pass_actionlint():
    run(installed("conda/bin/actionlint"), *ROOT.glob(".github/workflows/*.yml"), cwd=ROOT)


@pytest.mark.parametrize(
    ("system", "architecture", "name"),
    [
        ("linux", "x86_64", "manylinux_x86_64"),
        ("linux", "aarch64", "manylinux_aarch64"),
        ("macos", "x86_64", "macosx_x86_64"),
        ("macos", "arm64", "macosx_arm64"),
        ("windows", "AMD64", "win_amd64"),
    ],
)
def test_cibuildwheel_plans_each_platform(system, architecture, name):
    options = ["--config-file", ".github/cibuildwheel.toml", "--print-build-identifiers"]
    options += ["--platform", system, "--archs", architecture]
    planned = run(tool("cibuildwheel"), *options, cwd=ROOT).split()
    assert planned == [f"cp311-{name}", f"cp313-{name}"]


def test_clang_cl_gives_windows_vector_code_that_needs_only_the_c_library(tmp_path):
    installed("venv")
    line = re.search(r"^CLANG_CL_FLAGS = (.*)", (ROOT / "setup.py").read_text(), re.M)
    flags = [*ast.literal_eval(line[1]), "/clang:-O1", "/WX", "/GS-", "-imsvc", HERE / "windows"]
    flags += ["--driver-mode=cl", "--target=x86_64-pc-windows-msvc", "/c"]
    flags += ["-Wno-implicit-function-declaration"]
    flags += [f"/I{ROOT / 'csrc'}", f"/I{ROOT / 'csrc/include'}"]
    sources = sorted({*ROOT.glob("csrc/*/*.c")} - {*ROOT.glob("csrc/kernels/*.c")})
    run(program("clang"), *flags, "--", *sources, cwd=tmp_path)
    assert "ymm" in run(program("llvm-objdump"), "-d", tmp_path / "set_avx2.obj")
    assert "zmm" in run("llvm-objdump", "-d", tmp_path / "set_avx512.obj")
    needed = set(run("llvm-nm", "-u", "-j", *tmp_path.glob("*.obj")).split())
    # Microsoft's linker has these two, but none of Clang's other helpers.
    assert {name for name in needed if name.startswith("_")} <= {"__chkstk", "_fltused"}
