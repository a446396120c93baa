"""Render a document as one self-contained HTML page, using the Jinja templates in `templates/`."""

import functools
import re
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, TypeVar

from .._system.files import Exporter, FileKind
from . import charts
from .document import Document, printable_lines

if TYPE_CHECKING:
    import jinja2

T = TypeVar("T")

MIN_PICTURE_SIDE = 8  # in cells, so that a tiny pattern does not fill its whole picture


def render(document: Document) -> str:
    """Return a document as an HTML page that has no scripts and loads no other files."""
    return _templates().get_template("page.html.jinja").render(document=document)


def render_for_notebook(document: Document) -> str:
    """Return a document as an HTML element whose styles do not affect the page around it."""
    return _templates().get_template("notebook.html.jinja").render(document=document)


def exporter(build: Callable[[T], Document], title: str, description: str) -> Exporter[T]:
    """Return an exporter that saves a value as an HTML file.

    Args:
        build: The function that turns the value into a document.
        title: The title of that document. Only an existing file with this title may be replaced.
        description: What error messages call such a file, for example "a report".
    """
    signature = f'<(title|p class="subtitle")>{re.escape(title)}<'.encode()
    return Exporter(lambda value: render(build(value)), FileKind(description, signature))


@functools.cache
def _templates() -> "jinja2.Environment":
    """Import Jinja and set up the templates, which escape every value that they insert."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "templates"),
        autoescape=True,
        finalize=_escape_control_characters,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["class_name"] = lambda value: type(value).__name__
    environment.filters["svg"] = charts.to_inline_svg
    environment.filters["background"] = _background_colour
    environment.filters["view_box"] = _square_view_box
    return environment


def _escape_control_characters(value: object) -> object:
    """Escape the control characters in a plain string. Return HTML or other values unchanged."""
    return printable_lines(value) if type(value) is str else value


def _background_colour(shade: float) -> str:
    """Return a CSS colour for a shade from -1 (orange) to 1 (blue), pale enough for black text."""
    red_green_blue = "0, 114, 178" if shade > 0 else "230, 159, 0"
    return f"rgba({red_green_blue}, {0.12 + 0.55 * abs(shade):.2f})"


def _square_view_box(live_cells: Collection[tuple[int, int]]) -> str:
    """Return an SVG `viewBox` that centres a pattern in a square, with a margin around it."""
    width, height = (max(coordinates) + 1 for coordinates in zip(*live_cells, strict=True))
    side = max(width + 2, height + 2, MIN_PICTURE_SIDE)
    return f"{(width - side) / 2} {(height - side) / 2} {side} {side}"
