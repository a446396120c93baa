"""Builds the backends `cython` and `hashlife`. Everything else is in pyproject.toml."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

BACKENDS = Path("src/life_backends/_backends")
KERNEL, HASHLIFE = BACKENDS / "cython/kernel", BACKENDS / "hashlife"


def extension(name: str, sources: list[Path]) -> Extension:
    return Extension(
        f"life_backends._backends.{name}",
        sources=[str(path) for path in sources],
        depends=[str(path) for folder in (KERNEL, HASHLIFE) for path in folder.glob("*.h")],
        include_dirs=[str(KERNEL), str(HASHLIFE)],
        # No -march: the instruction set is chosen at run time, so a wheel runs on any processor.
        extra_compile_args=["-O3", "-g0", "-pthread"],
        extra_link_args=["-pthread"],
    )


extensions = cythonize(
    [
        extension("cython._engine", [BACKENDS / "cython/_engine.pyx", *sorted(KERNEL.glob("*.c"))]),
        extension("hashlife._hashlife", [HASHLIFE / "_hashlife.pyx"]),
    ],
    build_dir="build",
    include_path=["src"],
)
for built in extensions:  # cythonize() drops this flag, so it is set afterwards
    built.optional = not os.environ.get("LIFE_REQUIRE_CYTHON")

setup(ext_modules=extensions)
