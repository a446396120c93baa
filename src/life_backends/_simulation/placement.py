"""Decides where a start is played: on which grid and at what place in it, or on the plane."""

from dataclasses import replace
from pathlib import Path

from .._core.game import CONWAY, Boundary, Game
from .._core.grid import Box, Grid, Packed, Size, require_within_limits, size_of
from .._core.plane import EMPTY_BOX, PlaneGrid
from .._core.quadtree import Quadtree
from .._core.snapshot import RunHistory, Snapshot
from .._formats.canvas import Canvas
from .._formats.pattern import Pattern, RuleField, parse_rule_field
from .._system.errors import LifeError, short_repr
from .._system.messages import advice, option

MARGIN = 20  # the Gosper gun with this on each side, and a frame, just fits 80 columns


def resolve_start(
    source: Pattern | Snapshot,
    size: Size | None = None,
    rule: str | None = None,
    boundary: Boundary | None = None,
) -> Snapshot:
    """What the user asks for overrides what the source says. If neither names a grid, the plane."""
    asked = asked_by_rule(rule)
    size, boundary = size or asked.size, boundary or asked.boundary
    if isinstance(source, Snapshot):
        game = Game(asked.rule or source.game.rule, boundary or source.game.boundary)
        if source.game.boundary == game.boundary == "plane" and not size:
            return replace(source, game=game)
        if source.game.boundary != "plane" and size in (None, size_of(source.grid)):
            grid = PlaneGrid(source.quadtree()) if game.boundary == "plane" else source.grid
            return replace(source, grid=grid, game=game)
        source = _as_pattern(source)
    game = Game(asked.rule or source.rule or CONWAY, boundary or _own_boundary(source, size))
    if game.boundary != "plane":
        grid = _on_grid(source, size)
    elif size:
        raise LifeError("a pattern on the plane has no size; leave out one of the two")
    else:
        grid = PlaneGrid(source.quadtree)
    watch_edges = game.boundary == "dead" and (not source.size or source.is_cropped)
    goal = source.goal
    if goal and (saved := source.history):
        start = resolve_start(saved.start)
        goal = goal._replace(history=RunHistory(start, saved.marks, saved.visited))
    return Snapshot(grid, game, source.generation, goal, source.origin, watch_edges)


def asked_by_rule(rule: str | None) -> RuleField:
    """A rule as the user gave it, which may name a grid too: `B3/S23:T30,20`."""
    if rule is None:
        return RuleField()
    if isinstance(rule, str) and (asked := parse_rule_field(rule)).rule:
        return asked
    raise LifeError(f"cannot read the rule {short_repr(rule)}; write it like B3/S23")


def _own_boundary(pattern: Pattern, size: Size | None) -> Boundary:
    if size:
        return "torus" if pattern.boundary == "torus" else "dead"
    return pattern.own_boundary


def _as_pattern(snapshot: Snapshot) -> Pattern:
    rule, boundary = snapshot.game
    pattern = Pattern(cells=snapshot.quadtree(), rule=rule, boundary=boundary)
    pattern.generation, pattern.origin = snapshot.generation, snapshot.origin
    if boundary != "plane":
        pattern.fill_grid(size_of(snapshot.grid))
    return pattern


def _on_grid(pattern: Pattern, given_size: Size | None) -> Grid:
    live = pattern.cells.box
    frame = pattern.frame or live or EMPTY_BOX
    width, height = frame.size
    size = given_size or pattern.size or Size(width + 2 * MARGIN, height + 2 * MARGIN)
    x, y = (-frame.left - width // 2, -frame.top - height // 2)  # its origin, from the centre
    if pattern.position and pattern.size:
        x, y = pattern.position
    elif pattern.starts_at_corner and not given_size:
        x, y = -(size.width // 2), -(size.height // 2)
    if live:
        _require_fit(live.moved(x, y), size, pattern.origin.path)
    box = Box(0, 0, *size).moved(-x - size.width // 2, -y - size.height // 2)
    return _Rectangle(pattern.cells, box)


def _require_fit(live: Box, size: Size, path: Path | None) -> None:
    """`live` is counted from the centre; a side of n has n // 2 cells before that."""
    needed = Size(max(-2 * live.left, 2 * live.right - 1), max(-2 * live.top, 2 * live.bottom - 1))
    if needed.width > size.width or needed.height > size.height:
        name = path.name if path else "the pattern"
        raise LifeError(
            f"{name} does not fit a {size} grid: it needs {needed}; "
            f"give a larger {advice('--size', 'size')}, or {option('boundary', 'plane')} instead"
        )


class _Rectangle(Grid):
    """The part of a pattern's cells that is its grid. One too large fails when it is read."""

    def __init__(self, cells: Canvas | Quadtree, box: Box) -> None:
        self.width, self.height = box.size
        self._cells, self._box = cells, box

    def rows(self, top: int, bottom: int) -> Packed:
        require_within_limits(self.width, self.height)
        left, first, right, _ = self._box
        return self._cells.packed(Box(left, first + top, right, first + bottom))
