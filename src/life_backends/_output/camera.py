"""What the terminal shows of a run, and the keys that change that."""

from itertools import count

from .._spec.grid import Box, Grid, Size
from .._spec.snapshot import Snapshot, window
from .view import ORIGIN, Framing, View, describe, edges_of, focus_of

DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
STEPS_ACROSS = 4  # presses that move the view by its own size
LEAST_MARGIN = 8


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
        self._framing.include(live, max(LEAST_MARGIN, min(live.size) // 8))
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
        return Box(0, 0, *box.size).moved(left, top)
