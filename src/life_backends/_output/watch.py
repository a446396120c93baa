"""The animation of `life run --watch`."""

import time

from .._simulation.run import Run
from .._spec.grid import Size
from .._system.errors import printable
from .._system.interrupts import Interrupted
from .camera import Camera
from .observers import Observer
from .terminal import Screen
from .text import fitted

SPEEDS = (1, 2, 5, 10, 20, 30, 90, 330, 990, 3330, 9990, 99990)  # generations a second
FRAMES_A_SECOND = 30  # faster speeds are odd multiples of this, or period 2 would look still
DEFAULT_SPEED = 10
KEYS = "space pause  n step  + - speed  arrows pan  i o zoom  f follow  a all  q quit"
STATUS_LINES = 2
POLL_SECONDS = 0.05
LAST_FRAME_SECONDS = 0.5


class Watcher(Observer):
    """Draws each frame, and holds the run back until the next one is due or a key asks for it."""

    gap = 1

    def __init__(self, screen: Screen, camera: Camera, fps: float | None) -> None:
        self.quit = False
        self._screen, self._camera = screen, camera
        self._speeds = sorted({*SPEEDS, fps or DEFAULT_SPEED})
        self._most_frames = max(FRAMES_A_SECOND, fps or 0)
        self._speed, self._paused = self._speeds.index(fps or DEFAULT_SPEED), False
        self._shown_at = 0.0

    def look(self, run: Run) -> int:
        size, key = None, ""
        while not (self.quit or run.stepper.ctrl_c.pressed):
            if key or size != self._screen.size():
                size = self._screen.size()
                self._draw(run, *size)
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
            self._speed = min(self._speed + 1, len(self._speeds) - 1)
        elif key in ("-", "_"):
            self._speed = max(self._speed - 1, 0)
        elif key in ("q", "Q"):
            self.quit = True
        else:
            self._camera.obey(key)

    def _draw(self, run: Run, columns: int, lines: int) -> None:
        room = Size(columns, max(1, lines - STATUS_LINES))
        grid = self._camera.aim(run.state.snapshot(), room)
        facts = [
            f"Generation {run.state.generation}",
            f"population {run.state.colony.population()}",
            printable(run.state.spec.name),
            "paused" if self._paused else f"{self._speeds[self._speed]:g}/s",
            str(self._camera),
        ]
        picture = fitted(grid, *room, self._screen.unicode)
        self._screen.draw([*picture, ", ".join(filter(None, facts)), KEYS][:lines])
