"""Writing and parsing grids in a course's own text format, as real programs print them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import grid, picture

from life_backends._adapters.grid_text import GridFormat
from life_backends._core.grid import Size
from life_backends._system.errors import BackendError

GLIDER, SIZE = grid(".*..", "..*.", "***."), Size(4, 3)
DIGITS = GridFormat("{height} {width}", "0", "1", " ")
PAIRS = GridFormat("{height} {width}\n{population}", pairs="{column}, {row}")


@pytest.mark.parametrize(
    ("grid_format", "text"),
    [
        (GridFormat(), ".*..\n..*.\n***.\n"),
        (DIGITS, "3 4\n0 1 0 0\n0 0 1 0\n1 1 1 0\n"),
        (PAIRS, "3 4\n5\n1, 0\n2, 1\n0, 2\n1, 2\n2, 2\n"),
        (
            GridFormat(dead="  ", live="██", separator="|"),
            "  |██|  |  \n  |  |██|  \n██|██|██|  \n",
        ),
    ],
)
def test_grid_is_written_in_the_given_format(grid_format, text):
    assert grid_format.format(GLIDER, {"width": 4, "height": 3, "population": 5}) == text


@given(
    st.sampled_from([(".", "*"), ("0", "1"), (" ", "#"), ("X", " "), ("0", "10"), ("⬛", "⬜")]),
    st.sampled_from(["", " ", ",", ", ", "\t"]),
    st.sampled_from(["", "{row} {column}", "({column},{row})"]),
    st.integers(3, 9),
    st.integers(3, 9),
    st.randoms(),
)
def test_the_last_of_several_grids_is_read_back(symbols, separator, pairs, width, height, random):
    grid_format = GridFormat("{height} {width}", *symbols, separator, pairs)
    frames = np.array(random.choices([0, 1], k=2 * width * height), np.uint8)
    frames = frames.reshape(2, height, width)
    text = "".join(
        grid_format.format(cells, {"width": width, "height": height}) for cells in frames
    )
    assert picture(grid_format.parse_last(text.encode(), Size(width, height))) == picture(frames[1])


BLANK, RIGHT = "0 0 0 0\n" * 3, "0 1 0 0\n0 0 1 0\n1 1 1 0\n"


@pytest.mark.parametrize(
    "text",
    [
        f"Generation 0\n{BLANK}\nGeneration 1\n{RIGHT}5 cells in 0.1 s\n1\n",
        BLANK + RIGHT,
        RIGHT.replace("\n", " \r\n"),
        RIGHT.replace("\n", "\n\n"),
        RIGHT.replace(" ", "\t"),
        RIGHT.replace("0", "  0").replace("1", "  1").rstrip(),
        f"{BLANK}\x1b[H\x1b[2J" + RIGHT.replace("1", "\x1b[32m1\x1b[0m"),
        f"0 1 0\n{RIGHT}",
        "\ufeff" + RIGHT,
        f"Rows? Columns: {RIGHT}",
        f"1 1 1 1\n{RIGHT}1 1 1 1\n",
        f"0 0 0 0\n{RIGHT}",
    ],
)
def test_other_lines_padding_and_colours_are_ignored(text):
    assert picture(DIGITS.parse_last(text.encode(), SIZE)) == picture(GLIDER)


@pytest.mark.parametrize(
    ("grid_format", "text", "message"),
    [
        (DIGITS, "", "it printed nothing"),
        (DIGITS, ".*..\n", "without a grid of '0' and '1'; its output began '.*..'"),
        (DIGITS, f"{BLANK}next\n0 1 0 0\n0 0 1 0\n", "2 rows of 4 cells instead of 3 rows of 4"),
        (DIGITS, "0 1 0\n" * 4, "4 rows of 3 cells"),
        (GridFormat(), ".*..\n" * 4, "4 rows of 4 cells"),
        (PAIRS, "1, 0\n", "without the header"),
        (PAIRS, "3 4\n1\n4, 0\n", "outside the grid, at row 0 and column 4"),
        (PAIRS, "3 4\n1\n-1, 0\n", "outside the grid, at row 0 and column -1"),
    ],
)
def test_invalid_output_is_reported_with_the_problem(grid_format, text, message):
    with pytest.raises(BackendError) as error:
        grid_format.parse_last(text.encode(), SIZE)
    assert message in str(error.value)
