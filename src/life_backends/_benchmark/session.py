"""Runs a contest under pytest, shut off from whatever pytest set-up the user has."""

import io
import os
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from unittest.mock import patch

import pytest

from .plugin import Benchmark


def run(contest: Benchmark) -> None:
    """Returns early after Ctrl-C, with what was measured still in the contest."""
    environment = {name: text for name, text in os.environ.items() if "PYTEST_" not in name}
    environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, environment, clear=True):
        Path(folder, "pytest.ini").touch()
        suite = Path(folder, "test_speed.py")
        suite.write_text(f"from {__package__}.suite import test_speed\n")
        arguments = [
            str(suite), "--noconftest", "--capture=no", "--assert=plain", "--tb=no",
            "--import-mode=importlib", "-p", "no:cacheprovider", "-p", "no:faulthandler",
            "-p", "pytest_benchmark.plugin", f"--benchmark-storage={folder}", "--benchmark-quiet",
        ]  # fmt: skip
        with redirect_stdout(io.StringIO()) as log:
            status = pytest.main(arguments, plugins=[contest])
    if contest.errors:
        raise contest.errors[0]
    if status > pytest.ExitCode.INTERRUPTED:
        raise RuntimeError(f"pytest could not run the benchmark: {log.getvalue()[-300:]}")
