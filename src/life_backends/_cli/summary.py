"""What `life run` says at the end."""

from typing import TextIO

from .._backends.spec import BackendSpec
from .._display.text import framed
from .._simulation.run import Run
from .._spec.grid import Size, digest, live_box
from .._spec.snapshot import Start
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


def tell(spec: BackendSpec, start: Start, run: Run, output: TextIO, with_grid: bool) -> None:
    colony, outcome = run.state.colony, run.outcome()
    if (
        with_grid
        and colony.width <= LARGEST_PRINTED.width
        and colony.height <= LARGEST_PRINTED.height
    ):
        output.writelines(framed(colony))
    facts = [
        f"{spec.name} on {spec.describe()}" if spec.traits.names_its_device else spec.name,
        f"{Size(colony.width, colony.height)} {colony.rule} {colony.boundary}",
    ]
    facts += [f"seed {start.seed}"] * (start.seed is not None)
    facts.append(f"{run.seconds:.3f} s")
    if outcome.reason != "interrupted":  # it reads the whole grid, and Ctrl-C wants an answer
        facts.append(f"digest {digest(colony)[:16]}")
    ending = ENDINGS[outcome.reason].format(outcome.period)
    result = f"{ending} at generation {outcome.generation}, population {outcome.population}"
    print(printable(f"{result} ({', '.join(facts)})"), file=output, flush=True)


def warn_if_cramped(start: Start, run: Run) -> None:
    size = Size(start.width, start.height)
    box = start._margin_added and start.boundary == "dead" and live_box(run.state.colony)
    if box and (0 in (box.left, box.top) or box.right == size.width or box.bottom == size.height):
        warn(
            f"the pattern has reached the edge of its {size} grid, so the result may differ from "
            "an endless plane's; give it more room with --size"
        )


def as_json(spec: BackendSpec, start: Start, run: Run) -> dict[str, object]:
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
