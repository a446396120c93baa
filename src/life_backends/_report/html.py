"""A report as one HTML file that needs nothing else."""

import io
import math
import warnings
from itertools import cycle
from typing import NamedTuple

from .._benchmark.results import WorkloadInfo
from .._benchmark.workloads import FRESH
from .._system.errors import LifeError
from . import figures
from .report import Report, Section

# Okabe and Ito's colours. Each line also has a marker of its own, so none relies on colour.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#000000")
MARKERS = "osD^vPX*"
LINE_STYLES = ("-", "--", ":", "-.")
LONGEST_LABEL = 24


class HeatCell(NamedTuple):
    """One cell of the table of speed-ups."""

    text: str
    colour: str = "transparent"


def page(report: Report) -> str:
    chart = _throughput_chart(report)
    return render(
        "page.html.jinja",
        title="Game of Life benchmark",
        report=report,
        chart=chart,
        heat=_heat,
        method=report.method(),
    )


def render(template: str, **values: object) -> str:
    import jinja2

    loader = jinja2.PackageLoader(__package__, "templates")
    templates = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    return templates.get_template(template).render(values)


def chart(report: Report) -> str:
    if svg := _throughput_chart(report):
        return svg
    raise LifeError("the chart shows fresh soup, and these results have none")


def _heat(section: Section, backend: str, workload: WorkloadInfo) -> HeatCell:
    """Blue is faster and orange slower, and both stay pale enough for black text."""
    result = section.results.find(backend, workload)
    ratio = result and section.speed_up(result)
    if not (result and ratio):
        return HeatCell(result.status if result and not result.timing else "–")
    if ratio.is_tie:
        return HeatCell("1×" if backend == section.baseline else "tie")
    strength = 0.12 + 0.55 * min(abs(math.log10(ratio.value)) / 3, 1)
    colour = "0, 114, 178" if ratio.value > 1 else "230, 159, 0"
    text = f"{ratio.value:,.0f}×" if ratio.value >= 10 else f"{ratio.value:.2g}×"
    return HeatCell(text, f"rgba({colour}, {strength:.2f})")


def _throughput_chart(report: Report) -> str | None:
    import matplotlib
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5.2, 4.4), layout="constrained")
    axes = figure.subplots()
    lines, labels, sides = [], [], set[float]()
    for number, (section, style) in enumerate(zip(report.sections, cycle(LINE_STYLES)), 1):
        for backend, colour, marker in zip(report.backends, cycle(COLOURS), cycle(MARKERS)):
            points = sorted(
                (math.sqrt(result.workload.width * result.workload.height), result.rate)
                for result in section.results.results
                if result.backend == backend and result.timing and result.workload.kind == FRESH
            )
            if points:
                xs, ys = zip(*points, strict=True)
                lines += axes.plot(xs, ys, color=colour, marker=marker, linestyle=style)
                name = backend if len(backend) <= LONGEST_LABEL else "…" + backend[-LONGEST_LABEL:]
                # The blank keeps a name that starts with _ in the legend.
                labels.append(f" {name} [{number}]" if len(report.sections) > 1 else f" {name}")
                sides.update(xs)
    if not lines:
        return None
    axes.set(
        xscale="log",
        yscale="log",
        xlabel="grid size (cells a side)",
        ylabel="cell updates a second",
    )
    axes.set_xticks(sorted(sides), [f"{side:,.0f}" for side in sorted(sides)])
    low, high = axes.get_ylim()
    axes.set_ylim(10 ** math.floor(math.log10(low)), 10 ** math.ceil(math.log10(high)))
    axes.yaxis.set_major_formatter(lambda value, _: figures.rate(value))
    axes.minorticks_off()
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    columns = 4 if max(map(len, labels)) < 10 else 2
    legend = figure.legend(lines, labels, loc="outside lower center", ncols=columns, frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)
    output = io.StringIO()
    # Names are left as text, for the browser's fonts. A fixed salt makes the file reproducible.
    with (
        matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "life"}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph")
        figure.savefig(
            output, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
        )
    return "<svg" + output.getvalue().partition("<svg")[2]
