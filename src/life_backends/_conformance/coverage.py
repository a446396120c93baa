"""What a check compared, what was declined, and whether that is enough to go on."""

from collections import Counter, defaultdict
from collections.abc import Callable

import numpy as np

from .._core.game import CONWAY, GRID_BOUNDARIES, Boundary, Game
from .._core.grid import Size
from .._core.reference import DIRECTIONS
from .cases.case import Case

SITUATIONS = 2 * 9  # a cell is live or dead, and has from 0 to 8 live neighbours
MIN_TELLING_SIDE = 5
EDGES = {
    "dead": "with dead edges",
    "torus": "on a torus",
    "plane": "on the plane",
    "frame": "in a dead frame",
}

ANY, OTHER_RULES = "any", "other rules"
MIN_USUAL_SIDE = 3  # on a narrower grid, a cell has two opposite edges at once
SHAPES: dict[str, Callable[[Size], bool]] = {
    "square": lambda size: size.width == size.height,
    "no taller than wide": lambda size: size.height <= size.width,
    "no wider than tall": lambda size: size.width <= size.height,
}


class Coverage:
    """Cases are counted by their kind of game: the kind of rule, and the boundary."""

    def __init__(self) -> None:
        self.compared: Counter[tuple[str, Boundary]] = Counter()
        self.declined: Counter[tuple[str, Boundary]] = Counter()
        self.accepted_sizes: defaultdict[Game, set[Size]] = defaultdict(set)
        self._refused_sizes: defaultdict[Game, set[Size]] = defaultdict(set)
        self._situations: set[int] = set()

    def note_compared(self, case: Case) -> None:
        self.compared[_kind(case.game)] += 1
        self.accepted_sizes[case.game].add(case.size)
        if len(self._situations) < SITUATIONS:
            self._situations |= _situations_in(case)

    def note_declined(self, case: Case) -> None:
        self.declined[_kind(case.game)] += 1
        self._refused_sizes[case.game].add(case.size)

    def includes(self, game: Game) -> bool:
        return self.compared[_kind(game)] > 0

    def boundaries(self) -> list[Boundary]:
        """Those on which something was compared."""
        return list(dict.fromkeys(boundary for _, boundary in self.compared))

    def sizes(self) -> str:
        return describe_sizes(
            self._on_grids(self.accepted_sizes), self._on_grids(self._refused_sizes)
        )

    def has_refused_a_usual_size(self) -> bool:
        return any(min(size) >= MIN_TELLING_SIDE for size in self._on_grids(self._refused_sizes))

    def surrounds(self, size: Size) -> bool:
        """Whether it took a grid that is no larger either way, and one that is no smaller."""
        taken = self._on_grids(self.accepted_sizes)
        return any(_fits_in(other, size) for other in taken) and any(
            _fits_in(size, other) for other in taken
        )

    def _on_grids(self, sizes: defaultdict[Game, set[Size]]) -> set[Size]:
        """A game that was declined whole says nothing about sizes."""
        taken = self.accepted_sizes.items()
        games = [game for game, accepted in taken if accepted and game.boundary != "plane"]
        return {size for game in games for size in sizes[game]}

    def shortfall(self, has_one_size: bool) -> str:
        """Why too little was compared to call it right, if so."""
        widest = max((size for sizes in self.accepted_sizes.values() for size in sizes), key=min)
        if min(widest) < MIN_TELLING_SIDE and not has_one_size:
            return f"It took no grid larger than {widest}, which is too little to call it right."
        if (count := len(self._situations)) < SITUATIONS:
            return (
                f"The cases that it took show only {count} of the {SITUATIONS} combinations of a "
                "cell's state and its number of neighbours, which is too little to call it right."
            )
        return ""

    def covered(self) -> list[str]:
        return [f"{_game(*game)} ({count} cases)" for game, count in self.compared.items()]

    def not_covered(self) -> list[str]:
        games = [
            (rules, boundary) for rules in (CONWAY, OTHER_RULES) for boundary in GRID_BOUNDARIES
        ]
        return [
            f"{self.declined[game]} cases of {_game(*game)}"
            if self.compared[game]
            else _game(*game)
            for game in games
            if self.declined[game] or not self.compared[game]
        ]


def _fits_in(inner: Size, outer: Size) -> bool:
    return inner.width <= outer.width and inner.height <= outer.height


def _situations_in(case: Case) -> set[int]:
    width, height = case.size
    padded = np.pad(case.cells, 1, "wrap" if case.game.boundary == "torus" else "constant")
    counts = sum(padded[1 + y : 1 + y + height, 1 + x : 1 + x + width] for y, x in DIRECTIONS)
    return set(np.unique(2 * counts + case.cells).tolist())


def _kind(game: Game) -> tuple[str, Boundary]:
    rules = "isotropic rules" if game.rule.family == "isotropic" else OTHER_RULES
    return CONWAY if game.rule == CONWAY else rules, game.boundary


def _game(rules: str, boundary: Boundary) -> str:
    return f"{rules} {EDGES[boundary]}"


def describe_sizes(accepted: set[Size], refused: set[Size]) -> str:
    """Such as "any", or "square, at least 3x3". A size that was ever refused counts as refused."""
    accepted, limits = accepted - refused, []
    if not refused:
        return ANY
    if not accepted:
        return "none"
    if len(accepted) == 1:
        return f"only {next(iter(accepted))}"
    for name, has_shape in SHAPES.items():
        if all(map(has_shape, accepted)) and not all(map(has_shape, refused)):
            limits.append(name)
            refused = set(filter(has_shape, refused))
            break
    narrowest, longest = min(map(min, accepted)), max(map(max, accepted))
    too_narrow = [
        min(size)
        for size in refused
        if min(size) < max(narrowest, MIN_USUAL_SIDE) and max(size) <= longest
    ]
    if too_narrow:
        least = max(max(too_narrow) + 1, narrowest)
        limits.append(f"at least {least}x{least}")
        refused = {size for size in refused if min(size) >= least}
    if any(max(size) > longest for size in refused):
        limits.append(f"up to {longest} a side")
        refused = {size for size in refused if max(size) <= longest}
    if refused:
        others = f" and {len(refused) - 1} more" if len(refused) > 1 else ""
        limits.append(f"not {min(refused)}{others}")
    return ", ".join(limits)
