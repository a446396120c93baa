"""Which rectangle of the cells a picture shows, and how fast pictures follow each other."""

import re
from numbers import Real
from typing import Any, Literal

import numpy as np
import numpy.typing as npt

from .._spec.grid import Box, Grid, Size, live_box, size_of, unpack
from .._spec.plane import PlaneGrid
from .._spec.snapshot import Snapshot
from .._spec.window import window
from .._system.errors import LifeError, quoted

View = Literal["grid", "live", "follow"] | Box
NAMED_VIEWS: tuple[View, ...] = ("grid", "live", "follow")
RECTANGLE = re.compile(r"([-+]?[0-9]{1,30}),([-+]?[0-9]{1,30}),([0-9]{1,30})(?:[x×]([0-9]{1,30}))?")
ORIGIN = Box(0, 0, 1, 1)
MOST_OVERHANG = 4096  # cells past a grid's edge
SLOWEST, FASTEST = 0.01, 1000  # frames a second


def choose_view(text: str | None, start: Snapshot) -> View:
    whole = edges_of(start)
    if text is None:
        return "grid" if whole else "live"
    view = _parse(text)
    if not (whole and isinstance(view, Box)):
        return view
    if not (view.overlap(whole) and whole.grown(MOST_OVERHANG).holds(view)):
        raise LifeError(
            f"the view {describe(view)} lies outside the {whole.size} grid, "
            "whose top left cell is 0,0"
        )
    return view


def edges_of(start: Snapshot) -> Box | None:
    return None if start.game.boundary == "plane" else Box(0, 0, *size_of(start.grid))


def _parse(text: object) -> View:
    plain = re.sub(r"\s*([,x×])\s*", r"\1", str(text)[:999].strip().lower())
    for view in NAMED_VIEWS:
        if plain == view:
            return view
    if match := RECTANGLE.fullmatch(plain):
        size = Size(int(match[3]), int(match[4] or match[3]))
        if min(size):
            return Box(0, 0, *size).moved(int(match[1]), int(match[2]))
    raise LifeError(
        f"cannot read the view {quoted(text)}; "
        "write grid, live, follow, or a rectangle as text, such as 0,0,80x24"
    )


def checked_fps(fps: object) -> float | None:
    if fps is None:
        return None
    if isinstance(fps, Real) and not isinstance(fps, bool) and SLOWEST <= float(fps) <= FASTEST:
        return float(fps)
    raise LifeError(f"frames a second must be from {SLOWEST} to {FASTEST}, not {quoted(fps)}")


def describe(box: Box) -> str:
    return f"{box.left},{box.top},{box.size}"


def in_view(snapshot: Snapshot, view: View) -> Grid:
    """What a picture of this generation alone shows."""
    if isinstance(view, Box):
        return window(snapshot, view)
    if view == "grid" or isinstance(snapshot.grid, PlaneGrid):
        return snapshot.grid
    live = live_cells_box(snapshot, view)
    return window(snapshot, live) if live else snapshot.grid


def live_cells_box(snapshot: Snapshot, view: View) -> Box | None:
    """To follow a pattern across the edge of a torus, its box goes on past that edge."""
    grid = snapshot.grid
    if isinstance(grid, PlaneGrid):
        return grid.tree.box
    if view != "follow" or snapshot.game.boundary != "torus":
        return live_box(grid)
    in_rows, in_columns = zip(
        *((band.max(axis=1), np.bitwise_or.reduce(band)) for _, band in grid.bands()), strict=True
    )
    rows = np.concatenate(in_rows)
    if not rows.any():
        return None
    columns = unpack(np.bitwise_or.reduce(in_columns)[np.newaxis], grid.width)[0]
    (left, right), (top, bottom) = _shortest_arc(columns), _shortest_arc(rows)
    return Box(left, top, right, bottom)


def _shortest_arc(ring: npt.NDArray[Any]) -> tuple[int, int]:
    """The start and end of the part of a ring that leaves out its widest gap."""
    used = np.flatnonzero(ring)
    gaps = np.diff(used, prepend=used[-1] - len(ring))
    start = int(used[gaps.argmax()])
    return start, start + len(ring) - int(gaps.max()) + 1


class Framing:
    """For `live` and `follow`: a frame of one size that fits every generation it is told of."""

    def __init__(self, view: View, start: Snapshot) -> None:
        self._follows = view != "live"
        self._edges = edges_of(start)
        self._box: Box | None = None

    def include(self, live: Box | None, margin: int = 1) -> None:
        """The frame changes only if the cells leave it, or have no dead cell around them."""
        if live and self._follows:
            live = ORIGIN.resized(live.size)
        if live and not (self._box and self._box.holds(live.grown(1))):
            self._box = live.grown(margin).joined(self._box)

    def box_for(self, live: Box | None) -> Box:
        box, edges = self._box or self._edges or ORIGIN, self._edges
        if self._follows:
            return (live or ORIGIN).resized(box.size.capped((edges or box).size))
        return (edges and box.overlap(edges)) or box
