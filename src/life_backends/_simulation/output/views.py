"""Chooses which rectangle of cells a picture shows, for `life run --view`.

The focus of a generation is the rectangle that must be visible. A still picture shows just that.
An animation uses a `Framing` to fit the focus of every generation into frames of one size.
"""

import re
from functools import lru_cache
from itertools import pairwise
from math import factorial
from typing import Literal

import numpy as np

from ..._core.game import Rule
from ..._core.grid import Box, Grid, Size, size_of
from ..._core.quadtree import MAX_EXTENT, Integers, Quadtree, live_points
from ..._core.snapshot import Snapshot, window, wrapped_live_box
from ..._system.errors import LifeError, checked_float, short_repr
from ..objects import recognise_shape

View = Literal["grid", "action", "live", "follow"] | Box
"""Which cells a picture shows.

"grid" is the whole grid, "live" is all live cells, "action" is all live cells except escaping
spaceships, "follow" stays centred on the live cells, and a `Box` is a fixed rectangle.
"""

NAMED_VIEWS: tuple[View, ...] = ("grid", "action", "live", "follow")
RECTANGLE = re.compile(r"([-+]?[0-9]{1,30}),([-+]?[0-9]{1,30}),([0-9]{1,30})(?:[x×]([0-9]{1,30}))?")
ORIGIN = Box(0, 0, 1, 1)
MAX_OVERHANG = 4096  # cells that a rectangle may extend past a grid's edge
MIN_PAGE = 64  # cells that a frame jumps by, to keep up with a travelling pattern
MIN_FPS, MAX_FPS = 0.01, 1000

# The "action" view looks for escaping spaceships only in patterns within these limits.
MAX_SIDE_SHOWN_WHOLE = 64
MAX_CELLS_IN_ANIMATION, MAX_CELLS_IN_STILL = 1 << 16, 1 << 20
MAX_SHIP_SIDE, MAX_SHIP_PERIOD = 16, 12  # a larger or slower ship is interesting, and stays in view
MIN_ESCAPE_DISTANCE = 24  # or a quarter of the size of the remaining pattern, if that is more
MAX_CUTS = 8  # passes that split the cells into clusters, alternately by columns and by rows


def choose_view(text: str | None, start: Snapshot) -> View:
    """Parse the --view option, which says which cells the pictures of a run show.

    `text` is "grid", "action", "live", "follow" or a rectangle such as "0,0,80x24". None gives
    "grid", or "action" if `start`, the run's first generation, is on the plane.

    Raises:
        LifeError: The text is not a view, or is a rectangle that lies outside the grid.
    """
    bounds = grid_bounds(start)
    if text is None:
        return "grid" if bounds else "action"
    view = _parse_view(text)
    if not (bounds and isinstance(view, Box)):
        return view
    if not (view.overlap(bounds) and bounds.grown(MAX_OVERHANG).contains(view)):
        raise LifeError(
            f"the view {format_rectangle(view)} lies outside the {bounds.size} grid, "
            "whose top left cell is 0,0"
        )
    return view


def _parse_view(text: object) -> View:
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


def format_rectangle(box: Box) -> str:
    """Write a rectangle as --view accepts it, such as "0,0,80x24"."""
    return f"{box.left},{box.top},{box.size}"


def checked_fps(fps: object) -> float | None:
    """Return a frame rate as a float, or None for the default. Raise LifeError if it is invalid."""
    return None if fps is None else checked_float(fps, "frames a second", MIN_FPS, MAX_FPS)


def grid_bounds(snapshot: Snapshot) -> Box | None:
    """Return the rectangle of a snapshot's whole grid, or None on the infinite plane."""
    return None if snapshot.game.boundary == "plane" else Box(0, 0, *size_of(snapshot.grid))


def cells_in_view(snapshot: Snapshot, view: View, max_cells: int = MAX_CELLS_IN_STILL) -> Grid:
    """Return the part of a generation that a single picture shows, as selected by `view`.

    The view "action" normally leaves out escaping spaceships. It keeps them if there are more than
    `max_cells` live cells, because finding them would be too slow.
    """
    if isinstance(view, Box):
        return window(snapshot, view)
    focus = None if view == "grid" else focus_of(snapshot, view, max_cells)
    return window(snapshot, focus) if focus else snapshot.grid


def focus_of(snapshot: Snapshot, view: View, max_cells: int = MAX_CELLS_IN_ANIMATION) -> Box | None:
    """Return the rectangle of cells that a picture must include, or None if no cell is live.

    This is the bounding box of the live cells, with two exceptions. For the view "follow" on a
    torus, it may wrap past an edge. For the view "action" on the plane, it leaves out escaping
    spaceships, unless there are more than `max_cells` live cells, which would make that too slow.
    """
    if view == "action" and snapshot.game.boundary == "plane":
        return _box_without_escaped_ships(snapshot.quadtree(), snapshot.game.rule, max_cells)
    if view == "follow" and snapshot.game.boundary == "torus":
        return wrapped_live_box(snapshot)
    return snapshot.live_box()


class Framing:
    """Chooses rectangles of a single size for the frames of an animation.

    First pass each generation's focus (the rectangle that must be visible) to `include`. Then
    `box_for` gives the rectangle to show for each generation.
    """

    def __init__(self, view: View, start: Snapshot) -> None:
        self._view, self._bounds = view, grid_bounds(start)
        self._union: Box | None = None  # holds every focus at its own position
        self._largest: Box | None = None  # holds every focus, if all are centred on the origin

    def include(self, focus: Box | None, margin: int = 1) -> None:
        """Make the animation's frames large enough for `focus`, a rectangle that must be visible.

        If the frames have to grow, they leave `margin` spare cells around it. None is ignored.
        """
        if focus:
            self._union = _widened(self._union, focus, margin)
            self._largest = _widened(self._largest, ORIGIN.resized(focus.size), margin)

    def box_for(self, focus: Box | None) -> Box:
        """Return the rectangle of cells that one frame of the animation shows.

        `focus` is the rectangle that must be visible in that frame, or None if no cell is live.
        """
        bounds = self._bounds
        if not (self._union and self._largest):
            return bounds or ORIGIN
        if self._view not in ("live", "action"):  # the frame is centred on each generation
            size = self._largest.size.capped(bounds.size) if bounds else self._largest.size
            return (focus or ORIGIN).resized(size)
        if bounds or self._view == "live":
            return (bounds and self._union.overlap(bounds)) or self._union
        union, focus, (width, height) = self._union, focus or self._union, self._largest.size
        left, right = _page(union.left, union.right, focus.left, width)
        top, bottom = _page(union.top, union.bottom, focus.top, height)
        return Box(left, top, right, bottom)


def _widened(frame: Box | None, focus: Box, margin: int) -> Box:
    """Return the rectangle `frame`, enlarged if needed to hold `focus` with a cell to spare.

    An enlarged rectangle leaves `margin` cells around `focus`. `frame` is None if there is no
    rectangle yet.
    """
    return frame if frame and frame.contains(focus.grown(1)) else focus.grown(margin).union(frame)


def _page(start: int, end: int, position: int, length: int) -> tuple[int, int]:
    """Return the range of x (or of y) that an animation frame shows, for a moving pattern.

    The pattern is `length` cells long, now begins at `position`, and stays between `start` and
    `end` during the run. A short range is shown whole. In a long range the pattern would be a
    speck, so the range is divided into sections (pages), and the pattern's section is returned.
    """
    page = max(MIN_PAGE, length)
    if end - start <= 2 * page + length:
        return start, end
    first = start + (position - 1 - start) // page * page
    return first, first + page + length


def _box_without_escaped_ships(tree: Quadtree, rule: Rule, max_cells: int) -> Box | None:
    """Return the bounding box of a pattern, without the distant spaceships that are moving away.

    No ship is left out if the pattern is small, or has more than `max_cells` live cells. Return
    None if no cell is live.
    """
    live = tree.box
    if not live or not MAX_SIDE_SHOWN_WHOLE < max(live.size) <= MAX_EXTENT:
        return live
    if tree.population() > max_cells:
        return live
    boxes, shapes = _clusters(*map(np.concatenate, zip(*live_points(tree), strict=True)))
    velocities = _outer_ship_velocities(boxes, shapes, rule)
    stays = (velocities[:, 0] == 0) & (velocities[:, 1] == 0)
    if not stays.any():  # there are only ships, so the picture travels with the first
        stays[0], velocities = True, velocities - velocities[0]
    core = _bounding_box(boxes[stays])
    near = core.grown(max(MIN_ESCAPE_DISTANCE, max(core.size) // 4))
    is_before, is_beyond = boxes[:, 2:] < near[:2], boxes[:, :2] > near[2:]
    has_escaped = (is_before & (velocities < 0) | is_beyond & (velocities > 0)).any(axis=1)
    return _bounding_box(boxes[~has_escaped]).moved(live.left, live.top)


def _clusters(xs: Integers, ys: Integers) -> tuple[Integers, list[bytes]]:
    """Divide cells into clusters, by cutting alternately along empty columns and empty rows.

    Returns:
        Each cluster's box, as a row of left, top, right and bottom; and each cluster's shape, as
        the x and y of its cells within the box, one byte each.
    """
    cluster = np.zeros(len(xs), np.int64)
    for cut in range(MAX_CUTS):
        order = np.lexsort((ys if cut % 2 else xs, cluster))
        xs, ys, before = xs[order], ys[order], cluster[order]
        is_first = np.ones(len(xs), bool)
        is_first[1:] = (np.diff(before) > 0) | (np.diff(ys if cut % 2 else xs) > 2)
        cluster = np.cumsum(is_first) - 1
        if cut and cluster[-1] == before[-1]:
            break
    firsts = np.flatnonzero(is_first)
    points = np.stack([xs, ys], axis=1)
    corners = np.minimum.reduceat(points, firsts)
    boxes = np.hstack([corners, np.maximum.reduceat(points, firsts) + 1])
    # A byte overflows only in clusters that are too large to be examined as ships.
    pairs = (points - corners[cluster]).astype(np.uint8).tobytes()
    return boxes, [pairs[first:end] for first, end in pairwise([*(2 * firsts).tolist(), None])]


def _outer_ship_velocities(boxes: Integers, shapes: list[bytes], rule: Rule) -> Integers:
    """Return an (x, y) velocity for each cluster of cells: zero unless it is an outlying spaceship.

    `boxes` holds each cluster's left, top, right and bottom, and `shapes` its cells as (x, y) byte
    pairs. The clusters are examined inwards from each side of the pattern, up to the first that is
    not a ship, because a ship further in cannot have escaped. The unit is as for `_velocity`.
    """
    velocities = np.zeros((len(boxes), 2), np.int64)
    is_small = ((boxes[:, 2:] - boxes[:, :2]).max(axis=1) <= MAX_SHIP_SIDE).tolist()
    for edge in (boxes * [1, 1, -1, -1]).T:
        for index in np.argsort(edge).tolist():
            if not (is_small[index] and (velocity := _velocity(shapes[index], rule))):
                break
            velocities[index] = velocity
    return velocities


@lru_cache(4096)
def _velocity(shape: bytes, rule: Rule) -> tuple[int, int] | None:
    """Return a spaceship's (x, y) velocity, or None if `shape` is not a spaceship.

    `shape` has two bytes, x and y, for each live cell. The velocity is in cells per
    factorial(`MAX_SHIP_PERIOD`) generations, which makes it a whole number for any period tested.
    """
    cells = frozenset(zip(shape[::2], shape[1::2], strict=True))
    if not ((ship := recognise_shape(cells, rule, MAX_SHIP_PERIOD)) and ship.is_spaceship):
        return None
    periods = factorial(MAX_SHIP_PERIOD) // ship.period
    return ship.dx * periods, ship.dy * periods


def _bounding_box(boxes: Integers) -> Box:
    return Box(*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist())
