"""A sweep as a table, a spreadsheet or a chart."""

import io
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._report import spreadsheet
from ..._report.contents import Table
from ..._system.files import Exporter, FileKind
from ..._system.messages import advice
from .fates import HEADINGS, REASONS, Sweep

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COLOURS = {"extinct": "#b8bec6", "stable": "#009e73", "cycle": "#0072b2", "limit": "#e69f00"}
LABELS = {"limit": "not ended at the limit"}
MARK = "A sweep of densities, from life-backends"
PARTIAL = "This result is partial: the sweep was interrupted before it had run all its soups."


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
    if unfinished := _unfinished(sweep):
        notes.append(f"{unfinished} To run them for longer, raise {advice('-g', '`generations`')}.")
    if not sweep.complete:
        notes.append(PARTIAL)
    headings = ["density", "soups", *REASONS, "generation", "final density"]
    return Table(sweep.title, headings, rows, tuple(range(len(headings))), tuple(notes))


def _unfinished(sweep: Sweep) -> str:
    """Return a sentence about the soups that reached the limit, or "" if there are none."""
    if not (count := sum(row["limit"] for row in sweep.rows)):
        return ""
    return (
        f"{count:,} of {sweep.played:,} soups had not ended at the limit. They are left out of "
        "the means, which describe only the soups that ended sooner."
    )


def _with_error(row: dict[str, Any], name: str, form: str) -> str:
    if row[name] is None:
        return "-"
    error = row[f"{name}_error"]
    return f"{row[name]:{form}}" + ("" if error is None else f"±{error:{form}}")


def as_csv(sweep: Sweep) -> str:
    """Repeat the settings in every row, so that the file stays a plain table."""
    settings = sweep.settings
    return spreadsheet.csv_of([*HEADINGS, *settings], (row | settings for row in sweep.rows))


def figure(sweep: Sweep) -> "Figure":
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    rows = sweep.rows
    # A missing mean becomes NaN, which leaves a gap in the line.
    columns = {name: np.array([row[name] for row in rows], float) for name in HEADINGS}
    densities, drawn = columns["density"], Figure(figsize=(11, 3.9), dpi=130, layout="constrained")
    count = f"{sweep.soups:,} soups at each density"
    title = f"{sweep.title}: {count}" if sweep.complete else f"{sweep.title}\n{PARTIAL}"
    drawn.suptitle(f"{title}\n{_unfinished(sweep)}".strip(), fontsize="medium")
    ends, *others = drawn.subplots(1, 3, sharex=True)
    below, width = np.zeros(len(densities)), min(np.diff(densities), default=0.05)
    for reason in REASONS:
        share = columns[reason] / columns["soups"]
        ends.bar(
            densities, share, width, below, color=COLOURS[reason], label=LABELS.get(reason, reason)
        )
        below = below + share
    ends.set(title="How they end", ylim=(0, 1))
    ends.yaxis.set_major_formatter(PercentFormatter(1))
    titles = {"generation": "How long they take", "final_density": "What is left"}
    for axes, name in zip(others, titles, strict=True):
        errors = columns[f"{name}_error"]
        axes.errorbar(densities, columns[name], errors, color=COLOURS["cycle"], marker=".")
        is_biased = columns["limit"] > 0
        rings = axes.scatter(
            densities[is_biased],
            columns[name][is_biased],
            s=70,
            facecolors="none",
            edgecolors=COLOURS["limit"],
            label="mean of only the soups that ended",
        )
        axes.set(title=titles[name], ylabel=f"mean {name.replace('_', ' ')}", ylim=(0, None))
        axes.grid(alpha=0.25)
    handles = [*ends.containers, rings] if _unfinished(sweep) else ends.containers
    drawn.legend(handles=handles, loc="outside lower left", ncols=len(handles), frameon=False)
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
        as_csv,
        FileKind("a sweep's table", rb"\A(\xef\xbb\xbf)?density,soups,extinct,"),
    ),
    ".png": Exporter(lambda sweep: chart(sweep, "png"), CHART),
    ".svg": Exporter(lambda sweep: chart(sweep, "svg"), CHART),
}
