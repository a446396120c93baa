"""What a check found, and what it did not look at."""

import textwrap
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal

from .._spec.game import BOUNDARIES, Boundary
from .._spec.rule import CONWAY
from .._system.errors import BackendFault, printable
from .cases import VERSION, Case
from .finding import Finding

VerdictStatus = Literal["pass", "fail", "unavailable"]
GroupStatus = Literal["pass", "fail", "not covered", "not run"]


@dataclass
class Coverage:
    """Counts of cases by their kind of game."""

    compared: Counter[tuple[bool, Boundary]] = field(default_factory=Counter)
    declined: Counter[tuple[bool, Boundary]] = field(default_factory=Counter)

    def note(self, case: Case, compared: bool) -> None:
        (self.compared if compared else self.declined)[case.rule == CONWAY, case.boundary] += 1

    def covered(self) -> list[str]:
        return [f"{_game(*game)} ({count} cases)" for game, count in self.compared.items()]

    def not_covered(self) -> list[str]:
        games = [(conway, boundary) for conway in (True, False) for boundary in BOUNDARIES]
        return [
            f"{self.declined[game]} cases of {_game(*game)}"
            if self.compared[game]
            else _game(*game)
            for game in games
            if self.declined[game] or not self.compared[game]
        ]


def _game(conway: bool, boundary: Boundary) -> str:
    edges = "on a torus" if boundary == "torus" else "with dead edges"
    return f"{'B3/S23' if conway else 'other rules'} {edges}"


@dataclass
class Verdict:
    """The result of `verify`. Printing it gives the whole account; it is true only if it passed."""

    backend: str
    status: VerdictStatus
    reason: str = ""
    """Why it failed, or cannot run."""
    groups: dict[str, GroupStatus] = field(default_factory=dict)
    _description: str = ""
    _coverage: Coverage = field(default_factory=Coverage, repr=False)
    _finding: Finding | None = field(default=None, repr=False)
    _fault: BackendFault | None = field(default=None, repr=False)

    @property
    def passed(self) -> bool:
        return self.status == "pass"

    def __bool__(self) -> bool:
        return self.passed

    def to_dict(self) -> dict[str, Any]:
        """The details, as `life verify --json` gives them."""
        return {
            "backend": self.backend,
            "status": self.status,
            "reason": self.reason or None,
            "description": self._description,
            "cases_version": VERSION,
            "groups": self.groups,
            "compared": self._coverage.compared.total(),
            "covered": self._coverage.covered(),
            "not_covered": self._coverage.not_covered(),
            "findings": [self._finding.as_json()] if self._finding else [],
        }

    def __str__(self) -> str:
        lines = [f"{self.backend}: {self.status}"]
        if self._finding:
            lines += ["", *self._finding.lines()]
        elif not self.passed:
            lines.append(self.reason)
        else:
            lines.append(f"Covered: {'; '.join(self._coverage.covered())}.")
            if gaps := self._coverage.not_covered():
                lines.append(f"Not covered: {'; '.join(gaps)}.")
        wrapped = (line if line.startswith("  ") else textwrap.fill(line, 79) for line in lines)
        return printable("\n".join(wrapped))
