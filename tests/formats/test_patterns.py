"""Each built-in pattern does what it is known for."""

import numpy as np
import pytest
from support import command, cropped, need_backend

import life_backends as life
from life_backends._formats.catalogue import built_in_patterns

STILL = {"block": 4, "beehive": 6, "loaf": 7, "boat": 5, "tub": 4, "eater": 7}
PERIODS = {
    "blinker": 2,
    "toad": 2,
    "beacon": 2,
    "pulsar": 3,
    "figure-eight": 8,
    "pentadecathlon": 15,
}
SHIPS = {"glider": (1, 1), "lwss": (0, -2), "mwss": (0, -2), "hwss": (0, -2)}
SETTLES = {
    "r-pentomino": (1103, 116),
    "acorn": (5206, 633),
    "rabbits": (17331, 1744),
    "diehard": (130, 0),
}


def test_every_pattern_is_tested_and_listed():
    assert {*STILL, *PERIODS, *SHIPS, *SETTLES, "gosper-gun", "riley-breeder"} == set(
        built_in_patterns()
    )
    listed = command("patterns").stdout.splitlines()
    assert [line.split()[0] for line in listed] == list(built_in_patterns())


@pytest.mark.parametrize("name", STILL)
def test_still_lifes(name):
    assert life.Simulation(life.read(name)).run() == life.Outcome("stable", 1, STILL[name])


@pytest.mark.parametrize("name", PERIODS)
def test_oscillators(name):
    outcome = life.Simulation(life.read(name)).run(until="cycle")
    assert outcome.period == outcome.generation == PERIODS[name]


@pytest.mark.parametrize("name", SHIPS)
def test_spaceships(name):
    cells = life.read(name).to_array()
    assert np.array_equal(life.step(cells, 4), np.roll(cells, SHIPS[name], (0, 1)))


def test_the_gun_adds_a_glider_every_30():
    start = life.read("Gosper gun", (200, 200))
    assert [life.step(start, 30 * n).sum() for n in range(5)] == [36 + 5 * n for n in range(5)]
    assert np.array_equal(cropped(life.step(start, 30))[:9], cropped(start.to_array()))


def test_the_breeder_has_a_hundred_times_the_cells_in_ten_times_as_long():
    breeder = life.read("riley-breeder")
    simulation = life.Simulation(breeder, boundary="plane", backend=need_backend("hashlife"))
    sooner, later = (simulation.run(count, "limit").population for count in (10**6, 9 * 10**6))
    assert later / sooner == pytest.approx(100, rel=0.01)


@pytest.mark.parametrize("name", SETTLES)
def test_methuselahs(name):
    generation, population = SETTLES[name]
    simulation = life.Simulation(life.read(name, (10000, 10000)), backend=need_backend("cython"))
    simulation.advance(generation - 1)
    assert simulation.population != population
    for generations in (1, 60):
        simulation.advance(generations)
        assert simulation.population == population


@pytest.mark.parametrize(("typed", "meant"), [("glidr", "glider"), ("gun", "gosper-gun")])
def test_a_mistyped_name_gets_a_suggestion(typed, meant):
    assert f"did you mean {meant}?" in command("run", typed, status=2).stderr
