"""What `life run` says at the end."""

from typing import TextIO

from .._output.text import framed
from .._output.view import View, in_view
from .._simulation.fate import fate_of
from .._simulation.run import Run
from .._simulation.simulator import Simulator
from .._spec.grid import Size, size_of
from .._spec.plane import PlaneGrid
from .._spec.snapshot import Snapshot
from .._system.errors import printable
from .common import warn

LARGEST_PRINTED = Size(120, 64)
ENDINGS = {
    "extinct": "Extinct",
    "stable": "Stable",
    "cycle": "In a cycle of period {}",
    "limit": "Reached the limit",
    "interrupted": "Interrupted",
}


def print_grid_if_small(run: Run, view: View, output: TextIO) -> None:
    last = run.state.snapshot()
    grid = in_view(last, view)
    if 0 < grid.width <= LARGEST_PRINTED.width and grid.height <= LARGEST_PRINTED.height:
        output.writelines(framed(grid))
        if view == "action" and size_of(grid) != size_of(last.grid):
            print(f"That is {grid}; spaceships have left it.", file=output)


def last_line(simulator: Simulator, start: Snapshot, run: Run) -> str:
    spec, last, outcome = run.state.spec, run.state.snapshot(), run.outcome()
    backend = " and ".join(simulator.played_by)
    facts = [
        f"{backend} on {spec.describe()}" if spec.traits.names_its_device else backend,
        str(last),
    ]
    if start.origin.seed is not None:
        facts.append(f"seed {start.origin.seed}")
    facts.append(f"{run.seconds:.3f} s")
    if outcome.reason != "interrupted":  # a digest of a vast grid would keep Ctrl-C waiting
        facts.append(f"digest {last.digest()[:16]}")
    ending = ENDINGS[outcome.reason].format(outcome.period)
    result = f"{ending} at generation {outcome.generation}, population {outcome.population}"
    fate = _fate_in_words(start, last) if outcome.reason == "limit" else ""
    return printable(f"{result} ({', '.join(facts)}){fate}")


def _fate_in_words(start: Snapshot, last: Snapshot) -> str:
    if last.generation == start.generation or not (fate := fate_of(start, last)):
        return ""
    if fate.period > 1:
        return f"; in a cycle of period {fate.period} since generation {fate.since}"
    return f"; unchanged since generation {fate.since}"


def warn_if_clipped(simulator: Simulator) -> None:
    if generation := simulator.clipped_at:
        size = size_of(simulator.state.grid())
        warn(
            f"from generation {generation} on, the edge of the {size} grid has changed the "
            "pattern; play it with --boundary plane, or give it room with --size"
        )


def as_json(simulator: Simulator, start: Snapshot, run: Run) -> dict[str, object]:
    spec, last, outcome = run.state.spec, run.state.snapshot(), run.outcome()
    result: dict[str, object] = {
        "backend": spec.name,
        "description": spec.describe(),
        "width": last.grid.width,
        "height": last.grid.height,
        "rule": last.game.rule,
        "boundary": last.game.boundary,
        "seed": start.origin.seed,
        "generation": outcome.generation,
        "population": outcome.population,
        "reason": outcome.reason,
        "period": outcome.period,
        "digest": last.digest(),
        "seconds": run.seconds,
        "clipped_at": simulator.clipped_at,
    }
    if isinstance(last.grid, PlaneGrid):
        result |= {"left": last.grid.box.left, "top": last.grid.box.top}
        result["played_by"] = simulator.played_by
    return result
