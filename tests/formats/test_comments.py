"""Saving keeps a pattern's comments, and they never change how the saved file is read."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import need_program, read_text

import life_backends as life

RLE = "x = 3, y = 3\nbo$2bo$3o!"
PICTURE = ".O\n..O\nOOO\n"
PLANE = "#C Boundary: plane"


def saved(start, name, **options):
    life.Simulation(start, **options).save(name)
    return Path(name).read_text()


def comments_in(rle):
    return [line for line in rle.splitlines() if line.startswith("#C") and line != PLANE][1:]


@pytest.mark.parametrize(
    ("text", "comments"),
    [
        (f"#C one\n#C\n#c   two\tcafé\n#C one\n{RLE}", ["one", "", "  two\tcafé", "one"]),
        (f"A title\n```rle\n{RLE} Nice!\n#C end\n```\n", ["A title", "Nice!", "end"]),
        ("x = 3, y = 3 # one\n!two\nbo$\n#C three!\n2bo$3o!", ["one", "two", "three!"]),
        (f"#N First\n#N Second\n#P 5 5\n{RLE}", ["#N Second", "#P 5 5"]),
        (f"#C \x1b[2J\n{RLE}", [r"\x1b[2J"]),
        (f"#C rule = Life\n{RLE}", ["rule = Life"]),
        (f"!one\n!\n!Generation 7\n!Rule: B3/S23\n{PICTURE}!two", ["one", "", "two"]),
        (f"My glider\n// one\n{PICTURE}The end\n", ["My glider", "one", "The end"]),
        ("#Life 1.05\n#D one\n#N\n#P 0 0\n***\n", ["one"]),
        ("[M2] (golly 4.2)\n#R B3/S23\n#G 5\n#C one\n***$\n", ["one"]),
        ("# one\nx,y\n0,0\n5,1\n", ["one"]),
    ],
)
def test_comments_pass_through_every_format_that_holds_them(text, comments):
    start = read_text(text)
    for name in ("a.rle", "a.mc", "a.cells", "a.rle", "a.rle"):
        last = saved(start, name)
        start = life.read(name)
    assert comments_in(last) == [f"#C {comment}".rstrip() for comment in comments]


def test_every_author_is_kept_once():
    start = life.parse(f"#O Anna\n#O Ann\n{PICTURE}")
    assert "#O Anna; Ann\n" in start.to_rle()


@pytest.mark.parametrize("name", ["out.rle", "out.mc", "out.cells"])
def test_a_kept_comment_changes_no_setting(name, caplog):
    comments = ["Rule: B2/S", "B2/S:T9", "Boundary: torus, wrap = true", "Boundary: the rim"]
    comments += ["Name: none", "Generation 9"]
    start = read_text("".join(f"#C {comment}\n" for comment in comments) + "x=3,y=1,rule=B2/S\n3o!")
    caplog.clear()
    first = saved(start, name, rule="B36/S23", boundary="plane")
    back = life.read(name)
    assert (back.rule, back.boundary, caplog.text) == ("B36/S23", "plane", "")
    assert all(comment in first for comment in comments)
    assert saved(back, name) == first


def test_generated_comments_are_not_duplicated_by_saving_again():
    Path("a.rle").write_text(f"#C mine\n{RLE}")
    for _ in range(2):
        life.Simulation(life.read("a.rle")).record(4, checkpoint="a.rle")
    text = Path("a.rle").read_text()
    assert [text.count(word) for word in ("mine", "Boundary", "Checkpoint", "Gen=8")] == [1] * 4
    assert comments_in(saved(life.read("a.rle"), "a.rle", boundary="torus")) == ["#C mine"]
    assert "plane" not in Path("a.rle").read_text()


@pytest.mark.parametrize("name", ["out.rle", "out.mc", "out.cells"])
def test_golly_reads_no_comment_as_cells_or_settings(name):
    start = read_text(f"#C {'bo' * 15000}\n{RLE}\n#r B2/S\n#CXRLE Gen=99\n#G 99\n#FRAMES 2\n")
    assert saved(start, name).count("bo") >= 15000
    arguments = [need_program("bgolly"), "-a", "HashLife", "-m", "4", "-o", "golly.rle", name]
    assert "4: 5" in subprocess.run(arguments, capture_output=True, text=True).stdout
    assert np.array_equal(life.read("golly.rle"), start)


def test_a_file_with_more_comments_than_are_kept_still_opens_once_saved():
    start = read_text(f"{RLE}\n" + f"#C {'word ' * 400}\n" * 600)
    with pytest.raises(life.LifeError, match="more than 512 KiB"):
        saved(start, "in.txt")
    saved(start, "out.rle")
    assert np.array_equal(life.read("out.rle"), start)
