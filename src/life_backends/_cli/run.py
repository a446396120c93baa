"""`life run`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import click

from .._backends.spec import choose
from .._formats.writing import WRITERS
from .._output.observers import Observer
from .._output.outputs import Outputs
from .._output.printer import printer
from .._output.view import View, checked_fps, choose_view
from .._simulation.ctrl_c import CtrlC
from .._simulation.defaults import choose_goal, choose_start
from .._simulation.run import Run
from .._simulation.simulator import Simulator
from .._spec.game import Boundary
from .._spec.snapshot import UNTILS, Snapshot, Until
from .._system import signals
from .._system.errors import CannotWrite, LifeError
from .._system.files import head_of
from .._system.resources import parse_memory
from . import common, streams, summary
from .common import FILE
from .placing import read_placement
from .progress import ProgressBar


@dataclass
class Options:
    """The command line, parsed."""

    pattern: str | None
    backend: str
    generations: int | None
    size: str | None
    density: float | None
    seed: int | None
    live: str | None
    placements: tuple[str, ...]
    rule: str | None
    boundary: Boundary | None
    until: Until | None
    threads: int | None
    memory: str | None
    every: int | None
    watch: bool
    view: str | None
    fps: float | None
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
    type=common.parse_generations,
    metavar="N",
    help="The most generations to play, such as 500, 1e6 or 2^20.  "
    "[default: 1000, or the rest of a checkpoint's run]",
)
@click.option(
    "--size",
    metavar="WxH",
    help="The grid; one number is a square.  [default: 60x20 for a soup; a pattern's own, or none]",
)
@click.option(
    "--density", type=float, metavar="D", help="A soup's share of live cells.  [default: 0.5]"
)
@click.option("--seed", type=int, metavar="N", help="A soup's seed.  [default: drawn and shown]")
@common.live_option
@click.option(
    "--place",
    "placements",
    multiple=True,
    metavar="PATTERN@X,Y[:TURN]",
    help="Add a pattern, with its top left corner at X,Y. TURN is rot90, rot180, rot270, flip-x "
    "or flip-y. Repeat it for several.",
)
@common.rule_option
@click.option(
    "--boundary",
    type=common.BOUNDARY,
    help="What lies past the edges; the plane has none.  "
    "[default: plane for a pattern that names no grid; otherwise dead]",
)
@click.option(
    "--until",
    type=click.Choice(UNTILS, case_sensitive=False),
    help="Stop when extinct or stable; also on a cycle; or only at the limit.  [default: stable]",
)
@click.option("--threads", type=int, metavar="N", help="[default: all cores]")
@click.option(
    "--memory",
    metavar="SIZE",
    help="The most that hashlife keeps, such as 2G.  [default: half of what is free]",
)
@click.option(
    "--every", type=common.parse_generations, metavar="N", help="Print every Nth generation."
)
@click.option(
    "--watch", is_flag=True, help="Animate in the terminal, with no limit unless -g is given."
)
@click.option(
    "--view",
    metavar="VIEW",
    help="What pictures show: grid, action (all but the ships that escape), live (all the live "
    "cells), follow, or X,Y,WxH.  [default: grid; action on the plane]",
)
@click.option("--fps", type=float, metavar="N", help="Frames a second, for a GIF and --watch.")
@click.option(
    "-o",
    "--output",
    "outputs",
    type=FILE,
    multiple=True,
    metavar="FILE",
    help="Save the last grid (.rle[.gz], .mc[.gz], .cells, .txt, .npy, .png) or the run (.gif).",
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
    help="Save to this .rle or .mc now and then; `life run FILE` continues from it.",
)
@common.lists_option
@common.json_option
def command(**given: Any) -> int:
    """Play a pattern, or a random soup.

    PATTERN is a file, - for standard input, a name from `life patterns`, or an apgcode.
    """
    options = Options(**given)
    _refuse_clashes(options)
    failures = _Failures(are_held_back=options.watch)
    fps = checked_fps(options.fps)
    with streams.private_stdout() as output:
        spec = choose(
            options.backend, options.boundary, options.lists, parse_memory(options.memory)
        )
        if spec.traits.warning:
            common.warn(spec.traits.warning)
        start, placed = _start(options)
        outputs = Outputs(
            options.outputs,
            options.population,
            options.checkpoint,
            failures.add,
            choose_view(options.view, start),
            fps,
        )
        outputs.check(start, placed)
        simulator = Simulator(spec, start, options.threads)
        with CtrlC() as ctrl_c:
            try:
                run = _play(simulator, start, options, outputs, output, ctrl_c)
            finally:
                failures.release()
            outputs.save_last(simulator.snapshot(), run.finished)
            _show_result(simulator, start, run, options, outputs.view, output, failures)
            summary.warn_if_clipped(simulator)
    if failures.messages:
        return common.BAD_INPUT
    return signals.exit_status() if ctrl_c.pressed else 0


class _Failures:
    """What went wrong without ending the run. Each is told once, as soon as it can be seen."""

    def __init__(self, are_held_back: bool) -> None:
        self.messages: list[str] = []
        self._are_held_back = are_held_back

    def add(self, message: str) -> None:
        if message not in self.messages:
            self.messages.append(message)
            if not self._are_held_back:
                common.warn(message)

    def release(self) -> None:
        if self._are_held_back:
            self._are_held_back = False
            for message in self.messages:
                common.warn(message)


def _show_result(
    simulator: Simulator,
    start: Snapshot,
    run: Run,
    options: Options,
    view: View,
    output: TextIO,
    failures: _Failures,
) -> None:
    try:
        if options.as_json:
            common.print_json(summary.as_json(simulator, start, run), output)
        else:
            if not (options.every or (options.watch and not output.isatty())):
                summary.print_grid_if_small(run, view, output)
            print(summary.last_line(simulator, start, run), file=output)
        output.flush()
    except OSError as error:
        streams.abandon(output)
        if failures.messages or not streams.is_closed_pipe(error):
            failures.add(f"cannot write standard output: {error.strerror}")
            common.warn(summary.last_line(simulator, start, run))


def _refuse_clashes(options: Options) -> None:
    if options.every is not None and options.every < 1:
        raise LifeError("--every must be at least 1")
    if options.pattern is not None and (options.density, options.seed) != (None, None):
        raise LifeError("--density and --seed make a soup; leave them out, or the pattern")
    if options.pattern is None and not options.placements and options.live is not None:
        raise LifeError("--live says how to read a file; name one")
    if options.watch and (options.as_json or options.every):
        raise LifeError("--watch takes over the terminal; leave out --json and --every")


def _start(options: Options) -> tuple[Snapshot, list[Path | None]]:
    """Also the files that were placed on it."""
    size = None if options.size is None else common.parse_size(options.size)
    common.ask_for_paste(options.pattern)
    placed = [read_placement(text, bool(options.rule), options.live) for text in options.placements]
    start = choose_start(
        options.pattern,
        size,
        options.density,
        options.seed,
        options.rule,
        options.boundary,
        options.live,
        [placement for placement, _ in placed],
    )
    return start, [path for _, path in placed]


def _refuse_a_pattern_taken_for_an_output(options: Options) -> None:
    """In `life run -o glider.rle` the name after -o was probably forgotten."""
    named = options.pattern, options.size, options.density, options.seed, *options.placements
    if any(value is not None for value in named):
        return
    for path in [*options.outputs, *filter(None, [options.checkpoint])]:
        if path.name.lower().endswith(tuple(WRITERS)) and head_of(path):
            raise CannotWrite(
                f"cannot write {path}: no start is named, so a random soup would replace it; "
                "to play it, put it before the flags, or else ask for a soup with --size or --seed"
            )


def _play(
    simulator: Simulator,
    start: Snapshot,
    options: Options,
    outputs: Outputs,
    output: TextIO,
    ctrl_c: CtrlC,
) -> Run:
    is_watched = options.watch and output.isatty()
    goal = choose_goal(simulator, start.goal, options.generations, options.until, is_watched)
    _refuse_a_pattern_taken_for_an_output(options)
    generations = goal.generation - start.generation
    with (
        _on_screen(options, start, outputs.view, output) as on_screen,
        ProgressBar(wanted=not on_screen) as bar,
    ):

        def show_progress() -> None:
            now = simulator.state.generation
            bar.show(f"Generation {now:,}", now - start.generation, generations)

        return outputs.record(simulator, goal, on_screen, ctrl_c, show_progress)


@contextmanager
def _on_screen(
    options: Options, start: Snapshot, view: View, output: TextIO
) -> Iterator[list[Observer]]:
    if options.watch and output.isatty():
        from .._output.camera import Camera
        from .._output.terminal import Screen
        from .._output.watch import Watcher

        with Screen(output) as screen:
            yield [Watcher(screen, Camera(view, start), options.fps)]
    elif options.watch or options.every:
        yield [printer(options.every or 1, sys.stderr if options.as_json else output, start, view)]
    else:
        yield []
