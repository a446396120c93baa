"""What `life run` says at the end."""

from typing import TextIO

from .._backends.spec import BackendSpec
from .._display.text import framed
from .._simulation.run import Run
from .._spec.grid import Size, digest, size_of, touches_an_edge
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


def tell(spec: BackendSpec, start: Snapshot, run: Run, output: TextIO, with_grid: bool) -> None:
    colony, outcome = run.state.colony, run.outcome()
    is_small = colony.width <= LARGEST_PRINTED.width and colony.height <= LARGEST_PRINTED.height
    if with_grid and is_small:
        output.writelines(framed(colony))
    backend = f"{spec.name} on {spec.describe()}" if spec.traits.names_its_device else spec.name
    facts = [backend, str(run.state.snapshot())]
    if start.seed is not None:
        facts.append(f"seed {start.seed}")
    facts.append(f"{run.seconds:.3f} s")
    if outcome.reason != "interrupted":  # a digest of a vast grid would keep Ctrl-C waiting
        facts.append(f"digest {digest(colony)[:16]}")
    ending = ENDINGS[outcome.reason].format(outcome.period)
    result = f"{ending} at generation {outcome.generation}, population {outcome.population}"
    print(printable(f"{result} ({', '.join(facts)})"), file=output, flush=True)


def warn_if_cramped(start: Snapshot, run: Run) -> None:
    colony = run.state.colony
    if start.edges_are_ours and start.game.boundary == "dead" and touches_an_edge(colony):
        warn(
            f"the pattern has reached the edge of its {size_of(colony)} grid, so the result may "
            "differ from an endless plane's; give it more room with --size"
        )


def as_json(spec: BackendSpec, start: Snapshot, run: Run) -> dict[str, object]:
    colony, outcome = run.state.colony, run.outcome()
    return {
        "backend": spec.name,
        "description": spec.describe(),
        "width": colony.width,
        "height": colony.height,
        "rule": colony.rule,
        "boundary": colony.boundary,
        "seed": start.seed,
        "generation": outcome.generation,
        "population": outcome.population,
        "reason": outcome.reason,
        "period": outcome.period,
        "digest": digest(colony),
        "seconds": run.seconds,
    }
