"""Checks a backend that was named, in this process or in a child."""

from collections.abc import Callable, Iterable
from threading import Event
from typing import NamedTuple

from .._backends.registry import built_in
from .._backends.spec import BackendSpec
from .._backends.workers import create_worker
from .._core.grid import Size
from .._system.errors import BackendError, LifeError, Unavailable
from .._system.scratch import Workspace
from .._system.worker import Worker
from .case_runner import CASE_SECONDS, CaseRunner
from .cases.on_grids import GROUPS
from .checker import Checker
from .missing_files import notes_on_copy
from .sizes import RequiredSizes
from .verdict import Verdict

CASES_TO_A_CHECK = 8  # how many times the limit for one case a whole check may take


class CheckOptions(NamedTuple):
    """What the flags of `life verify` ask for."""

    timeout: float = CASE_SECONDS
    strict: bool = False
    size: Size | None = None
    required_sizes: RequiredSizes | None = None
    """The sizes that an assignment asks for."""
    cancelled: Event | None = None
    """Once it is set, every check that is under way raises Cancelled."""

    @property
    def whole_seconds(self) -> float:
        return CASES_TO_A_CHECK * max(self.timeout, CASE_SECONDS)

    @property
    def flags(self) -> tuple[str, ...]:
        """Those that bear on a verdict, as they are typed."""
        strict = ("--strict",) if self.strict else ()
        return (*strict, "--size", str(self.size)) if self.size else strict


DEFAULT_OPTIONS = CheckOptions()


def check_in_process(spec: BackendSpec, groups: Iterable[str] = GROUPS) -> Verdict:
    try:
        return Checker(CaseRunner(spec)).check(groups)
    except Unavailable as error:
        return Verdict(spec.name, "unavailable", str(error))


def check_in_child(spec: BackendSpec, options: CheckOptions = DEFAULT_OPTIONS) -> Verdict:
    # Ours are known to end, and some take a minute to compile for so many sizes.
    seconds = None if built_in(spec.target) else options.whole_seconds

    def check(worker: Worker) -> Verdict:
        runner = CaseRunner(spec, worker, options.timeout, options.size)
        return Checker(runner, options.strict, seconds).check()

    return check_in_worker(check, spec.name, spec.name, options)


def check_in_worker(
    check: Callable[[Worker], Verdict],
    name: str,
    subject: str | Workspace,
    options: CheckOptions,
    threads: int | None = None,
) -> Verdict:
    """A subject that cannot be loaded gets a verdict too, so that the others' checks go on."""
    try:
        worker = create_worker(subject, threads)
    except LifeError as error:
        return Verdict(name, "unavailable", str(error))
    worker.cancelled = options.cancelled or worker.cancelled
    try:
        with worker:
            verdict = check(worker)
    except BackendError as error:
        verdict = Verdict(
            name, "fail", f"While it was being loaded, it {error}.", backend_error=error
        )
        verdict.note_stderr(worker.stderr)
    except LifeError as error:
        verdict = Verdict(name, "unavailable", str(error))
    if worker.copy and not verdict.passed:
        verdict.notes += notes_on_copy(worker.copy, verdict)
    return verdict
