"""`life identify` on a torus and inside dead edges, and how it chooses where a pattern runs."""

from pathlib import Path

import numpy as np
import pytest
from support import as_json, command, need_backend

import life_backends as life
from life_backends._analysis.identify import periods

ANTI_LIFE = "B0123478/S01234678"  # Life with live and dead exchanged
KNIGHTSHIP = Path("/usr/share/golly/Patterns/Life-Like/p168-knightship.rle")


@pytest.fixture(autouse=True)
def require_hashlife():
    need_backend("hashlife")


def grid_with(width, height, *placements):
    simulation = life.Simulation(np.zeros((height, width), np.uint8))
    for placement in placements:
        simulation.place(*placement)
    return simulation.to_array()


def assert_is_ship(cells, rule, period, displacement, generations=100_000):
    """Check that both stepping the torus and `identify` show a spaceship with this movement."""
    later = life.step(cells, period, rule=rule, boundary="torus")
    assert np.array_equal(later, np.roll(cells, displacement, axis=(1, 0)))
    found = life.identify(cells, generations, rule=rule, boundary="torus")
    assert (found.kind, found.period, found.displacement) == ("spaceship", period, displacement)


def test_a_pattern_that_specifies_a_torus_runs_on_it():
    stripes = life.parse("x = 4, y = 1, rule = B3/S23:T4,2\n4o!")
    assert life.identify(stripes) == life.Identity(
        "still life", 1, boundary="torus", width=4, height=2
    )
    assert as_json("identify glider --rule B3/S23:T999,1000")["apgcode"] == "xq4_153"
    assert life.identify([[1, 1], [1, 0]], rule="B0/S:T2,2").period == 2


def test_an_oscillator_is_not_periodic_if_a_later_phase_reaches_round_the_torus():
    blinker = grid_with(5, 3, ("blinker", (1, 1)))
    found = life.identify(blinker, boundary="torus")
    end = life.Simulation(blinker, boundary="torus").run()
    assert (end.reason, found.kind, found.lifespan) == ("extinct", "dies", end.generation)


def test_a_ship_on_a_flashing_background():
    ship = life.parse("x = 3, y = 3, rule = B02aek8/S012ae4:T64,64\n2bo$o$bo!")
    assert str(life.identify(ship)) == (
        "A spaceship of speed c/4 diagonal and period 4, in which it moves by [1, -1]\n"
        "It ran on a torus, 64x64."
    )
    for phase in range(2):
        assert_is_ship(np.asarray(life.step(ship, phase)), ship.rule, 4, [1, -1])


def test_gollys_knightship():
    if not KNIGHTSHIP.exists():
        pytest.skip("Golly's patterns are not installed")
    assert_is_ship(life.read(KNIGHTSHIP, (64, 64)).to_array(), "B013568/S01", 168, [7, 8])


def test_a_ship_of_dead_cells_on_a_live_background():
    assert_is_ship(1 - grid_with(21, 13, ("glider", (18, 0))), ANTI_LIFE, 4, [1, 1])


@pytest.mark.parametrize(
    ("cells", "period", "displacement"),
    [
        pytest.param(grid_with(20, 20, ("glider",), ("glider", (10, 10))), 4, [1, 1], id="two gliders"),
        pytest.param(grid_with(14, 9, ("lwss",), ("lwss", (7, 0))), 4, [-2, 0], id="a ring of ships"),
    ],
)  # fmt: skip
def test_ships_that_fill_the_torus(cells, period, displacement):
    assert_is_ship(cells, "life", period, displacement)


@pytest.mark.parametrize("generations", [4, 100_000], ids=["before circling", "after circling"])
def test_a_ship_with_a_period_longer_than_the_stride_is_found(generations, monkeypatch):
    monkeypatch.setattr(periods, "INITIAL_STRIDE", 3)
    assert_is_ship(1 - grid_with(21, 13, ("glider",)), ANTI_LIFE, 4, [1, 1], generations)


def test_oscillators_that_swap_phases_are_not_a_spaceship():
    blinkers = np.zeros((5, 10), np.uint8)
    blinkers[2, 1:4] = blinkers[1:4, 7] = 1  # one generation shifts this grid by 5
    stripes = np.array([[1, 0]] * 3)  # one generation shifts this grid by 1, or by -1
    for cells, rule in ((blinkers, "life"), (stripes, "B6/S")):
        found = life.identify(cells, rule=rule, boundary="torus")
        assert (found.kind, found.period) == ("oscillator", 2)


@pytest.mark.parametrize("boundary", ["torus", "dead"])
@pytest.mark.parametrize("seed", range(8))
def test_a_soup_on_a_grid_settles_when_a_plain_run_does(seed, boundary):
    simulation = life.Simulation(life.soup(30, 24, seed=seed), boundary=boundary)
    found, end = life.identify(simulation), simulation.run(100_000, "cycle")
    assert (found.kind, found.period, found.boundary) == ("settles", end.period or 1, boundary)
    assert (found.lifespan, found.population) == (end.generation - found.period, end.population)
    if boundary == "torus" or found.objects:
        cells = (life.read(code).to_array().sum() * n for code, n in found.objects.items())
        assert sum(cells) == end.population


def test_the_dead_edges_that_a_file_specifies_are_used():
    command("run --size 10 --seed 3 -g 0 -o soup.rle")
    output = command("identify soup.rle").stdout
    assert output == "Dies at generation 16\nIt ran on a grid with dead edges, 10x10.\n"
    keys = ("lifespan", "boundary", "width", "height")
    assert [as_json("identify soup.rle")[key] for key in keys] == [16, "dead", 10, 10]
    on_plane = as_json("identify soup.rle --boundary plane")
    assert [on_plane[key] for key in keys] == [60, "plane", None, None]


def test_a_start_runs_on_its_grid_and_an_array_on_the_plane():
    soup = life.soup(10, 10, seed=3)
    cells = soup.to_array()
    on_grid = [
        life.identify(soup),
        life.identify(life.Simulation(cells)),
        life.identify(cells, boundary="dead"),
        life.identify(cells, rule="B3/S23:P10,10"),
    ]
    assert {(found.boundary, found.lifespan) for found in on_grid} == {("dead", 16)}
    on_plane = [life.identify(cells), life.identify(soup, boundary="plane")]
    assert {(found.boundary, found.lifespan) for found in on_plane} == {("plane", 60)}
    assert str(on_plane[0]).endswith("\nIt ran on the plane.")


def test_a_cropped_picture_runs_on_the_plane():
    assert life.identify(life.parse(".*.\n..*\n***")).apgcode == "xq4_153"
    framed = life.identify(life.parse(".*...\n..*..\n***..\n.....\n....."))
    assert (framed.boundary, framed.objects) == ("dead", {"xs4_33": 1})


def test_an_object_that_needs_a_dead_edge_has_no_apgcode():
    assert life.identify(grid_with(3, 3, ("blinker", (0, 1))), boundary="dead").apgcode == "xp2_7"
    table = grid_with(9, 9)
    table[0, 2:6] = table[1, 2] = table[1, 5] = 1  # a table, which is stable only against an edge
    found = life.identify(table, boundary="dead")
    assert (found.kind, found.apgcode) == ("still life", None)
    table[7, 7] = 1
    found = life.identify(table, boundary="dead")
    assert (found.kind, found.lifespan, found.objects) == ("settles", 1, None)


def test_an_empty_grid_is_dead_unless_the_rule_has_b0():
    for boundary in ("dead", "torus"):
        assert life.identify([[0, 0]], boundary=boundary).kind == "dies"
        assert life.identify([[0, 0]], rule="B0/S", boundary=boundary).period == 2
