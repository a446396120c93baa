"""What `life run` says at the end."""

from typing import TextIO

from .._display.text import framed
from .._simulation.run import Run
from .._spec.grid import Size, digest, live_box
from .._spec.start import Start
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


def tell(backend: str, start: Start, run: Run, output: TextIO, with_grid: bool) -> None:
    state, outcome = run.colony.state, run.outcome()
    if (
        with_grid
        and state.width <= LARGEST_PRINTED.width
        and state.height <= LARGEST_PRINTED.height
    ):
        output.writelines(framed(state))
    facts = [
        backend + f" on {state.describe()}" * state._names_its_device,
        f"{Size(state.width, state.height)} {state.rule} {state.boundary}",
    ]
    facts += [f"seed {start.seed}"] * (start.seed is not None)
    facts.append(f"{run.seconds:.3f} s")
    if outcome.reason != "interrupted":  # it reads the whole grid, and Ctrl-C wants an answer
        facts.append(f"digest {digest(state)[:16]}")
    ending = ENDINGS[outcome.reason].format(outcome.period)
    result = f"{ending} at generation {outcome.generation}, population {outcome.population}"
    print(printable(f"{result} ({', '.join(facts)})"), file=output, flush=True)


def warn_if_cramped(start: Start, run: Run) -> None:
    size = Size(start.width, start.height)
    box = start._margin_added and start.boundary == "dead" and live_box(run.colony.state)
    if box and (0 in (box.left, box.top) or box.right == size.width or box.bottom == size.height):
        warn(
            f"the pattern has reached the edge of its {size} grid, so the result may differ from "
            "an endless plane's; give it more room with --size"
        )


def as_json(backend: str, start: Start, run: Run) -> dict[str, object]:
    state, outcome = run.colony.state, run.outcome()
    return {
        "backend": backend,
        "description": state.describe(),
        "width": state.width,
        "height": state.height,
        "rule": state.rule,
        "boundary": state.boundary,
        "seed": start.seed,
        "generation": outcome.generation,
        "population": outcome.population,
        "reason": outcome.reason,
        "period": outcome.period,
        "digest": digest(state),
        "seconds": run.seconds,
    }
