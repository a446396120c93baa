"""What a check found, and what it did not look at."""

import textwrap
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal

from .._spec.game import GRID_BOUNDARIES, Boundary, Game
from .._spec.rule import CONWAY
from .._system.errors import BackendFault, printable
from .case import Case
from .case_runner import Summary
from .cases import VERSION
from .finding import Finding

VerdictStatus = Literal["pass", "fail", "unavailable"]
GroupStatus = Literal["pass", "fail", "not covered", "not run"]


@dataclass
class Coverage:
    """Counts of cases by their kind of game: whether the rule is B3/S23, and the boundary."""

    compared: Counter[tuple[bool, Boundary]] = field(default_factory=Counter)
    declined: Counter[tuple[bool, Boundary]] = field(default_factory=Counter)

    def note(self, case: Case, compared: bool) -> None:
        counts = self.compared if compared else self.declined
        counts[_kind(case.game)] += 1

    def includes(self, game: Game) -> bool:
        return self.compared[_kind(game)] > 0

    def first_boundary(self) -> Boundary:
        """One on which something was compared."""
        return next(boundary for _, boundary in self.compared)

    def covered(self) -> list[str]:
        return [f"{_game(*game)} ({count} cases)" for game, count in self.compared.items()]

    def not_covered(self) -> list[str]:
        games = [(conway, boundary) for conway in (True, False) for boundary in GRID_BOUNDARIES]
        return [
            f"{self.declined[game]} cases of {_game(*game)}"
            if self.compared[game]
            else _game(*game)
            for game in games
            if self.declined[game] or not self.compared[game]
        ]


def _kind(game: Game) -> tuple[bool, Boundary]:
    return game.rule == CONWAY, game.boundary


def _game(conway: bool, boundary: Boundary) -> str:
    edges = {"dead": "with dead edges", "torus": "on a torus", "plane": "on the plane"}[boundary]
    return f"{'B3/S23' if conway else 'other rules'} {edges}"


@dataclass
class CheckRecord:
    """All that is known from checking one backend. Users get it as a `Verdict`."""

    backend: str
    status: VerdictStatus
    reason: str = ""
    """Why it failed, or cannot run."""
    groups: dict[str, GroupStatus] = field(default_factory=dict)
    summary: Summary = field(default_factory=Summary)
    coverage: Coverage = field(default_factory=Coverage)
    finding: Finding | None = None
    fault: BackendFault | None = None

    @property
    def passed(self) -> bool:
        return self.status == "pass"

    def to_dict(self) -> dict[str, Any]:
        """The details, as `life verify --json` gives them."""
        return {
            "backend": self.backend,
            "status": self.status,
            "reason": self.reason or None,
            "description": self.summary.description,
            "cases_version": VERSION,
            "groups": self.groups,
            "compared": self.coverage.compared.total(),
            "covered": self.coverage.covered(),
            "not_covered": self.coverage.not_covered(),
            "findings": [self.finding.as_json()] if self.finding else [],
        }

    def __str__(self) -> str:
        lines = [f"{self.backend}: {self.status}"]
        if self.finding:
            lines += self.finding.lines()
        elif not self.passed:
            lines.append(self.reason)
        else:
            lines.append(f"Covered: {'; '.join(self.coverage.covered())}.")
            if gaps := self.coverage.not_covered():
                lines.append(f"Not covered: {'; '.join(gaps)}.")
        wrapped = (line if line.startswith("  ") else textwrap.fill(line, 79) for line in lines)
        return printable("\n".join(wrapped))
