import sys
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TextIO

import click

from .._api.simulation import Simulation
from .._backends.spec import choose
from .._formats.canvas import Canvas
from .._formats.pattern import Pattern
from .._formats.reading import read_start
from .._formats.writing import RESUMABLE
from .._simulation import observers
from .._simulation.ctrl_c import CtrlC
from .._simulation.outputs import SAVERS
from .._simulation.run import Run
from .._spec.game import Boundary
from .._spec.grid import Size
from .._spec.snapshot import MOST_GENERATIONS, UNTILS, Goal, Start, Until, soup
from .._system.errors import LifeError
from .._system.files import by_extension, check_writable, replacing
from . import common, summary
from .common import FILE
from .progress import ProgressBar

DEFAULT_SIZE, DEFAULT_GENERATIONS = Size(60, 20), 1000


@dataclass
class Options:
    pattern: str | None
    backend: str
    generations: int | None
    size: str | None
    density: float | None
    seed: int | None
    rule: str | None
    boundary: Boundary | None
    until: Until | None
    threads: int | None
    every: int | None
    watch: bool
    outputs: tuple[Path, ...]
    population: Path | None
    checkpoint: Path | None
    lists: bool
    as_json: bool


@click.command("run")
@click.argument("pattern", required=False)
@click.option(
    "-b",
    "--backend",
    default="auto",
    metavar="NAME",
    help=f"{common.BACKEND_HELP}  [default: auto, the fastest]",
)
@click.option(
    "-g",
    "--generations",
    type=int,
    metavar="N",
    help="The most generations to play.  [default: 1000, or the rest of a checkpoint's run]",
)
@click.option(
    "--size",
    metavar="WxH",
    help="The grid; one number is a square.  [default: 60x20, or to suit the pattern]",
)
@click.option(
    "--density", type=float, metavar="D", help="A soup's share of live cells.  [default: 0.5]"
)
@click.option("--seed", type=int, metavar="N", help="A soup's seed.  [default: drawn and shown]")
@click.option("--rule", metavar="R", help="A Life-like rule, such as B36/S23.  [default: B3/S23]")
@click.option("--boundary", type=common.BOUNDARY, help="What lies past the edges.  [default: dead]")
@click.option(
    "--until",
    type=click.Choice(UNTILS, case_sensitive=False),
    help="Stop when extinct or stable; also on a cycle; or only at the limit.  [default: stable]",
)
@click.option("--threads", type=int, metavar="N", help="[default: all cores]")
@click.option("--every", type=click.IntRange(1), metavar="N", help="Print every Nth generation.")
@click.option(
    "--watch", is_flag=True, help="Animate in the terminal, with no limit unless -g is given."
)
@click.option(
    "-o",
    "--output",
    "outputs",
    type=FILE,
    multiple=True,
    metavar="FILE",
    help="Save the last grid (.rle, .rle.gz, .cells, .txt, .npy, .png) or the run (.gif).",
)
@click.option(
    "--population",
    type=FILE,
    metavar="FILE",
    help="Save population against generation, as a table (.csv) or a chart (.png, .svg).",
)
@click.option(
    "--checkpoint",
    type=FILE,
    metavar="FILE",
    help="Save to this .rle now and then; `life run FILE` continues from it.",
)
@common.lists_option
@common.json_option
def command(**given: Any) -> int:
    """Play a pattern, or a random soup.

    PATTERN is a file, - for standard input, a name from `life patterns`, or an apgcode.
    """
    options = Options(**given)
    _check(options)
    with common.private_stdout() as output:
        spec = choose(options.backend, options.boundary, options.lists)
        start = _start(options)
        simulation = Simulation(start, backend=spec, threads=options.threads)  # type: ignore[arg-type]
        goal = _goal(options, start, output)
        with CtrlC() as ctrl_c:
            run = _play(simulation, goal, options, output, ctrl_c)
            failures = _save(simulation, options.outputs)
            if options.as_json:
                common.print_json(summary.as_json(spec, start, run), output)
            else:
                was_printed = options.every or (options.watch and not output.isatty())
                summary.tell(spec, start, run, output, with_grid=not was_printed)
            summary.warn_if_cramped(start, run)
    for failure in failures:
        common.warn(failure)
    return common.BAD_INPUT if failures else common.INTERRUPTED if ctrl_c.pressed else 0


def _check(options: Options) -> None:
    if options.pattern is not None and (options.density, options.seed) != (None, None):
        raise LifeError("--density and --seed make a soup; leave them out, or the pattern")
    if options.watch and (options.as_json or options.every):
        raise LifeError("--watch takes over the terminal; leave out --json and --every")
    files: list[tuple[Path | None, Mapping[str, object]]]
    files = [(path, {**SAVERS, ".gif": None}) for path in options.outputs]
    files += [(options.population, observers.POPULATION_RECORDERS), (options.checkpoint, RESUMABLE)]
    for path, formats in files:
        if path:
            by_extension(path, formats)
            check_writable(path)
    if options.population in options.outputs:
        raise LifeError(f"-o and --population both name {options.population}; change one")


def _start(options: Options) -> Start:
    asked = Pattern(Canvas())
    if options.rule is not None:
        asked.set_rule(options.rule)
        if not asked.rule:
            raise LifeError("--rule is empty; write it like B3/S23")
    size = asked.size if options.size is None else common.parse_size(options.size)
    if options.pattern == "-" and sys.stdin.isatty():
        common.warn("paste the pattern, then press Enter and Ctrl-D")
    if options.pattern is not None:
        start = read_start(options.pattern, size, rule_overridden=bool(asked.rule))
    else:
        density = 0.5 if options.density is None else options.density
        start = soup(*(size or DEFAULT_SIZE), density, options.seed)
    boundary = options.boundary or asked.boundary or start.boundary
    return replace(start, rule=asked.rule or start.rule, boundary=boundary)


def _goal(options: Options, start: Start, output: TextIO) -> Goal:
    goal = start._goal or Goal(start.generation + DEFAULT_GENERATIONS, "stable")
    goal = goal._replace(generation=max(goal.generation, start.generation))
    if options.generations is not None:
        goal = goal._replace(generation=start.generation + options.generations)
    elif options.watch and output.isatty() and not start._goal:
        goal = goal._replace(generation=MOST_GENERATIONS)
    return Goal(goal.generation, options.until or goal.until)


def _play(
    simulation: Simulation, goal: Goal, options: Options, output: TextIO, ctrl_c: CtrlC
) -> Run:
    generations = goal.generation - simulation.generation
    with ExitStack() as stack:
        watching = _recorders(simulation, generations, options, stack)
        if options.watch and output.isatty():
            from .._display.terminal import Screen
            from .._simulation.watch import Watcher

            watching.append(Watcher(stack.enter_context(Screen(output)), simulation.backend))
        elif options.watch or options.every:
            frames = sys.stderr if options.as_json else output
            watching.append(observers.Printer(options.every or 1, frames))
        gaps = [observer.gap for observer in watching if observer.gap]
        run = simulation._begin(generations, goal.until, min(gaps, default=None))
        bar = stack.enter_context(ProgressBar(wanted=not (options.watch or options.every)))
        run.stepper.ctrl_c = ctrl_c
        run.stepper.after_chunk = lambda: bar.show(
            f"Generation {simulation.generation:,}",
            simulation.generation - run.first_generation,
            generations,
        )
        try:
            observers.play(run, watching)
        except BrokenPipeError:
            if options.outputs or options.population:
                raise LifeError(
                    "the pipe closed before the run ended, so nothing was saved"
                ) from None
            raise
    return run


def _recorders(
    simulation: Simulation, generations: int, options: Options, stack: ExitStack
) -> list[observers.Observer]:
    recorders: list[observers.Observer] = [
        observers.GifRecorder(generations, stack.enter_context(replacing(path)))
        for path in options.outputs
        if _is_gif(path)
    ]
    if options.population:
        make = by_extension(options.population, observers.POPULATION_RECORDERS)
        recorders.append(make(generations, stack.enter_context(replacing(options.population))))
    if options.checkpoint:
        recorders.append(observers.Checkpointer(simulation, options.checkpoint))
    return recorders


def _is_gif(path: Path) -> bool:
    return path.name.lower().endswith(".gif")


def _save(simulation: Simulation, paths: tuple[Path, ...]) -> list[str]:
    """One file that fails must not cost the others, or the result."""
    failures = []
    for path in paths:
        try:
            if not _is_gif(path):
                simulation.save(path)
        except LifeError as error:
            failures.append(str(error))
    return failures
