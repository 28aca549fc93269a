"""The ways in which an app takes the library, as far as Linux can check them."""

import plistlib
import re
import shutil
import tomllib

import pytest

from testbed.phone_tools import (
    HERE,
    MOBILE,
    ROOT,
    attempt,
    built,
    installed,
    program,
    run,
)

SWIFT_TARGET = MOBILE / "ios/Sources/CFaceAA"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that has been moved, as one that is downloaded has."""
    folder = tmp_path_factory.mktemp("installed")
    run(program("cmake"), "--install", built("native"), "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved on")


def documented(language):
    manual = (ROOT / "docs/phones.md").read_text()
    return re.search(f"```{language}\n(.*?)```", manual, re.S)[1]


@pytest.mark.parametrize("target", ["runner", "runner_static"])
def test_the_manuals_program_builds_against_the_installed_package(
    prefix, default_bundle, tmp_path, target
):
    (tmp_path / "app.c").write_text(documented("c"))
    project = documented("cmake").replace("faceaa::runner", f"faceaa::{target}")
    (tmp_path / "CMakeLists.txt").write_text(project)
    run("cmake", "-S", tmp_path, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "build")
    assert run(tmp_path / "build/app", default_bundle, tmp_path / "owners").strip() == "ready"
    assert "bundle.bin" in attempt(tmp_path / "build/app", tmp_path, tmp_path / "owners").stdout


def test_the_installed_package_has_the_driver_and_the_projects_version(prefix, default_bundle):
    run(prefix / "bin/faceaa-run", default_bundle, "self-test")
    (versions,) = prefix.glob("lib*/cmake/faceaa/faceaa-config-version.cmake")
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert f'PACKAGE_VERSION "{version}"' in versions.read_text()


def test_swift_can_import_the_headers_as_the_xcframework_holds_them(prefix, tmp_path):
    shutil.copytree(prefix / "include", tmp_path / "Headers/CFaceAA")
    shutil.copy(SWIFT_TARGET / "include/module.modulemap", tmp_path / "Headers/CFaceAA")
    flags = ["-fsyntax-only", "-Werror", "-fmodules", f"-fmodules-cache-path={tmp_path}"]
    flags += [f"-I{tmp_path / 'Headers'}", "-xobjective-c", "-"]
    run(program("clang"), *flags, input="@import CFaceAA; faceaa_stage stage; faceaa_guidance g;")


def test_the_swift_package_needs_no_flag_to_keep_multiplies_and_adds_apart(tmp_path):
    assert "unsafeFlags" not in (ROOT / "Package.swift").read_text()
    program("aarch64-linux-gnu-gcc")  # for its C headers
    sources = [*SWIFT_TARGET.glob("runner/*.c"), *SWIFT_TARGET.glob("core/*/*.c")]
    flags = ["--target=aarch64-linux-gnu", "-std=gnu11", "-Werror", "-S", "-emit-llvm"]
    flags += [f"-I{SWIFT_TARGET / 'include'}", f"-I{SWIFT_TARGET / 'core'}"]
    (tmp_path / "fusing.c").write_text("float f(float a, float b) { return a * b + a; }")
    sources = [path for path in sources if path.parent.name != "kernels"]
    run(program("clang"), *flags, *sources, "fusing.c", cwd=tmp_path)
    fused = [path.stem for path in tmp_path.glob("*.ll") if "llvm.fmuladd" in path.read_text()]
    assert fused == ["fusing"]


def test_the_two_swift_manifests_describe_one_package():
    older, newer = (path.read_text() for path in sorted(ROOT.glob("Package*.swift")))
    newer = newer.replace(', .unsafeFlags(["-O3"])', "")
    newer = newer.replace("    swiftLanguageModes: [.v5],\n", "")
    assert older.splitlines()[2:] == newer.splitlines()[2:]
    privacy = plistlib.loads((MOBILE / "ios/Sources/FaceAA/PrivacyInfo.xcprivacy").read_bytes())
    assert not privacy["NSPrivacyTracking"]


def test_the_workflow_builds_with_the_gradle_of_the_wrapper():
    settings = (MOBILE / "android/gradle/wrapper/gradle-wrapper.properties").read_text()
    version = re.search(r"gradle-([\d.]+)-bin.zip", settings)[1]
    assert f'gradle-version: "{version}"' in (ROOT / ".github/workflows/phones.yml").read_text()


def test_the_runner_knows_where_onnx_runtime_keeps_its_functions():
    headers = installed("conda/include/onnxruntime/core/session")
    includes = ["-isystem", headers, f"-I{MOBILE / 'runner'}"]
    run(program("gcc"), "-fsyntax-only", *includes, HERE / "ort_api.c")
