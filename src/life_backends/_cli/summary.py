"""The summary that `life run` prints when the run has ended."""

from collections.abc import Iterator
from dataclasses import dataclass

from .._backends.registry import built_in
from .._core.grid import Size, size_of
from .._core.quadtree import PlaneGrid
from .._core.snapshot import Snapshot
from .._simulation.output.recorder import Recording
from .._simulation.output.text import draw_with_border
from .._simulation.output.views import MAX_CELLS_IN_ANIMATION, cells_in_view, choose_view
from .._simulation.run import cycle_at_limit
from .._simulation.simulation import Simulation, snapshot_of
from .._simulation.start import Start
from .._system.caching import cached_property
from .._system.errors import escape_controls
from .._system.messages import note

MAX_PRINTED_SIZE = Size(120, 64)
ENDINGS = {
    "extinct": "Extinct",
    "stable": "Stable",
    "cycle": "In a cycle of period {}",
    "limit": "Reached the limit",
    "interrupted": "Interrupted",
}


@dataclass
class Summary:
    """The result of a finished `life run`, with methods to format it as text or as JSON."""

    start: Start
    simulation: Simulation
    recording: Recording

    @cached_property
    def _last(self) -> Snapshot:
        return snapshot_of(self.simulation)

    def grid_if_small(self, view_name: str | None) -> Iterator[str]:
        """Yield the final grid as lines of text, or nothing if it is too large to print.

        `view_name` is the --view option, which chooses the part of the grid to show.
        """
        view = choose_view(view_name, self._last)
        grid = cells_in_view(self._last, view, MAX_CELLS_IN_ANIMATION)
        if 0 < grid.width <= MAX_PRINTED_SIZE.width and grid.height <= MAX_PRINTED_SIZE.height:
            yield from draw_with_border(grid)
            if view == "action" and size_of(grid) != size_of(self._last.grid):
                yield f"This view is {grid}, and leaves out escaping spaceships.\n"

    def last_line(self) -> str:
        """Return a line that says why and when the run ended, on which backend, and how fast."""
        simulation, recording = self.simulation, self.recording
        backend = " and ".join(recording.played_by)
        if (entry := built_in(simulation.backend)) and entry.names_its_device:
            backend += f" on {simulation.description}"
        facts = [backend, str(self._last)]
        if self.start.seed is not None:
            facts.append(f"seed {self.start.seed}")
        facts.append(f"{recording.seconds:.3f} s")
        if recording.reason != "interrupted":  # hashing a vast grid would delay Ctrl-C
            facts.append(f"digest {simulation.digest[:16]}")
        ending = ENDINGS[recording.reason].format(recording.period)
        result = f"{ending} at generation {recording.generation}, population {recording.population}"
        return escape_controls(f"{result} ({', '.join(facts)}){self._cycle_remark()}")

    def _cycle_remark(self) -> str:
        """Return text such as "; in a cycle of period 2 since generation 40", or "".

        There is text only if the run stopped at its generation limit with the pattern repeating.
        """
        if self.recording.reason != "limit" or self.recording.generation == self.start.generation:
            return ""
        if not (found := cycle_at_limit(snapshot_of(self.start), self._last)):
            return ""
        if found.period > 1:
            return f"; in a cycle of period {found.period} since generation {found.since}"
        return f"; unchanged since generation {found.since}"

    def warn_if_clipped(self) -> None:
        """Warn if the grid's edge made the pattern evolve differently than on an infinite plane."""
        if generation := self.simulation.clipped_at:
            size = size_of(self._last.grid)
            note(
                f"from generation {generation} on, the edge of the {size} grid has changed the "
                "pattern; run it with --boundary plane, or with a larger --size"
            )

    def as_json(self) -> dict[str, object]:
        """Return the dictionary that `life run --json` prints."""
        simulation, recording, grid = self.simulation, self.recording, self._last.grid
        result: dict[str, object] = {
            "backend": simulation.backend,
            "description": simulation.description,
            "width": grid.width,
            "height": grid.height,
            "rule": simulation.rule,
            "boundary": simulation.boundary,
            "seed": self.start.seed,
            "generation": recording.generation,
            "population": recording.population,
            "reason": recording.reason,
            "period": recording.period,
            "digest": simulation.digest,
            "seconds": recording.seconds,
            "clipped_at": simulation.clipped_at,
        }
        if isinstance(grid, PlaneGrid):
            result |= {"left": grid.box.left, "top": grid.box.top, "played_by": recording.played_by}
        return result
