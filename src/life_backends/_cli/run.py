"""`life run`."""

import re
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace as Options
from typing import Any, TextIO

import click

from .._core.snapshot import UNTILS, Snapshot
from .._formats.writing import WRITERS, what_is_lost
from .._simulation.output.recorder import Recording, RecordingFailed, RecordingInterrupted
from .._simulation.output.saving import check_can_save, is_earlier_output
from .._simulation.simulation import Simulation
from .._simulation.start import current_snapshot, make_start
from .._system import interrupts
from .._system.errors import CannotWrite, LifeError, short_repr
from .._system.files import read_head
from .._system.interrupts import CtrlC
from .._system.messages import discard_output, note
from . import common, streams
from .common import FILE
from .progress import ProgressBar
from .summary import Summary

# The last @ counts, since a path may hold one.
PLACEMENT = re.compile(r"(?s)(.+)@\s*([-+]?[0-9]{1,30})\s*,\s*([-+]?[0-9]{1,30})\s*(?::(.*))?")
STANDARD_OUTPUT = Path("-")

# The flags that each of the three calls takes, under the same names.
FOR_START = ("pattern", "size", "density", "seed", "rule", "boundary", "live", "place")
FOR_SIMULATION = ("backend", "boundary", "threads", "memory", "lists")
FOR_RECORD = (
    "generations", "until", "outputs", "population", "checkpoint", "every", "watch", "view", "fps",
)  # fmt: skip


def _parse_placement(text: str) -> tuple[str, tuple[int, int], str | None]:
    if not (match := PLACEMENT.fullmatch(text)):
        raise LifeError(
            f"cannot read --place {short_repr(text)}; write it like glider@10,5 or glider@10,5:rot90"
        )
    return match[1], (int(match[2]), int(match[3])), match[4]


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
    type=common.parse_size,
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
    "place",
    type=_parse_placement,
    multiple=True,
    metavar="PATTERN@X,Y[:TURN]",
    help="Add a pattern, with its top left corner at X,Y. TURN is rot90, rot180, rot270, flip-x, "
    "flip-y, flip-diagonal or flip-antidiagonal. Repeat it for several.",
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
@common.threads_option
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
@common.outputs_option(
    "Save the last grid (.rle[.gz], .mc[.gz], .cells, .txt, .npy, .png) or the run (.gif). "
    "- prints the last grid as RLE.",
)
@click.option(
    "--population",
    type=FILE,
    **common.ONLY_ONCE,
    metavar="FILE",
    help="Save population against generation, as a table (.csv) or a chart (.png, .svg).",
)
@click.option(
    "--checkpoint",
    type=FILE,
    **common.ONLY_ONCE,
    metavar="FILE",
    help="Save to this .rle or .mc now and then; `life run FILE` continues from it.",
)
@common.lists_option
@common.json_option
def command(**given: Any) -> int:
    """Play a pattern, or a random soup.

    PATTERN is a file, - for standard input, a name from `life patterns`, an apgcode or soup:NAME.
    """
    options = Options(**given)
    options.prints_rle = STANDARD_OUTPUT in options.outputs
    options.outputs = [path for path in options.outputs if path != STANDARD_OUTPUT]
    _refuse_clashes(options)
    takes_the_screen = options.watch and sys.stdout.isatty()
    with nullcontext(sys.stdout) if takes_the_screen else streams.private_stdout() as output:
        for name in (options.pattern, *(name for name, _, _ in options.place)):
            common.ask_for_paste(name)
        start = make_start(**_some(options, FOR_START))
        simulation = Simulation(start, **_some(options, FOR_SIMULATION))
        if options.pattern is None:
            _refuse_a_pattern_taken_for_an_output(options, current_snapshot(start))
        if takes_the_screen:
            streams.listen_to_keyboard()
        failures = ""
        try:
            recording = _record(simulation, options, output)
        except (RecordingFailed, RecordingInterrupted) as error:  # a failure has been told already
            recording, failures = error.recording, str(error)
        with CtrlC():  # one press can arrive twice
            is_shown = _show(Summary(start, simulation, recording), options, output, failures)
    if failures or not is_shown:
        return common.BAD_INPUT
    return interrupts.exit_status() if interrupts.was_received() else 0


def _some(options: Options, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(options, name) for name in names}


def _record(simulation: Simulation, options: Options, output: TextIO) -> Recording:
    with ProgressBar(wanted=not (options.watch or options.every)) as bar:
        return simulation.record(
            **_some(options, FOR_RECORD),
            file=sys.stderr if options.as_json else output,
            progress=lambda done, total: bar.show(
                f"Generation {simulation.generation:,}", done, total
            ),
        )


def _show(summary: Summary, options: Options, output: TextIO, failures: str) -> bool:
    """Returns False if standard output failed. A reader that has left is no failure by itself."""
    try:
        if options.as_json:
            common.print_json(summary.as_json(), output)
        elif options.prints_rle:
            _print_rle(current_snapshot(summary.simulation), output)
            print(summary.last_line(), file=sys.stderr)
        else:
            if not (options.every or (options.watch and not output.isatty())):
                output.writelines(summary.grid_if_small(options.view))
            print(summary.last_line(), file=output)
        output.flush()
    except OSError as error:
        discard_output(output)
        if failures or not streams.is_closed_pipe(error):
            if (problem := f"cannot write standard output: {error.strerror}") not in failures:
                note(problem)
            note(summary.last_line())
            return False
    summary.warn_if_clipped()
    return True


def _print_rle(last: Snapshot, output: TextIO) -> None:
    WRITERS[".rle"](last, output.buffer)
    output.flush()
    if loss := what_is_lost(".rle", last):
        note(loss)


def _refuse_clashes(options: Options) -> None:
    if options.pattern is None and not options.place and options.live is not None:
        raise LifeError("--live says how to read a file; name one")
    if options.prints_rle and (options.as_json or options.every is not None or options.watch):
        raise LifeError(
            "-o - prints only RLE on standard output; "
            "leave out --json, --every and --watch, or give -o a file name"
        )
    if options.watch and (options.as_json or options.every):
        raise LifeError("--watch takes over the terminal; leave out --json and --every")


def _refuse_a_pattern_taken_for_an_output(options: Options, start: Snapshot) -> None:
    """Let a run with no PATTERN replace only an earlier output of such a run.

    In `life run -o mine.rle`, the name after -o may have been forgotten.
    """
    asks_for_a_start = options.place or (options.size, options.density, options.seed) != (None,) * 3
    for path in [*options.outputs, *filter(None, [options.checkpoint])]:
        if path.name.lower().endswith(tuple(WRITERS)) and read_head(path):
            check_can_save(path, start)  # its refusals are more specific
            if not (asks_for_a_start and is_earlier_output(path, start)):
                raise CannotWrite(
                    f"cannot write {path}: no pattern is named, so a new start would replace it; "
                    "to run it, put it before the flags, or else delete it first"
                )
