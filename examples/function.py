"""Life in a few lines. Check it with `life verify -b examples/function.py:step`."""


def step(cells: list[list[int]]) -> list[list[int]]:
    def lives(y: int, x: int) -> int:
        rows = cells[max(y - 1, 0) : y + 2]
        neighbours = sum(sum(row[max(x - 1, 0) : x + 2]) for row in rows) - cells[y][x]
        return int(neighbours == 3 or (neighbours == 2 and cells[y][x]))

    return [[lives(y, x) for x in range(len(row))] for y, row in enumerate(cells)]
