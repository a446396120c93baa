"""The charts of a report, as SVG. Every point has a bar for its spread."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator
from itertools import cycle
from typing import TYPE_CHECKING, Any, NamedTuple

from .._benchmark.results import Result
from .._benchmark.workloads import FRESH
from . import figures
from .contents import Contents
from .leaderboard import in_order

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours. With the markers, they make 70 different looks.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#000000")
MARKERS = "osD^vPX*<>"
LINE_STYLES = ("-", "--", ":", "-.")
WIDTH_INCHES, LEGEND_LINE_INCHES, LEGEND_COLUMNS = 5.2, 0.22, 48


class Series(NamedTuple):
    """The figures of one backend on one machine, and how they are drawn."""

    label: str
    results: list[Result]
    style: dict[str, Any]


def throughput(report: Contents) -> str | None:
    """Cell updates a second on fresh soup, against the size of the grid."""
    everyone = list(_series(report, kind=FRESH))
    if not everyone:
        return None
    axes, handles, sides = _axes(3.8, everyone), [], set[float]()
    for series in everyone:
        results = sorted(series.results, key=_side)
        xs, rates = [_side(result) for result in results], [result.rate for result in results]
        handles.append(axes.errorbar(xs, rates, _bars(rates, results), capsize=2, **series.style))
        sides.update(xs)
    axes.set(xscale="log", yscale="log")
    axes.set(xlabel="grid size (cells a side)", ylabel="cell updates a second")
    axes.set_xticks(ticks := _spaced(sides), [f"{side:,.0f}" for side in ticks])
    axes.set_ylim(_whole_decades(*axes.get_ylim()))
    axes.yaxis.set_major_formatter(lambda value, _: figures.rate(value))
    return _as_svg(axes, handles, everyone)


def times(report: Contents) -> str | None:
    """A row for each workload, with a dot for each backend's time."""
    everyone = list(_series(report))
    timed = {result.workload.name for series in everyone for result in series.results}
    names = (workload.name for s in report.sections for workload in s.results.workloads)
    rows = [name for name in dict.fromkeys(names) if name in timed]
    if not rows:
        return None
    axes, handles = _axes(0.8 + max(0.3, 0.03 * len(everyone)) * len(rows), everyone), []
    for index, series in enumerate(everyone):
        offset = 0.5 * ((index + 0.5) / len(everyone) - 0.5)  # so that ties hide nothing
        seconds = [result.seconds for result in series.results]
        ys = [rows.index(result.workload.name) + offset for result in series.results]
        style: dict[str, Any] = series.style | {"linestyle": "none"}
        handles.append(axes.errorbar(seconds, ys, xerr=_bars(seconds, series.results), **style))
    axes.set(xscale="log", xlabel="time (further left is faster)", ylim=(len(rows) - 0.5, -0.5))
    axes.set_yticks(range(len(rows)), [textwrap.fill(row, 24) for row in rows], parse_math=False)
    axes.set_xlim(_whole_decades(*axes.get_xlim()))
    axes.locator_params("x", numticks=5)
    axes.xaxis.set_major_formatter(lambda value, _: figures.duration(value))
    return _as_svg(axes, handles, everyone)


def _series(report: Contents, kind: str | None = None) -> Iterator[Series]:
    names = dict.fromkeys(name for section in report.sections for name in in_order(section))
    looks = list(zip(names, cycle(COLOURS), cycle(MARKERS)))
    for number, (section, line) in enumerate(zip(report.sections, cycle(LINE_STYLES)), 1):
        timed = [r for r in section.results.results if r.timing and kind in (None, r.workload.kind)]
        for backend, colour, marker in looks:
            if results := [result for result in timed if result.backend == backend]:
                name = section.short_names[backend]
                style = {"color": colour, "marker": marker, "markersize": 5, "linestyle": line}
                style["fillstyle"] = "full" if number == 1 else "none"
                label = f"{name} [{number}]" if len(report.sections) > 1 else name
                yield Series(textwrap.fill(label, LEGEND_COLUMNS), results, style)


def _side(result: Result) -> float:
    return math.sqrt(result.workload.width * result.workload.height)


def _bars(values: list[float], results: list[Result]) -> list[list[float]]:
    """Below and above, equally long on a logarithmic axis."""
    factors = [1 + result.timing.spread for result in results if result.timing]
    pairs = list(zip(values, factors, strict=True))
    return [[v - v / factor for v, factor in pairs], [v * factor - v for v, factor in pairs]]


def _spaced(sides: set[float]) -> list[float]:
    ticks: list[float] = []
    for side in sorted(sides):
        if not ticks or side / ticks[-1] > (max(sides) / min(sides)) ** 0.12:
            ticks.append(side)
    return ticks


def _whole_decades(low: float, high: float) -> tuple[float, float]:
    return 10.0 ** math.floor(math.log10(low)), 10.0 ** math.ceil(math.log10(high))


def _legend_columns(everyone: list[Series]) -> int:
    longest = max(len(series.label) for series in everyone)
    return max(1, min(4, (LEGEND_COLUMNS + 8) // (longest + 6)))


def _axes(inches: float, everyone: list[Series]) -> "Axes":
    from matplotlib.figure import Figure

    lines = sum(len(series.label.splitlines()) for series in everyone) / _legend_columns(everyone)
    height = inches + LEGEND_LINE_INCHES * (math.ceil(lines) + 1)
    return Figure(figsize=(WIDTH_INCHES, height), layout="constrained").subplots()


def _as_svg(axes: "Axes", handles: list[Any], everyone: list[Series]) -> str:
    import matplotlib

    axes.minorticks_off()
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure: Any = axes.figure
    # The blank keeps a name that starts with _ in the legend.
    labels, columns = [f" {series.label}" for series in everyone], _legend_columns(everyone)
    legend = figure.legend(
        handles, labels, loc="outside upper center", ncols=columns, frameon=False
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    # Names are left as text, for the browser's fonts. A fixed salt makes the file reproducible.
    with (
        matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": axes.get_xlabel()}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph")
        metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(output := io.StringIO(), format="svg", metadata=metadata)
    return "<svg" + output.getvalue().partition("<svg")[2]
