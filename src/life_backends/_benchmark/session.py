"""Runs the suite under pytest, shut off from whatever pytest set-up the user has."""

import io
import os
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import pytest

from .suite import Suite

HERE = Path(__file__).parent


def run(suite: Suite) -> dict[str, Any]:
    """The results file's content; after Ctrl-C, with as much as was measured."""
    for name in [name for name in os.environ if name.startswith("PYTEST_")]:
        del os.environ[name]
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()) as log:
        arguments = [
            str(HERE / "suite.py"), "-c", os.devnull, f"--rootdir={HERE}", f"--confcutdir={HERE}",
            "--noconftest", "--capture=no", "--assert=plain", "--tb=no", "--import-mode=importlib",
            "-p", "no:cacheprovider", "-p", "no:faulthandler", "-p", "pytest_benchmark.plugin",
            f"--benchmark-storage={folder}", f"--benchmark-json={folder}/rounds.json",
            "--benchmark-quiet", "-W", "ignore",
        ]  # fmt: skip
        status = pytest.main(arguments, plugins=[suite])
    if suite.error:
        raise suite.error
    if status > pytest.ExitCode.INTERRUPTED:
        raise RuntimeError(f"pytest could not run the benchmark: {log.getvalue()[-300:]}")
    return suite.results()
