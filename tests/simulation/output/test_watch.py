"""`life run --watch` and the progress bar, in a real terminal."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from support import LIFE, grid, need_program, wait_for

from life_backends._core.grid import grid_from
from life_backends._simulation.output.terminal.text import fitted


class Terminal:
    def tmux(self, *arguments):
        return subprocess.check_output(
            [need_program("tmux"), "-u", "-S", "socket", *arguments], text=True
        )

    def run(self, arguments):
        script = (
            f"stty -g > before; {shlex.join(LIFE)} run {arguments}; echo status $?; stty -g > after"
        )
        options = ["-d", "-x", "80", "-y", "24", "-c", str(Path.cwd()), "-e", "PYTHONUTF8=1"]
        options += ["-e", "NO_COLOR=1"]  # which must not keep it from drawing in place
        self.tmux("new-session", *options, f"trap : INT; {script}; sleep 60")

    def shows(self, pattern):
        return wait_for(lambda: re.search(pattern, self.tmux("capture-pane", "-p")))

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def is_as_it_was(self):
        wait_for(lambda: Path("after").exists() and Path("after").read_text())
        modes = self.tmux("display", "-p", "#{cursor_flag} #{alternate_on} #{wrap_flag}")
        return (
            modes.split() == ["1", "0", "1"]
            and Path("before").read_text() == Path("after").read_text()
        )


@pytest.fixture
def terminal():
    need_program("tmux")
    yield (terminal := Terminal())
    terminal.tmux("kill-server")


def test_the_keys(terminal):
    terminal.run("blinker --size 9x7 --watch -b numpy")
    terminal.shows(r"\| +\*\*\* +\|[^G]*Generation \d+, population 3, numpy, 10/s")
    assert terminal.tmux("display", "-p", "#{alternate_on}") == "1\n"
    terminal.press("Space")
    generation = int(terminal.shows(r"Generation (\d+).*paused")[1])
    terminal.press("n", "n")
    terminal.shows(f"Generation {generation + 2},.*paused")
    terminal.press("+", "Space")
    terminal.shows("20/s")
    terminal.press("q")
    terminal.shows("status 0")
    assert terminal.is_as_it_was()


def test_a_cycle_is_shown_once_the_run_has_entered_it(terminal):
    terminal.run("--seed 1 --watch --fps 330")
    terminal.shows(r"Generation \d+, population 36, .*, cycle of period 2 since 92")
    terminal.press("q")
    terminal.shows("status 0")


def test_the_keys_work_when_the_pattern_came_on_standard_input(terminal):
    Path("in.rle").write_text("3o!")
    terminal.run("- --watch < in.rle")
    terminal.shows(r"Generation \d+, population 3")
    terminal.press("q")
    terminal.shows("status 0")
    assert terminal.is_as_it_was()


def test_a_resize_and_ctrl_c(terminal):
    terminal.run("--size 100x80 --seed 1 --watch")
    terminal.shows("[⠁-⣿]")
    terminal.press("Space")
    terminal.tmux("resize-window", "-x", "110", "-y", "45")
    terminal.shows("[▀▄█]")
    terminal.tmux("resize-window", "-x", "3", "-y", "2")
    terminal.tmux("resize-window", "-x", "110", "-y", "90")
    terminal.shows(r"\+-{100}\+")
    terminal.press("C-c")
    terminal.shows(r"Interrupted at[\s\S]*status 130")
    assert terminal.is_as_it_was()


def test_on_the_plane_the_view_widens_to_keep_the_cells(terminal):
    terminal.run("lwss --boundary plane --watch")
    terminal.tmux("resize-window", "-x", "110", "-y", "45")
    terminal.shows(r"\+-{28,}\+[^G]*\*\*\*[^G]*Generation")
    terminal.press("q")
    terminal.shows("status 0")


def test_the_keys_that_move_the_view(terminal):
    terminal.run("glider --boundary plane --watch --fps 25")
    terminal.shows("25/s, view")
    terminal.press("f")
    terminal.shows(r"\*\*[^G]*Generation \d\d+,.*following")
    terminal.press("Space", "Right")
    left = int(terminal.shows(r"paused, view (-?\d+),-?\d+,78x20")[1])
    terminal.press("Right", "o")
    terminal.shows(rf"[▀▄█][^G]*Generation.*view {left + 18},-?\d+,80x44")
    terminal.press("q")
    terminal.shows("status 0")


def test_a_backend_that_fails_gives_the_terminal_back(terminal):
    Path("broken.py").write_text("def step(cells): raise ValueError('oh dear')")
    terminal.run("glider --watch -b broken.py:step")
    terminal.shows(r"oh dear[\s\S]*status 1")
    assert terminal.is_as_it_was()


def test_a_pasted_pattern_needs_one_ctrl_d(terminal):
    terminal.run("- -g 0 --size 5x3")
    terminal.shows("Ctrl-D")
    terminal.press("3o!", "Enter", "C-d")
    terminal.shows(r"\| \*\*\* \|[\s\S]*status 0")
    assert terminal.is_as_it_was()


def test_a_long_run_shows_its_progress(terminal):
    terminal.run("--size 600 -b python -g 100000")
    terminal.shows(r"Generation [\d,]+ .* \d+%")
    terminal.press("C-c")
    terminal.shows("status 130")
    assert terminal.is_as_it_was()


def test_half_blocks_and_braille_show_the_right_cells():
    cells = grid_from(grid("*.", "**", "..", ".*"))
    assert fitted(cells, 2, 2, unicode=True) == ["█▄", " ▄"]
    assert fitted(cells, 1, 1, unicode=True) == ["\u2893"]
    assert fitted(cells, 2, 4, unicode=False) == ["* ", "**", "  ", " *"]
