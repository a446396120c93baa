"""Saved files can be read back."""

from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from strategies import boundaries, grids, rules
from support import cropped

import life_backends as life


@given(grids(1200, 9), rules, boundaries, st.integers(0, 3), st.sampled_from([".rle", ".RLE.gz"]))
def test_rle_keeps_the_cells_rule_boundary_and_generation(
    cells, rule, boundary, generations, extension
):
    simulation = life.Simulation(cells, rule=rule, boundary=boundary)
    simulation.advance(generations)
    simulation.save(f"out{extension}")
    back = life.read(f"out{extension}")
    assert (back.rule, back.boundary, back.generation) == (rule, boundary, generations)
    assert np.array_equal(back, simulation.to_array())


@given(grids(70, 9))
def test_the_other_formats_keep_the_cells(cells):
    simulation = life.Simulation(cells)
    for name in ("out.txt", "out.npy", "out.cells"):
        simulation.save(name)
    # A picture with no dead cell is not read as a whole grid, so it needs the size.
    assert np.array_equal(life.read("out.txt", cells.shape[::-1] if cells.all() else None), cells)
    assert np.array_equal(life.read("out.npy"), cells)
    assert np.array_equal(np.load("out.npy"), cells)
    back = life.read("out.cells").to_array()
    assert np.array_equal(cropped(back), cropped(cells)) if cells.any() else not back.any()


def test_rle_lines_are_short_and_long_runs_are_right():
    cells = np.zeros((2500, 12000), np.uint8)
    cells[0, ::2] = cells[1500, 1001:] = cells[-1, 999] = 1
    life.Simulation(cells).save("out.rle")
    text = Path("out.rle").read_text()
    assert max(map(len, text.splitlines())) == 70
    assert text.replace("\n", "").endswith("1500$1001b10999o999$999bo!")
    assert np.array_equal(life.read("out.rle"), cells)
