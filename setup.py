"""Builds the engines and the census. Everything else is in pyproject.toml."""

import os
import shutil
import subprocess
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

PACKAGE = Path("src/life_backends")
KERNEL, HASHLIFE = PACKAGE / "_backends/cython/kernel", PACKAGE / "_backends/hashlife"
SOUPS = PACKAGE / "_census/soups"

COMPILE_FLAGS, LINK_FLAGS = ["-O3", "-g0", "-pthread"], ["-pthread"]
BUILD_OPTIONS = {"parallel": 2}

# Microsoft's compiler lacks the vector types that the kernel is written in, so Windows needs MinGW.
if os.name == "nt" and shutil.which("gcc"):
    BUILD_OPTIONS["compiler"] = "mingw32"
    COMPILE_FLAGS.append("-DMS_WIN64")  # older Pythons define it only for Microsoft's compiler
    LINK_FLAGS.append("-static")  # Python does not look for MinGW's own DLLs
    if b"clang" not in subprocess.check_output(["gcc", "--version"]):
        # There, GCC aligns the stack to only 16 bytes, yet spills wider vectors as if it did more.
        COMPILE_FLAGS.append("-Wa,-muse-unaligned-vector-move")


def extension(bridge: Path, folder: Path) -> Extension:
    """A Cython module, with the C in a folder."""
    return Extension(
        ".".join(bridge.relative_to("src").with_suffix("").parts),
        sources=[str(path) for path in (bridge, *sorted(folder.glob("*.c")))],
        depends=[str(path) for path in (*KERNEL.glob("*.h"), *folder.glob("*.h"))],
        include_dirs=[str(KERNEL), str(folder)],
        # No -march: the instruction set is chosen at run time, so a wheel runs on any processor.
        extra_compile_args=COMPILE_FLAGS,
        extra_link_args=LINK_FLAGS,
    )


extensions = cythonize(
    [
        extension(KERNEL.parent / "_engine.pyx", KERNEL),
        extension(HASHLIFE / "_hashlife.pyx", HASHLIFE),
        extension(SOUPS.parent / "_soups.pyx", SOUPS),
    ],
    build_dir="build",
    include_path=["src"],
)
for built in extensions:  # cythonize() drops this flag, so it is set afterwards
    built.optional = not os.environ.get("LIFE_REQUIRE_CYTHON")

setup(ext_modules=extensions, options={"build_ext": BUILD_OPTIONS})
