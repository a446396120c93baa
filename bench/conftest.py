"""`pytest bench/` runs the same contest as `life bench`, with the yardsticks added."""

import os
import shutil
from pathlib import Path

from life_backends._backends.spec import BackendSpec
from life_backends._benchmark.plugin import Benchmark
from life_backends._benchmark.workloads import PRESETS


def pytest_addoption(parser):
    parser.addoption("--preset", choices=list(PRESETS), default="quick")
    parser.addoption("--backend", action="append", help="time this in place of the usual ones")


def pytest_configure(config):
    here = os.path.relpath(Path(__file__).parent)
    usual = ["python", "numpy", "cython"]
    usual += [f"{here}/baselines.py:TextbookPython", f"{here}/baselines.py:TextbookNumpy"]
    usual += [f"{here}/golly.py:Golly"] * bool(shutil.which("bgolly"))
    preset = PRESETS[config.getoption("preset")]
    specs = [BackendSpec(name) for name in config.getoption("backend") or usual]
    config.pluginmanager.register(Benchmark(specs, preset.workloads(), preset))
