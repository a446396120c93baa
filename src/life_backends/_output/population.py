"""Population against generation, as a table or a chart. A continued run continues either."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile, islice
from pathlib import Path
from typing import BinaryIO

import numpy as np

from .._play.run import Run
from .._play.state import State
from .._system.errors import CannotWrite
from .._system.files import FileKind, NewFile, replacing
from .observers import Observer, Sampler

Sample = tuple[int, int]

CHART_POINTS = 2000
HEADING = b"generation,population\n"
# As a spreadsheet may have saved them again.
ANY_HEADING = rb'"?generation"?[,;]"?population"?\r?\n'
ANY_ROW = re.compile(rb'"?([0-9]+)"?[,;]"?([0-9]+)"?\r?\n')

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
        self._new.keep_and_go_on()


class PopulationChart(Sampler):
    """Its samples are kept as the image's description, for a later run to go on from."""

    def __init__(self, generations: int, path: Path, earlier: Iterable[Sample]) -> None:
        super().__init__(generations, CHART_POINTS)
        self._path, self._samples = path, dict(earlier)

    def look(self, run: Run) -> int:
        self._samples[run.state.generation] = run.state.colony.population()
        return self._next_sample(run)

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
    has_earlier = False
    for sample in _samples_in(path) if start.generation and path.exists() else ():
        if sample[0] >= start.generation:
            if not has_earlier or sample == _sample_of(start):
                return
            break
        has_earlier = True
        yield sample
    if has_earlier:
        raise CannotWrite(
            f"cannot write {path}: its series does not lead to this start, which has "
            f"{start.colony.population()} cells at generation {start.generation}; "
            "choose another name, or delete it first"
        )


def _samples_in(path: Path) -> Iterator[Sample]:
    with path.open("rb") as file:
        from_heading = dropwhile(lambda line: not re.search(ANY_HEADING, line), file)
        for line in filter(bytes.strip, islice(from_heading, 1, None)):
            if not (row := ANY_ROW.match(line.rstrip() + b"\n")):
                return
            yield int(row[1]), int(row[2])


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
