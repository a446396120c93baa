"""What changed between two results files."""

from .._benchmark.measurements import Result, Results
from .._system.errors import LifeError
from . import slowdown
from .contents import Table
from .details import time_or_status
from .gate import Pair, slowdown_of


def pairs_of(old: Results, new: Results) -> list[Pair]:
    """The same backend on the same work."""
    pairs = [(before, after) for before in old.results if (after := _match(before, new))]
    if not pairs:
        raise LifeError(
            "the files have no backend and workload in common; measure both with the same options"
        )
    return pairs


def _match(result: Result, others: Results) -> Result | None:
    return others.find(result.backend, result.workload)


def changes(old: Results, new: Results) -> Table:
    pairs = pairs_of(old, new)
    rows = [
        [before.workload.name, before.backend, *map(time_or_status, (before, after)), change]
        for before, after in pairs
        if (change := _change(before, after))
    ]
    notes = [f"{len(pairs) - len(rows)} of {len(pairs)} are unchanged."]
    if rows and old.has_reference and new.has_reference:
        notes.append("Each change allows for how fast the machine ran a fixed job at the time.")
    if old.machine != new.machine:
        notes.append(
            f"Warning: the machines differ ({old.machine}; {new.machine}), which may be the cause."
        )
    for label, results, other in (("old", old, new), ("new", new, old)):
        if not results.complete:
            notes.append(f"Warning: the {label} run was interrupted, and rests on few rounds.")
        if unlike := ", ".join(_unmatched(results, other)):
            notes.append(f"Not compared, with nothing alike outside the {label} file: {unlike}.")
    headings = ["workload", "backend", "old", "new", "change"]
    return Table("Changes beyond noise", headings, rows, (2, 3), tuple(notes))


def _change(before: Result, after: Result) -> str:
    if before.status != after.status:
        return f"now {after.status}"
    if before.boundary != after.boundary:
        return f"now with the boundary {after.boundary}"
    found = slowdown_of((before, after), slowdown.between_runs)
    return str(found) if found and found.is_beyond_noise else ""


def _unmatched(results: Results, other: Results) -> list[str]:
    """Workloads that the other file lacks, and backends that it lacks."""
    alone = [result for result in results.results if not _match(result, other)]
    names = (r.backend if other.on(r.workload) else r.workload.name for r in alone)
    return list(dict.fromkeys(names))
