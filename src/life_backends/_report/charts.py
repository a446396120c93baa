"""Create matplotlib figures and save them as SVG or PNG.

matplotlib is slow to import, so it is imported only when a chart is drawn.
"""

import io
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, TypeVar

from .._system.files import Exporter, FileKind

if TYPE_CHECKING:
    from matplotlib.figure import Figure

T = TypeVar("T")

# Okabe and Ito's palette, whose colours people with colour blindness can tell apart.
BLUE, ORANGE, GREEN = "#0072b2", "#e69f00", "#009e73"
PALETTE = (BLUE, ORANGE, GREEN, "#cc79a7", "#d55e00", "#56b4e9", "#000000")


def new_figure(width: float, height: float, dpi: int | None = None) -> "Figure":
    """Return an empty figure of the given size in inches, which is not tied to any window."""
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), dpi=dpi, layout="constrained")


def to_image(figure: "Figure", file_format: Literal["png", "svg"], description: str) -> bytes:
    """Return a figure as the bytes of an image file, with a description in the file's metadata."""
    output = io.BytesIO()
    figure.savefig(output, format=file_format, metadata={"Description": description})
    return output.getvalue()


def to_inline_svg(figure: "Figure") -> str:
    """Return a figure as an `<svg>` element, which is the same each time for the same figure."""
    import matplotlib

    output = io.StringIO()
    # Labels stay as text, so the browser's fonts supply any characters that matplotlib's lack.
    # The salt replaces a random one, from which matplotlib would derive the elements' ids.
    settings = {"svg.fonttype": "none", "svg.hashsalt": figure.axes[0].get_xlabel()}
    with matplotlib.rc_context(settings), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph")
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(output, format="svg", metadata=no_metadata)
    return "<svg" + output.getvalue().partition("<svg")[2]


def svg_exporter(draw: Callable[[T], "Figure"], description: str) -> Exporter[T]:
    """Return an exporter that draws a value as a chart, and saves the chart as an SVG file.

    Args:
        draw: The function that draws the chart for the value.
        description: What error messages call such a file, for example "a report's chart".
    """
    kind = FileKind(description, rb'\A<svg .*<g id="figure_1">')
    return Exporter(lambda value: to_inline_svg(draw(value)), kind)
