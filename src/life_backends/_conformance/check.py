"""Checks a backend that was named, in this process or in a child."""

from collections.abc import Iterable
from typing import NamedTuple

from .._backends.choice import BackendSpec
from .._backends.processes import worker_for
from .._spec.grid import Size
from .._system.errors import BackendFault, LifeError, Unavailable
from .case_runner import CASE_SECONDS, CaseRunner
from .cases.on_grids import GROUPS
from .checker import Checker
from .verdict import Verdict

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


def check_here(spec: BackendSpec, groups: Iterable[str] = GROUPS) -> Verdict:
    try:
        return Checker(CaseRunner(spec)).check(groups)
    except Unavailable as error:
        return Verdict(spec.name, "unavailable", str(error))


def check_in_child(spec: BackendSpec, options: Options = USUAL) -> Verdict:
    name = spec.name
    try:
        with worker_for(name) as worker:
            runner = CaseRunner(spec, worker, options.timeout, options.size)
            return Checker(runner, options.strict).check()
    except LifeError as error:  # an unknown name must not stop the other backends' checks
        return verdict_of_error(name, error)


def verdict_of_error(name: str, error: LifeError) -> Verdict:
    if isinstance(error, BackendFault):
        return Verdict(name, "fail", f"While it was being loaded, it {error}.", fault=error)
    return Verdict(name, "unavailable", str(error))
