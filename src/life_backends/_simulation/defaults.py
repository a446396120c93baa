"""The start of `life run`, and its goal: from its flags, else from its file, else by default."""

from collections.abc import Sequence
from functools import reduce

from .._formats.pattern import Pattern
from .._formats.reading import read_pattern
from .._spec.editing import Placement, with_placed
from .._spec.game import GRID_BOUNDARIES, Boundary
from .._spec.grid import Box, Size
from .._spec.snapshot import MOST_GENERATIONS, Goal, Origin, Snapshot, Until
from .._spec.soup import checked_soup
from .simulator import Simulator
from .start import MARGIN, asked_by_rule, resolve_start

DEFAULT_SIZE, DEFAULT_DENSITY, DEFAULT_GENERATIONS = Size(60, 20), 0.5, 1000


def choose_start(
    pattern: str | None,
    size: Size | None = None,
    density: float | None = None,
    seed: int | None = None,
    rule: str | None = None,
    boundary: Boundary | None = None,
    live: str | None = None,
    placements: Sequence[Placement] = (),
) -> Snapshot:
    source: Pattern | Snapshot
    size = size or asked_by_rule(rule).size
    if pattern is not None:
        source = read_pattern(pattern, rule is not None, live)
    elif placements and (density, seed) == (None, None):
        source = Pattern(rule=placements[0].rule)
        if not size and boundary in GRID_BOUNDARIES:
            size = _room_for(placements)
    else:
        density = DEFAULT_DENSITY if density is None else density
        soup = checked_soup(size or DEFAULT_SIZE, density, seed)
        source = Snapshot(soup, origin=Origin(seed=soup.seed))
    return reduce(with_placed, placements, resolve_start(source, size, rule, boundary))


def _room_for(placements: Sequence[Placement]) -> Size:
    """With a margin to the right and below, since the top left cell is 0,0."""
    box = Box(0, 0, *DEFAULT_SIZE)
    for placement in placements:
        if live := placement.box():
            box = box.joined(live.grown(MARGIN))
    return Size(box.right, box.bottom)


def choose_goal(
    simulator: Simulator,
    saved: Goal | None,
    generations: int | None,
    until: Until | None,
    is_watched: bool,
) -> Goal:
    """`saved` is a checkpoint's."""
    now = simulator.state.generation
    if saved and generations is None and until in (None, saved.until) and saved.generation == now:
        return saved
    if generations is None and saved:
        generations = max(saved.generation - now, 0)
    elif generations is None:
        generations = MOST_GENERATIONS - now if is_watched else DEFAULT_GENERATIONS
    return simulator.goal(generations, until or (saved.until if saved else "stable"))
