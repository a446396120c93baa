"""Placing patterns and setting cells, on every backend and boundary."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from support import as_json, command, need_backend, picture

import life_backends as life
from life_backends._core.quadtree import points_of
from life_backends._core.quadtree_builder import combined, quadtree_of_points
from life_backends._simulation.state import State

L_SHAPE = np.array([[1, 1, 1], [1, 0, 0]])  # has no symmetry, so every turn looks different
TURNED = {
    None: L_SHAPE,
    "rot90": np.rot90(L_SHAPE, -1),
    "rot180": np.rot90(L_SHAPE, 2),
    "rot270": np.rot90(L_SHAPE),
    "flip-x": L_SHAPE[:, ::-1],
    "flip-y": L_SHAPE[::-1],
    "flip-diagonal": L_SHAPE.T,
    "flip-antidiagonal": L_SHAPE[::-1, ::-1].T,
}
BACKENDS = ["auto", "python", "numpy", "cython", "sparse", "hashlife", "numba", "jax", "opencl"]


def empty(boundary="dead", **options):
    return life.Simulation(np.zeros((12, 20)), boundary=boundary, **options)


@pytest.mark.parametrize("turn", TURNED)
def test_place_turns_the_pattern_and_positions_its_live_cells(turn):
    simulation, expected = empty(), np.zeros((12, 20))
    simulation.place(np.pad(L_SHAPE, 2), at=(7, 3), turn=turn)
    height, width = TURNED[turn].shape
    expected[3 : 3 + height, 7 : 7 + width] = TURNED[turn]
    assert np.array_equal(simulation, expected)


@pytest.mark.parametrize("boundary", ["dead", "torus", "plane"])
@pytest.mark.parametrize("backend", BACKENDS)
def test_edits_between_generations_work_on_every_backend(backend, boundary):
    if (backend, boundary) == ("hashlife", "torus"):
        return pytest.skip("hashlife does not support a torus")
    simulation = empty(boundary, backend=need_backend(backend))
    simulation.place("glider", (2, 2))
    assert (simulation[2, 3], simulation[3, 3]) == (1, 0)
    simulation.advance(4)
    simulation[5, 14] = simulation[5, 15] = simulation[5, 16] = simulation[9, 9] = 1
    simulation[9, 9] = 0
    assert (simulation[2, 3], simulation[5, 15], simulation[9, 9]) == (0, 1, 0)
    restored = pickle.loads(pickle.dumps(simulation))
    restored.advance(1)
    live = {(x, y) for x in range(20) for y in range(12) if restored[y, x]}
    assert live == {(3, 4), (5, 4), (4, 5), (5, 5), (4, 6), (15, 4), (15, 5), (15, 6)}
    assert (restored.generation, simulation.generation, simulation.population) == (5, 4, 8)
    assert (restored.rule, restored.boundary) == ("B3/S23", boundary)


def test_place_keeps_live_cells_and_wraps_on_a_torus():
    simulation = life.Simulation([[0, 1, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]], boundary="torus")
    simulation.place(L_SHAPE, (-1, 2))
    assert picture(simulation) == [".*.*", "....", "**.*"]


def test_setting_many_cells_reloads_the_grid_once():
    loads = []

    class Counting(life.Backend):
        def load(self, start):
            loads.append(start.to_array())

        def advance(self, generations):
            raise NotImplementedError

        def cells(self):
            return loads[-1]

    simulation = life.Simulation(np.zeros((3, 5000)), backend=Counting)
    for x in (0, 4999, 2500):
        simulation[1, x] = 1
    assert (simulation.population, len(loads)) == (3, 2)


def test_cells_can_be_set_far_from_the_origin():
    simulation = empty("plane", backend=need_backend("hashlife"))
    simulation.place("block", (-(10**15), 10**18))
    simulation[-(10**12), 5] = 1
    assert (simulation.population, simulation[10**18 + 1, 1 - 10**15]) == (5, 1)
    assert simulation.run().population == 4


def test_edits_are_kept_when_the_backend_runs_out_of_memory():
    simulation = empty("plane", backend="numpy")
    simulation[0, 0] = simulation[0, 1] = simulation[10**12, 0] = 1
    with pytest.raises(life.LifeError, match="hashlife"):
        simulation.advance()
    assert life.Simulation(simulation, backend="sparse").population == 3
    simulation[10**12, 0] = 0
    assert (simulation.population, picture(simulation)) == (2, ["**"])


def test_setting_scattered_cells_reloads_the_plane_once(monkeypatch):
    simulation, loads = empty("plane", backend=need_backend("hashlife")), []
    load = State.load
    monkeypatch.setattr(State, "load", lambda *given: loads.append(given) or load(*given))
    places = [(sign * 3**power, -sign * 2**power) for power in range(41) for sign in (1, -1)]
    for place in places:
        simulation[place] = 1
    assert (simulation.population, len(loads)) == (len(places), 1)
    assert all(simulation[place] for place in places)


def test_stop_conditions_and_clipped_at_take_edits_into_account():
    simulation = life.Simulation(life.read("block", (30, 30)))
    assert simulation.run().reason == "stable"
    simulation.place("glider", (24, 24))
    assert simulation.run().generation > simulation.clipped_at > 10


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda sim: sim.place("glider", (18, 0)), 'does not fit.*boundary="plane"'),
        (lambda sim: sim.place("glider", (0, -1)), "does not fit"),
        (lambda sim: sim.place("glider", 3), r"\(x, y\)"),
        (lambda sim: sim.place("glider", (0.5, 1)), "whole number"),
        (lambda sim: sim.place("glider", turn=90), "rot90"),
        (lambda sim: sim.place("bo$2bo$3o!"), "life.parse"),
        (lambda sim: sim[12, 0], "rows are 0 to 11"),
        (lambda sim: sim[0, -1], "outside"),
        (lambda sim: sim[3], "row, column"),
        (lambda sim: sim[1:3, 2], "to_array"),
        (lambda sim: sim.__setitem__((0, 0), 2), "0 or 1"),
        (lambda sim: sim.__setitem__((0, 0), "1"), "0 or 1"),
        (lambda sim: sim.animate(5, view="all"), "grid, action, live, follow"),
        (lambda sim: sim.animate(5, fps=0), "frames a second"),
        (lambda sim: sim.copy().animate(1).save("run.mp4"), "gif"),
        (lambda sim: life.parse(b"3o!"), "takes text"),
        (lambda sim: life.parse(""), "empty"),
    ],
)
def test_invalid_calls_raise_and_change_nothing(call, message):
    with pytest.raises(life.LifeError, match=message):
        call(simulation := empty())
    assert (simulation.population, simulation.generation) == (0, 0)


@pytest.mark.parametrize("boundary", ["torus", "plane"])
def test_a_simulation_used_as_a_start_keeps_its_rule_boundary_and_generation(boundary):
    first = life.Simulation(life.soup(9, 8, seed=1), rule="HighLife", boundary=boundary)
    first.advance(3)
    second, expected = life.Simulation(first, backend="numpy"), life.step(first, 5)
    first.advance(5)
    assert second.run(5, "cycle").generation == 8
    assert picture(second) == picture(first) == picture(expected)


def test_an_empty_plane_can_be_used_as_a_pattern():
    extinct = empty("plane")
    extinct.place(extinct.to_array())
    assert life.identify(extinct).kind == life.identify(extinct.to_array()).kind == "dies"
    assert picture(life.Simulation(extinct, boundary="dead")) == ["." * 40] * 40


def test_place_refuses_a_huge_pattern():
    gun = life.Simulation(
        life.read("gosper-gun"), boundary="plane", backend=need_backend("hashlife")
    )
    gun.advance(10**9)
    with pytest.raises(life.LifeError, match="make it the start"):
        empty("plane").place(gun)
    assert life.identify(gun, 300).period == 30


def test_placing_a_pattern_for_another_rule_warns(caplog):
    empty().place(life.parse("x = 3, y = 1, rule = B36/S23\n3o!"))
    assert "B36/S23" in caplog.text


def test_animate_advances_and_returns_a_gif():
    simulation = life.Simulation("glider")
    animation = simulation.animate(5, view="live", fps=4)
    animation.save("run.gif")
    with Image.open("run.gif") as gif:
        assert (simulation.generation, gif.n_frames, gif.info["duration"]) == (5, 6, 250)
    assert animation._repr_html_().startswith('<img src="data:image/gif;base64,R0lGOD')


def test_place_flag_works_alone_with_a_pattern_and_with_a_soup():
    command("run -g 0 --size 6x4 --place blinker@0,0 -o out.txt --place", ["blinker@5, 1:ROT90"])
    assert picture(life.read("out.txt")) == ["***...", ".....*", ".....*", ".....*"]
    both = as_json("run block --boundary plane --place block@-7,3 -g 0")
    assert [both[key] for key in ("left", "top", "width", "height")] == [-7, 0, 9, 5]
    assert as_json("run -g 0 --density 1 --place block@0,0")["population"] == 1200


def test_place_flag_sets_the_default_size_and_rule():
    text = "x = 3, y = 1, rule = B36/S23\n3o!"
    result = as_json("run --boundary dead --place -@100,5 --place glider@0,0 -g 0", input=text)
    assert (result["width"], result["rule"], result["population"]) == (123, "B36/S23", 8)
    assert as_json("run --boundary dead --place blinker@70,30:rot90 -g 0")["height"] == 30 + 3 + 20
    assert "glider@10,5" in command("run --place glider", status=2).stderr
    assert "does not fit" in command("run --size 9 --place glider@7,0", status=2).stderr


POINTS = st.sets(st.tuples(*[st.integers(-9, 9) | st.integers(-(2**40), 2**40)] * 2), max_size=20)


@settings(max_examples=60)
@given(POINTS, POINTS)
def test_combining_quadtrees_matches_set_union_and_difference(first, second):
    trees = quadtree_of_points(first), quadtree_of_points(second)
    assert combined(*trees, np.bitwise_or).digest == quadtree_of_points(first | second).digest
    assert points_of(combined(*trees, lambda kept, removed: kept & ~removed)) == first - second


def test_a_simulation_does_not_depend_on_the_simulation_that_it_started_from():
    first = life.Simulation(life.read("diehard", (60, 60)), backend="numpy")
    second = life.Simulation(first, backend="numpy")
    first.advance(200)
    assert second.run(1000) == life.Outcome("extinct", 130, 0)
