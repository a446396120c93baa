"""Files made by hand: every line is obeyed, quoted or refused, and no grid is misread."""

import io
import json
import re
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import EVERYTHING, as_json, command, cropped, picture, read_text

import life_backends as life
from life_backends._formats.handmade import lists

# No two of its turns and flips are alike, and it has an empty row and column.
GRID = [".**..", "**...", ".*.*.", "....."]
LIVE = [row[:4] for row in GRID[:3]]
CELLS = [[int(mark == "*") for mark in row] for row in GRID]
POINTS = [(x, y) for y, row in enumerate(CELLS) for x, cell in enumerate(row) if cell]


def drawn(dead, live, between="", cells=CELLS):
    return "".join(between.join(live if cell else dead for cell in row) + "\n" for row in cells)


def join_words(form, points=POINTS):
    return "".join(form.format(x=x, y=y) + "\n" for x, y in points)


WHOLE_GRIDS = [
    *(f"{size}\n{drawn('.', '*')}" for size in ("5 4", "4 5", "5,4", "4x5", "5\n4", "Generation 2:\n4 5")),
    *(f"5 4\n{drawn('0', '1', between)}" for between in ("", " ", ",")),
    "5 4\n" + drawn(" ", "*"),
    "4 5\n **\n**\n * *\n      \n",
    "#####\n# A soup\n#####\n" + drawn(".", "#"),
    json.dumps({"size": [5, 4], "tags": ["small"], "grid": CELLS}),
    f'soup = """\n{drawn(".", "O")}"""\n',
    *(drawn(dead, live) for dead, live in ("-O", "_X", "·█", ".+", ".@", ".0", "-+", "□■", "⬜🟩", "⬛🟩")),
    drawn("⬜\ufe0f", "🟦"),
    *(drawn(dead, live, " ") for dead, live in ("-O", "_#", ".0")),
    *(drawn(dead, live, between) for dead, live in (".X", "-*") for between in ",;"),
    drawn("0,0", "1,0", ";"),
    drawn("0,00", "1,00", "\t"),
    drawn('"0,0"', '"1,0"', ","),
    drawn("0", "1", ",").replace("\n", ";\n"),
    drawn("False", "True", " "),
    "Glider\n\n" + drawn("-", "O", cells=CELLS),
    str(CELLS),
    json.dumps(CELLS, indent=2),
    json.dumps({"width": 5, "height": 4, "name": "x = 3, y = 3 bo$o!", "cells": CELLS}, indent=2),
    json.dumps(GRID),
    json.dumps([list(row) for row in GRID]),
    json.dumps(np.array(CELLS, bool).tolist()),
    "x = " + str(np.array(CELLS, bool).tolist()),
    "grid = [\n" + "".join(f"    {row},  # a row\n" for row in CELLS) + "]\n",
    "grid = [\n" + "".join(f"    '{row}',\n" for row in drawn(".", "#").split()) + "]\n",
    "".join(f"{row}\n" for row in CELLS),
    str(np.array(CELLS, float)),
    repr(np.array(CELLS, np.uint8)),
    "A = [" + drawn("0", "1", " ").strip().replace("\n", "; ") + "];\n",
    "% A soup\nA = logical([\n" + drawn("0", "1", ", ").replace("\n", "; % a row\n") + "]);\n",
    "[" + drawn("0", "1", " ").strip() + "]",
    "+-----+\n" + "".join(f"|{row}|\n" for row in drawn(" ", "*").splitlines()) + "+-----+\nStable at generation 9\n",
    "A soup\n┌───────────┐\n" + "".join(f"│ {row} │\n" for row in drawn(".", "O", " ").splitlines()) + "└───────────┘\n",
    json.dumps({"width": 5, "height": 4, "liveCells": POINTS}),
    json.dumps({"size": {"rows": 4, "cols": 5}, "cells": [{"row": y, "col": x, "alive": bool(cell)} for y, row in enumerate(CELLS) for x, cell in enumerate(row)]}),
    "// a soup\nint grid[4][5] = " + str(CELLS).replace("[", "{").replace("]", "}").replace("},", "},\n") + ";\n",
]  # fmt: skip
PATTERNS = [
    *(join_words(form) for form in ("{x},{y}", "{x} {y}", "({x}, {y})", "{x};{y}", "{x}\t{y}", "[{x}, {y}],")),
    "x,y\n" + join_words("{x},{y}"),
    "Row,Column\n" + join_words("{y},{x}"),
    "Live cells (row, col):\n" + join_words("{y},{x}"),
    join_words("{x:.18e} {y:.18e}", [(x + 9, y) for x, y in POINTS]),
    "#\n# A soup\n#\n" + drawn(" ", "#"),
    "# row col\n" + join_words("{y} {x}"),
    join_words("{x} {y}", [(x - 7, y - 1) for x, y in POINTS]),
    "cells = " + str(set(POINTS)),
    json.dumps([{"x": x, "y": y} for x, y in POINTS], indent=1),
    "id,x,y\n" + "".join(f"{n},{x},{y}\n" for n, (x, y) in enumerate(POINTS)),
    ",row,col\n" + "".join(f"{n},{y},{x}\n" for n, (x, y) in enumerate(POINTS)),
    ":a soup: (p1) It was found\n   early on.\n" + "".join(f"\t{row}\n" for row in GRID),
    drawn("", "X", ",", CELLS[:3]),
    *(drawn(dead, live, between) for dead, live in ((" ", "X"), ("", "#")) for between in ",;"),
    "A soup,\n,\nrow,column\n" + join_words("{y},{x}"),
    drawn("", "X", "\t", CELLS[:3]),
    drawn(" ", "█"),
    "#Life 1.06\n" + join_words("{x} {y}") + "That is all.\n",
    drawn(".", "*") + "It settles soon.\n",
    "#Life 1.05\n#P 0 0\n" + drawn(".", "*").replace("\n", "\n\n"),
    "#R found in a soup\nx = 4, y = 3\nb2o$2o$bobo!",
]  # fmt: skip


@pytest.mark.parametrize("text", WHOLE_GRIDS)
def test_forms_that_give_the_whole_grid(text):
    assert picture(read_text(text)) == GRID


def test_a_sheet_with_empty_rows_above_and_below_is_the_whole_grid():
    assert picture(read_text(",,\nX,X,\n,X,\n,,\n")) == ["...", "**.", ".*.", "..."]


@pytest.mark.parametrize("text", PATTERNS)
def test_forms_that_give_the_live_cells(text):
    assert picture(cropped(read_text(text).to_array())) == LIVE


@pytest.mark.parametrize(
    ("text", "live"),
    [
        ('{"coordinates": [[0, 0], [1, 0], [1, 1]]}', ["**", ".*"]),
        (":toad: (p2)\n\t.***\n\t***.\n", [".***", "***."]),
        ("##\n##\n", ["**", "**"]),
        ("**  **\n**  **\n", ["**..**", "**..**"]),
        ("  *\n  *\n  *\n", ["*", "*", "*"]),
        ('#C [[ LABEL 0 0 8 "PASTE it" ]]\nx = 1, y = 1\no!', ["*"]),
    ],
)
def test_patterns_that_could_be_taken_for_something_else(text, live):
    start = read_text(text)
    assert (picture(start), start.boundary) == (live, "plane")


@pytest.mark.parametrize("seed", range(3))
def test_what_the_command_prints_reads_back(seed):
    soup = f"run --size 9x6 --seed {seed} -g 30"
    assert as_json("run - -g 0", input=command(soup).stdout)["digest"] == as_json(soup)["digest"]


@pytest.mark.parametrize(
    ("text", "live"),
    [
        (drawn("e", "k"), "k"),
        (drawn("b", "o"), "o"),
        (drawn("O", "X"), "X"),
        (drawn("o", "O"), "O"),
        (drawn("*", "."), "."),
        (drawn("e", "#"), "#"),
        (drawn("⬜", "⬛"), "⬛"),
        (drawn("1", "0", ","), 0),
        (drawn("0", "255", " "), 255),
        ("A soup\n" + drawn("dead", "alive", ","), "alive"),
    ],
)
def test_the_user_may_name_the_live_mark(text, live):
    assert picture(read_text(text, live=live)) == GRID


@pytest.mark.parametrize(
    ("text", "whole"),
    [
        ("3\n101\n010\n111\n", ["*.*", ".*.", "***"]),
        ("10\n01\n", ["*.", ".*"]),
        ("2 3\n0 1\n1 0\n1 1\n", [".*", "*.", "**"]),
        ("10\n10\n" + "1000000000\n" * 10, ["*........."] * 10),
        ("---\n***\n---\n", ["...", "***", "..."]),
        ("Blinker\n---\n***\n---\n", ["...", "***", "..."]),
        ("Run 3 of 10\n0,1\n1,1\n1,1\n", [".*", "**", "**"]),
        ("# Title\n###\n#..\n####\n# The end\n####\n", ["***", "*.."]),
        ("Blinker\n-------\n-*-\n-*-\n", [".*.", ".*."]),
        ("#.#\n# half way\n##.\n", ["*.*", "**."]),
        ("x = 0, y = 0, rule = B3/S23:P3,2\n2o!", ["**.", "..."]),
        ("x = 9, y = 1, rule = B3/S23:T3+0,2\n2o!", ["**.", "..."]),
    ],
)
def test_lines_that_could_be_taken_for_something_else(text, whole):
    assert picture(read_text(text)) == whole


@pytest.mark.parametrize(
    ("text", "rule", "boundary"),
    [
        ("#R B36/S23\n.*.\n", "B36/S23", "dead"),
        ("#R23/36\n0,1,0\n", "B36/S23", "dead"),
        ("Rule: B36/S23 (HighLife)\n.*.\n", "B36/S23", "dead"),
        ("B36/S23\n.*.\n", "B36/S23", "dead"),
        (".*.\nRule: HighLife, Boundary: torus\n", "B36/S23", "torus"),
        ("# boundary = wrap\n.*.\n", "B3/S23", "torus"),
        ("Boundary: Torus\n#CXRLE Pos=90,90\nx = 1, y = 1\no!", "B3/S23", "torus"),
        ("rule = B36/S23:T9,8, x = 1, y = 1\no!", "B36/S23", "torus"),
        ("x = 1, y = 1, rule = B3/S23:P0,0\no!", "B3/S23", "plane"),
        ("x = 1, y = 1, rule = B3/S23:T0,0\no!", "B3/S23", "plane"),
        ("#C Rule: none that I know\nx = 1, y = 1\no!", "B3/S23", "plane"),
        ('{"rule": "B2/S", "boundary": "torus", "grid": [[0, 1, 0]]}', "B2/S", "torus"),
        ('{"wrap": true, "grid": [[0, 1, 0]]}', "B3/S23", "torus"),
        ('{"isToroidal": false, "alive": [[0, 1]]}', "B3/S23", "dead"),
        (
            '{"options": {"born": [3, 6], "survive": [2, 3], "edges": "wrap"}, "grid": [[0, 1, 0]]}',
            "B36/S23",
            "torus",
        ),
        ("wrap = yes\n.*.\n", "B3/S23", "torus"),
    ],
)
def test_settings_are_obeyed(text, rule, boundary):
    start = read_text(text)
    assert (start.rule, start.boundary, start.to_array().sum()) == (rule, boundary, 1)


@pytest.mark.parametrize(
    ("text", "notes"),
    [
        ("edges,wrap\n0,1,0\n", ["line 1: passed over 'edges,wrap'"]),
        ("Title\n.*.\nThe end\n", ["line 1: passed over 'Title'", "line 3: passed over 'The end'"]),
        ("Look\nx = 1, y = 1\no!\n3o!", ["line 1: passed over 'Look'", "line 4: passed over '3o'"]),
        ("Look\n#Life 1.06\n0 0\n", ["line 1: passed over 'Look'"]),
        ("Look\n[M2]\n*$\n", ["line 1: passed over 'Look'"]),
        ("Word\n" * 99 + ".*.\n", ["passed over 'Word'"] * 5 + ["more prose, from line 6 on"]),
        ("Rule: Seeds\nx = 1, y = 1, rule = Life\no!", ["whatever line 1 says"]),
        ("1,2\n3,4\n", ["read as coordinates x, y"]),
        ("0,0\n0,1\n1,1\n", ["read as two columns of cells"]),
        ("# A comment\nRule: Seeds\n3 1\n.*.\n", []),
        ("```\n#C Hello\nx = 1, y = 1\no!\n```\n", []),
    ],
)
def test_prose_is_quoted_and_comments_are_not(caplog, text, notes):
    read_text(text)
    assert len(caplog.messages) == len(notes)
    assert all(note in message for note, message in zip(notes, caplog.messages, strict=True))


def test_the_command_gives_notes_on_standard_error_and_as_text():
    text = "Clear \x1b[2J this\neke\neek\nkkk\n"
    assert as_json("run - -g 0 --live k", input=text)["population"] == 5
    said = command("run - -g 0 --live k", input=text).stderr
    assert (r"passed over 'Clear \x1b[2J this'" in said, "\x1b" in said) == (True, False)
    assert "--live MARK" in command("run -", input=text, status=2).stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("bob\nbbo\nooo\n", "line 1.*'b' is not a cell.*live=\"MARK\""),
        (".*. first row\n..*\n***\n", "line 1.*beside the cells"),
        (".* first row\n..*\n***\n", "line 1.*beside the cells"),
        ("first row: .*.\n..*\n***\n", "line 1.*beside the cells"),
        (".*.\n..*\n*** last row\n", "line 3.*beside the cells"),
        ("#.# first row\n..#\n###\n", "line 1.*beside the cells"),
        (".#.\n..#\n### last row\n", "line 3.*beside the cells"),
        ("0 1 0 first row\n0 0 1\n", "line 1"),
        ("2,1 first\n3,1\n1,2\n", "line 1.*coordinates"),
        ("##   top\n# #\n#\n", "line 1.*beside the cells"),
        ("OOO\nO..\nO tail\n", "line 3.*beside the cells"),
        ("Glider\n******\n.*.\n..*\n***\n", "line 2.*row or a border"),
        (".O.\n..O\nOOO\n***\nby Ann\n", "line 4.*row or a border"),
        (".O.\n..0\nOOO\n", "line 2.*'0' is a third mark"),
        ("3 3 10\n0 1 0\n0 0 1\n", "line 1.*other numbers"),
        ("x=1, y=0\nx=2, y=1\n", "line 2.*coordinates"),
        ("OOOq\n.O..\n", "line 1.*'q'"),
        (".*.\nAnd another:\n*.*\n", "line 2.*among the rows"),
        ("Glider\n------\n--O---\n", "line 2.*underline"),
        ("-O\n--O\nOOO\n", "line 2.*alike in length"),
        ("**\n\n.*\n", "line 2.*empty row"),
        (" 0\n  0\n000\n", "unclear"),
        ("ooO\noOo\n", "unclear"),
        ("⬜⬛\n⬛⬛\n", "unclear"),
        ("5 7\n.*.\n..*\n", "line 1.*5 by 7, but 3x2"),
        ("3\n.*.\n..*\n", "3 by 3, but 3x2"),
        ("5, 7\n1,2\n1,3\n", "line 1.*coordinates or the grid's size"),
        ("3 9\n1,2\n4,13\n", "line 1.*coordinates or the grid's size"),
        ("6\n6\n4\n1 3\n2 1\n", "line 1.*coordinates take no size"),
        ("6 6 4\n1 3\n2 1\n", "line 1.*pair of coordinates"),
        ("1 3\n2 1\n-1 -1\n", "line 3.*list's end"),
        ("0,1,0;0,0,1;1,1,1\n", "'0,1,0' is not a cell|not 0 or 1"),
        ("Boundary: Klein bottle\n.*.\n", "line 1.*unknown boundary"),
        ("Rule: B3/S23\nRule: B36/S23\n.*.\n", "line 2.*B3/S23 above"),
        ("#R B2/S12H\nx = 1, y = 1\no!", "hexagonal"),
        ('{"points": [{"x": 2, "y": 3, "colour": 1}]}', "JSON"),
        ('{"width": 3, "height": 3, "alive": [[1, 3]]}', "outside its 3x3"),
        ("  * *\n* *\n  *\n", "line 1.*spaced"),
        ("Title\n X X X\n", "line 2.*spaced"),
        (drawn("  ", "██"), "line 1.*two characters wide"),
        (drawn("░░", "██"), "line 1.*two characters wide"),
        (drawn("..", "##"), "line 1.*two characters wide"),
        (drawn("  ", "**"), "line 1.*two characters wide"),
        ("id,a,b\n0,0,1\n1,1,1\n", "line 1.*index"),
        ("+--+\n|* |\n+--+\n+--+\n| *|\n+--+\n", "line 4.*second frame"),
        ("+--+\n|* |\n| * |\n+--+\n", "line 3.*fit its frame"),
        ("+--+\n|* |\n", "not closed"),
        ("x = 3, y = 1\n3o!\n#C [[ PASTE 2o$2o! 10 0 ]]\n", "line 3.*PASTE"),
        ("#C [[ GPS 5\n#C RANDOMIZE ]]\nx = 1, y = 1\nb!", "line 1.*RANDOMIZE"),
        ("A = [0 1 1; 1 1];", "row 2.*lacks values"),
        ('{"a": [[0, 1]], "b": [[1, 0]]}', "JSON"),
        ('{"width": 9, "cells": [[0, 1, 0]]}', "9 by 9"),
        ("[[0, 1, 0],\n [1, 0, 1],\n [0, 1", "line 3.*JSON"),
        ("[[0, 1, 0], [1, 0]]", "row 2.*lacks values"),
        ("{0, 1, 0,\n 0, 0, 1}", "flat list"),
        ("[" * 100_000, "JSON"),
        (b"\xff\xd8\xff\xe0\0", "JPEG"),
        (b"\1\0\2\0", "binary data"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(life.LifeError, match=f"^in.txt.*(?:{cause})"):
        read_text(text)


def test_a_live_mark_that_does_not_fit_is_refused():
    with pytest.raises(life.LifeError, match="'K' is not among its marks, e k"):
        read_text("eke\neek\n", live="K")
    with pytest.raises(life.LifeError, match=r"line 2.*third mark"):
        read_text("eke\neqk\n", live="k")


def test_the_limit_on_lists(monkeypatch):
    monkeypatch.setattr(lists, "MAX_CHARACTERS", 50)
    with pytest.raises(life.LifeError, match="limited to"):
        read_text(str(CELLS))


def as_rle(cells):
    rows = drawn("b", "o", cells=cells).split()
    return f"x = {len(cells[0])}, y = {len(cells)}\n" + "$\n".join(rows) + "!\n"


def as_points(form, heading=""):
    return lambda cells: heading + join_words(form, [(x, y) for y, x in np.argwhere(cells)])


def as_savetxt(cells):
    np.savetxt(text := io.StringIO(), cells)
    return text.getvalue()


MARKS = [".*", ".O", ".o", ".X", ".#", ".1", ".0", ".+", "01", "-O", "-#", "_X", "_#", "·█", "⬜🟩"]
grid_writers = st.builds(
    lambda marks, between: lambda cells: drawn(*marks, between, cells),
    st.sampled_from(MARKS),
    st.sampled_from(["", "", " ", ",", ", ", ";", "\t"]),
) | st.sampled_from([
    str, as_savetxt, lambda cells: json.dumps({"grid": cells}, indent=1), lambda cells: str(np.array(cells)),
    lambda cells: drawn("0,0", "1,0", ";", cells), lambda cells: drawn("FALSE", "TRUE", ",", cells),
])  # fmt: skip
pattern_writers = st.sampled_from([
    as_rle, as_points("{x},{y}", "x,y\n"), as_points("{y} {x}", "row col\n"), as_points("({x}, {y})"),
    as_points("{x} {y}", "#Life 1.06\n"), lambda cells: "#Life 1.05\n#P 0 0\n" + drawn(".", "*", "", cells),
    lambda cells: drawn(" ", "*", "", cells), lambda cells: drawn(" ", "#", "", cells),
    lambda cells: drawn("", "X", ",", cells), lambda cells: "!Name\n" + drawn(".", "O", "", cells),
])  # fmt: skip
REMARKS = [
    "", "", "Glider", "My first pattern", "Generation 10", "Box", "Zoo", "bob", "** Gun **", "A gun, by Bill",
    "Gun\n===", "Gun\n---", "Pulsar\n------", "# A comment", "#N Name\n#", "#####\n# Gun\n#####", "// note",
    "## Heading", "! note", "a,b,c", "Run 3 of 10", "Saved 2024-01-05 10:30", "* a bullet", "- a bullet", "滑翔机",
]  # fmt: skip
grids = st.integers(2, 6).flatmap(
    lambda width: st.lists(
        st.lists(st.integers(0, 1), min_size=width, max_size=width), min_size=2, max_size=6
    ).filter(lambda cells: 0 < np.sum(cells) < np.size(cells))
)


@settings(max_examples=3000 if EVERYTHING else 500)
@given(
    grids,
    st.tuples(grid_writers, st.just(True)) | st.tuples(pattern_writers, st.just(False)),
    st.sampled_from(REMARKS),
    st.sampled_from(REMARKS),
    st.sampled_from(["", "", "{width} {height}\n", "{height},{width}\n", "{height}\n{width}\n"]),
    st.sampled_from(["\n", "\r\n", "\r", " \n"]),
)
def test_a_grid_reads_back_the_same_or_is_refused(cells, form, above, below, size, line_end):
    write, is_whole = form
    size = size.format(height=len(cells), width=len(cells[0])) if is_whole else ""
    text = f"{above}\n{size}{write(cells).rstrip(chr(10))}\n{below}\n".replace("\n", line_end)
    assume(not re.fullmatch(r"(0\.0+\n)+", write(cells)))  # that is a column of numbers too
    with suppress(life.LifeError):
        found = read_text(text).to_array()
        if is_whole and "! note" not in (above, below):  # which makes it .cells, with a margin
            assert found.tolist() == cells
        else:
            assert picture(cropped(found)) == picture(cropped(np.array(cells)))
