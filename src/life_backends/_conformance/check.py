"""Checks a backend that was named, in this process or in a child."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from .._backends.processes import worker_for
from .._backends.registry import known_names
from .._backends.spec import BackendSpec
from .._spec.grid import Size
from .._system.errors import BackendFault, LifeError, Unavailable
from .case_runner import CASE_SECONDS, CaseRunner
from .cases import GROUPS
from .checker import Checker
from .record import CheckRecord

CASES_TO_A_SUBMISSION = 8  # how many times the limit for one case a whole submission may take


class Options(NamedTuple):
    """What the flags of `life verify` ask for."""

    timeout: float = CASE_SECONDS
    strict: bool = False
    size: Size | None = None

    @property
    def submission_seconds(self) -> float:
        return CASES_TO_A_SUBMISSION * max(self.timeout, CASE_SECONDS)

    @property
    def flags(self) -> tuple[str, ...]:
        """Those that bear on a verdict, as they are typed."""
        strict = ("--strict",) if self.strict else ()
        return (*strict, "--size", str(self.size)) if self.size else strict


USUAL = Options()


def check_here(spec: BackendSpec, groups: Iterable[str] = GROUPS) -> CheckRecord:
    try:
        return Checker(CaseRunner(spec)).check(groups)
    except Unavailable as error:
        return CheckRecord(spec.name, "unavailable", str(error))


def check_in_child(spec: BackendSpec, options: Options = USUAL) -> CheckRecord:
    name = spec.name
    try:
        with worker_for(name) as worker:
            runner = CaseRunner(spec, worker, options.timeout, options.size)
            return Checker(runner, options.strict).check()
    except LifeError as error:  # an unknown name must not stop the other backends' checks
        return record_of_error(name, error)


def record_of_error(name: str, error: LifeError) -> CheckRecord:
    if isinstance(error, BackendFault):
        return CheckRecord(name, "fail", f"While it was being loaded, it {error}.", fault=error)
    return CheckRecord(name, "unavailable", str(error))


def list_backends() -> list[dict[str, Any]]:
    """Whether each can run here. A child asks, since a plugin or a driver may crash as it loads."""
    entries = []
    with worker_for() as worker:
        for name in known_names():
            try:
                description, reason = (
                    CaseRunner(BackendSpec(name), worker).summary().description,
                    None,
                )
            except LifeError as error:
                description, reason = None, str(error)
            entry = {"name": name, "available": not reason, "reason": reason}
            entries.append(entry | {"description": description})
    return entries
