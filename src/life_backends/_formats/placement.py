"""Gives a pattern its grid and its place there, or its place on the plane."""

from functools import partial

from .._spec.game import Game
from .._spec.grid import Box, Grid, Packed, Size, require_within_limits
from .._spec.quadtree import Quadtree
from .._spec.rule import CONWAY
from .._spec.snapshot import Snapshot
from .._system.audience import advice, option
from .._system.errors import LifeError
from .canvas import Canvas
from .pattern import Pattern

MARGIN = 20  # the Gosper gun with this on each side, and a frame, just fits 80 columns


class Placed(Grid):
    """The rectangle of a file's cells that is its grid. One too large fails when it is read."""

    def __init__(self, cells: Canvas | Quadtree, box: Box) -> None:
        self.width, self.height = box.size
        self._cells, self._box = cells, box

    def rows(self, top: int, bottom: int) -> Packed:
        require_within_limits(self.width, self.height)
        left, first, right, _ = self._box
        return self._cells.packed(Box(left, first + top, right, first + bottom))


def place(pattern: Pattern, given_size: Size | None) -> Snapshot:
    live = pattern.cells.box
    frame = pattern.frame or live or Box(0, 0, 0, 0)
    width, height = frame.size
    size = given_size or pattern.size or Size(width + 2 * MARGIN, height + 2 * MARGIN)
    x, y = (-frame.left - width // 2, -frame.top - height // 2)  # its origin, from the centre
    if pattern.position and pattern.size:
        x, y = pattern.position
    elif pattern.starts_at_corner and not given_size:
        x, y = -(size.width // 2), -(size.height // 2)
    if live:
        _require_fit(live.moved(x, y), size)
    return Snapshot(
        Placed(pattern.cells, Box(0, 0, *size).moved(-x - size.width // 2, -y - size.height // 2)),
        Game(pattern.rule or CONWAY, pattern.boundary or "dead"),
        pattern.generation,
        pattern.goal,
        edges_are_ours=not pattern.size or pattern.is_cropped,
        place_on_plane=partial(_on_plane, pattern),
        size_was_given=bool(given_size),
    )


def _on_plane(pattern: Pattern) -> Quadtree:
    if isinstance(pattern.cells, Quadtree):
        return pattern.cells
    return pattern.cells.quadtree(*(pattern.position or (0, 0)))


def _require_fit(live: Box, size: Size) -> None:
    """`live` is counted from the centre; a side of n has n // 2 cells before that."""
    needed = Size(max(-2 * live.left, 2 * live.right - 1), max(-2 * live.top, 2 * live.bottom - 1))
    if needed.width > size.width or needed.height > size.height:
        raise LifeError(
            f"the pattern does not fit a {size} grid: it needs {needed}; "
            f"give a larger {advice('--size', 'size')}, or {option('boundary', 'plane')} instead"
        )
