"""`life run --watch`: a full-screen animation in the terminal, controlled from the keyboard."""

import os
import signal
import sys
import time
from contextlib import ExitStack, suppress
from itertools import count
from typing import Self

from blessed import Terminal

from ..._core.grid import Box, Grid, Size
from ..._core.snapshot import Snapshot, window
from ..._system.errors import escape_controls
from ..._system.interrupts import Interrupted
from ..endings import Cycle
from ..run import Run
from .observers import Observer
from .text import draw_to_fit
from .views import ORIGIN, Framing, View, focus_of, format_rectangle, grid_bounds

SPEEDS = (1, 2, 5, 10, 20, 30, 90, 330, 990, 3330, 9990, 99990)  # generations per second
FRAME_RATE = 30  # faster speeds are odd multiples of this, or else period 2 would look still
DEFAULT_SPEED = 10
POLL_SECONDS = 0.05
LAST_FRAME_SECONDS = 0.5

KEY_HELP = "space pause  n step  + - speed  arrows pan  i o zoom  f follow  a all  q quit"
STATUS_LINES = 2
ARROW_KEYS = {"KEY_LEFT": (-1, 0), "KEY_RIGHT": (1, 0), "KEY_UP": (0, -1), "KEY_DOWN": (0, 1)}
PAN_STEPS = 4  # key presses that move the view by its own size
MIN_MARGIN = 8  # cells that are left spare when the view widens


class Screen:
    """A context manager that puts the terminal in full-screen mode, and always restores it.

    Attributes:
        unicode: Whether the terminal's encoding has the block and Braille characters.
    """

    def __init__(self) -> None:
        # With one object for input and output, blessed would query the terminal, and would wait
        # for a terminal that answers in an unexpected way.
        self._keyboard = Terminal(force_styling=None)
        output = open(1, "w", encoding=sys.stdout.encoding, closefd=False)  # noqa: SIM115
        no_colour = os.environ.pop("NO_COLOR", "")  # blessed would also stop moving the cursor
        self._terminal = Terminal(stream=output, force_styling=True)
        if no_colour:
            os.environ["NO_COLOR"] = no_colour
        self._cleanup, self._modes = ExitStack(), ExitStack()
        self.unicode = "utf" in sys.stdout.encoding.lower()

    def __enter__(self) -> Self:
        if hasattr(signal, "SIGTSTP"):
            old_handler = signal.signal(signal.SIGTSTP, self._suspend)
            self._cleanup.callback(signal.signal, signal.SIGTSTP, old_handler)
        self._cleanup.callback(self._restore)
        self._enter_full_screen()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def _enter_full_screen(self) -> None:
        terminal = self._terminal
        for mode in (
            self._keyboard.cbreak,
            terminal.fullscreen,
            terminal.hidden_cursor,
            terminal.no_line_wrap,
        ):
            self._modes.enter_context(mode())

    def _restore(self) -> None:
        with suppress(Exception):  # if the terminal was closed, termios raises its own error type
            self._modes.close()

    def _suspend(self, *signal_and_frame: object) -> None:
        """Handle Ctrl-Z by restoring the terminal for the shell until the job is resumed."""
        self._restore()
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, self._suspend)
        self._enter_full_screen()

    def size(self) -> tuple[int, int]:
        """Return the terminal's number of columns and lines."""
        return self._terminal.width or 80, self._terminal.height or 24

    def draw(self, lines: list[str]) -> None:
        """Replace the screen's contents in one write. Clearing the screen first would flicker."""
        terminal, (columns, _) = self._terminal, self.size()
        # On a full line, clearing to the end would also erase the last character.
        drawn = [
            line + terminal.clear_eol if len(line) < columns else line[:columns] for line in lines
        ]
        below = terminal.clear_eos if len(lines[-1]) < columns else ""
        print(terminal.home + "\r\n".join(drawn) + below, end="", file=terminal.stream, flush=True)

    def read_key(self, seconds: float) -> str:
        """Wait up to `seconds` for a key press, and return its character, or "" if there is none.

        An arrow key is returned by name, such as "KEY_LEFT".
        """
        key = self._keyboard.inkey(max(seconds, 0))
        return key.name if key.name and key.name in ARROW_KEYS else str(key)


class Camera:
    """Chooses the rectangle of cells that the terminal shows, and lets the user pan and zoom.

    At first the rectangle is fitted automatically, according to `view`. Once the user has zoomed or
    panned, the rectangle fills the screen at the chosen zoom. `str` describes the rectangle for the
    status line.
    """

    def __init__(self, view: View, start: Snapshot) -> None:
        self._start, self._boundary = start, start.game.boundary
        self._bounds = grid_bounds(start)
        self._box, self._screen = self._bounds or ORIGIN, Size(1, 1)
        self._set_view(view)

    def _set_view(self, view: View) -> None:
        self._view: View = "action" if view == "grid" and not self._bounds else view
        self._framing = Framing(self._view, self._start)
        self._zoom: int | None = None

    def visible_cells(self, snapshot: Snapshot, screen: Size) -> Grid:
        """Return the cells of a generation to show on a terminal of `screen` characters."""
        self._screen, self._box = screen, self._box_before_zoom(snapshot)
        if self._zoom is not None:
            self._box = self._box.resized(self._size_at(self._zoom))
        if self._view != "follow":
            self._box = self._clamped(self._box)
        return snapshot.grid if self._box == self._bounds else window(snapshot, self._box)

    def __str__(self) -> str:
        if self._view == "grid":
            return ""
        return f"{'following' if self._view == 'follow' else 'view'} {format_rectangle(self._box)}"

    def handle_key(self, key: str) -> None:
        """Pan (arrows), zoom ("i", "o"), follow ("f") or show all ("a"). Ignore any other key."""
        if key == "a":
            self._set_view("grid" if self._bounds else "live")
        elif key == "f":
            zoom = self._zoom
            self._set_view(self._box if self._view == "follow" else "follow")
            self._zoom = zoom
        elif key in ("i", "o"):
            zoom = self._current_zoom()
            if key == "i" or not self._bounds or self._size_at(zoom) != self._bounds.size:
                self._zoom = max(0, zoom - 1) if key == "i" else zoom + 1
            if self._view != "follow":
                self._view = self._box
        elif key in ARROW_KEYS:
            self._zoom = self._current_zoom()
            (dx, dy), size = ARROW_KEYS[key], self._size_at(self._zoom)
            across, down = (max(1, side // PAN_STEPS) for side in size)
            self._view = self._box.moved(dx * across, dy * down)

    def _box_before_zoom(self, snapshot: Snapshot) -> Box:
        if isinstance(self._view, Box):
            return self._view
        if self._view == "grid" and self._bounds:
            return self._bounds
        if not (focus := focus_of(snapshot, self._view)):
            return self._box
        # A generous margin keeps the view from widening at every generation.
        self._framing.include(focus, max(MIN_MARGIN, min(focus.size) // 8))
        return self._framing.box_for(focus)

    def _current_zoom(self) -> int:
        """Return the most magnified zoom level at which the cells now in view fit on the screen.

        Level 0 draws a character for each cell, and higher levels show more cells.
        """
        width, height = self._box.size.capped((self._bounds or self._box).size)
        sizes = enumerate(map(self._size_at, count()))
        return next(zoom for zoom, size in sizes if size.width >= width and size.height >= height)

    def _size_at(self, zoom: int) -> Size:
        """Return how many cells across and down the screen shows at a zoom level.

        Level 0 draws a character for each cell, level 1 uses half-blocks, and level 2 uses Braille.
        Each further level doubles the width and the height.
        """
        columns, lines = self._screen
        size = Size(max(1, columns - 2), max(1, lines - 2))
        if zoom:
            size = Size(columns << (zoom - 1), lines << zoom)
        return size.capped(self._bounds.size) if self._bounds else size

    def _clamped(self, box: Box) -> Box:
        """Move a rectangle back inside the grid, if the user has panned it past a dead edge."""
        if self._boundary != "dead" or not self._bounds or self._zoom is None:
            return box
        left = max(0, min(box.left, self._bounds.right - box.size.width))
        top = max(0, min(box.top, self._bounds.bottom - box.size.height))
        return box.size.at(left, top)


class Watcher(Observer):
    """An observer that animates a run in the terminal, and handles key presses between frames."""

    interval = 1

    def __init__(self, screen: Screen, camera: Camera, fps: float | None) -> None:
        self._screen, self._camera = screen, camera
        self._speeds = sorted({*SPEEDS, fps or DEFAULT_SPEED})
        self._speed_index = self._speeds.index(fps or DEFAULT_SPEED)
        self._max_frame_rate = max(FRAME_RATE, fps or 0)
        self._paused = self._has_quit = False
        self._last_frame_time = 0.0

    def observe(self, run: Run) -> int:
        """Show the current generation for one frame, and return the generation to show next."""
        size, key, cycle = None, "", run.find_cycle()
        while not (self._has_quit or run.stepper.ctrl_c.pressed):
            if key or size != self._screen.size():
                size = self._screen.size()
                self._draw(run, cycle, *size)
            speed = self._speeds[self._speed_index]
            frame_rate = speed if speed <= self._max_frame_rate else FRAME_RATE
            remaining = self._last_frame_time + 1 / frame_rate - time.monotonic()
            wait = POLL_SECONDS if self._paused else min(remaining, POLL_SECONDS)
            key = self._screen.read_key(wait)
            if key in ("n", "."):
                self._paused = True
                return run.state.generation + 1
            self._handle_key(key)
            if not (key or self._paused) and remaining <= POLL_SECONDS:
                self._last_frame_time = time.monotonic()
                return run.state.generation + round(speed / frame_rate)
        if self._has_quit and not run.finished and key:
            raise Interrupted
        return run.state.generation + 1

    def finish(self, run: Run) -> None:
        if run.finished and not self._has_quit:
            time.sleep(LAST_FRAME_SECONDS)

    def _handle_key(self, key: str) -> None:
        if key in (" ", "p"):
            self._paused = not self._paused
        elif key in ("+", "="):
            self._speed_index = min(self._speed_index + 1, len(self._speeds) - 1)
        elif key in ("-", "_"):
            self._speed_index = max(self._speed_index - 1, 0)
        elif key in ("q", "Q"):
            self._has_quit = True
        else:
            self._camera.handle_key(key)

    def _draw(self, run: Run, cycle: Cycle | None, columns: int, lines: int) -> None:
        room = Size(columns, max(1, lines - STATUS_LINES))
        grid = self._camera.visible_cells(run.state.snapshot(), room)
        status = [
            f"Generation {run.state.generation}",
            f"population {run.state.colony.population()}",
            escape_controls(run.state.spec.name),
            "paused" if self._paused else f"{self._speeds[self._speed_index]:g}/s",
            _describe_cycle(cycle) if cycle else "",
            str(self._camera),
        ]
        picture = draw_to_fit(grid, *room, self._screen.unicode)
        self._screen.draw([*picture, ", ".join(filter(None, status)), KEY_HELP][:lines])


def _describe_cycle(cycle: Cycle) -> str:
    kind = f"cycle of period {cycle.period}" if cycle.period > 1 else "unchanged"
    return f"{kind} since {cycle.since}"
