"""Plays the cases on a subject and reaches a verdict."""

import inspect
from collections.abc import Iterable

from .._backends.processes import worker_for
from .._backends.spec import BackendSpec
from .._spec.game import BOUNDARIES
from .._system.errors import BackendFault, Crashed, Hung, LifeError, Unavailable, Unsupported
from .case_runner import CASE_SECONDS, CaseRunner
from .cases import GROUPS, cases
from .finding import Finding
from .mistakes import diagnose, passes_on_lists
from .shrink import Failure, Shrinker, failure_of
from .verdict import Verdict

NEEDS_LISTS = (
    "It was given an array, and is right on lists; on an array, row[:] is a view and not a copy. "
    "Pass --lists, or annotate its first parameter as a list."
)


def check_here(spec: BackendSpec, groups: Iterable[str] = GROUPS) -> Verdict:
    try:
        return _check(CaseRunner(spec), groups)
    except Unavailable as error:
        return Verdict(spec.name, "unavailable", str(error))


def check_in_child(spec: BackendSpec, timeout: float = CASE_SECONDS) -> Verdict:
    name = spec.name
    try:
        with worker_for(name) as worker:
            return _check(CaseRunner(spec, worker, timeout), GROUPS)
    except BackendFault as error:
        return Verdict(name, "fail", f"While it was being loaded, it {error}.", _fault=error)
    except LifeError as error:  # a name that means nothing must not stop the others
        return Verdict(name, "unavailable", str(error))


def _check(runner: CaseRunner, groups: Iterable[str]) -> Verdict:
    verdict = Verdict(runner.spec.name, "fail", groups=dict.fromkeys(groups, "not run"))
    verdict._description = runner.describe()
    for group in verdict.groups:
        failure = _first_failure(runner, group, verdict)
        # Later failures are most likely the same defect, so only the first is explained.
        if failure and not verdict._finding:
            verdict._finding = _explain(runner, group, failure)
        if failure and isinstance(failure.fault, Crashed | Hung):
            break
    if verdict._finding:
        verdict._fault = verdict._finding.failure.fault
        verdict.reason = " ".join([verdict._finding.cause, *verdict._finding.mistakes.values()])
    elif verdict._coverage.compared:
        verdict.status = "pass"
    else:
        verdict.reason = "It declined every case, so nothing was compared."
    return verdict


def _first_failure(runner: CaseRunner, group: str, verdict: Verdict) -> Failure | None:
    verdict.groups[group] = "not covered"
    only = runner.spec.boundary
    for case in cases(group, (only,) if only else BOUNDARIES):
        try:
            failure = failure_of(runner, case)
        except Unsupported:
            verdict._coverage.note(case, compared=False)
            continue
        if not failure and not sum(case.calls):
            continue  # handing a grid back unplayed proves nothing
        verdict._coverage.note(case, compared=True)
        verdict.groups[group] = "fail" if failure else "pass"
        if failure:
            return failure
    return None


def _explain(runner: CaseRunner, group: str, failure: Failure) -> Finding:
    if isinstance(failure.fault, Hung):  # each try would cost the whole wait again
        return Finding(group, failure, {}, _flags(runner.spec))
    failure = Shrinker(runner, failure).smallest()
    if passes_on_lists(runner, failure):
        mistakes = {"needs-lists": NEEDS_LISTS}
    else:
        mistakes = diagnose(runner, failure)
    return Finding(group, failure, mistakes, _flags(runner.spec))


def _flags(spec: BackendSpec) -> list[str]:
    name = spec.name
    if inspect.isfunction(spec.target) or inspect.isclass(spec.target):
        module = inspect.getmodule(spec.target)
        name = f"{getattr(module, '__file__', None) or 'FILE.py'}:{name}"
    boundary = ["--boundary", spec.boundary] if spec.boundary else []
    return ["-b", name, *boundary, *["--lists"] * spec.lists]
