"""The start of `life run`, and its goal: from its flags, else from its file, else by default."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from .._formats.placement import MARGIN, Placed
from .._formats.reading import read_pattern
from .._formats.rule_field import RuleField, parse_rule_field
from .._spec.editing import Placement, with_placed
from .._spec.game import Boundary, Game
from .._spec.grid import Box, Size
from .._spec.quadtree_builder import quadtree_of_points
from .._spec.snapshot import MOST_GENERATIONS, Goal, Snapshot, Until
from .._spec.soup import checked_soup
from .._system.errors import LifeError
from .simulator import Simulator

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
    asked = RuleField() if rule is None else parse_rule_field(rule)
    if rule is not None and not asked.rule:
        raise LifeError("--rule is empty; write it like B3/S23")
    size = size or asked.size
    if placements and (pattern, density, seed) == (None, None, None):
        start = _empty_start(size, placements)
    elif pattern is None:
        density = DEFAULT_DENSITY if density is None else density
        soup = checked_soup(size or DEFAULT_SIZE, density, seed)
        start = Snapshot(soup, seed=soup.seed)
    else:
        start = read_pattern(pattern, size, bool(asked.rule), live)
    game = Game(asked.rule or start.game.rule, boundary or asked.boundary or start.game.boundary)
    return reduce(with_placed, placements, replace(start, game=game))


def _empty_start(size: Size | None, placements: Sequence[Placement]) -> Snapshot:
    """It has the first pattern's rule and, unless it is given a size, room for them all."""
    box = Box(0, 0, *(size or DEFAULT_SIZE))
    if not size:
        for placement in placements:
            if live := placement.box():
                box = box.joined(live.grown(MARGIN))
    nothing = quadtree_of_points([])
    return Snapshot(
        Placed(nothing, Box(0, 0, box.right, box.bottom)),
        Game(placements[0].pattern.game.rule),
        edges_are_ours=True,
        place_on_plane=lambda: nothing,
        size_was_given=bool(size),
    )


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
