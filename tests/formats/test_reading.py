"""Pattern files give the right cells, or an error message that names the cause."""

import gzip
import io
import pickle
import re
import tracemalloc
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import EVERYTHING, as_json, cropped, picture, read_text, takes_long

import life_backends as life
from life_backends._formats import canvas
from life_backends._formats.rle import reader

GLIDER = [".*.", "..*", "***"]
GLIDERS = {
    "rle": "#N Glider\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n",
    "no header": "bo$2bo$3o!",
    "no end": "x = 3, y = 3\nbo$2bo$3o\n",
    "tight header": "x=3,y=3,rule=b3s23\nbo$2bo$3o!",
    "capitals": "X = 3, Y = 3, Rule = B3/S23\nBO$2BO$3O!",
    "forum": "Code: Select all\n\nx = 3, y = 3, rule = Life\nbo$2bo$3o! Nice, isn't it?\n3o$3o!",
    "title, no header": "A glider\nbo$2bo$3o!\n",
    "indented": "  #C two\n  x = 3, y = 3, rule = 23/3\n  bo$2bo$\n  3o!\n",
    "other letters": "x = 3, y = 3\nbx$2by$zoo!",
    "large header": "x = 30, y = 9\n2$bo$2bo$3o!",
    "small header": "x = 1, y = 1\nbo$2bo$3o!",
    "comment inside": "x = 3, y = 3\nbo$\n#C half way!\n2bo$3o!",
    "positions": "#R -1 -1\n#P 5 5\n#r 23/3\nx = 3, y = 3\nbo$2bo$3o!",
    "no-break spaces": "x\xa0=\xa03, y = 3\nbo$2bo\xa0$3o!",
    "history": "x = 3, y = 3, rule = LifeHistory\nBA$.DC$AEA!",
    "super": "x = 3, y = 3, rule = LifeSuper\nHG$2.pA$3O!",
    "cells": "!Name: Glider\n!\n.O\n..O\nOOO\n",
    "blanks": " *\n  *\n***\n",
    "hashes": "# A glider\n.#.\n..#\n###\n",
    "crosses": "My glider\n=========\n\n.X.  \n..x\nXXX\n\n",
    "spaced": ". * .\n. . *\n* * *\n",
    "double spaced": ".*.\n\n..*\n\n***\n",
    "digits": "010\n001\n111\n",
    "commas": "Glider\na,b,c\n0,1,0\n0,0,1\n\n1,1,1\n,,\n",
    "semicolons": 'sep=;\n;"0";"1";"0";\n;"0";"0";"1";\n;"1";"1";"1";\n',
    "tabs": "0\t1\t0\n0\t0\t1\n1\t1\t1\n",
    "empty for dead": ",1,\n,,1\n1,1,1\n",
    "savetxt": "0.000e+00 1.000e+00 0.000e+00\n0.0 0.0 1.0\n1 1 1\n",
    "booleans": "FALSE,TRUE,FALSE\nFALSE,FALSE,TRUE\nTRUE,TRUE,TRUE\n",
    "1.05": "#Life 1.05\n#D Glider\n#N\n#P -1 -1\n.*\n..*\n#P -1 1\n***\n",
    "1.05 unnamed": "#P 7 9\n***\n#P 8 7\n*\n.*\n",
    "1.06": "#Life 1.06\n0 -1\n1 0\n-1 1\n0 1\n1 1\n1 1\n",
    "macrocell": "[M2] (golly 3.3)\n$$$$$$.......*$\n$$$$$$$*$\n......**$\n*$\n4 1 2 3 4\n",
    "code tags": "Look:\n[code]x = 3, y = 3\nbo$2bo$3o![/code]\nGood?\n",
    "quoted": "> #C [[ ZOOM 8 ]]\n> x = 3, y = 3\n> bo$2bo\n> $3o!\n",
    "one line": "Code: Select all x = 3, y = 3, rule = B3/S23 bo$2b o$3o! Nice?",
    "one line with a comment": "#C [[ ZOOM 4 ]] x = 3, y = 3 bo$2bo$3o!",
    "backticks": "`bo$2bo$3o!`",
    "chatter like a header": "x = 5 and see\nx = 3, y = 3\nbo$2bo$3o!",
    "two patterns": "bo$2bo$3o!\nx = 3, y = 1\n3o!",
    "fenced": "```\nx = 3, y = 3\nbo$2bo$3o\n```\n",
    "fenced picture": "```text\n.*.\n..*\n***\n```\n",
    "! under the header": "x = 3, y = 3\n!a glider\nbX$2bo$3o!\n",
    "banner": "########\n# Glider\n########\n.#.\n..#\n###\n",
    "bare #": "# Glider\n#\n.*.\n..*\n***\n",
    "bare # above a table": "#\n# Glider\n#\n0,1,0\n0,0,1\n1,1,1\n",
    "dashes": "-- glider --\n------------\n.*.\n..*\n***\n",
    "dots and blanks": " *.\n. *\n***\n",
    "ones among dots": ". 1 .\n. . 1\n1 1 1\n",
    "indented table": "\t0 1 -0.0\n\t0 0 1\n\t1 1 1\n",
    "1.05 with blanks": "#Life 1.05\n#P 0 0\n *\n  *\n***\n",
    "apgcode": "xq4_456\n",
}
WAYS_TO_SAVE = {
    "CRLF and a byte-order mark": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "CRLF converted twice": lambda text: text.replace("\n", "\r\r\n").encode(),
    "blank lines around": lambda text: f"\n\n{text}\n\n".encode(),
    "trailing blanks": lambda text: text.replace("\n", " \n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def assert_reads_as_a_glider(data):
    start = read_text(data, "misleading.rle")  # the content decides the format, not the name
    assert (picture(cropped(start.to_array())), start.rule) == (GLIDER, "B3/S23")


@pytest.mark.parametrize("kind", GLIDERS)
def test_every_form_of_a_glider_is_read(kind):
    assert_reads_as_a_glider(GLIDERS[kind])


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_line_endings_padding_and_gzip_do_not_affect_any_reader(way):
    for kind in ("rle", "cells", "blanks", "commas", "1.05", "1.06", "macrocell", "apgcode"):
        assert_reads_as_a_glider(WAYS_TO_SAVE[way](GLIDERS[kind]))


@pytest.mark.parametrize(
    ("name", "text", "live"),
    [
        ("in.rle", "x = 1, y = 4\no3$o!\n", ["*", ".", ".", "*"]),
        ("in.rle", "x = 1, y = 3\no2\\$o\\!", ["*", ".", "*"]),
        ("in.rle", "2o\\$bo\\!", ["**", ".*"]),
        ("in.rle", "x = 2, y = 2 2o\\$bo!", ["**", ".*"]),
        ("in.txt", "OO..\n..OO\nOOOO\n", ["**..", "..**", "****"]),
        ("in.rle", "x = 11, y = 1\n1\n1o!\n", ["*" * 11]),
        ("in.rle", b"#C caf\xe9\n3o!", ["***"]),
        ("in.rle", "x = 5, y = 1, rule = LifeHistory\nABCDE!\n", ["*.*.*"]),
        ("in.cells", "!Name: two\r\n.O\r\n\r\nO\r\n", [".*", "..", "*."]),
        ("in.cells", "OO\n\n\n*o\n", ["**", "..", "..", "**"]),
        ("in.txt", "* *\n\n * \n", ["*.*", "...", ".*."]),
        ("in.txt", "#.#\n##.\n", ["*.*", "**."]),
        ("in.txt", "oo\noo\n", ["**", "**"]),
        ("in.cells", "!Name\r\r\n.O\r\r\n!x\r\r\nO\r\r\n\r\r\nO\r\r\n", [".*", "*.", "..", "*."]),
        ("in.txt", "1,1\n\n1,1\n", ["**", "..", "**"]),
        ("in.txt", "**\n#P 0 2\n*\n", ["**", "..", "*."]),
        ("in.txt", "xp2_7", ["*", "*", "*"]),
        ("in.txt", "xs3_1w1y01", ["*..*....*"]),
        ("in.txt", "xs2_1yz1", ["*" + "." * 39 + "*"]),
        ("in.txt", "xs2_1z1", ["*", ".", ".", ".", ".", "*"]),
    ],
)
def test_unusual_files_give_the_right_live_cells(name, text, live):
    assert picture(cropped(read_text(text, name).to_array())) == live


@pytest.mark.parametrize(
    ("text", "whole"),
    [
        (
            "x = 3, y = 3, rule = B3/S23:P8,6\nbo$2bo$3o!",
            ["........"] * 2 + ["....*...", ".....*..", "...***..", "........"],
        ),
        (
            "#CXRLE Pos=-3,-2\nx = 2, y = 2, rule = B3/S23:T6,4\n2o$2o!",
            ["**....", "**....", "......", "......"],
        ),
        ("x = 1, y = 1, rule = B3/S23:T2\no!", ["..", ".*"]),
        ("x = 0, y = 0, rule = B3/S23:P2,1\n!", [".."]),
        ("...\n.*.\n", ["...", ".*."]),
        ("  ..*\n  *..\n", ["..*", "*.."]),
        ("0;1;0\n0;0;0\n", [".*.", "..."]),
        ("1 1\n1 1\n", ["**", "**"]),
        ("0\n1\n0\n", [".", "*", "."]),
        ("...\n...\n", ["...", "..."]),
    ],
)
def test_a_file_can_give_the_whole_grid(text, whole):
    assert picture(read_text(text)) == whole


@pytest.mark.parametrize("text", [".O.\n..O\nOOO", ".O\n..O\nOOO\n", "Glider\n  .O.\n  ..O\n  OOO"])
def test_cropped_plaintext_runs_on_the_plane_wherever_it_came_from(text):
    for start in (life.parse(text), read_text(text, "in.txt"), read_text(text, "in.rle")):
        simulation = life.Simulation(start)
        assert simulation.run(40).reason == "limit"
        assert (simulation.boundary, simulation.box) == ("plane", (10, 10, 3, 3))


@pytest.mark.parametrize(
    ("text", "boundary", "width"),
    [
        (".O..\n..O.\nOOO.", "dead", 4),
        (".*.\n..*\n***", "dead", 3),
        ("3 3\n.O.\n..O\nOOO", "dead", 3),
        ("+---+\n|.O.|\n|..O|\n|OOO|\n+---+", "dead", 3),
        ("Boundary: torus\n.O.\n..O\nOOO", "torus", 3),
    ],
)
def test_other_pictures_are_the_whole_grid(text, boundary, width):
    start = life.parse(text)
    assert (start.boundary, start.width, start.height) == (boundary, width, 3)


def test_the_size_argument_overrides_the_size_in_the_file():
    start = read_text("x = 3, y = 1, rule = Life:P9,9\n3o!", size=(4, 2))
    assert picture(start) == ["....", ".***"]


@pytest.mark.parametrize(
    ("text", "rule", "boundary", "generation"),
    [
        ("#CXRLE Pos=0,0 Gen=7\nx = 1, y = 1, rule = B36 / S23:T6,4\no!", "B36/S23", "torus", 7),
        ("#CXRLE Pos=0,0 Gen=-4\nx = 1, y = 1\no!", "B3/S23", "plane", 0),
        ("x = 1, y = 1, boundary = torus\no!", "B3/S23", "torus", 0),
        ("[M2]\n#G -4\n*$\n", "B3/S23", "plane", 0),
        ("x = 1, y = 1, z = 1, rule = B36/S23\no!", "B36/S23", "plane", 0),
        ("x = 1, y = 1, rule = B36/S23:T6,4, max_x = 9, color = red\no!", "B36/S23", "torus", 0),
        ("#r 23/36\nx = 1, y = 1\no!", "B36/S23", "plane", 0),
        ("x = 1, y = 1\nrule = B2/S\no!", "B2/S", "plane", 0),
        ("x = 1, y = 1, rule = B36/S23History\nA!", "B36/S23", "plane", 0),
        ("#Life 1.05\n#R 125/36\n*\n", "B36/S125", "plane", 0),
        ("Code: Select all x = 1, y = 1, rule = B36/S23:T8\no!", "B36/S23", "torus", 0),
        ("\u200bx = 1, y = 1, rule = 'B2/S' # seeds\no!", "B2/S", "plane", 0),
        ("width = 3, height = 2, rule = B2/S\nbo$o!", "B2/S", "plane", 0),
        ("Rule: HighLife\n.*.\n", "B36/S23", "dead", 0),
        ("!Rule: 23/36\n.O\n", "B36/S23", "plane", 0),
        ("#r23/36\nx = 1, y = 1\no!", "B36/S23", "plane", 0),
        ("#R HighLife\n#Really\nx = 1, y = 1\no!", "B36/S23", "plane", 0),
        ("#Life 1.05\n#Rule 23/36\n*\n", "B36/S23", "plane", 0),
        ("[M2]\n#RB36/S23\n*$\n", "B36/S23", "plane", 0),
        ("[M2]\n#R Seeds\n#G 12\n*$\n", "B2/S", "plane", 12),
    ],
)
def test_a_file_gives_the_rule_boundary_and_generation(text, rule, boundary, generation):
    start = read_text(text)
    assert (start.rule, start.boundary, start.generation) == (rule, boundary, generation)


HEADERS = [f"x = 3, y = 3, rule = {rule}" for rule in ("B36/S23", "23/36:T30,20", "HighLife", "B3")]


@pytest.mark.parametrize("gap", ["\n", "\n\n", "\n> "])
@pytest.mark.parametrize("header", HEADERS)
def test_an_rle_header_may_be_wrapped_at_any_space_after_the_x(header, gap):
    clean = read_text(f"{header}\nbo$2bo$3o!")
    for place in (i for i in range(3, len(header)) if header[i] == " "):
        start = read_text(f"{header[:place]}{gap}{header[place + 1 :]}\nbo$2bo$3o!")
        assert (start.rule, start.boundary) == (clean.rule, clean.boundary)
        assert picture(start) == picture(clean)


@pytest.mark.parametrize(
    "rule", ["B36/S2\n3", "B36/\nS23", "23/\n36", "Life\n:T8", "Life:T30,\n20"]
)
def test_a_rule_that_is_cut_in_two_is_refused(rule):
    with pytest.raises(life.LifeError, match=r"line 2.*the rest of the rule"):
        read_text(f"x = 3, y = 3, rule = {rule}\nbo$2bo$3o!")


@pytest.mark.parametrize("rule", ["", "B3/S23"])
@pytest.mark.parametrize("cells", ["3o!", "3o\n!", "3A"])
def test_cells_are_not_taken_for_the_rest_of_a_header(rule, cells):
    assert picture(read_text(f"x = 3, y = 1, rule = {rule}\n{cells}")) == ["***"]


def npy(array, **options):
    np.save(file := io.BytesIO(), array, **options)
    return file.getvalue()


@pytest.mark.parametrize("dtype", [bool, np.uint8, ">i4", np.float32])
@pytest.mark.parametrize("order", "CF")
def test_npy_is_read_in_any_dtype_and_order(dtype, order):
    cells = life.soup(2100, 2050, seed=1).to_array()
    assert np.array_equal(read_text(npy(cells.astype(dtype, order=order))), cells)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        ("Dear all, the pattern is attached.\n", "no pattern"),
        ("x = 6, y = 1, rule = B3/S23:P4,4\n6o!", "needs 6x1"),
        ("#CXRLE Pos=2,0\nx = 1, y = 1, rule = B3/S23:P4,4\no!", "needs 5x1"),
        ("#C one\nx = 3, y = 1, rule = B2/S12H\n3o!", "line 2.*B2/S12H"),
        ("x = 3, y = 1, rule = B3/S23:K8*,6\n3o!", "Klein"),
        ("x = 3, y = 1, rule = B3/S23:C8,6\n3o!", "cross-surface"),
        ("x = 3, y = 1, rule = B3/S23:S8\n3o!", "sphere"),
        ("x = 3, y = 1, rule = B3/S23:T8+1,6\n3o!", "shifted"),
        ("x = 3, y = 1, rule = B3/S23:T0,68\n3o!", "endless"),
        ("x = 3, y = 2, rule = LifeHistory\nA$\nAF!", "line 3.*state 6"),
        ("x = 3, y = 1\n.AB!", "more than two states"),
        ("x = 3, y = 3\nbo$\n2bo$\n3q!", "line 4.*'q'"),
        ("bo$2b?o$\n3o!", r"line 1.*'\?'"),
        ("x = 3, y = 3\nbo$2", "cut short"),
        ("x = 3, y = 3\n", "cut short"),
        ("x = 3, y = 1\n0o!", "count"),
        ("x = -3, y = 1\no!", "not a size"),
        ("x = 3, y = 3\nbo$2bo$\n", "2 of its 3 rows"),
        ("#CXRLE Gen=four\nx = 1, y = 1\no!", "generation"),
        ("x = 1, y = 1, rules = B36/S23\no!", "like rule = B36/S23"),
        ("x = 1, y = 1, z = 1, rule B36/S23\no!", "like rule = B36/S23"),
        ("x = 3, y = 1\no\\bo!", "no meaning"),
        ("2024\nbo$2bo$3o!", "line 1.*title or cells"),
        ("x = 3, y = 3\n.O.\n..O\nOOO\n", "one row"),
        ("x=3,y=3\u2028bo$2bo$3o!", "header's line"),
        (".*.\u2028..*\u2028***", "not a cell"),
        (".#.\n#.o\n###\n", "unclear"),
        ("# Title\n#\n.#.\n", "line 2.*row or a border"),
        ("10 10\n0 1 0\n0 0 1\n", "stated size is 10 by 10"),
        ("10\n010\n001\n", "stated size is 10 by 10"),
        ("  1 1\n1 1\n", "dead cells or separators"),
        ("0,1,0\n,,\n0,1,0\n", "line 2.*lacks values"),
        ("0,1,0\n#N/A,1,0\n", "line 2"),
        ("#DIV/0!,1\n0,1\n", "line 1.*DIV"),
        ("0,1,nan\n0,1,0\n", "line 1.*nan"),
        ("#MCell 4.20\n#L 3A\n", "MCell"),
        ("..*\n.?.\n", r"line 2.*'\?'"),
        ("..q\n.*.\n", "line 1.*'q'"),
        ("XOX\nOXO\n", "unclear"),
        (".0.\n..1\n", "unclear"),
        ("*\t*\n**\n", "tab"),
        ("..*\n.*.\n\n*..\n", "line 3.*empty row"),
        ("0,1,0\n0,2,0\n", "line 2.*'2'"),
        ("0,1,0\n0,1\n", "line 2.*lacks values"),
        ("0,1,0\n0,,1\n", "line 2.*lacks values"),
        (",0,1,2\n0,0,1,0\n1,0,1,0\n", "'2'"),
        ("#Life 1.06\n0 0\n1\n", "line 3"),
        ("[M2]\n*$\n4 1 0 0 2\n", "line 3.*no earlier node 2"),
        ("[M2]\n#R LifeHistory\n1 1 6 0 0\n", "line 3.*state 6"),
        ("[M2]\n1 1 2 0 0\n", "line 2.*more than two states"),
        ("[M2]\n#FRAMES 2 0 1^0\n*$\n", "line 2.*timeline"),
        ("[M2]\n........*$\n", "line 2.*not a node"),
        ("xs5_33", "means 5 cells"),
        (".*.\n".encode("utf-16"), "UTF-16"),
        (gzip.compress(b"3o!" * 99, mtime=0)[:-9], "damaged"),
        (npy(np.array([[{}]]), allow_pickle=True), "object"),
        (npy(np.zeros(3)), "2-D"),
        (npy(np.full((2, 2), 7)), "holds 7"),
        (npy(np.zeros((9, 9)))[:-5], "cut short"),
    ],
)
def test_refusals_name_the_file_and_the_cause(text, cause):
    with pytest.raises(life.LifeError, match=f"^in.txt.*{cause}"):
        read_text(text)


def macrocell_text(levels):
    """Return a macrocell file in which every 8x8 square of 2^levels cells a side has a live cell."""
    nodes = [f"{level} {f'{level - 3} ' * 4}" for level in range(4, levels + 1)]
    return "\n".join(["[M2]", "*$", *nodes])


@takes_long
@pytest.mark.parametrize(
    "make",
    [
        lambda: "x = 3000000, y = 3000000\no2999999$2999999bo!",
        lambda: "x = 1, y = 1\n99999999o!",
        lambda: "x = 1, y = 1\n" + "9" * 10**6 + "o!",
        lambda: "x = 1, y = 1\no" + "999999999$" * 10**5 + "o!",
        lambda: "#Life 1.06\n0 0\n99999999999 99999999999\n",
        lambda: macrocell_text(60),
        lambda: gzip.compress((b"*" * 999 + b"\n") * 1100) + gzip.compress(b"*\n" * 2**20) * 17,
        lambda: gzip.compress(b"x = 3, y = 3\n") + gzip.compress(b" " * 2**20) * 2000,
        lambda: npy(np.zeros((1, 1))).replace(
            b"(1, 1), }" + b" " * 16, b"(999999999, 999999999), }"
        ),
    ],
)
def test_input_beyond_a_limit_is_refused_without_using_much_memory(make):
    text = make()
    tracemalloc.start()
    with pytest.raises(life.LifeError, match=r"limit|must be from 1"):
        life.Simulation(read_text(text), boundary="dead")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 150e6


def test_a_vast_pattern_is_not_expanded_until_it_is_simulated():
    start = read_text(macrocell_text(19))
    assert start.width == 2**19 - 7
    with pytest.raises(life.LifeError, match="memory"):
        life.Simulation(start, boundary="dead", backend="numpy")


@pytest.mark.parametrize("density", [0.0006, 0.5, 0.999])
def test_rle_is_read_correctly_in_tiny_chunks_and_from_a_temporary_file(monkeypatch, density):
    cells = life.soup(3000, 10, density, 1).to_array()
    life.Simulation(cells).save("soup.rle")
    monkeypatch.setattr(reader, "CHUNK_CHARACTERS", 7)
    monkeypatch.setattr(canvas, "MAX_BYTES_IN_MEMORY", 100)
    assert np.array_equal(life.read("soup.rle"), cells)


def test_one_line_may_hold_a_whole_large_pattern():
    assert read_text(("bo" * 500 + "$") * 1100 + "!").to_array().sum() == 500 * 1100


def test_flags_override_a_file_on_standard_input():
    text = "x = 3, y = 1, rule = B2/S12H\n3o!"
    result = as_json("run - -g 0 --rule 23/36 --size 5x3 --boundary torus", input=text)
    expected = {"rule": "B36/S23", "width": 5, "boundary": "torus", "population": 3}
    assert {key: result[key] for key in expected} == expected


def test_a_file_takes_precedence_over_a_built_in_pattern_of_the_same_name():
    assert picture(read_text("3o!", "glider")) == ["***"]


def test_a_checkpoint_that_lacks_its_first_fingerprint_is_refused():
    life.Simulation("pentadecathlon").record(10, "cycle", checkpoint="a.rle")
    text, removed = re.subn(r"#C History mark 0 .*\n", "", Path("a.rle").read_text())
    assert (removed, "#C History mark" in text) == (1, True)
    with pytest.raises(life.LifeError, match="history is damaged"):
        read_text(text)


def test_a_start_can_be_pickled():
    restored = pickle.loads(pickle.dumps(life.read("glider")))
    assert picture(restored) == GLIDER


FRAGMENTS = [
    *"bo$!.*O#01,; \n\t-Ax", "12", "x = ", "y = 2", "rule = ", ":T", "[M2]\n", "#P ", "#R ",
    "#Life 1.05\n", "#Life 1.06\n", "4 1 0 0 0\n", "#CXRLE Pos=", "xs4_", "\u0663", "\x85", "\xb2",
]  # fmt: skip
edits = st.tuples(
    st.sampled_from(list(GLIDERS.values())), st.integers(0, 60), st.sampled_from(["", *FRAGMENTS])
)


@settings(max_examples=800 if EVERYTHING else 300)
@given(
    st.binary()
    | st.binary().map(b"\x93NUMPY\1\0".__add__)
    | st.binary().map(b"\x1f\x8b".__add__)
    | st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join)
    | edits.map(lambda edit: edit[0][: edit[1]] + edit[2] + edit[0][edit[1] + 1 :])
)
def test_any_bytes_give_a_grid_or_a_life_error(data):
    with suppress(life.LifeError):
        start = read_text(data)
        if start.width * start.height < 10**7:
            assert start.to_array().max(initial=0) <= 1
