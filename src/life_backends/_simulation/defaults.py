"""The start of `life run`, and its goal: from its flags, else from its file, else by default."""

from dataclasses import replace

from .._formats.reading import read_pattern
from .._formats.rule_field import RuleField, parse_rule_field
from .._spec.game import Boundary, Game
from .._spec.grid import Size
from .._spec.snapshot import MOST_GENERATIONS, Goal, Snapshot, Until
from .._spec.soup import checked_soup
from .._system.errors import LifeError
from .simulator import Simulator

DEFAULT_SIZE, DEFAULT_DENSITY, DEFAULT_GENERATIONS = Size(60, 20), 0.5, 1000


def choose_start(
    pattern: str | None,
    size: Size | None,
    density: float | None,
    seed: int | None,
    rule: str | None,
    boundary: Boundary | None,
    live: str | None = None,
) -> Snapshot:
    asked = RuleField() if rule is None else parse_rule_field(rule)
    if rule is not None and not asked.rule:
        raise LifeError("--rule is empty; write it like B3/S23")
    size = size or asked.size
    if pattern is None:
        density = DEFAULT_DENSITY if density is None else density
        start = Snapshot(checked_soup(size or DEFAULT_SIZE, density, seed))
    else:
        start = read_pattern(pattern, size, bool(asked.rule), live)
    game = Game(asked.rule or start.game.rule, boundary or asked.boundary or start.game.boundary)
    return replace(start, game=game)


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
