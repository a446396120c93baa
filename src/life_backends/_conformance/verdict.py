"""What a check found, and what it did not look at."""

import textwrap
from dataclasses import dataclass, field
from typing import Any, Literal

from .._backends.spec import BackendSpec
from .._core.grid import Size
from .._system.errors import BackendError, escape_controls
from .case_runner import BackendSummary
from .cases.on_grids import VERSION
from .coverage import ANY, EDGES, Coverage
from .diagnosis.finding import Finding
from .sizes import RequiredSizes

VerdictStatus = Literal["pass", "fail", "incomplete", "unchecked", "unavailable"]
GroupStatus = Literal["pass", "fail", "not covered", "not run"]
STDERR_LINES, MAX_COLUMNS = 15, 200


@dataclass(repr=False)
class Verdict:
    """The result of a check. Printing it gives the whole account; it is true only if it passed."""

    backend: str
    status: VerdictStatus
    reason: str = ""
    """Why it failed, or why we could not tell."""
    groups: dict[str, GroupStatus] = field(default_factory=dict)
    summary: BackendSummary = field(default_factory=BackendSummary)
    coverage: Coverage = field(default_factory=Coverage)
    finding: Finding | None = None
    backend_error: BackendError | None = None
    call: str | None = None
    """What was called, and with what."""
    edges: str | None = None
    sizes: str | None = None
    only_size: Size | None = None
    required_sizes: RequiredSizes | None = None
    notes: list[str] = field(default_factory=list)
    """What else to know, a paragraph each."""
    spec: BackendSpec | None = None
    """What was checked, if it got so far."""
    was_discovered: bool = False
    """Whether its conventions were found by trying, so that a verdict must say what they are."""
    partial: bool = False
    """True for every verdict of an interrupted run, including the checks that had finished."""

    @property
    def passed(self) -> bool:
        return self.status == "pass"

    @property
    def score(self) -> int | None:
        """100 for a pass alone, and otherwise the percentage of the groups that were right."""
        if self.status in ("unchecked", "unavailable"):
            return None
        if self.passed:
            return 100
        played = [status for status in self.groups.values() if status != "not covered"]
        return min(round(100 * played.count("pass") / max(len(played), 1)), 99)

    @property
    def takes_usual_sizes(self) -> bool:
        """Whether it has refused none but narrow grids."""
        is_limited = self.only_size or (self.required_sizes and str(self.required_sizes) != ANY)
        return not is_limited and not self.coverage.has_refused_a_usual_size()

    @property
    def conventions(self) -> str:
        """Such as "on a torus (sizes: square)"."""
        edges = EDGES[self.edges or "dead"]
        return edges if self.sizes in (None, ANY) else f"{edges} (sizes: {self.sizes})"

    def note_stderr(self, stderr: bytes) -> None:
        if lines := stderr.decode(errors="replace").strip().splitlines():
            self.note_lines("Its standard error ended with:", lines[-STDERR_LINES:])

    def note_lines(self, caption: str, lines: list[str]) -> None:
        shown = (f"  {line[:MAX_COLUMNS].expandtabs()}" for line in lines)
        self.notes.append("\n".join([caption, *shown]))

    def to_dict(self) -> dict[str, Any]:
        """The details, as `life verify --json` gives them."""
        return {
            "backend": self.backend,
            "status": self.status,
            "score": self.score,
            "reason": self.reason or None,
            "description": self.summary.description,
            "call": self.call,
            "edges": self.edges,
            "sizes": self.sizes,
            "notes": self.notes,
            "cases_version": VERSION,
            "groups": self.groups,
            "compared": self.coverage.compared.total(),
            "covered": self.coverage.covered(),
            "not_covered": self.coverage.not_covered(),
            "findings": [self.finding.as_json()] if self.finding else [],
            "partial": self.partial,
        }

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<Verdict {self.status} for {self.backend}>"

    def __str__(self) -> str:
        lines = [f"{self.backend}: {self.status}"]
        if self.was_discovered and self.passed:
            lines[0] += f", {self.conventions}"
        if self.was_discovered and self.call:
            lines.append(f"Called {self.call}.")
        if self.finding:
            lines += self.finding.lines()
        elif not self.passed:
            lines.append(self.reason)
        else:
            lines.append(f"Covered: {'; '.join(self.coverage.covered())}.")
            if gaps := self.coverage.not_covered():
                lines.append(f"Not covered: {'; '.join(gaps)}.")
        for note in self.notes:
            lines += ["", *note.splitlines()]
        return escape_controls("\n".join([lines[0], *map(_wrapped, lines[1:])]))


def _wrapped(line: str) -> str:
    """An indented line is a grid, a command or code, and stays as it is."""
    return line if line.startswith("  ") else textwrap.fill(line, 79, break_on_hyphens=False)
