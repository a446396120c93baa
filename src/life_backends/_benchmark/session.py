"""Checks the subjects, and then runs the suite under pytest."""

import io
import os
import tempfile
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import pytest

from .._conformance.check import DEFAULT_OPTIONS
from .._conformance.verdict import Verdict
from .._core.game import Boundary
from .._discovery.search.guesses import MAX_GUESSED_SIDE
from .._grading.subjects import Subject, check, check_all
from .._grading.submission import Submission
from .._system.resources import usable_cores
from .presets import Preset, Work
from .suite import Suite
from .workloads import Workload

HERE = Path(__file__).parent
MAX_CHECKS = 4  # at a time


def measure(
    subjects: Sequence[Subject],
    boundary: Boundary | None,
    work: Work,
    preset: Preset,
    show_progress: Callable[[str, int, int], None],
) -> dict[str, Any]:
    """The results file's content; after Ctrl-C, with as much as was measured."""
    checks = check_all(
        subjects, boundary, DEFAULT_OPTIONS, min(usable_cores(), MAX_CHECKS), show_progress
    )
    if len(work.own) == 1:
        pairs = zip(subjects, checks, strict=True)
        checks = [_at_one_size(*pair, boundary, work.own[0]) for pair in pairs]
    only_sizes = [verdict.only_size for verdict in checks if verdict.passed and verdict.only_size]
    return _run(Suite(checks, work.workloads(preset, only_sizes), preset, show_progress))


def _at_one_size(
    subject: Subject, verdict: Verdict, boundary: Boundary | None, workload: Workload
) -> Verdict:
    """As for `life verify`, --size gives code that has only that size a second chance."""
    is_guessed = isinstance(subject, Submission) and not subject.assignment
    if verdict.passed or not is_guessed or max(workload.size) > MAX_GUESSED_SIDE:
        return verdict
    again = check(subject, boundary, DEFAULT_OPTIONS._replace(size=workload.size))
    return again if again.passed else verdict


def _run(suite: Suite) -> dict[str, Any]:
    """It is shut off from whatever pytest set-up the user has."""
    with (
        pytest.MonkeyPatch.context() as patch,
        tempfile.TemporaryDirectory() as folder,
        redirect_stdout(io.StringIO()) as log,
    ):
        for name in [name for name in os.environ if name.startswith("PYTEST_")]:
            patch.delenv(name)
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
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
