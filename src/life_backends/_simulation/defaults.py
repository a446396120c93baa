"""The start of `life run`, and its goal: from its flags, else from its file, else by default."""

from dataclasses import replace

from .._formats.reading import read_pattern
from .._formats.rule_field import RuleField, parse_rule_field
from .._spec.game import Boundary, Game
from .._spec.grid import Size
from .._spec.snapshot import MOST_GENERATIONS, Snapshot, Until
from .._spec.soup import checked_soup
from .._system.errors import LifeError

DEFAULT_SIZE, DEFAULT_DENSITY, DEFAULT_GENERATIONS = Size(60, 20), 0.5, 1000


def choose_start(
    pattern: str | None,
    size: Size | None,
    density: float | None,
    seed: int | None,
    rule: str | None,
    boundary: Boundary | None,
) -> Snapshot:
    asked = RuleField() if rule is None else parse_rule_field(rule)
    if rule is not None and not asked.rule:
        raise LifeError("--rule is empty; write it like B3/S23")
    size = size or asked.size
    if pattern is None:
        density = DEFAULT_DENSITY if density is None else density
        start = Snapshot(checked_soup(size or DEFAULT_SIZE, density, seed))
    else:
        start = read_pattern(pattern, size, rule_overridden=bool(asked.rule))
    game = Game(asked.rule or start.game.rule, boundary or asked.boundary or start.game.boundary)
    return replace(start, game=game)


def choose_generations(start: Snapshot, generations: int | None, is_watched: bool) -> int:
    if generations is not None:
        return generations
    if start.goal:
        return max(start.goal.generation - start.generation, 0)
    return MOST_GENERATIONS - start.generation if is_watched else DEFAULT_GENERATIONS


def choose_until(start: Snapshot, until: Until | None) -> Until:
    return until or (start.goal.until if start.goal else "stable")
