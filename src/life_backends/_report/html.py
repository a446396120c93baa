"""A report as one HTML file that needs nothing else."""

import math

from .._benchmark.reports import charts, scaling, tables
from .._benchmark.reports.advice import advice
from .._benchmark.reports.figures import Ratio
from .._benchmark.reports.leaderboard import leaderboard
from .._system.errors import LifeError, escape_controls
from .contents import Contents
from .text import TITLE


def page(report: Contents) -> str:
    return render(
        "page.html.jinja",
        title=TITLE,
        report=report,
        advice=advice,
        leaderboard=leaderboard,
        times=charts.times(report),
        throughput=charts.throughput(report),
        scaling=scaling,
        speed_ups=charts.speed_ups,
        tint=_tint,
        tables=tables,
    )


def render(template: str, **values: object) -> str:
    import jinja2

    loader = jinja2.PackageLoader(__package__, "templates")
    templates = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters["printable"] = escape_controls
    return templates.get_template(template).render(values)


def chart(report: Contents) -> str:
    scalings = (svg for section in report.sections for svg in charts.speed_ups(section))
    if svg := next(scalings, None) or charts.throughput(report):
        return svg
    raise LifeError(
        "the chart shows fresh soup under B3/S23 with dead edges, and these results have none"
    )


def _tint(ratio: Ratio | None) -> str:
    """Blue is faster and orange slower, and both stay pale enough for black text."""
    if not ratio or ratio.is_tie:
        return "transparent"
    strength = 0.12 + 0.55 * min(abs(math.log10(ratio.value)) / 3, 1)
    colour = "0, 114, 178" if ratio.value > 1 else "230, 159, 0"
    return f"rgba({colour}, {strength:.2f})"
