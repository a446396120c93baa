"""A mistake in an assignment is reported with its key, before anything runs."""

from pathlib import Path

import pytest
from student_code import save
from support import command

import life_backends as life
from life_backends._grading.assignment import read_assignment

RUN = 'run = "./life"\n'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('biuld = "make"', "`biuld` is not a key; did you mean `build`?"),
        (f'{RUN}[input]\nedges = "dead"', "`input.edges` is not a key; move it above"),
        (f'{RUN}dead = "0"', "`dead` is not a key; move it under [input]"),
        ('build = "true"', "`build` needs `run`"),
        (f'{RUN}step = "life.py:tick"', "`step` is for Python"),
        ('step = "tick"', '`step` must be like "life.py:tick"'),
        ('run = "./life {inptu}"', "`run` holds {inptu}, but may hold"),
        (f'{RUN}build = "no-such-cc *.c"', "`build` begins with no-such-cc, which is not on the PATH"),
        ('files = ["driver.c"]', "`files` names 'driver.c', which is not beside"),
        ('files = ["../life.toml"]', "`files` must name a file within the folder"),
        ('ignore = "starter.py"', "`ignore` must be a list of names"),
        ('edges = "wrap"', "`edges` must be dead, torus or plane"),
        ('sizes = "2x2"', '`sizes` must be "any", "square"'),
        ("largest = 4", "`largest` must be at least"),
        (f"{RUN}[input]\ndead = 0", "`input.dead` must be text in quotes"),
        (f'{RUN}[output]\ndead = "*"', "`output.live` must differ"),
        (f'{RUN}[input]\nheader = "{{input}}"', "`input.header` holds {input}"),
        (f'{RUN}[input]\npairs = "{{x}} {{y}}"', "`input.pairs` must hold {row} and {column}"),
        ('run = "./life { width }"', "`run` holds { width }"),
        (f'{RUN}[output]\nheader = "{{generations}} {{population}}"\npairs = "{{row}} {{column}}"', "looks like a pair"),
        ("run = ./life", "not TOML in UTF-8: Invalid value (at line 1, column 7)"),
    ],
)  # fmt: skip
def test_a_mistake_is_named(text, words):
    with pytest.raises(life.LifeError) as error:
        life.verify_all(save("mine.c", ""), assignment=save("life.toml", text))
    assert words in str(error.value)


def test_a_file_from_notepad_means_the_same():
    text = (
        'run = "./life ${HOME}"\nedges = "torus"\nsizes = "80x24"\n[input]\nheader = """a\nb"""\n'
    )
    clean = read_assignment(Path(save("life.toml", text)))
    typed = text.replace("torus", "Torus").replace("edges", "Edges").replace("0x2", "0 X 2")
    Path("life.toml").write_text(typed, "utf-8-sig", newline="\r\n")
    assert read_assignment(Path("life.toml")) == clean


@pytest.mark.parametrize(
    ("flags", "words"),
    [({"boundary": "dead"}, "edges are torus"), ({"size": (9, 8)}, "9x8 is not among them")],
)
def test_a_flag_cannot_contradict_it(flags, words):
    assignment = save("life.toml", 'edges = "torus"\nsizes = "square"')
    with pytest.raises(life.LifeError, match=words):
        life.verify_all(save("mine.py", ""), assignment=assignment, **flags)


def test_another_language_gets_one_file_to_fill_in_that_can_be_read():
    for name in ("ann", "bob"):
        save(f"class/{name}/life.c", "")
    said = command("verify class", status=1).stdout
    assert (said.count("needs an assignment file,"), said.count("fill this in")) == (4, 1)
    lines = said.partition("life.toml:\n")[2].partition("\nbob")[0]
    assert read_assignment(Path(save("life.toml", lines))).build.startswith("cc ")
