"""Checks the methods that a backend may override, each of which must agree with its cells."""

import numpy as np

from .._backends.base import Backend, PlaneColony
from .._backends.choice import BackendSpec
from .._spec.game import Game
from .._spec.grid import Cells, grid_from, pack
from .._spec.oracle import expected_after
from .._spec.quadtree import Quadtree
from .._system.errors import InconsistentMethod, WrongOutput


def check_reading(colony: Backend, cells: Cells) -> None:
    """`cells` is what `to_array` gave."""
    live, height, packed = np.count_nonzero(cells), len(cells), pack(cells)
    if (population := colony.population()) != live:
        raise InconsistentMethod(f"gave {population} from population(), for {live} cells")
    # Large grids and saved files are read in parts, which no case is large enough to need.
    for top, bottom in ((0, height), (height // 2, height), (height // 3, height // 3 + 1)):
        if not np.array_equal(colony.rows(top, bottom), packed[top:bottom]):
            raise InconsistentMethod(f"gave the wrong answer from rows({top}, {bottom})")


def check_comparing(spec: BackendSpec, game: Game, colony: Backend, cells: Cells) -> None:
    altered = cells.copy()
    altered[-1, -1] ^= 1
    twin, other = spec.load(grid_from(cells), game), spec.load(grid_from(altered), game)
    if not np.array_equal(colony.to_array(), cells):
        raise WrongOutput("let its cells change when another colony was loaded")
    is_still = np.array_equal(cells, expected_after(cells, 1, game))
    bands = np.concatenate([band for _, band in colony.bands()])
    _require_right(
        bands=np.array_equal(bands, pack(cells)),
        equals=colony.equals(twin) and not colony.equals(other),
        fingerprint=colony.fingerprint() == twin.fingerprint(),
        copy=np.array_equal(colony.copy().to_array(), cells),
        is_still=colony.is_still() == is_still,
    )


def check_on_plane(spec: BackendSpec, colony: PlaneColony, right: Quadtree) -> None:
    twin, later = spec.load_on_plane(right, colony.rule), colony.copy()
    later.advance(1)
    is_still = later.quadtree().digest == right.digest
    _require_right(
        population=colony.population() == right.population(),
        equals=colony.equals(twin) and colony.equals(later) == is_still,
        fingerprint=colony.fingerprint() == twin.fingerprint(),
        is_still=colony.is_still() == is_still,
    )


def _require_right(**is_right: object) -> None:
    for method in is_right:
        if not is_right[method]:
            raise InconsistentMethod(f"gave the wrong answer from {method}()")
