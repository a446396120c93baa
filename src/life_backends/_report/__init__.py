"""Reports. Each is a function of results files alone; a new kind is one line in EXPORTERS."""

from .._system.files import Exporter, FileKind
from . import html, spreadsheet, text
from .report import Report

EXPORTERS: dict[str, Exporter[Report]] = {
    ".html": Exporter(html.page, FileKind("a report", f"<title>{text.TITLE}<".encode())),
    ".md": Exporter(text.markdown, FileKind("a report", rf"\A# {text.TITLE}\s".encode())),
    ".csv": Exporter(spreadsheet.rows, FileKind("a report", rb"\Abackend,workload,status,")),
    ".svg": Exporter(html.chart, FileKind("a report's chart", rb'\A<svg .*<g id="figure_1">')),
}
