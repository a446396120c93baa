"""`life run --watch`: its animation, and the keys that change what it shows."""

import time
from itertools import count

from ...._core.grid import Box, Grid, Size
from ...._core.snapshot import Snapshot, window
from ...._system.errors import escape_controls
from ...._system.interrupts import Interrupted
from ...endings import Cycle
from ...run import Run
from ..observers import Observer
from ..pictures.view import ORIGIN, Framing, View, describe, edges_of, focus_of
from .screen import Screen
from .text import fitted

SPEEDS = (1, 2, 5, 10, 20, 30, 90, 330, 990, 3330, 9990, 99990)  # generations a second
FRAMES_A_SECOND = 30  # faster speeds are odd multiples of this, or period 2 would look still
DEFAULT_SPEED = 10
KEYS = "space pause  n step  + - speed  arrows pan  i o zoom  f follow  a all  q quit"
STATUS_LINES = 2
POLL_SECONDS = 0.05
LAST_FRAME_SECONDS = 0.5
DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
STEPS_ACROSS = 4  # presses that move the view by its own size
MIN_MARGIN = 8


class Camera:
    """It fits its view by itself until a key gives it a zoom; from then on it fills the screen."""

    def __init__(self, view: View, start: Snapshot) -> None:
        self._start, self._boundary = start, start.game.boundary
        self._edges = edges_of(start)
        self._box, self._screen = self._edges or ORIGIN, Size(1, 1)
        self._choose(view)

    def _choose(self, view: View) -> None:
        self._view: View = "action" if view == "grid" and not self._edges else view
        self._framing = Framing(self._view, self._start)
        self._zoom: int | None = None

    def aim(self, snapshot: Snapshot, screen: Size) -> Grid:
        """`screen` is in characters."""
        self._screen, self._box = screen, self._unzoomed(snapshot)
        if self._zoom is not None:
            self._box = self._box.resized(self._size_at(self._zoom))
        if self._view != "follow":
            self._box = self._inside_grid(self._box)
        return snapshot.grid if self._box == self._edges else window(snapshot, self._box)

    def __str__(self) -> str:
        if self._view == "grid":
            return ""
        return f"{'following' if self._view == 'follow' else 'view'} {describe(self._box)}"

    def obey(self, key: str) -> None:
        if key == "a":
            self._choose("grid" if self._edges else "live")
        elif key == "f":
            zoom = self._zoom
            self._choose(self._box if self._view == "follow" else "follow")
            self._zoom = zoom
        elif key in ("i", "o"):
            zoom = self._zoom_now()
            if key == "i" or not self._edges or self._size_at(zoom) != self._edges.size:
                self._zoom = max(0, zoom - 1) if key == "i" else zoom + 1
            if self._view != "follow":
                self._view = self._box
        elif key in DIRECTIONS:
            self._zoom = self._zoom_now()
            (dx, dy), size = DIRECTIONS[key], self._size_at(self._zoom)
            across, down = (max(1, side // STEPS_ACROSS) for side in size)
            self._view = self._box.moved(dx * across, dy * down)

    def _unzoomed(self, snapshot: Snapshot) -> Box:
        if isinstance(self._view, Box):
            return self._view
        if self._view == "grid" and self._edges:
            return self._edges
        if not (live := focus_of(snapshot, self._view)):
            return self._box
        # With room to spare, the view widens seldom.
        self._framing.include(live, max(MIN_MARGIN, min(live.size) // 8))
        return self._framing.box_for(live)

    def _zoom_now(self) -> int:
        """The closest zoom that shows all that is in view."""
        width, height = self._box.size.capped((self._edges or self._box).size)
        sizes = enumerate(map(self._size_at, count()))
        return next(zoom for zoom, size in sizes if size.width >= width and size.height >= height)

    def _size_at(self, zoom: int) -> Size:
        """0 is a * for each cell, in a frame; 1 is half-blocks; 2 is Braille; each next halves."""
        columns, lines = self._screen
        size = Size(max(1, columns - 2), max(1, lines - 2))
        if zoom:
            size = Size(columns << (zoom - 1), lines << zoom)
        return size.capped(self._edges.size) if self._edges else size

    def _inside_grid(self, box: Box) -> Box:
        """Panning stops at a dead edge."""
        if self._boundary != "dead" or not self._edges or self._zoom is None:
            return box
        left = max(0, min(box.left, self._edges.right - box.size.width))
        top = max(0, min(box.top, self._edges.bottom - box.size.height))
        return box.size.at(left, top)


class Watcher(Observer):
    """Draws each frame, and holds the run back until the next one is due or a key asks for it."""

    gap = 1

    def __init__(self, screen: Screen, camera: Camera, fps: float | None) -> None:
        self._has_quit = False
        self._screen, self._camera = screen, camera
        self._speeds = sorted({*SPEEDS, fps or DEFAULT_SPEED})
        self._most_frames = max(FRAMES_A_SECOND, fps or 0)
        self._speed, self._paused = self._speeds.index(fps or DEFAULT_SPEED), False
        self._shown_at = 0.0

    def look(self, run: Run) -> int:
        size, key, cycle = None, "", run.find_cycle()
        while not (self._has_quit or run.stepper.ctrl_c.pressed):
            if key or size != self._screen.size():
                size = self._screen.size()
                self._draw(run, cycle, *size)
            speed = self._speeds[self._speed]
            frames = speed if speed <= self._most_frames else FRAMES_A_SECOND
            remaining = self._shown_at + 1 / frames - time.monotonic()
            key = self._screen.key(POLL_SECONDS if self._paused else min(remaining, POLL_SECONDS))
            if key in ("n", "."):
                self._paused = True
                return run.state.generation + 1
            self._obey(key)
            if not (key or self._paused) and remaining <= POLL_SECONDS:
                self._shown_at = time.monotonic()
                return run.state.generation + round(speed / frames)
        if self._has_quit and not run.finished and key:
            raise Interrupted
        return run.state.generation + 1

    def finish(self, run: Run) -> None:
        if run.finished and not self._has_quit:
            time.sleep(LAST_FRAME_SECONDS)

    def _obey(self, key: str) -> None:
        if key in (" ", "p"):
            self._paused = not self._paused
        elif key in ("+", "="):
            self._speed = min(self._speed + 1, len(self._speeds) - 1)
        elif key in ("-", "_"):
            self._speed = max(self._speed - 1, 0)
        elif key in ("q", "Q"):
            self._has_quit = True
        else:
            self._camera.obey(key)

    def _draw(self, run: Run, cycle: Cycle | None, columns: int, lines: int) -> None:
        room = Size(columns, max(1, lines - STATUS_LINES))
        grid = self._camera.aim(run.state.snapshot(), room)
        facts = [
            f"Generation {run.state.generation}",
            f"population {run.state.colony.population()}",
            escape_controls(run.state.spec.name),
            "paused" if self._paused else f"{self._speeds[self._speed]:g}/s",
            _describe_cycle(cycle) if cycle else "",
            str(self._camera),
        ]
        picture = fitted(grid, *room, self._screen.unicode)
        self._screen.draw([*picture, ", ".join(filter(None, facts)), KEYS][:lines])


def _describe_cycle(cycle: Cycle) -> str:
    kind = f"cycle of period {cycle.period}" if cycle.period > 1 else "unchanged"
    return f"{kind} since {cycle.since}"
