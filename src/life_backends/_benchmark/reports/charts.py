"""The charts of a report, as SVG. Every point has a bar for its spread."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator
from itertools import cycle
from typing import TYPE_CHECKING, Any, NamedTuple

from ..._report.contents import Contents, Section
from ..._system.errors import pluralize
from ..results import Result
from ..workloads import FRESH
from . import figures, scaling
from .leaderboard import in_order

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#000000")
MARKERS = "osD^vPX*<>"
CROWD = {"color": "#9aa3ad", "marker": ".", "markersize": 4, "linewidth": 0.6, "zorder": 1}
MAX_NAMED, MAX_TICKS = 30, 24
LINE_STYLES = ("-", "--", ":", "-.")
WIDTH_INCHES, LEGEND_LINE_INCHES, LEGEND_COLUMNS = 5.2, 0.22, 48


class Series(NamedTuple):
    """The figures of one backend on one machine, and how they are drawn."""

    label: str
    results: list[Result]
    style: dict[str, Any]

    @property
    def is_named(self) -> bool:
        return self.style.get("color") != CROWD["color"]


def speed_ups(section: Section) -> list[str]:
    """For each piece of work, speed-up against threads, with the ideal line."""
    counts, cores = section.results.thread_counts, section.results.cores
    charts = []
    for subjects in scaling.best_first(section).values():
        styles = _styles(list(subjects), in_order(section))
        everyone = [
            Series(_wrapped(section.short_names[name]), [*own.values()], styles[name])
            for name, own in subjects.items()
        ]
        axes = _axes(3.8, everyone)
        for series, own in zip(everyone, subjects.values(), strict=True):
            found = scaling.scalings(own)
            # One that has no figure at the least count begins on the ideal line.
            ys = [s.speed_up.value * s.least_threads / counts[0] for s in found.values()]
            bars = [y * min(s.speed_up.spread, 1) for y, s in zip(ys, found.values(), strict=True)]
            axes.errorbar(
                [*found], ys, bars if series.is_named else None, capsize=2, **series.style
            )
        ideal = Series("ideal", [], {"color": "#000000", "linestyle": "--", "linewidth": 1})
        axes.errorbar(counts, [n / counts[0] for n in counts], **ideal.style)
        label = "threads"
        if cores < counts[-1]:
            axes.axvspan(max(cores, counts[0]), counts[-1], color="#000000", alpha=0.06, lw=0)
            label += f" (shaded: more than the {pluralize(cores, 'core')})"
        axes.set(xlabel=label, ylabel="speed-up", ylim=(0, None))
        axes.set_xticks([n for n in counts if n == counts[0] or n >= counts[-1] / MAX_TICKS])
        charts.append(_as_svg(axes, [*everyone, ideal], [section]))
    return charts


def throughput(report: Contents) -> str | None:
    """Cell updates a second on fresh soup, against the size of the grid."""
    everyone = list(_series(report, kind=FRESH))
    if not everyone:
        return None
    axes = _axes(3.8, everyone)
    for series in everyone:
        results = sorted(series.results, key=_side)
        xs, rates = [_side(result) for result in results], [result.rate for result in results]
        bars = _bars(rates, results) if series.is_named else None
        axes.errorbar(xs, rates, bars, capsize=2, **series.style)
    ticks = _spaced({_side(result) for series in everyone for result in series.results})
    axes.set(xscale="log", yscale="log")
    axes.set(xlabel="grid size (cells a side)", ylabel="cell updates a second")
    axes.set_xticks(ticks, [f"{side:,.0f}" for side in ticks])
    axes.set_ylim(_whole_decades(*axes.get_ylim()))
    axes.yaxis.set_major_formatter(lambda value, _: figures.rate(value))
    return _as_svg(axes, everyone, report.sections)


def times(report: Contents) -> str | None:
    """A row for each workload, with a dot for each backend's time."""
    everyone = list(_series(report))
    timed = {result.workload.name for series in everyone for result in series.results}
    names = (workload.name for s in report.sections for workload in s.results.workloads)
    rows = [name for name in dict.fromkeys(names) if name in timed]
    if not rows:
        return None
    row_inches = max(0.3, 0.03 * min(len(everyone), MAX_NAMED))
    axes = _axes(0.8 + row_inches * len(rows), everyone)
    for index, series in enumerate(everyone):
        offset = 0.5 * ((index + 0.5) / len(everyone) - 0.5)  # so that ties hide nothing
        seconds = [result.seconds for result in series.results]
        ys = [rows.index(result.workload.name) + offset for result in series.results]
        style: dict[str, Any] = series.style | {"linestyle": "none"}
        bars = _bars(seconds, series.results) if series.is_named else None
        axes.errorbar(seconds, ys, xerr=bars, **style)
    axes.set(xscale="log", xlabel="time (further left is faster)", ylim=(len(rows) - 0.5, -0.5))
    axes.set_yticks(range(len(rows)), [textwrap.fill(row, 24) for row in rows], parse_math=False)
    axes.set_xlim(_whole_decades(*axes.get_xlim()))
    axes.locator_params("x", numticks=5)
    axes.xaxis.set_major_formatter(lambda value, _: figures.duration(value))
    return _as_svg(axes, everyone, report.sections)


def _series(report: Contents, kind: str | None = None) -> Iterator[Series]:
    """For one kind of work, only at the most threads."""
    names = [*dict.fromkeys(name for section in report.sections for name in in_order(section))]
    styles = _styles(names, names)
    for number, (section, line) in enumerate(zip(report.sections, cycle(LINE_STYLES)), 1):
        timed = section.results.timed
        if kind:
            most = max(section.results.thread_counts, default=None)
            timed = [r for r in timed if (r.workload.kind, r.workload.threads) == (kind, most)]
        for backend in names:
            if results := [result for result in timed if result.backend == backend]:
                name = section.short_names[backend]
                style = {"linestyle": line, "fillstyle": "full" if number == 1 else "none"}
                label = f"{name} [{number}]" if len(report.sections) > 1 else name
                yield Series(_wrapped(label), results, styles[backend] | style)


def _styles(best_first: list[str], in_usual_order: list[str]) -> dict[str, dict[str, Any]]:
    """A legend could not tell a whole class apart, so all but the first few are grey."""
    named = best_first[: len(COLOURS)] if len(best_first) > MAX_NAMED else in_usual_order
    looks = zip(named, cycle(COLOURS), cycle(MARKERS))
    return dict.fromkeys(best_first, CROWD) | {
        name: {"color": colour, "marker": marker, "markersize": 5} for name, colour, marker in looks
    }


def _wrapped(label: str) -> str:
    return textwrap.fill(label, LEGEND_COLUMNS)


def _legend(everyone: list[Series]) -> dict[int, str]:
    """The labels, by the place of their series. The grey ones share the last."""
    labels = {place: series.label for place, series in enumerate(everyone) if series.is_named}
    crowd = [place for place in range(len(everyone)) if place not in labels]
    return labels | ({crowd[0]: pluralize(len(crowd), "other")} if crowd else {})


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
    longest = max(map(len, _legend(everyone).values()))
    return max(1, min(4, (LEGEND_COLUMNS + 8) // (longest + 6)))


def _axes(inches: float, everyone: list[Series]) -> "Axes":
    from matplotlib.figure import Figure

    labels = _legend(everyone).values()
    lines = sum(len(label.splitlines()) for label in labels) / _legend_columns(everyone)
    height = inches + LEGEND_LINE_INCHES * (math.ceil(lines) + 1)
    return Figure(figsize=(WIDTH_INCHES, height), layout="constrained").subplots()


def _as_svg(axes: "Axes", everyone: list[Series], sections: list[Section]) -> str:
    """Each series has been drawn by one call of `errorbar`, in order."""
    import matplotlib

    if not all(section.results.complete for section in sections):
        axes.set_title("Partial: the run was interrupted", fontsize="medium")
    axes.minorticks_off()
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure: Any = axes.figure
    # The blank keeps a name that starts with _ in the legend.
    labels, columns = _legend(everyone), _legend_columns(everyone)
    legend = figure.legend(
        [axes.containers[place] for place in labels],
        [f" {label}" for label in labels.values()],
        loc="outside upper center",
        ncols=columns,
        frameon=False,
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
