"""The definition of one generation. It is written to be read, and is far too slow to use."""

from .game import Boundary, Rule

SQUARE = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]
DIRECTIONS = [direction for direction in SQUARE if direction != (0, 0)]


def next_generation(cells: list[list[int]], rule: Rule, boundary: Boundary) -> list[list[int]]:
    """All births and deaths happen at once, so the new grid is made from the old one alone."""
    return [
        [rule.table[index_of(square_at(cells, y, x, boundary))] for x in range(len(row))]
        for y, row in enumerate(cells)
    ]


def index_of(square: list[int]) -> int:
    """Where a rule's table says what becomes of the middle one of 3x3 cells."""
    return int("".join(map(str, square)), 2)


def square_at(cells: list[list[int]], y: int, x: int, boundary: Boundary) -> list[int]:
    return [cell_at(cells, y + dy, x + dx, boundary) for dy, dx in SQUARE]


def live_neighbours(cells: list[list[int]], y: int, x: int, boundary: Boundary) -> int:
    return sum(cell_at(cells, y + dy, x + dx, boundary) for dy, dx in DIRECTIONS)


def cell_at(cells: list[list[int]], y: int, x: int, boundary: Boundary) -> int:
    height, width = len(cells), len(cells[0])
    match boundary:
        case "dead" | "plane":  # on the plane this gives the grid's own part, and no more
            return cells[y][x] if 0 <= y < height and 0 <= x < width else 0
        case "torus":
            return cells[y % height][x % width]


def next_on_plane(live: set[tuple[int, int]], rule: Rule) -> set[tuple[int, int]]:
    """The same rule on the endless plane, where only the live cells can be written down.

    A cell with no live cell near it stays dead, since rules with B0 are not played here.
    """
    near = {(x + dx, y + dy) for x, y in live for dy, dx in SQUARE}
    return {
        (x, y)
        for x, y in near
        if rule.table[index_of([int((x + dx, y + dy) in live) for dy, dx in SQUARE])]
    }
