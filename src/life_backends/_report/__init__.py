"""Reports. Each is a function of results files alone; a new kind is one line in EXPORTERS."""

from collections.abc import Callable

from . import html, spreadsheet, text
from .report import Report

EXPORTERS: dict[str, Callable[[Report], str]] = {
    ".html": html.page,
    ".md": text.markdown,
    ".csv": spreadsheet.rows,
    ".svg": html.chart,
}
