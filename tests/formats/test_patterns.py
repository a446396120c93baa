"""Each built-in pattern does what it is known for."""

import numpy as np
import pytest
from support import command, cropped, need_backend

import life_backends as life

CELLS = {"block": 4, "beehive": 6, "loaf": 7, "boat": 5, "tub": 4, "eater": 7}
FINAL_CELLS = {"r-pentomino": 116, "acorn": 633, "rabbits": 1744, "diehard": 0}


def test_every_pattern_is_listed():
    listed = command("patterns").stdout.splitlines()
    assert [line.split()[0] for line in listed] == list(life.patterns())


@pytest.mark.parametrize("name", life.patterns())
def test_each_pattern_behaves_as_described(name):
    need_backend("hashlife")
    claimed, found = life.patterns()[name], life.identify(name)
    match found.kind:
        case "still life":
            kind, fact = found.kind, ""
            assert found.apgcode.startswith(f"xs{CELLS[name]}_")
        case "oscillator":
            kind, fact = found.kind, f"period {found.period}"
        case "spaceship":
            kind, fact = found.kind, f"speed {found.speed.split()[0]}"
            assert ("diagonal" in found.speed) == ("diagonal" in claimed["about"])
        case "settles" | "dies":
            verb = "settles" if found.population else "vanishes"
            kind, fact = "methuselah", f"{verb} at {found.lifespan}"
            assert found.population == FINAL_CELLS[name]
        case "grows" if found.period:
            kind, fact = "gun", f"every {found.period}"
        case _:
            kind, fact = "breeder", str(found).lower().partition(" (")[0]
    assert (claimed["kind"], claimed["about"].endswith(fact)) == (kind, True)


def test_the_eater_swallows_a_glider():
    simulation = life.Simulation([[0]], boundary="plane")
    simulation.place("glider")
    simulation.place("eater", at=(6, 6))
    simulation.run()
    assert life.identify(simulation.to_array()) == life.identify("eater")


def test_the_gun_adds_a_glider_every_30_generations():
    start = life.read("Gosper gun", (200, 200))
    assert [life.step(start, 30 * n).population for n in range(5)] == [36 + 5 * n for n in range(5)]
    assert np.array_equal(cropped(life.step(start, 30).to_array())[:9], cropped(start.to_array()))


def test_the_breeder_grows_quadratically():
    breeder = life.read("riley-breeder")
    simulation = life.Simulation(breeder, boundary="plane", backend=need_backend("hashlife"))
    sooner, later = (simulation.run(count, "limit").population for count in (10**6, 9 * 10**6))
    assert later / sooner == pytest.approx(100, rel=0.01)


@pytest.mark.parametrize(("typed", "meant"), [("glidr", "glider"), ("gun", "gosper-gun")])
def test_a_mistyped_name_gets_a_suggestion(typed, meant):
    assert f"did you mean {meant}?" in command("run", typed, status=2).stderr
