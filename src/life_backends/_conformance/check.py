"""Plays the cases on a backend and reaches a verdict."""

from collections.abc import Iterable
from typing import Any

from .._backends.processes import worker_for
from .._backends.registry import known_names
from .._backends.spec import BackendSpec
from .._spec.game import BOUNDARIES, GRID_BOUNDARIES
from .._system.errors import BackendFault, Crashed, Hung, LifeError, Unavailable, Unsupported
from .case_runner import CASE_SECONDS, CaseRunner
from .cases import GROUPS, cases
from .finding import Finding
from .mistakes import diagnose
from .record import CheckRecord
from .shrink import Failure, Shrinker, failure_of


def check_here(spec: BackendSpec, groups: Iterable[str] = GROUPS) -> CheckRecord:
    try:
        return _check(CaseRunner(spec), groups)
    except Unavailable as error:
        return CheckRecord(spec.name, "unavailable", str(error))


def check_in_child(spec: BackendSpec, timeout: float = CASE_SECONDS) -> CheckRecord:
    name = spec.name
    try:
        with worker_for(name) as worker:
            return _check(CaseRunner(spec, worker, timeout), GROUPS)
    except BackendFault as error:
        return CheckRecord(name, "fail", f"While it was being loaded, it {error}.", fault=error)
    except LifeError as error:  # an unknown name must not stop the other backends' checks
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


def _check(runner: CaseRunner, groups: Iterable[str]) -> CheckRecord:
    record = CheckRecord(runner.spec.name, "fail", groups=dict.fromkeys(groups, "not run"))
    record.summary = runner.summary()
    for group in record.groups:
        failure = _first_failure(runner, group, record)
        # Later failures are most likely the same defect, so only the first is explained.
        if failure and not record.finding:
            record.finding = _explain(runner, group, failure)
        if failure and isinstance(failure.fault, Crashed | Hung):
            break
    if record.finding:
        record.fault = record.finding.failure.fault
        record.reason = " ".join([record.finding.cause, *record.finding.mistakes.values()])
    elif record.coverage.compared:
        record.status = "pass"
    else:
        record.reason = "It declined every case, so nothing was compared."
    return record


def _first_failure(runner: CaseRunner, group: str, record: CheckRecord) -> Failure | None:
    record.groups[group] = "not covered"
    # Any other backend plays the plane through its dead edges, so checking those is enough.
    boundaries = BOUNDARIES if record.summary.has_own_plane else GRID_BOUNDARIES
    for case in cases(group, (runner.spec.boundary,) if runner.spec.boundary else boundaries):
        try:
            failure = failure_of(runner, case)
        except Unsupported:
            record.coverage.note(case, compared=False)
            continue
        if not failure and not sum(case.calls):
            continue  # handing a grid back unplayed proves nothing
        record.coverage.note(case, compared=True)
        record.groups[group] = "fail" if failure else "pass"
        if failure:
            return failure
    return None


def _explain(runner: CaseRunner, group: str, failure: Failure) -> Finding:
    if isinstance(failure.fault, Hung):  # each try would cost the whole wait again
        return Finding(group, failure, {}, runner.spec)
    failure = Shrinker(runner, failure).smallest()
    return Finding(group, failure, diagnose(runner, failure), runner.spec)
