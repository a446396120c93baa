from ..._core.capabilities import Counter
from ..._core.grid import Cells, Packed
from ..._core.quadtree import Integers

GENERATIONS_PER_PASS: int
"""The number of generations that the engine advances in one pass over the grid."""

MAX_CYCLE_SEARCH: int
"""The most generations whose checksums the engine can keep while it looks for a cycle."""

def kernels() -> dict[str, bool]:
    """Map each kernel's name, fastest first, to whether this processor can run the kernel."""

def bytes_needed(width: int, height: int) -> int:
    """Return the memory that an `Engine` of this size allocates."""

class ArrayStepper:
    """Steps arrays of one byte per cell under one rule and boundary, without an `Engine`.

    Each stepping method returns False if an input cell is neither 0 nor 1.
    """

    def __init__(self, torus: bool, table: tuple[int, ...], kernel: str) -> None: ...
    def is_small(self, width: int, height: int) -> bool:
        """Return whether the small-grid path, which needs no tiles, supports this size."""

    def advance_small(
        self,
        cells: Cells,
        result: Cells,
        generations: int,
        frames: Cells | None = None,
        populations: Integers | None = None,
    ) -> bool:
        """Advance a small grid from `cells` into `result`, which may be the same array.

        After each generation, the flat array `frames` receives the cells, and `populations`
        receives the number of live cells.
        """

    def advance_stack(
        self, grids: Cells, results: Cells, generations: int, until: str, ends: Integers
    ) -> bool:
        """Advance each small grid of a 3-D array until it meets the stop condition `until`.

        Each row of `ends` receives one grid's last generation and its period. The period is 0 if
        the grid reached `generations`, and -1 after a checksum collision.
        """

    def advance_bytes(self, cells: Cells, result: Cells, generations: int) -> bool:
        """Advance a grid of any size under a Life-like rule, without packing it into bits."""

class Engine:
    """One grid in the C engine, stored at one bit per cell. The grid starts empty."""

    def __init__(
        self, width: int, height: int, torus: bool, table: tuple[int, ...], kernel: str
    ) -> None: ...
    def write(self, top: int, packed: Packed) -> None:
        """Replace the rows from `top` downward with the packed rows."""

    def read(self, top: int, zeros: Packed) -> None:
        """Copy the rows from `top` downward into an array that is filled with zeros."""

    def advance(self, generations: int, threads: int, stop_near_edge: bool = False) -> int:
        """Advance the grid, and return the number of generations advanced.

        With `stop_near_edge`, stop as soon as a pass ends with a live cell within
        `GENERATIONS_PER_PASS` cells of an edge.
        """

    def advance_and_count(self, generations: int, threads: int, counter: Counter) -> None:
        """Advance and update the counter in one call, so that Ctrl-C cannot come between them."""

    def advance_to_repeat(self, generations: int) -> tuple[int, int | None]:
        """Advance a small grid until a checksum repeats; a larger grid does not advance.

        Return the number of generations advanced, and the earlier generation with the same
        checksum or None. The caller must confirm a repeat by comparing the cells.
        """

    def bounds(self) -> tuple[int, int, int, int] | None:
        """Return the live cells' left, top, right and bottom, or None for an empty grid."""

    def copy(self) -> Engine: ...
    def equals(self, other: Engine) -> bool: ...
    def is_still(self) -> bool: ...
    def population(self) -> int: ...
    def fingerprint(self) -> int: ...
