"""A sweep as a table, a spreadsheet or a chart."""

import io
from typing import TYPE_CHECKING, Any

import numpy as np

from .._sweep.fates import HEADINGS, REASONS, Sweep
from .._system.files import Exporter, FileKind
from . import spreadsheet
from .contents import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COLOURS = {"extinct": "#b8bec6", "stable": "#009e73", "cycle": "#0072b2", "limit": "#e69f00"}
MARK = "A sweep of densities, from life-backends"


def table(sweep: Sweep) -> Table:
    rows = [
        [
            f"{row['density']:g}",
            *(f"{row[name]:,}" for name in ("soups", *REASONS)),
            _with_error(row, "generation", ",.1f"),
            _with_error(row, "final_density", ".4f"),
        ]
        for row in sweep.rows
    ]
    notes = ["The last two are means, with their standard errors."]
    if any(row["limit"] for row in sweep.rows):
        notes[0] += " A soup that reached the limit counts as it was then; -g plays for longer."
    if not sweep.complete:
        notes.append("It was interrupted, so it has fewer soups than were asked for.")
    headings = ["density", "soups", *REASONS, "generation", "final density"]
    title = f"{sweep.title}, from seed {sweep.seed}"
    return Table(title, headings, rows, tuple(range(len(headings))), tuple(notes))


def _with_error(row: dict[str, Any], name: str, form: str) -> str:
    error = row[f"{name}_error"]
    return f"{row[name]:{form}}" + ("" if error is None else f"±{error:{form}}")


def figure(sweep: Sweep) -> "Figure":
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    columns = {name: np.array([row[name] or 0 for row in sweep.rows]) for name in HEADINGS}
    densities, drawn = columns["density"], Figure(figsize=(11, 3.9), dpi=130, layout="constrained")
    drawn.suptitle(f"{sweep.title}: {min(columns['soups'], default=0):,} soups at each density")
    ends, *others = drawn.subplots(1, 3, sharex=True)
    below, width = np.zeros(len(densities)), min(np.diff(densities), default=0.05)
    for reason in REASONS:
        share = columns[reason] / columns["soups"]
        ends.bar(densities, share, width, below, color=COLOURS[reason], label=reason)
        below = below + share
    ends.set(title="How they end", ylim=(0, 1))
    ends.yaxis.set_major_formatter(PercentFormatter(1))
    drawn.legend(loc="outside lower left", ncols=len(REASONS), frameon=False)
    titles = {"generation": "How long they take", "final_density": "What is left"}
    for axes, name in zip(others, titles, strict=True):
        errors = columns[f"{name}_error"]
        axes.errorbar(densities, columns[name], errors, color=COLOURS["cycle"], marker=".")
        axes.set(title=titles[name], ylabel=f"mean {name.replace('_', ' ')}", ylim=(0, None))
        axes.grid(alpha=0.25)
    for axes in drawn.axes:
        axes.set(xlabel="starting density")
        axes.spines[["top", "right"]].set_visible(False)
    return drawn


def chart(sweep: Sweep, kind: str) -> bytes:
    figure(sweep).savefig(output := io.BytesIO(), format=kind, metadata={"Description": MARK})
    return output.getvalue()


CHART = FileKind("a sweep's chart", MARK.encode())
EXPORTERS: dict[str, Exporter[Sweep]] = {
    ".csv": Exporter(
        lambda sweep: spreadsheet.csv_of(HEADINGS, sweep.rows),
        FileKind("a sweep's table", rb"\A(\xef\xbb\xbf)?density,soups,extinct,"),
    ),
    ".png": Exporter(lambda sweep: chart(sweep, "png"), CHART),
    ".svg": Exporter(lambda sweep: chart(sweep, "svg"), CHART),
}
