"""Builds the engines and the census. Everything else is in pyproject.toml."""

import os
import subprocess
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

PACKAGE = Path("src/life_backends")
KERNEL, HASHLIFE = PACKAGE / "_backends/cython/kernel", PACKAGE / "_backends/hashlife"
SOUPS = PACKAGE / "_analysis/census/soups"

IS_REQUIRED = bool(os.environ.get("LIFE_REQUIRE_CYTHON"))
# These two are for `make wheels`: one wheel for every Python, and the library to cross-link with.
IS_FOR_ANY_PYTHON = bool(os.environ.get("LIFE_LIMITED_API"))
WINDOWS_DLL = os.environ.get("LIFE_WINDOWS_DLL")


def ask_compiler(question: str) -> str:
    return subprocess.getoutput(f"{os.environ.get('CC', 'gcc')} {question}", errors="replace")


# No -march: the instruction set is chosen at run time, so a wheel runs on any processor.
compile_flags, link_flags = ["-O3", "-g0", "-pthread"], ["-pthread"]
options = {"build_ext": {"parallel": 2}}

# Microsoft's compiler lacks the kernel's vector types, and Cygwin's builds for another Python.
if ask_compiler("-dumpmachine").startswith("x86_64-w64-"):
    compile_flags.append("-DMS_WIN64")  # older Pythons define it only for Microsoft's compiler
    link_flags.append("-static")  # Python does not look for MinGW's own DLLs
    if "clang" not in ask_compiler("--version"):
        # There, GCC aligns the stack to only 16 bytes, yet spills wider vectors as if it did more.
        compile_flags.append("-Wa,-muse-unaligned-vector-move")
    if WINDOWS_DLL:
        link_flags.append(WINDOWS_DLL)
    else:
        options["build_ext"]["compiler"] = "mingw32"

if IS_FOR_ANY_PYTHON:
    compile_flags.append("-DPy_LIMITED_API=0x030B0000")
    options["bdist_wheel"] = {"py_limited_api": "cp311"}


def extension(bridge: Path, folder: Path) -> Extension:
    """A Cython module, with the C in a folder."""
    return Extension(
        ".".join(bridge.relative_to("src").with_suffix("").parts),
        sources=[str(path) for path in (bridge, *sorted(folder.glob("*.c")))],
        depends=[str(path) for path in (*KERNEL.glob("*.h"), *folder.glob("*.h"))],
        include_dirs=[str(KERNEL), str(folder)],
        extra_compile_args=compile_flags,
        extra_link_args=link_flags,
    )


class BuildIfPossible(build_ext):
    """`optional` forgives a failure to compile, but not one to set the compiler up."""

    def run(self) -> None:
        try:
            super().run()
        except Exception as error:
            if IS_REQUIRED:
                raise
            self.warn(f"the engines are left out: {error}")


extensions = cythonize(
    [
        extension(KERNEL.parent / "_engine.pyx", KERNEL),
        extension(HASHLIFE / "_hashlife.pyx", HASHLIFE),
        extension(SOUPS.parent / "_soups.pyx", SOUPS),
    ],
    build_dir="build",
    include_path=["src"],
)
for built in extensions:  # cythonize() drops these, so they are set afterwards
    built.optional = not IS_REQUIRED
    built.py_limited_api = IS_FOR_ANY_PYTHON and not WINDOWS_DLL  # it only names the file .abi3.so

setup(ext_modules=extensions, cmdclass={"build_ext": BuildIfPossible}, options=options)
