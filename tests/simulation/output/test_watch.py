"""`life run --watch` and the progress bar, in a real terminal."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from support import LIFE, grid, need_program, wait_for

from life_backends._core.grid import grid_from
from life_backends._simulation.output.text import draw_to_fit


class Terminal:
    """A tmux session that runs `life run`, whose screen and keyboard a test controls."""

    def tmux(self, *arguments):
        return subprocess.check_output(
            [need_program("tmux"), "-u", "-S", "socket", *arguments], text=True
        )

    def run(self, arguments):
        script = (
            f"stty -g > before; {shlex.join(LIFE)} run {arguments}; echo status $?; stty -g > after"
        )
        options = ["-d", "-x", "80", "-y", "24", "-c", str(Path.cwd()), "-e", "PYTHONUTF8=1"]
        options += ["-e", "NO_COLOR=1"]  # this must not disable cursor movement
        self.tmux("new-session", *options, f"trap : INT; {script}; sleep 60")

    def wait_for_text(self, pattern):
        return wait_for(lambda: re.search(pattern, self.tmux("capture-pane", "-p")))

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def is_restored(self):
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


def test_keys_pause_step_speed_up_and_quit(terminal):
    terminal.run("blinker --size 9x7 --watch -b numpy")
    terminal.wait_for_text(r"\| +\*\*\* +\|[^G]*Generation \d+, population 3, numpy, 10/s")
    assert terminal.tmux("display", "-p", "#{alternate_on}") == "1\n"
    terminal.press("Space")
    generation = int(terminal.wait_for_text(r"Generation (\d+).*paused")[1])
    terminal.press("n", "n")
    terminal.wait_for_text(f"Generation {generation + 2},.*paused")
    terminal.press("+", "Space")
    terminal.wait_for_text("20/s")
    terminal.press("q")
    terminal.wait_for_text("status 0")
    assert terminal.is_restored()


def test_a_cycle_is_shown_once_the_run_has_entered_it(terminal):
    terminal.run("--seed 1 --watch --fps 330")
    terminal.wait_for_text(r"Generation \d+, population 36, .*, cycle of period 2 since 92")
    terminal.press("q")
    terminal.wait_for_text("status 0")


def test_the_keys_work_when_the_pattern_came_on_standard_input(terminal):
    Path("in.rle").write_text("3o!")
    terminal.run("- --watch < in.rle")
    terminal.wait_for_text(r"Generation \d+, population 3")
    terminal.press("q")
    terminal.wait_for_text("status 0")
    assert terminal.is_restored()


def test_the_drawing_adapts_to_a_resize_and_ctrl_c_restores_the_terminal(terminal):
    terminal.run("--size 100x80 --seed 1 --watch")
    terminal.wait_for_text("[⠁-⣿]")
    terminal.press("Space")
    terminal.tmux("resize-window", "-x", "110", "-y", "45")
    terminal.wait_for_text("[▀▄█]")
    terminal.tmux("resize-window", "-x", "3", "-y", "2")
    terminal.tmux("resize-window", "-x", "110", "-y", "90")
    terminal.wait_for_text(r"\+-{100}\+")
    terminal.press("C-c")
    terminal.wait_for_text(r"Interrupted at[\s\S]*status 130")
    assert terminal.is_restored()


def test_on_the_plane_the_view_widens_to_keep_the_cells(terminal):
    terminal.run("lwss --boundary plane --watch")
    terminal.tmux("resize-window", "-x", "110", "-y", "45")
    terminal.wait_for_text(r"\+-{28,}\+[^G]*\*\*\*[^G]*Generation")
    terminal.press("q")
    terminal.wait_for_text("status 0")


def test_keys_follow_pan_and_zoom(terminal):
    terminal.run("glider --boundary plane --watch --fps 25")
    terminal.wait_for_text("25/s, view")
    terminal.press("f")
    terminal.wait_for_text(r"\*\*[^G]*Generation \d\d+,.*following")
    terminal.press("Space", "Right")
    left = int(terminal.wait_for_text(r"paused, view (-?\d+),-?\d+,78x20")[1])
    terminal.press("Right", "o")
    terminal.wait_for_text(rf"[▀▄█][^G]*Generation.*view {left + 18},-?\d+,80x44")
    terminal.press("q")
    terminal.wait_for_text("status 0")


def test_the_terminal_is_restored_when_a_backend_fails(terminal):
    Path("broken.py").write_text("def step(cells): raise ValueError('oh dear')")
    terminal.run("glider --watch -b broken.py:step")
    terminal.wait_for_text(r"oh dear[\s\S]*status 1")
    assert terminal.is_restored()


def test_a_pasted_pattern_needs_one_ctrl_d(terminal):
    terminal.run("- -g 0 --size 5x3")
    terminal.wait_for_text("Ctrl-D")
    terminal.press("3o!", "Enter", "C-d")
    terminal.wait_for_text(r"\| \*\*\* \|[\s\S]*status 0")
    assert terminal.is_restored()


def test_a_long_run_shows_its_progress(terminal):
    terminal.run("--size 600 -b python -g 100000")
    terminal.wait_for_text(r"Generation [\d,]+ .* \d+%")
    terminal.press("C-c")
    terminal.wait_for_text("status 130")
    assert terminal.is_restored()


def test_a_crowded_grid_that_is_scaled_down_shows_only_its_fuller_blocks():
    crowded, sparse = grid("***.***.", "**..**.."), grid("*.....**", "......**")
    assert draw_to_fit(grid_from(crowded), 4, 1, unicode=False) == ["* * "]
    assert draw_to_fit(grid_from(sparse), 4, 1, unicode=False) == ["*  *"]


def test_half_blocks_and_braille_show_the_right_cells():
    cells = grid_from(grid("*.", "**", "..", ".*"))
    assert draw_to_fit(cells, 2, 2, unicode=True) == ["█▄", " ▄"]
    assert draw_to_fit(cells, 1, 1, unicode=True) == ["\u2893"]
    assert draw_to_fit(cells, 2, 4, unicode=False) == ["* ", "**", "  ", " *"]
