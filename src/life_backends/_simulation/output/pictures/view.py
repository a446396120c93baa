"""Which rectangle of the cells a picture shows, and how fast pictures follow each other."""

import re
from typing import Literal

from ...._core.grid import Box, Grid, Size, size_of
from ...._core.snapshot import Snapshot, window, wrapped_live_box
from ...._system.errors import LifeError, checked_float, short_repr
from .action import box_of_action

View = Literal["grid", "action", "live", "follow"] | Box
NAMED_VIEWS: tuple[View, ...] = ("grid", "action", "live", "follow")
RECTANGLE = re.compile(r"([-+]?[0-9]{1,30}),([-+]?[0-9]{1,30}),([0-9]{1,30})(?:[x×]([0-9]{1,30}))?")
ORIGIN = Box(0, 0, 1, 1)
MAX_OVERHANG = 4096  # cells past a grid's edge
PAGE = 64  # cells
# The most cells among which ships that escape are told apart.
IN_A_FRAME, IN_A_STILL = 1 << 16, 1 << 20
SLOWEST, FASTEST = 0.01, 1000  # frames a second


def choose_view(text: str | None, start: Snapshot) -> View:
    whole = edges_of(start)
    if text is None:
        return "grid" if whole else "action"
    view = _parse(text)
    if not (whole and isinstance(view, Box)):
        return view
    if not (view.overlap(whole) and whole.grown(MAX_OVERHANG).holds(view)):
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
            return size.at(int(match[1]), int(match[2]))
    raise LifeError(
        f"cannot read the view {short_repr(text)}; "
        "write grid, action, live, follow, or a rectangle as text, such as 0,0,80x24"
    )


def checked_fps(fps: object) -> float | None:
    return None if fps is None else checked_float(fps, "frames a second", SLOWEST, FASTEST)


def describe(box: Box) -> str:
    return f"{box.left},{box.top},{box.size}"


def in_view(snapshot: Snapshot, view: View, most_cells: int = IN_A_STILL) -> Grid:
    """What a picture of this generation alone shows."""
    if isinstance(view, Box):
        return window(snapshot, view)
    focus = None if view == "grid" else focus_of(snapshot, view, most_cells)
    return window(snapshot, focus) if focus else snapshot.grid


def focus_of(snapshot: Snapshot, view: View, most_cells: int = IN_A_FRAME) -> Box | None:
    """The cells that must be in view. One that follows them goes on past the edge of a torus."""
    if view == "action" and snapshot.game.boundary == "plane":
        return box_of_action(snapshot.quadtree(), snapshot.game.rule, most_cells)
    if view == "follow" and snapshot.game.boundary == "torus":
        return wrapped_live_box(snapshot)
    return snapshot.live_box()


class Framing:
    """A frame of one size that fits the focus of every generation it is told of."""

    def __init__(self, view: View, start: Snapshot) -> None:
        self._view, self._edges = view, edges_of(start)
        self._all: Box | None = None
        """It holds each focus where that lies."""
        self._largest: Box | None = None
        """It holds each focus if they all have one centre."""

    def include(self, focus: Box | None, margin: int = 1) -> None:
        """The frame changes only if the cells leave it, or have no dead cell around them."""
        if focus:
            self._all = _widened(self._all, focus, margin)
            self._largest = _widened(self._largest, ORIGIN.resized(focus.size), margin)

    def box_for(self, focus: Box | None) -> Box:
        edges = self._edges
        if not (self._all and self._largest):
            return edges or ORIGIN
        if self._view not in ("live", "action"):
            size = self._largest.size.capped(edges.size) if edges else self._largest.size
            return (focus or ORIGIN).resized(size)
        if edges or self._view == "live":
            return (edges and self._all.overlap(edges)) or self._all
        whole, focus, (width, height) = self._all, focus or self._all, self._largest.size
        left, right = _page(whole.left, whole.right, focus.left, width)
        top, bottom = _page(whole.top, whole.bottom, focus.top, height)
        return Box(left, top, right, bottom)


def _widened(frame: Box | None, focus: Box, margin: int) -> Box:
    return frame if frame and frame.holds(focus.grown(1)) else focus.grown(margin).joined(frame)


def _page(start: int, end: int, focus: int, longest: int) -> tuple[int, int]:
    """Along one axis. What travels far would be a speck, so it crosses one page after another."""
    page = max(PAGE, longest)
    if end - start <= 2 * page + longest:
        return start, end
    first = start + (focus - 1 - start) // page * page
    return first, first + page + longest
