"""What was found in a submission, as a backend that can be checked and timed like any other.

Its cells stay in the code's own form between generations.
"""

import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from .._adapters.base import SelfTimed, Variation
from .._core.backend import Adapter, Backend, PlaneColony, subclass_with
from .._core.capabilities import SupportsPlane
from .._core.game import CONWAY, Game, Rule
from .._core.grid import Cells, Grid, Size, grid_from
from .._core.plane import EMPTY_BOX, PlaneGrid
from .._core.quadtree import Quadtree
from .._core.quadtree_builder import quadtree_of_grid, quadtree_of_points
from .._system.errors import LifeError, Unsupported, WrongOutput, to_backend_error
from .._system.scratch import Workspace
from .calling.player import Player
from .calling.usage import Usage
from .loading.candidates import Definition
from .loading.script import script_of
from .project import Project

State = TypeVar("State")

FARTHEST = 1 << 30  # their coordinates may be 32-bit integers
ROOM_FOR_SPARKS = 8


class _Seat(Generic[State]):
    """Their code may keep its grid in a global, so only the colony last used has a player."""

    _taken: ClassVar[Callable[[], "_Seat[Any] | None"]] = lambda: None

    def __init__(
        self, state: State, begin: Callable[[State], Player], read: Callable[[Player], State]
    ) -> None:
        self._state, self._begin, self._read = state, begin, read
        self._player: Player | None = None
        self.player()

    def player(self) -> Player:
        if not self._player:
            if other := _Seat._taken():
                other.leave()
            self._player, _Seat._taken = self._begin(self._state), weakref.ref(self)
            self._player.load()
        return self._player

    def leave(self) -> None:
        with suppress(LifeError):  # then it has failed already, and is not used again
            self._state = self.state()
        self._player = None

    def state(self) -> State:
        return self._read(self._player) if self._player else self._state

    def advance(self, generations: int, vary: Callable[[Player, Variation], None]) -> None:
        player = self.player()
        if not SelfTimed.vary or player.takes_generations:
            player.advance(generations)
            return
        for _ in range(generations):
            vary(player, SelfTimed.vary)
            player.advance(1)


class GridColony(Backend, SelfTimed):
    """A grid. If their code has an outer ring, this is the part inside it."""

    usage: Usage
    bytes_per_cell = 40  # a few lists of references

    @classmethod
    def describe(cls) -> str:
        return str(cls.usage)

    def load(self, start: Grid) -> None:
        usage = self.usage
        _require_rule(usage, self.rule)
        if usage.playing_size not in (None, Size(self.width, self.height)):
            raise Unsupported(f"it plays only {usage.playing_size}")
        if usage.takes_one_side and self.width != self.height and not usage.only_size:
            raise Unsupported("it has one number for a size, so its grid is square")
        self._seat = _Seat(start.to_array(), self._begin, self._read)

    def advance(self, generations: int) -> None:
        self._seat.advance(generations, self._vary)

    def _vary(self, player: Player, variation: Variation) -> None:
        if (unmet := variation(cells := self._read(player))) is not cells:
            player.reload(np.pad(unmet, int(self.usage.has_ring)))

    def cells(self) -> Cells:
        return self._seat.state()

    def _begin(self, cells: Cells) -> Player:
        whole = np.pad(cells, 1) if self.usage.has_ring else cells
        try:
            return Player(self.usage, whole, Game(self.rule, self.boundary))
        except Exception as error:
            backend_error = to_backend_error(error)
            backend_error.is_in_constructor = True
            raise backend_error from error

    def _read(self, player: Player) -> Cells:
        cells = player.form.read(player.grid, player.size)
        if not self.usage.has_ring:
            return cells
        if self.boundary == "dead" and cells.sum() > cells[1:-1, 1:-1].sum():
            raise WrongOutput("brought a cell of its outer ring to life")
        return cells[1:-1, 1:-1]


class WithoutEdges(GridColony, SupportsPlane):
    """Code that plays the plane, and so no grid."""

    boundaries = ()

    @classmethod
    def load_plane(cls, cells: Quadtree, rule: Rule) -> PlaneColony:
        _require_rule(cls.usage, rule)
        return FreeColony(cells, rule, cls.usage)


def _require_rule(usage: Usage, rule: Rule) -> None:
    if rule != CONWAY and not usage.takes_the_game:
        raise Unsupported(f"it plays only {CONWAY}")


class FreeColony(PlaneColony):
    """Coordinates on the plane, or a grid that their code grows."""

    def __init__(self, tree: Quadtree, rule: Rule, usage: Usage) -> None:
        if tree.box and max(map(abs, tree.box)) > FARTHEST:
            raise Unsupported("it is not asked about cells so far away")
        self.rule, self._usage = rule, usage
        self.tracks_position = usage.form.is_sparse
        self._seat = _Seat(tree, partial(_begin_on_plane, usage), _read_from_plane)

    def advance_some(self, generations: int) -> int:
        self._seat.advance(generations, _vary_on_plane)
        return generations

    def quadtree(self) -> Quadtree:
        return self._seat.state()

    def copy(self) -> Self:
        return type(self)(self.quadtree(), self.rule, self._usage)


def _begin_on_plane(usage: Usage, tree: Quadtree) -> Player:
    box = tree.box or EMPTY_BOX.grown(1)
    return Player(usage, PlaneGrid(tree, box).to_array(), Game(), corner=(box.top, box.left))


def _vary_on_plane(player: Player, variation: Variation) -> None:
    tree = _read_from_plane(player)
    box = (tree.box or EMPTY_BOX).grown(ROOM_FOR_SPARKS)
    cells, corner = PlaneGrid(tree, box).to_array(), (box.top, box.left)
    if (unmet := variation(cells, corner)) is not cells:
        player.reload(unmet, corner)


def _read_from_plane(player: Player) -> Quadtree:
    if player.form.is_sparse:
        return quadtree_of_points((x, y) for y, x in player.form.live_points(player.grid))
    if not np.size(player.grid):  # it has cropped an empty grid to nothing
        return quadtree_of_points([])
    return quadtree_of_grid(grid_from(player.form.read(player.grid, player.size)))


@dataclass(frozen=True)
class InProject(Adapter):
    """Whatever is checked in a submission."""

    project: Project

    @property
    def name(self) -> str:
        return self.project.name

    @property
    def folder(self) -> Path:
        return self.project.folder

    @property
    def workspace(self) -> Workspace:
        return self.project.workspace


@dataclass(frozen=True)
class FoundStep(InProject):
    """A function or a method, called as a usage says."""

    usage: Usage

    @property
    def path(self) -> str:
        is_one_file = self.project.path == self.folder / self.usage.definition.file
        return self.project.origin if is_one_file else self.usage.spelling

    def backend(self) -> type[Backend]:
        usage = self.usage
        script_of(self.project)  # now, so that loading it is not charged to a case
        if usage.takes_the_game:
            return subclass_with(GridColony, usage=usage)
        if usage.edges == "plane":
            return subclass_with(WithoutEdges, usage=usage)
        return subclass_with(GridColony, usage=usage, boundaries=(usage.boundary,))


@dataclass(frozen=True)
class FoundSubclass(InProject):
    """A subclass of `Backend`, which needs no usage."""

    definition: Definition

    @property
    def path(self) -> str:
        return f"{self.project.spelling_of(self.definition.file)}:{self.definition.name}"

    def backend(self) -> type[Backend]:
        theirs: type[Backend] = self.definition.find(script_of(self.project))
        theirs.describe()  # which raises if it cannot run here
        description = f"the Backend {self.definition.name}"
        return subclass_with(theirs, describe=classmethod(lambda cls: description))
