"""The animation of `life run --watch`."""

import time

from .._display.terminal import Screen
from .._display.text import fitted
from .._spec.grid import Box, Grid
from .._spec.plane import PlaneGrid
from .._system.errors import printable
from .ctrl_c import Interrupted
from .observers import Observer
from .run import Run

SPEEDS = (1, 2, 5, 10, 20, 30, 90, 330, 990, 3330, 9990, 99990)  # generations a second
FRAMES_A_SECOND = 30  # faster speeds are odd multiples of this, or period 2 would look still
VIEW_MARGIN = 8
POLL_SECONDS = 0.05
LAST_FRAME_SECONDS = 0.5


class Watcher(Observer):
    """Draws each frame, and holds the run back until the next one is due or a key asks for it."""

    gap = 1

    def __init__(self, screen: Screen) -> None:
        self.quit = False
        self._screen = screen
        self._view: Box | None = None
        self._speed, self._paused = SPEEDS.index(10), False
        self._shown_at = 0.0

    def look(self, run: Run) -> int:
        size, key = None, ""
        while not (self.quit or run.stepper.ctrl_c.pressed):
            if key or size != self._screen.size():
                size = self._screen.size()
                self._draw(run, *size)
            speed = SPEEDS[self._speed]
            remaining = self._shown_at + 1 / min(speed, FRAMES_A_SECOND) - time.monotonic()
            key = self._screen.key(POLL_SECONDS if self._paused else min(remaining, POLL_SECONDS))
            if key in ("n", "."):
                self._paused = True
                return run.state.generation + 1
            self._obey(key)
            if not (key or self._paused) and remaining <= POLL_SECONDS:
                self._shown_at = time.monotonic()
                return run.state.generation + max(1, speed // FRAMES_A_SECOND)
        if self.quit and not run.finished and key:
            raise Interrupted
        return run.state.generation + 1

    def finish(self, run: Run) -> None:
        if run.finished and not self.quit:
            time.sleep(LAST_FRAME_SECONDS)

    def _obey(self, key: str) -> None:
        if key in (" ", "p"):
            self._paused = not self._paused
        elif key in ("+", "="):
            self._speed = min(self._speed + 1, len(SPEEDS) - 1)
        elif key in ("-", "_"):
            self._speed = max(self._speed - 1, 0)
        elif key in ("q", "Q"):
            self.quit = True

    def _draw(self, run: Run, columns: int, lines: int) -> None:
        colony = run.state.colony
        pace = "paused" if self._paused else f"{SPEEDS[self._speed]}/s"
        status = [
            f"Generation {run.state.generation}, population {colony.population()}, "
            f"{printable(run.state.spec.name)}, {pace}",
            "space pause   n step   + - speed   q quit",
        ]
        picture = fitted(
            self._in_view(run.state.grid()),
            columns,
            max(1, lines - len(status)),
            self._screen.unicode,
        )
        self._screen.draw([*picture, *status][:lines])

    def _in_view(self, grid: Grid) -> Grid:
        """On the plane the view stands still, and widens only when the live cells leave it."""
        if not isinstance(grid, PlaneGrid):
            return grid
        if not (self._view and self._view.holds(grid.tree.box)):
            self._view = grid.box.grown(max(VIEW_MARGIN, min(grid.box.size) // 8)).joined(
                self._view
            )
        return PlaneGrid(grid.tree, self._view)
