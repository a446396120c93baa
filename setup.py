"""Builds the `cython` backend. Everything else is in pyproject.toml."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

BACKEND = Path("src/life_backends/_backends/cython")
KERNEL = BACKEND / "kernel"

(engine,) = cythonize(
    Extension(
        "life_backends._backends.cython._engine",
        sources=[str(path) for path in [BACKEND / "_engine.pyx", *sorted(KERNEL.glob("*.c"))]],
        depends=[str(path) for path in KERNEL.glob("*.h")],
        include_dirs=[str(KERNEL)],
        # No -march: the instruction set is chosen at run time, so a wheel runs on any processor.
        extra_compile_args=["-O3", "-g0", "-pthread"],
        extra_link_args=["-pthread"],
    ),
    build_dir="build",
)
# cythonize() drops this flag, so it is set afterwards.
engine.optional = not os.environ.get("LIFE_REQUIRE_CYTHON")

setup(ext_modules=[engine])
