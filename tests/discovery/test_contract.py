"""A contract that is written by hand runs a step without any help from discovery."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from student_code import RIGHT, save

import life_backends as life
from life_backends._adapters.cell_format import ARRAY, LISTS, POINT_SET, STRINGS, CellFormat
from life_backends._adapters.contract import (
    FRAME,
    SELF,
    Argument,
    Call,
    Contract,
    Location,
    New,
    Role,
    Sizes,
)
from life_backends._adapters.function import backend_for
from life_backends._adapters.importing import Global, Namespace
from life_backends._core.grid import Size, grid_from

HEIGHT, WIDTH = 7, 9
CELLS = (np.random.default_rng(1).random((HEIGHT, WIDTH)) < 0.4).astype(np.uint8)
GRID = Location("grid")


def contract_for(function, cells=LISTS, *values, **fields):
    call = Call(function, (Argument("grid", Role.GRID),))
    return Contract(call, CellFormat(cells, *values), GRID, **fields)


def run(contract, cells=CELLS, **options):
    return life.step(cells, 3, backend=backend_for(contract, Namespace()), **options)


def assert_runs_life(contract):
    assert np.array_equal(run(contract), life.step(CELLS, 3, backend="numpy"))


def advance(cells):
    return life.step(np.array(cells, np.uint8), backend="numpy")


def step_on_lists(grid):
    assert type(grid[0]) is list
    return advance(grid).tolist()


def step_on_pixels(grid):
    return advance(grid == 255).astype(int) * 255


def step_on_strings(grid):
    after = advance([[symbol == "#" for symbol in line] for line in grid])
    return ["".join(".#"[cell] for cell in row) for row in after]


def step_on_set(grid):
    after = advance([[(y, x) in grid for x in range(WIDTH)] for y in range(HEIGHT)])
    return set(zip(*after.nonzero(), strict=True))


def step_in_place(grid):
    grid[:] = step_on_lists(grid)


CONTRACTS = {
    "lists": contract_for(step_on_lists),
    "array": contract_for(step_on_pixels, ARRAY, 0, 255),
    "strings": contract_for(step_on_strings, STRINGS, ".", "#"),
    "set": contract_for(step_on_set, POINT_SET),
    "in place": contract_for(step_in_place, result=GRID),
}


@pytest.mark.parametrize("contract", CONTRACTS.values(), ids=CONTRACTS)
def test_the_cells_and_the_result_are_as_the_contract_states(contract):
    assert_runs_life(contract)


def test_a_step_can_be_named_by_its_file():
    assert_runs_life(contract_for(Global(Path(save("mine.py", RIGHT)), "step")))


def test_a_result_in_a_reused_buffer_is_copied_before_the_next_call():
    class Board:
        def __init__(self):
            self.spare = np.zeros_like(CELLS)

        def compute(self):
            self.spare[:] = 0
            self.spare |= advance(self.grid)

    call, board = Call(New(Board), method="compute"), Location(SELF)
    assert_runs_life(Contract(call, CellFormat(ARRAY), board.child("grid"), board.child("spare")))


def test_runs_that_share_a_global_grid_can_take_turns():
    class OneRunAtATime(Namespace):
        cancel_previous = None

        def begin_run(self, cancel):
            if self.cancel_previous:
                self.cancel_previous()
            self.cancel_previous = cancel

    file = Path(save("mine.py", RIGHT, "def tick():\n    world[:] = step(world)"))
    world = Location(file, ("world",))
    contract = Contract(Call(Global(file, "tick")), CellFormat(LISTS), world, world)
    backend, starts = backend_for(contract, OneRunAtATime()), [CELLS, 1 - CELLS]
    runs = [backend(grid_from(cells), life.Rule("B3/S23"), "dead", 1) for cells in starts]
    for turn in runs * 2:
        turn.advance(1)
    for finished, cells in zip(runs, starts, strict=True):
        assert np.array_equal(finished.to_array(), advance(advance(cells)))


def test_a_result_is_not_looked_for_anywhere_else():
    with pytest.raises(life.LifeError, match="None"):
        run(contract_for(step_in_place))


def test_a_value_that_the_contract_does_not_allow_is_an_error():
    with pytest.raises(life.LifeError, match="an array of 0 and 255 was expected"):
        run(contract_for(lambda grid: grid // 2, ARRAY, 0, 255))


def test_a_size_or_game_that_the_contract_excludes_is_refused():
    lists = CONTRACTS["lists"]
    with pytest.raises(life.Unsupported, match="only 5x6"):
        run(replace(lists, sizes=Sizes(only=Size(5, 6))))
    with pytest.raises(life.Unsupported, match="square"):
        run(replace(lists, sizes=Sizes(square=True)))
    with pytest.raises(life.Unsupported, match="only B3/S23"):
        run(lists, rule="B36/S23")


def test_the_outer_ring_of_a_frame_is_added_and_must_stay_dead():
    def step_inside_ring(grid):
        return np.pad(advance(grid[1:-1, 1:-1]), 1)

    assert_runs_life(contract_for(step_inside_ring, ARRAY, edges=FRAME))
    with pytest.raises(life.LifeError, match="outer ring"):
        run(contract_for(advance, ARRAY, edges=FRAME), np.ones((4, 4), np.uint8))
