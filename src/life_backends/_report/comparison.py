"""What changed between two results files."""

from dataclasses import dataclass, field

from .._benchmark.results import FAULTS, Result, Results
from .._system.errors import LifeError
from . import figures
from .figures import Ratio
from .report import Table


@dataclass
class Comparison:
    """The changes, and what else a reader should know about them."""

    table: Table
    notes: list[str] = field(default_factory=list)
    slowdowns: list[float] = field(default_factory=list)
    """By how many percent each time grew, beyond noise. A lost figure is infinitely slower."""

    def failures(self, percent: float) -> int:
        """How many broke, or slowed by more than this."""
        return len([slowdown for slowdown in self.slowdowns if not slowdown <= percent])


def compare(old: Results, new: Results) -> Comparison:
    headings = ["workload", "backend", "old cells/s", "new cells/s", "change"]
    comparison = Comparison(Table("Changes beyond noise", headings, [], numeric=(2, 3)))
    pairs = [(before, new.find(before.backend, before.workload)) for before in old.results]
    if not any(after for _, after in pairs):
        raise LifeError(
            "the files have no backend and workload in common; measure both with the same options"
        )
    unchanged = 0
    for before, after in pairs:
        if after and not _note_change(comparison, before, after):
            unchanged += 1
    comparison.notes.append(
        f"{unchanged} of {unchanged + len(comparison.table.rows)} are unchanged."
    )
    if old.machine != new.machine:
        comparison.notes.append(
            f"Warning: the machines differ ({old.machine}; {new.machine}), which may be the cause."
        )
    for label, results, other in (("old", old, new), ("new", new, old)):
        alone = [r for r in results.results if not other.find(r.backend, r.workload)]
        unlike = dict.fromkeys(
            r.workload.name if not other.on(r.workload) else r.backend for r in alone
        )
        if unlike:
            comparison.notes.append(
                f"Not compared, with nothing alike outside the {label} file: {', '.join(unlike)}."
            )
    return comparison


def _note_change(comparison: Comparison, before: Result, after: Result) -> bool:
    if before.timing and after.timing:
        ratio = Ratio.of(after.timing, before.timing)
        if ratio.is_tie:
            return False
        change = str(ratio)
        comparison.slowdowns.append(100 * (1 / ratio.value - 1))
    elif before.status == after.status:
        return False
    else:
        change = f"now {after.status}"
        if after.status in FAULTS or (before.timing and after.status != "unavailable"):
            comparison.slowdowns.append(float("inf"))
    rates = [figures.rate(r.rate) if r.timing else r.status for r in (before, after)]
    comparison.table.rows.append([before.workload.name, before.backend, *rates, change])
    return True
