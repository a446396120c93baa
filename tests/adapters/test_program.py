"""How the output and exit status of one launch of a program become a grid or an error."""

import pytest
from support import grid, picture

from life_backends._adapters.grid_text import GridFormat
from life_backends._adapters.program import Program, Request
from life_backends._core.game import LIFE
from life_backends._system.errors import BackendError, MissingResource, Unsupported

ROWS = [".*.", "..*", "***"]
REQUEST = Request(grid(*ROWS), 1, LIFE)


def course_program(command):
    """Return a program that reads and prints plain rows, so that `cat` gives a valid answer."""
    return Program(command, input=GridFormat())


@pytest.mark.parametrize("command", ["cat", "cat {input}", "cat > {output}", "cat; exit 12"])
def test_grid_is_read_from_a_program_that_ends_quietly(command):
    assert picture(course_program(command).run(REQUEST)) == ROWS


@pytest.mark.parametrize(
    ("command", "error", "message"),
    [
        ("cat; echo bad row >&2; exit 1", BackendError, "bad row"),
        ("cat; kill -11 $$", BackendError, "signal 11"),
        ("echo usage: life FILE; exit 3", BackendError, "usage: life FILE"),
        ("./not-built", MissingResource, "not-built"),
    ],
)
def test_failed_launch_is_an_error_even_if_a_grid_was_printed(command, error, message):
    with pytest.raises(error, match=message):
        course_program(command).run(REQUEST)


def test_status_3_declines_a_request_in_the_exec_protocol_unless_the_program_aborted():
    with pytest.raises(Unsupported, match="dead boundary at 3x3"):
        Program("exit 3").run(REQUEST)
    with pytest.raises(BackendError, match="Assertion failed"):
        Program("echo Assertion failed >&2; exit 3").run(REQUEST)


def test_output_file_of_an_earlier_launch_is_not_read_again():
    course_program("cat > {output}").run(REQUEST)
    with pytest.raises(BackendError, match="printed nothing"):
        course_program("true {output}").run(REQUEST)


@pytest.mark.parametrize(("status", "answers"), [(0, 2), (3, 2), (1, 0)])
def test_answers_to_a_batch_are_discarded_if_the_program_fails(status, answers):
    grids = Program(f"cat; exit {status}").run_many([REQUEST, REQUEST])
    assert list(map(picture, grids)) == [ROWS] * answers
