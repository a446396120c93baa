"""Hand-made files are read correctly or refused, and no line is skipped silently."""

import io
import json
import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import EVERYTHING, as_json, command, cropped, picture, read_text

import life_backends as life
from life_backends._formats.handmade import lists

# A grid with no symmetry, and with an empty row and an empty column.
GRID = [".**..", "**...", ".*.*.", "....."]
LIVE = [row[:4] for row in GRID[:3]]
CELLS = [[int(symbol == "*") for symbol in row] for row in GRID]
POINTS = [(x, y) for y, row in enumerate(CELLS) for x, cell in enumerate(row) if cell]


def drawn(dead, live, between="", cells=CELLS):
    """Return the cells as lines of text, with the given symbols and the separator `between`."""
    return "".join(between.join(live if cell else dead for cell in row) + "\n" for row in cells)


def listed(form, points=POINTS):
    """Return a line for each point, formatted by `form`, such as "{x},{y}"."""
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
    *(listed(form) for form in ("{x},{y}", "{x} {y}", "({x}, {y})", "{x};{y}", "{x}\t{y}", "[{x}, {y}],")),
    "x,y\n" + listed("{x},{y}"),
    "Row,Column\n" + listed("{y},{x}"),
    "Live cells (row, col):\n" + listed("{y},{x}"),
    listed("{x:.18e} {y:.18e}", [(x + 9, y) for x, y in POINTS]),
    "#\n# A soup\n#\n" + drawn(" ", "#"),
    "# row col\n" + listed("{y} {x}"),
    listed("{x} {y}", [(x - 7, y - 1) for x, y in POINTS]),
    "cells = " + str(set(POINTS)),
    json.dumps([{"x": x, "y": y} for x, y in POINTS], indent=1),
    "id,x,y\n" + "".join(f"{n},{x},{y}\n" for n, (x, y) in enumerate(POINTS)),
    ",row,col\n" + "".join(f"{n},{y},{x}\n" for n, (x, y) in enumerate(POINTS)),
    ":a soup: (p1) It was found\n   early on.\n" + "".join(f"\t{row}\n" for row in GRID),
    drawn("", "X", ",", CELLS[:3]),
    *(drawn(dead, live, between) for dead, live in ((" ", "X"), ("", "#")) for between in ",;"),
    "A soup,\n,\nrow,column\n" + listed("{y},{x}"),
    drawn("", "X", "\t", CELLS[:3]),
    drawn(" ", "█"),
    "#Life 1.06\n" + listed("{x} {y}") + "That is all.\n",
    drawn(".", "*") + "It settles soon.\n",
    "#Life 1.05\n#P 0 0\n" + drawn(".", "*").replace("\n", "\n\n"),
    "#R found in a soup\nx = 4, y = 3\nb2o$2o$bobo!",
]  # fmt: skip


@pytest.mark.parametrize("text", WHOLE_GRIDS)
def test_a_file_that_draws_dead_cells_gives_the_whole_grid(text):
    assert picture(read_text(text)) == GRID


def test_a_sheet_with_empty_rows_above_and_below_is_the_whole_grid():
    assert picture(read_text(",,\nX,X,\n,X,\n,,\n")) == ["...", "**.", ".*.", "..."]


@pytest.mark.parametrize("text", PATTERNS)
def test_other_files_give_the_live_cells(text):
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
def test_patterns_that_resemble_other_formats_are_read_correctly(text, live):
    start = read_text(text)
    assert (picture(start), start.boundary) == (live, "plane")


@pytest.mark.parametrize("seed", range(3))
def test_the_output_of_life_run_can_be_read_back(seed):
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
def test_the_user_may_name_the_live_symbol(text, live):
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
def test_rows_sizes_and_rulers_are_told_apart(text, whole):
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
def test_settings_in_a_file_are_applied(text, rule, boundary):
    start = read_text(text)
    assert (start.rule, start.boundary, start.to_array().sum()) == (rule, boundary, 1)


@pytest.mark.parametrize(
    ("text", "notes"),
    [
        ("edges,wrap\n0,1,0\n", ["line 1: ignored 'edges,wrap'"]),
        ("Title\n.*.\nThe end\n", ["line 1: ignored 'Title'", "line 3: ignored 'The end'"]),
        ("Look\nx = 1, y = 1\no!\n3o!", ["line 1: ignored 'Look'", "line 4: ignored '3o'"]),
        ("Look\n#Life 1.06\n0 0\n", ["line 1: ignored 'Look'"]),
        ("Look\n[M2]\n*$\n", ["line 1: ignored 'Look'"]),
        ("Word\n" * 99 + ".*.\n", ["ignored 'Word'"] * 5 + ["more prose, from line 6 on"]),
        ("Rule: Seeds\nx = 1, y = 1, rule = Life\no!", ["not that of line 1"]),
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


def test_the_command_prints_notes_on_stderr_with_control_characters_escaped():
    text = "Clear \x1b[2J this\neke\neek\nkkk\n"
    assert as_json("run - -g 0 --live k", input=text)["population"] == 5
    stderr = command("run - -g 0 --live k", input=text).stderr
    assert (r"ignored 'Clear \x1b[2J this'" in stderr, "\x1b" in stderr) == (True, False)
    assert "--live SYMBOL" in command("run -", input=text, status=2).stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("bob\nbbo\nooo\n", "line 1.*'b' is not a cell.*live=\"SYMBOL\""),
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
        (".O.\n..0\nOOO\n", "line 2.*'0' is a third symbol"),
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


def test_a_live_symbol_that_does_not_fit_the_file_is_refused():
    with pytest.raises(life.LifeError, match="'K' is not among the symbols e k"):
        read_text("eke\neek\n", live="K")
    with pytest.raises(life.LifeError, match=r"line 2.*third symbol"):
        read_text("eke\neqk\n", live="k")


def test_a_nested_list_beyond_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(lists, "MAX_CHARACTERS", 50)
    with pytest.raises(life.LifeError, match="limited to"):
        read_text(str(CELLS))


def as_rle(cells):
    rows = drawn("b", "o", cells=cells).split()
    return f"x = {len(cells[0])}, y = {len(cells)}\n" + "$\n".join(rows) + "!\n"


def as_points(form, heading=""):
    return lambda cells: heading + listed(form, [(x, y) for y, x in np.argwhere(cells)])


def as_savetxt(cells):
    np.savetxt(text := io.StringIO(), cells)
    return text.getvalue()


SYMBOL_PAIRS = ".* .O .o .X .# .1 .0 .+ 01 -O -# _X _# ·█ ⬜🟩".split()  # noqa: SIM905
SEPARATORS = ["", " ", ",", ", ", ";", "\t"]
SIZES = ["", "", "{width} {height}\n", "{height},{width}\n", "{height}\n{width}\n"]
grid_writers = st.builds(
    lambda symbols, between: lambda cells: drawn(*symbols, between, cells),
    st.sampled_from(SYMBOL_PAIRS),
    st.sampled_from(["", *SEPARATORS]),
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


@st.composite
def handmade_files(draw):
    """Generate a file's text, its cells, and whether the file must give the whole grid."""
    cells, is_whole = draw(grids), draw(st.booleans())
    body = draw(grid_writers if is_whole else pattern_writers)(cells).rstrip("\n")
    assume(not re.fullmatch(r"(0\.0+\s*)+", body))  # this picture is also a column of numbers
    if is_whole:
        body = draw(st.sampled_from(SIZES)).format(height=len(cells), width=len(cells[0])) + body
    above, below = draw(st.sampled_from(REMARKS)), draw(st.sampled_from(REMARKS))
    line_end = draw(st.sampled_from(["\n", "\r\n", "\r", " \n"]))
    is_plaintext = "! note" in (above, below)  # a "!" comment puts a picture on the plane
    text = f"{above}\n{body}\n{below}\n".replace("\n", line_end)
    return text, np.array(cells), is_whole and not is_plaintext


def test_random_files_are_never_misread_and_rarely_refused():
    outcomes = Counter()

    @settings(max_examples=1000 if EVERYTHING else 300)
    @given(handmade_files())
    def read_back(file):
        text, cells, is_whole = file
        try:
            found = life.parse(text).to_array()
        except life.LifeError:  # a remark next to the cells can make a file ambiguous
            outcomes["refused"] += 1
            return
        outcomes["read"] += 1
        if not is_whole:
            found, cells = cropped(found), cropped(cells)
        assert picture(found) == picture(cells)

    read_back()
    assert outcomes["refused"] < 0.08 * outcomes.total()


@pytest.mark.parametrize("between", SEPARATORS)
def test_every_pair_of_symbols_is_read_with_every_separator(between):
    for dead, live in SYMBOL_PAIRS:
        assert picture(life.parse(drawn(dead, live, between))) == GRID, (dead, live)
