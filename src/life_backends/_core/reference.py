"""The definition of one generation. It is written to be read, and is too slow for real use."""

from .game import Boundary, Rule

SQUARE = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]
DIRECTIONS = [direction for direction in SQUARE if direction != (0, 0)]


def next_generation(cells: list[list[int]], rule: Rule, boundary: Boundary) -> list[list[int]]:
    """Return the next generation of a grid.

    All births and deaths happen at once, so the new grid is computed from the old grid alone.
    """
    return [
        [rule.table[index_of(square_at(cells, y, x, boundary))] for x in range(len(row))]
        for y, row in enumerate(cells)
    ]


def index_of(square: list[int]) -> int:
    """Read the nine cells of a 3x3 neighbourhood, listed row by row, as a binary number.

    The number is the index at which `Rule.table` holds the centre cell's next state.
    """
    return int("".join(map(str, square)), 2)


def square_at(cells: list[list[int]], y: int, x: int, boundary: Boundary) -> list[int]:
    """Return the cell at row `y` and column `x` with its eight neighbours, row by row."""
    return [cell_at(cells, y + dy, x + dx, boundary) for dy, dx in SQUARE]


def live_neighbours(cells: list[list[int]], y: int, x: int, boundary: Boundary) -> int:
    """Count the live cells among the eight neighbours of the cell at row `y`, column `x`."""
    return sum(cell_at(cells, y + dy, x + dx, boundary) for dy, dx in DIRECTIONS)


def cell_at(cells: list[list[int]], y: int, x: int, boundary: Boundary) -> int:
    """Return the state (0 or 1) of the cell at row `y` and column `x`.

    A position outside the grid wraps around on a torus, and is otherwise dead.
    """
    height, width = len(cells), len(cells[0])
    match boundary:
        case "dead" | "plane":  # for the plane, this covers only the cells in the grid
            return cells[y][x] if 0 <= y < height and 0 <= x < width else 0
        case "torus":
            return cells[y % height][x % width]


def next_on_plane(live: set[tuple[int, int]], rule: Rule) -> set[tuple[int, int]]:
    """Return the next generation on the infinite plane, as the (x, y) of each live cell.

    Only cells next to a live cell can be born, so the rule must not have B0 (birth with no live
    neighbours).
    """
    near = {(x + dx, y + dy) for x, y in live for dy, dx in SQUARE}
    return {
        (x, y)
        for x, y in near
        if rule.table[index_of([int((x + dx, y + dy) in live) for dy, dx in SQUARE])]
    }
