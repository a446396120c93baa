"""Population against generation, as a table or a chart. A continued run continues either."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, dropwhile, islice
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ..._system.errors import CannotWrite, short_repr
from ..._system.files import FileKind, NewFile, by_extension, replacing
from ..run import Run
from ..state import State
from .observers import Observer

Sample = tuple[int, int]

CHART_POINTS = 2000
HEADING = b"generation,population\n"
# As a spreadsheet may have saved them again.
ANY_HEADING = rb'"?generation"?[,;]"?population"?\r?\n'
ANY_ROW = re.compile(rb'\s*"?([0-9]{1,99})"?\s*[,;]\s*"?([0-9]{1,99})"?[,;\s]*')

TABLE = FileKind("a table of populations", rb"\A(\xef\xbb\xbf)?" + ANY_HEADING)
CHART = FileKind("a chart of populations", HEADING)
KINDS = {".csv": TABLE, ".png": CHART, ".svg": CHART}


class PopulationTable(Observer):
    """Writes the population of every generation as CSV."""

    gap = 1

    def __init__(self, new: NewFile, earlier: Iterable[Sample]) -> None:
        self._new, self._last_written = new, -1
        new.file.write(HEADING)
        new.file.writelines(map(_row, earlier))

    def look(self, run: Run) -> int:
        if run.state.generation > self._last_written:
            self._new.file.write(_row(_sample_of(run.state)))
            self._last_written = run.state.generation
        return run.state.generation + 1

    def save_so_far(self, run: Run) -> None:
        self.look(run)
        self._new.keep_a_copy()


class PopulationChart(Observer):
    """Its samples are kept as the image's description, for a later run to go on from."""

    def __init__(self, generations: int, path: Path, earlier: Iterable[Sample]) -> None:
        self.gap = self._max_stride = _stride(-(-generations // CHART_POINTS))
        self._path, self._samples = path, dict(earlier)

    def look(self, run: Run) -> int:
        """The samples are dense at first, in case the run ends early."""
        generation = run.state.generation
        self._samples[generation] = run.state.colony.population()
        stride = _stride(4 * (generation - run.first_generation) // CHART_POINTS)
        return generation + min(self._max_stride, stride)

    def save_so_far(self, run: Run) -> None:
        self.look(run)
        colony, samples = run.state.colony, list(self._samples.items())
        title = f"{colony.rule} on the plane"
        if colony.boundary != "plane":
            grid = run.state.grid()
            title = f"{colony.rule} on {grid.width}×{grid.height}, {colony.boundary} boundary"
        table = b"".join([HEADING, *map(_row, samples)]).decode()
        with replacing(self._path) as file:
            _write_chart(samples, title, table, file, self._path.name[-3:].lower())

    def finish(self, run: Run) -> None:
        self.save_so_far(run)


def samples_before(start: State, path: Path) -> Iterator[Sample]:
    """Those that an earlier run wrote on its way to this start. Any later ones are played again."""
    has_earlier, reaches_start, first = False, False, _sample_of(start)
    for sample in _samples_in(path) if start.generation and path.exists() else ():
        if sample[0] < start.generation:
            has_earlier = True
            yield sample
        reaches_start |= sample == first
    if has_earlier and not reaches_start:
        raise CannotWrite(
            f"cannot write {path}: its series does not lead to this start, which has "
            f"{start.colony.population()} cells at generation {start.generation}; "
            "choose another name, or delete it first"
        )


def _samples_in(path: Path) -> Iterator[Sample]:
    with path.open("rb") as file:
        lines = dropwhile(lambda line: not re.search(ANY_HEADING, line[1]), enumerate(file, 1))
        for number, line in islice(lines, 1, None):
            if row := ANY_ROW.fullmatch(line):
                yield int(row[1]), int(row[2])
            elif by_extension(path, KINDS) is CHART or not line.endswith(b"\n"):
                return  # the picture follows, or a run was killed as it wrote this row
            elif line.strip(b',;" \t\r\n'):
                raise CannotWrite(
                    f"cannot continue {path}: line {number} is not just a generation and a "
                    f"population, but {short_repr(line.decode(errors='replace').strip())}; "
                    "correct the line, or choose another name"
                )


def _stride(least: int) -> int:
    """Return a stride that is no multiple of 2 or 3, which would hide the commonest oscillators."""
    return next(stride for stride in count(least) if stride % 2 and stride % 3)


def _sample_of(state: State) -> Sample:
    return state.generation, state.colony.population()


def _row(sample: Sample) -> bytes:
    return b"%d,%d\n" % sample


def _write_chart(
    samples: Sequence[Sample], title: str, description: str, file: BinaryIO, kind: str
) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(7, 3.8), dpi=130, layout="constrained")
    axes = figure.subplots()
    marker = "." if len(samples) < 50 else ""
    generations, populations = np.array(samples, float).T  # they may be beyond 64 bits
    axes.plot(generations, populations, color="#0072b2", linewidth=1.2, marker=marker)
    axes.set(xlabel="generation", ylabel="live cells", title=title, ylim=(0, None))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        axis.set_major_formatter("{x:,.0f}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    figure.savefig(file, format=kind, metadata={"Description": description})
