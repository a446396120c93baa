"""How a start gets its size and boundary, from its file and from the user's settings."""

import pickle
from pathlib import Path

import pytest
from support import as_json, command, picture, quick_runs_one_in

import life_backends as life

GLIDER = "x = 3, y = 3\nbo$2bo$3o!"


@pytest.mark.parametrize(
    ("text", "size", "asked", "expected"),
    [
        (GLIDER, None, {}, (3, 3, "plane")),
        ("xq4_153", None, {}, (3, 3, "plane")),
        ("[M2]\n.*$..*$***$\n", None, {}, (3, 3, "plane")),
        ("#Life 1.06\n0 0\n4 1\n", None, {}, (5, 2, "plane")),
        ("!Name: two\n....\n.OO.\n", None, {}, (2, 1, "plane")),
        ("x,y\n2,1\n3,1\n", None, {}, (2, 1, "plane")),
        (" *\n  *\n***\n", None, {}, (3, 3, "plane")),
        ("....\n.**.\n", None, {}, (4, 2, "dead")),
        ("....\n.**.\n", None, {"boundary": "plane"}, (2, 1, "plane")),
        ("x = 1, y = 1, rule = Life:T9,8\no!", None, {}, (9, 8, "torus")),
        ("x = 1, y = 1, rule = Life:T9,8\no!", (5, 4), {}, (5, 4, "torus")),
        (GLIDER, (9, 8), {}, (9, 8, "dead")),
        (GLIDER, (9, 8), {"boundary": "torus"}, (9, 8, "torus")),
        ("#C Boundary: plane\n" + GLIDER, (9, 8), {}, (9, 8, "dead")),
        (GLIDER, None, {"boundary": "dead"}, (43, 43, "dead")),
        ("x = 5, y = 2\no!", None, {"boundary": "torus"}, (45, 42, "torus")),
        (GLIDER, None, {"rule": "B3/S23:T30,20"}, (30, 20, "torus")),
        ("....\n.**.\n", None, {"rule": "B3/S23:T30,20"}, (30, 20, "torus")),
    ],
)
@quick_runs_one_in(2)
def test_python_and_the_command_choose_the_same_size_and_boundary(text, size, asked, expected):
    Path("in.txt").write_text(text)
    simulation = life.Simulation(life.read("in.txt", size), **asked)
    assert (*simulation.to_array().shape[::-1], simulation.boundary) == expected
    flags = [f"--{name}={value}" for name, value in asked.items()]
    result = as_json("run in.txt -g 0", flags, f"--size {size[0]}x{size[1]}" if size else "")
    assert (result["width"], result["height"], result["boundary"]) == expected


def test_a_pasted_plaintext_glider_runs_on_the_plane():
    glider = life.Simulation(life.parse(".O.\n..O\nOOO"))
    assert glider.run(40) == life.Outcome("limit", 40, 5)
    assert (glider.boundary, glider.box) == ("plane", (10, 10, 3, 3))


def test_a_start_on_the_plane_has_the_size_of_its_live_cells():
    start = life.parse("x = 9, y = 9\n2$3b2o$3bo!")
    assert (start.boundary, start.width, start.height) == ("plane", 2, 2)
    assert picture(start) == ["**", "*."]


@pytest.mark.parametrize(
    ("arguments", "population"),
    [("acorn -g 5206", 633), ("hwss", 13), ("glider", 5), ("--place blinker@0,0", 3)],
)
def test_default_settings_give_the_published_populations(arguments, population):
    done = command("run -o end.rle", arguments)
    assert (f"population {population} " in done.stdout, done.stderr) == (True, "")
    assert "rule = B3/S23\n" in Path("end.rle").read_text()


def test_a_rule_may_name_the_grid_of_an_array():
    same = life.Simulation([[1, 0, 0], [0, 0, 0]], rule="B36/S23:T3,2")
    larger = life.Simulation([[1, 0]], rule="B3/S23:P4,3")
    assert (same.rule, same.boundary, picture(same)) == ("B36/S23", "torus", ["*..", "..."])
    assert picture(larger) == ["....", ".*..", "...."]


def test_b0_needs_a_grid():
    text = "x = 3, y = 1, rule = B013/S23\n3o!"
    assert "--size" in command("run -", input=text, status=2).stderr
    with pytest.raises(life.LifeError, match="size="):
        life.Simulation(life.parse(text))
    assert life.Simulation(life.parse(text), boundary="torus").population == 3


def test_a_size_conflicts_with_the_plane_except_for_a_soup():
    assert "no size" in command("run glider --size 9 --boundary plane", status=2).stderr
    assert as_json("run --size 9 --density 1 --boundary plane -g 1")["width"] == 11


def test_a_start_remembers_the_size_in_its_file_when_a_boundary_is_chosen_later():
    start = life.parse("x = 5, y = 2\no!")
    for each in (pickle.loads(pickle.dumps(start)), start):
        assert life.Simulation(each, boundary="torus").to_array().shape == (42, 45)
        assert (each.width, each.height, each.population) == (1, 1, 1)


def test_a_pattern_that_goes_on_a_grid_is_never_laid_out_on_the_plane(monkeypatch):
    failing = property(lambda pattern: pytest.fail("a quadtree was built"))
    monkeypatch.setattr("life_backends._formats.pattern.Pattern.quadtree", failing)
    assert life.Simulation(life.parse(GLIDER), boundary="torus").population == 5


def test_starts_and_simulations_describe_themselves():
    start = life.read("glider", (9, 8))
    assert str(start) == repr(start) == "<Start 9x8 B3/S23 dead, generation 0>"
    expected = "<Simulation 9x8 B3/S23 dead on numpy, generation 0>"
    assert repr(life.Simulation(start, backend="numpy")) == expected
