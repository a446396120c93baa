"""Starts, and the ways to make one."""

import io
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
import numpy.typing as npt

from .._core.arguments import MAX_SOUPS
from .._core.editing import Placement, checked_position, parse_turn, with_placed
from .._core.game import CONWAY, GRID_BOUNDARIES, Boundary, Game, Rule, parse_boundary
from .._core.grid import Box, Cells, Size, checked_size, grid_from, size_from
from .._core.plane import PlaneGrid
from .._core.quadtree import Quadtree
from .._core.snapshot import Origin, Snapshot
from .._core.soup import Soup, checked_soup, soup_in_stack
from .._formats.pattern import Pattern
from .._formats.reading import read_pattern, read_text
from .._formats.writing import WRITERS
from .._system.caching import cached_property
from .._system.errors import LifeError, checked_int, checked_list, short_repr
from .._system.files import PathLike, checked_path
from .._system.messages import advice
from .output.saving import check_can_save, note_what_is_lost, save
from .placement import MARGIN, asked_by_rule, resolve_start

DEFAULT_SIZE, DEFAULT_DENSITY = Size(60, 20), 0.5


class HoldsCells:
    """What a `Start` and a `Simulation` share. Either can begin a simulation, or be shown."""

    def _snapshot(self) -> Snapshot:
        raise NotImplementedError

    def _source(self) -> tuple[Pattern | Snapshot, Size | None]:
        """What another start is resolved from, and the size that was asked for with it."""
        raise NotImplementedError

    def to_array(self) -> Cells:
        """A new uint8 array of 0 and 1, indexed [row, column]; on the plane, the live part."""
        return self._snapshot().grid.to_array()

    def save(self, path: PathLike) -> None:
        """Write .rle[.gz], .mc[.gz], .cells, .txt, .npy or .png. It replaces only its own kind."""
        path, snapshot = checked_path(path), self._snapshot()
        check_can_save(path, snapshot)
        save(path, snapshot)
        note_what_is_lost(path, snapshot)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Cells:
        if copy is False:  # NumPy's protocol asks for this error
            raise ValueError("the cells are not kept in an array, so a copy cannot be avoided")
        return self.to_array()

    def _repr_png_(self) -> bytes:
        from .output.pictures.image import png_for_notebook

        return png_for_notebook(self._snapshot())


class Start(HoldsCells):
    """Cells, with their `rule`, `boundary` and `generation`. Only the functions below make one."""

    def __init__(self, source: Pattern | Snapshot, size: Size | None = None) -> None:
        self._as_given = source, size
        if size or (isinstance(source, Pattern) and source.size):
            self._snapshot()  # raises if the cells do not fit their grid

    @cached_property
    def _resolved(self) -> Snapshot:
        """Placing a vast pattern on the plane is dear, and it may yet be given a grid."""
        return resolve_start(*self._as_given)

    def _snapshot(self) -> Snapshot:
        return self._resolved

    def _source(self) -> tuple[Pattern | Snapshot, Size | None]:
        return self._as_given

    @property
    def width(self) -> int:
        return self._resolved.grid.width

    @property
    def height(self) -> int:
        return self._resolved.grid.height

    @property
    def rule(self) -> Rule:
        return self._resolved.game.rule

    @property
    def boundary(self) -> Boundary:
        return self._resolved.game.boundary

    @property
    def generation(self) -> int:
        return self._resolved.generation

    @property
    def seed(self) -> int | None:
        """The seed, if this is a soup."""
        return self._resolved.origin.seed

    @property
    def population(self) -> int:
        """The number of live cells."""
        grid = self._resolved.grid
        return grid.tree.population() if isinstance(grid, PlaneGrid) else grid.population()

    def to_rle(self) -> str:
        """Return the text that `save` would write to an .rle file, which `parse` reads back."""
        WRITERS[".rle"](self._resolved, file := io.BytesIO())
        return file.getvalue().decode()

    @cached_property
    def _identity(self) -> tuple[Game, str]:
        """The digest covers the cells, and also their position or the size of their grid."""
        return self._resolved.game, self._resolved.digest()

    def __eq__(self, other: object) -> bool:
        """Compare the cells, position, rule and boundary. The generation may differ."""
        return self._identity == other._identity if isinstance(other, Start) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._identity)

    def __repr__(self) -> str:
        game = f"{self.width}x{self.height} {self.rule} {self.boundary}"
        return f"<Start {game}, generation {self.generation}>"


StartLike = HoldsCells | npt.ArrayLike | PathLike
PatternLike = StartLike


def snapshot_of(start: StartLike, rule: str | None = None, boundary: str | None = None) -> Snapshot:
    source, size = _source_of(start, rule_overridden=rule is not None)
    return resolve_start(source, size, rule, parse_boundary(boundary))


def current_snapshot(holder: HoldsCells) -> Snapshot:
    """Its cells as they are, with no copy. They hold only until it is played on."""
    return holder._snapshot()  # noqa: SLF001  (it is hidden from users, not from this module)


def snapshot_of_pattern(pattern: PatternLike, rule: str | None = None) -> Snapshot:
    if isinstance(pattern, np.ndarray) and pattern.shape == (0, 0):  # the plane, once extinct
        pattern = [[0]]
    return snapshot_of(pattern, rule)


def _source_of(start: StartLike, rule_overridden: bool) -> tuple[Pattern | Snapshot, Size | None]:
    if isinstance(start, HoldsCells):
        return start._source()  # noqa: SLF001  (it is hidden from users, not from this module)
    if isinstance(start, str | os.PathLike):
        return read_pattern(_name(start), rule_overridden), None
    return Snapshot(grid_from(start)), None


def start_from(simulation: HoldsCells) -> Start:
    """Return a copy of a simulation's present cells, which are no longer a seed's soup."""
    now = snapshot_of(simulation)
    return Start(replace(now, origin=now.origin._replace(seed=None)))


def soup(
    width: int,
    height: int,
    density: float = DEFAULT_DENSITY,
    seed: int | None = None,
    *,
    index: int | None = None,
) -> Start:
    """A random start, in which each cell is live with probability `density`.

    The same size, density and seed give the same cells everywhere. Without a seed, one is drawn.
    With `index`, the result is that grid of the stack that `soups` makes from the same arguments.
    """
    cells = checked_soup(checked_size(width, height), density, seed)
    if index is not None:
        cells = soup_in_stack(cells, checked_int(index, "the index", 0, MAX_SOUPS - 1))
    return Start(_snapshot_of_soup(cells))


def read(
    pattern: PathLike, size: tuple[int, int] | None = None, *, live: str | None = None
) -> Start:
    """A start from a file, "-" for standard input, a built-in name or an apgcode.

    It is on the plane, unless the file names a grid or `size` gives one as (width, height). `live`
    is the mark of a live cell, where the file leaves that open; for an image, "black" or "white".
    """
    return Start(read_pattern(_name(pattern), live=_mark(live)), _size(size))


def parse(text: str, size: tuple[int, int] | None = None, *, live: str | None = None) -> Start:
    """A start from any text that a file could hold. `size` and `live` are as for `read`."""
    if not isinstance(text, str):
        raise LifeError(f"parse takes text, not {short_repr(text)}; for a file, use life.read")
    return Start(read_text(text, _mark(live)), _size(size))


def make_start(
    pattern: PathLike | None = None,
    *,
    size: tuple[int, int] | None = None,
    density: float | None = None,
    seed: int | None = None,
    rule: str | None = None,
    boundary: str | None = None,
    live: str | None = None,
    place: Sequence[tuple[PathLike, tuple[int, int], str | None]] = (),
) -> Start:
    """The start of `life run`, whose flags these are. Without a pattern or `place` it is a soup.

    Each of `place` is a name or a path, its (x, y), and its turn or None.
    """

    def read_one(name: PathLike) -> Pattern:
        return read_pattern(_name(name), rule is not None, _mark(live))

    grid_size = _size(size) or asked_by_rule(rule).size
    edges = parse_boundary(boundary)
    if not all(
        isinstance(each, tuple | list) and len(each) == 3 for each in checked_list(place, "place")
    ):
        raise LifeError(
            f"each of place is (pattern, (x, y), turn or None), unlike {short_repr(place)}"
        )
    placed = [(read_one(name), at, turn) for name, at, turn in place]
    placements = [
        placement_of(found.quadtree, found.rule or CONWAY, at, turn) for found, at, turn in placed
    ]
    source: Pattern | Snapshot
    if pattern is not None:
        if (density, seed) != (None, None):
            both = advice("--density and --seed", "density and seed")
            raise LifeError(f"{both} make a soup; leave them out, or the pattern")
        source = read_one(pattern)
    elif placements and (density, seed) == (None, None):
        source = Pattern(rule=placements[0].rule)
        if not grid_size and edges in GRID_BOUNDARIES:
            grid_size = _room_for(placements)
    else:
        density = DEFAULT_DENSITY if density is None else density
        source = _snapshot_of_soup(checked_soup(grid_size or DEFAULT_SIZE, density, seed))
    start = reduce(with_placed, placements, resolve_start(source, grid_size, rule, edges))
    paths = tuple(found.origin.path for found, _, _ in placed if found.origin.path)
    return Start(replace(start, origin=start.origin._replace(placed=paths)))


def placement_of(cells: Quadtree, rule: Rule, at: tuple[int, int], turn: str | None) -> Placement:
    try:
        x, y = at
    except (TypeError, ValueError):
        raise LifeError(f"at is (x, y), not {short_repr(at)}") from None
    return Placement(cells, rule, *checked_position(x, y), parse_turn(turn))


def _room_for(placements: Sequence[Placement]) -> Size:
    """With a margin to the right and below, since the top left cell is 0,0."""
    box = Box(0, 0, *DEFAULT_SIZE)
    for placement in placements:
        if live := placement.box():
            box = box.joined(live.grown(MARGIN))
    return Size(box.right, box.bottom)


def _snapshot_of_soup(cells: Soup) -> Snapshot:
    return Snapshot(cells, origin=Origin(seed=cells.seed))


def _name(pattern: object) -> str:
    if not isinstance(pattern, str | os.PathLike):
        raise LifeError(f"a pattern is a path or a name, not {short_repr(pattern)}")
    return str(os.fspath(pattern))


def _size(size: tuple[int, int] | None) -> Size | None:
    return None if size is None else size_from(size)


def _mark(live: object) -> str | None:
    return None if live is None else str(live)
