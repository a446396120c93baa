"""Files keep the position of a pattern on the infinite plane, however large or distant it is."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import boundaries, grids, places
from support import command, need_backend, read_text

import life_backends as life
from life_backends._core.game import Game
from life_backends._core.quadtree import PlaneGrid, points_of
from life_backends._core.quadtree_builder import quadtree_of_points
from life_backends._core.snapshot import Goal, Snapshot
from life_backends._simulation.output.saving import save
from life_backends._simulation.simulation import snapshot_of

EXTENSIONS = [".rle", ".rle.gz", ".mc", ".mc.gz"]


def points(start):
    return points_of(snapshot_of(start, boundary="plane").quadtree())


@pytest.mark.parametrize(
    ("text", "live"),
    [
        ("x = 9, y = 9\n$2bo!", {(2, 1)}),
        ("#CXRLE Pos=-5,70000000000000000000\nx = 2, y = 1\nbo!", {(-4, 7 * 10**19)}),
        ("#CXRLE Pos=-2,-1\nx = 1, y = 1, rule = Life:T9,9\no!", {(-2, -1)}),
        ("o999999999999$4000000000000000000bo!", {(0, 0), (4 * 10**18, 10**12 - 1)}),
        ("...\n..*\n", {(2, 1)}),
        ("#Life 1.06\n-7 3\n99999999999999 -99999999999999\n", {(-7, 3), (10**14 - 1, 1 - 10**14)}),
        ("[M2]\n*$\n4 0 0 0 1\n", {(0, 1)}),
        ("[M2]\n*$\n", {(-4, -3)}),
        ("[M2]\n#R LifeHistory\n1 0 2 0 1\n2 1 0 0 0\n", {(-1, 0)}),
        ("[M2]\n", set()),
    ],
)
def test_a_file_gives_the_position_of_its_cells(text, live):
    assert points(read_text(text)) == live


offsets = st.integers(-40, 40) | st.integers(-(2**60), 2**60)


@given(st.sets(st.tuples(offsets, offsets), max_size=60), places, st.sampled_from(EXTENSIONS))
def test_saving_keeps_the_position_on_the_plane(live, place, extension):
    live = {(x + place, y - place) for x, y in live}
    game, goal = Game(life.Rule("B36/S23"), "plane"), Goal(2**62, "cycle")
    save(Path(f"out{extension}"), Snapshot(PlaneGrid(quadtree_of_points(live)), game, 77, goal))
    start = life.read(f"out{extension}")
    assert (start.rule, start.boundary, start.generation) == (*game, 77)
    assert (points(start), snapshot_of(start).goal) == (live, goal)


@given(grids(70, 30), boundaries)
def test_macrocell_keeps_a_bounded_grid(cells, boundary):
    life.Simulation(cells, boundary=boundary).save("out.mc")
    start = life.read("out.mc")
    assert (np.array_equal(start, cells), start.boundary) == (True, boundary)


def test_a_large_soup_on_the_plane_is_saved_correctly():
    simulation = life.Simulation(life.soup(1300, 1100, seed=1), boundary="plane")
    simulation.save("out.rle")
    assert np.array_equal(life.read("out.rle"), simulation.to_array())
    assert "rule = B3/S23\n" in Path("out.rle").read_text()[:200]


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_run_on_the_plane_continues_from_its_saved_file(extension):
    simulation = life.Simulation("acorn", backend=need_backend("hashlife"))
    simulation.advance(2**59)
    simulation.save(f"half{extension}")
    continued = life.Simulation(f"half{extension}", backend="hashlife")
    for run in (simulation, continued):
        run.advance(2**59)
    assert (continued.generation, continued.boundary) == (2**60, "plane")
    assert continued.digest == simulation.digest


@pytest.mark.parametrize("text", ["o99999999$99999999bo!", "o999999$999999bo!"])
def test_a_pattern_too_large_for_a_grid_runs_on_the_plane(text):
    start = read_text(text)
    with pytest.raises(life.LifeError, match=r"memory|too large"):
        life.Simulation(start, boundary="dead")
    assert life.Simulation(start, backend="sparse").population == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("o4000000000000000000b4000000000000000000bo!", "limit of 2.62"),
        ("9999999999999999999o!", "count"),
        ("999999999999999o!", "memory"),
    ],
)
def test_rle_beyond_the_limits_is_refused(text, cause):
    with pytest.raises(life.LifeError, match=cause):
        life.Simulation(read_text(text), boundary="plane")


def test_a_format_that_cannot_hold_the_pattern_suggests_macrocell():
    need_backend("hashlife")
    outputs = "--checkpoint saved.rle -o out.txt -o out.rle -o out.mc"
    done = command("run gosper-gun --boundary plane -g 2^50", outputs, status=2)
    assert [".mc" in line for line in done.stderr.splitlines()] == [True] * 3
    assert {path.name for path in Path().iterdir()} == {"saved.rle", "out.mc"}


@pytest.mark.parametrize("name", ["last.txt", "last.npy", "last.cells", "last.rle", "last.mc"])
def test_a_saved_empty_plane_can_be_read_back(name):
    simulation = life.Simulation(life.read("diehard"))
    simulation.advance(130)
    simulation.save(name)
    assert life.Simulation(life.read(name)).population == 0
