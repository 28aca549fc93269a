"""Describes the one extension: the Cython binding over the C core."""

import os
import shutil
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import PlatformError


def files(*patterns: str) -> list[str]:
    return sorted(path.as_posix() for pattern in patterns for path in Path().glob(pattern))


# Fused multiply-adds would make results differ between x86 and ARM.
FLAGS = ["-std=c11", "-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-fvisibility=hidden"]
CLANG_CL_FLAGS = ["/std:c11", "/clang:-O3", "/clang:-ffp-contract=off", "/FIvector/clang_cl.h"]


class BuildWithClang(build_ext):
    """Microsoft's compiler has no vector extensions, so it would give plain C alone."""

    def build_extensions(self) -> None:
        self.compiler.initialize()
        folders = [os.environ["PATH"], os.path.expandvars(r"%ProgramFiles%\LLVM\bin")]
        self.compiler.cc = shutil.which("clang-cl", path=os.pathsep.join(folders))
        if not self.compiler.cc:
            raise PlatformError("building on Windows needs clang-cl: winget install LLVM.LLVM")
        super().build_extensions()


# The files in kernels/ are compiled through vector/, once for each instruction set.
KERNELS = files("csrc/kernels/*.c")
SOURCES = [path for path in files("csrc/*/*.c") if path not in KERNELS]

core = Extension(
    "faceaa_fast._core",
    sources=["src/faceaa_fast/_core.pyx", *SOURCES],
    depends=[*files("csrc/**/*.h"), *KERNELS],
    include_dirs=["csrc/include", "csrc"],
    define_macros=[("Py_LIMITED_API", "0x030B0000")],
    extra_compile_args=CLANG_CL_FLAGS if sys.platform == "win32" else FLAGS,
    py_limited_api=True,
)

setup(
    ext_modules=cythonize([core], build_dir="build/cython", include_path=["src"]),
    cmdclass={"build_ext": BuildWithClang} if sys.platform == "win32" else {},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
