"""Checking a backend from Python."""

from dataclasses import dataclass, field
from typing import Any

from .._backends.registry import BackendLike
from .._backends.spec import BackendSpec
from .._conformance.check import check_here
from .._conformance.record import CheckRecord, GroupStatus, VerdictStatus
from .._spec.game import parse_boundary


@dataclass
class Verdict:
    """The result of `verify`. Printing it gives the whole account; it is true only if it passed."""

    backend: str
    status: VerdictStatus
    reason: str = ""
    """Why it failed, or cannot run."""
    groups: dict[str, GroupStatus] = field(default_factory=dict)
    _details: CheckRecord | None = field(default=None, repr=False)

    @property
    def _record(self) -> CheckRecord:
        return self._details or CheckRecord(self.backend, self.status, self.reason, self.groups)

    @property
    def passed(self) -> bool:
        return self.status == "pass"

    def to_dict(self) -> dict[str, Any]:
        """The details, as `life verify --json` gives them."""
        return self._record.to_dict()

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return str(self._record)


def verify(backend: BackendLike, *, boundary: str | None = None, lists: bool = False) -> Verdict:
    """Check a backend's name, a `Backend` subclass or a function, in this process.

    `boundary` limits the check to one boundary, which is then the one that `step(cells)` plays.
    `lists` hands a function lists of lists in place of arrays.
    """
    spec = BackendSpec(backend, None if boundary is None else parse_boundary(boundary), lists)
    record = check_here(spec)
    return Verdict(record.backend, record.status, record.reason, record.groups, record)
