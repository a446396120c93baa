"""Isotropic rules in Hensel's notation, compared with Golly's interpretation."""

import pickle
import random
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import need_program, read_text

import life_backends as life
from life_backends._conformance.case import atlas, isotropic_rules
from life_backends._core import hensel
from life_backends._core.game import Game
from life_backends._core.oracle import expected_after
from life_backends._core.reference import next_generation

SHAPES = sorted(set(hensel.shapes()))


def golly(rule, cells, generations):
    """Run the cells in bgolly, with the rule spelled exactly as given, and return its RLE output."""
    life.Simulation(cells, boundary="plane").save("in.rle")
    arguments = ["-r", rule, "-m", str(generations), "-o", "out.rle", "in.rle"]
    Path("in.rle").write_text(Path("in.rle").read_text().replace("B3/S23", rule))
    subprocess.run([need_program("bgolly"), *arguments], check=True, capture_output=True)
    return Path("out.rle").read_text()


@pytest.mark.parametrize("half", "BS")
def test_each_shape_matches_golly(half):
    assert len(SHAPES) == 51
    for shape in SHAPES[half == "B" :]:
        rule = f"B{shape}/S" if half == "B" else f"B/S{shape}"
        simulation = life.Simulation(atlas(), rule=rule, boundary="plane", backend="numpy")
        simulation.advance(1)
        assert simulation.population
        assert np.array_equal(life.parse(golly(rule, atlas(), 1)), simulation.to_array()), rule


def test_the_standard_spelling_matches_golly():
    generator = random.Random(1)
    for _ in range(40):
        halves = ("".join(sorted(generator.sample(SHAPES[1:], 25))) for _ in "BS")
        typed = "B{}/S{}".format(*map(without_repeated_counts, halves))
        assert f"rule = {life.Rule(typed)}\n" in golly(typed, [[1]], 0)


def without_repeated_counts(shapes):
    """Turn "2a2c3i" into "2ac3i", since Golly needs each count once, with all its letters."""
    return re.sub(
        r"\d", lambda count: "" if count[0] in shapes[: count.start()] else count[0], shapes
    )


@pytest.mark.parametrize(
    ("standard", "spellings"),
    {
        "B2-a/S12": [
            "b2cekin/s12",
            "B2-a_S12",
            "B2-AS12",
            "B2\u2013a/S12",
            "12/2-a",
            "S12/B2c2ekin",
            "Just Friends",
        ],
        "B3/S2-i34q": ["tlife", "B3 / S4q3 2-i"],
        "B3/S23": ["B3cekainyqjr/S2cekain3"],
        "B3/S": ["B3/S1-ce"],
    }.items(),
)
def test_every_spelling_gives_the_standard_rule(standard, spellings):
    assert {life.Rule(text) for text in spellings} == {standard}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("B2x/S23", "'x' cannot follow 2, which takes a, c, e, i, k or n"),
        ("B3/S5z", "'z' cannot follow 5"),
        ("B3/S8c", "'c' cannot follow 8, which takes no letter"),
        ("B2-a2-c/S", "give it once"),
        ("B3/S23 ice", "cannot read"),
        ("B2-a/S12V", "von Neumann"),
        ("B2-/S23", "cannot read"),
        ("B2-a/S12/C3", "Generations"),
        ("B2o/S2m34H", "hexagonal"),
    ],
)
def test_an_invalid_rule_is_refused_with_the_cause(text, cause):
    with pytest.raises(life.LifeError, match=cause):
        life.Rule(text)


def test_an_isotropic_rule_has_a_table_but_no_counts():
    rule, conway = pickle.loads(pickle.dumps(life.Rule("B2a/S0"))), life.Rule("Life")
    assert (rule.family, conway.family) == ("isotropic", "life-like")
    assert (rule.table[0b110_000_000], rule.table[0b101_000_000], sum(rule.table)) == (1, 0, 9)
    assert (len(conway.table), sum(conway.table)) == (512, 140)
    for ask in (lambda: rule.birth, lambda: rule.survival, lambda: rule.lives(1, 2)):
        with pytest.raises(life.LifeError, match=r"use rule\.table"):
            ask()


@pytest.mark.parametrize("boundary", ["dead", "torus"])
def test_the_oracle_agrees_with_the_reference(boundary):
    for rule in isotropic_rules()[-2:]:
        expected = next_generation(atlas()[1:, 1:].tolist(), rule, boundary)
        assert expected_after(atlas()[1:, 1:], 1, Game(rule, boundary)).tolist() == expected


@pytest.mark.parametrize(
    "text",
    [
        "x = 2, y = 1, rule = B2-a_S12\n2o!",
        "#R B2-a/S12\nx = 2, y = 1\n2o!",
        "#C rule: B2-a/S12\nx = 2, y = 1\n2o!",
        "#C Rule: b2-as12\nx = 2, y = 1\n2o!",
        "#C Rule: Just Friends\nx = 2, y = 1\n2o!",
        "! Rule B2-a/S12\nOO\n",
        "!Rule: b2-a/s12\nOO\n",
        "B2-a/S12\n\n**.\n...\n",
        '{"rule": "B2-a/S12", "grid": [[1, 1]]}',
    ],
)
def test_a_file_can_name_an_isotropic_rule(text):
    assert read_text(text).rule == "B2-a/S12"


@pytest.mark.parametrize(("remark", "differs"), [("B3/S2-i34qa", False), ("B3/S2-i34aq5", True)])
def test_a_comment_that_names_another_rule_is_reported(caplog, remark, differs):
    read_text(f"#C Rule: {remark}\nx = 1, y = 1, rule = B3/S2-i34qa\no!")
    assert ("not that of line 1" in caplog.text) == differs


@pytest.mark.parametrize("name", ["kept.rle", "kept.mc", "kept.cells"])
def test_saved_files_keep_an_isotropic_rule(name):
    life.Simulation(life.soup(9, 9, seed=1), rule="tlife").save(name)
    assert life.read(name).rule == "B3/S2-i34q"
