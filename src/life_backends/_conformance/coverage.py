"""Records which cases a check compared and which were declined, and whether that is enough."""

from collections import Counter, defaultdict

import numpy as np

from .._core.game import CONWAY, GRID_BOUNDARIES, Boundary, Game
from .._core.grid import Size
from .._core.reference import DIRECTIONS
from .case import Case
from .sizes import MIN_CONCLUSIVE_SIDE, describe_sizes

SITUATIONS = 2 * 9  # a cell is live or dead, and has from 0 to 8 live neighbours
OTHER_RULES = "other rules"
BOUNDARY_PHRASES = {
    "dead": "with dead edges",
    "torus": "on a torus",
    "plane": "on the plane",
    "frame": "in a dead frame",
}

Category = tuple[str, Boundary]
"""A kind of rule ("B3/S23", "other rules" or "isotropic rules") and a boundary."""


class Coverage:
    """A tally of the test cases that a backend ran, and of those that it did not support.

    Cases are counted by kind of rule, boundary and grid size.
    """

    def __init__(self) -> None:
        self.compared: Counter[Category] = Counter()
        self.declined: Counter[Category] = Counter()
        self.accepted_sizes: defaultdict[Game, set[Size]] = defaultdict(set)
        self._declined_sizes: defaultdict[Game, set[Size]] = defaultdict(set)
        self._situations: set[int] = set()

    def add_compared(self, case: Case) -> None:
        """Record a test case that the backend ran, whether or not the result was right."""
        self.compared[_category(case.game)] += 1
        self.accepted_sizes[case.game].add(case.size)
        if len(self._situations) < SITUATIONS:
            self._situations |= _situations_in(case)

    def add_declined(self, case: Case) -> None:
        self.declined[_category(case.game)] += 1
        self._declined_sizes[case.game].add(case.size)

    def includes(self, game: Game) -> bool:
        """Return whether the backend ran any test case with `game`'s boundary and kind of rule.

        The kinds are Conway's rule, other rules that count neighbours, and isotropic rules.
        """
        return self.compared[_category(game)] > 0

    def first_boundary(self) -> Boundary | None:
        """Return the boundary of the first test case that the backend ran, or None if none ran."""
        return next((boundary for _, boundary in self.compared), None)

    def describe_sizes(self) -> str:
        """Describe the sizes that the backend supports, in words such as "any" or "square"."""
        accepted = self._grid_sizes(self.accepted_sizes)
        return describe_sizes(accepted, self._grid_sizes(self._declined_sizes))

    def declined_only_small_grids(self) -> bool:
        """Return whether every unsupported grid size has a width or height under 5 cells."""
        declined = self._grid_sizes(self._declined_sizes)
        return all(min(size) < MIN_CONCLUSIVE_SIDE for size in declined)

    def is_between_accepted_sizes(self, size: Size) -> bool:
        """Return whether the backend ran both a grid no larger and a grid no smaller than `size`.

        Grids are compared in both width and height.
        """
        accepted = self._grid_sizes(self.accepted_sizes)
        has_smaller = any(_fits_inside(other, size) for other in accepted)
        return has_smaller and any(_fits_inside(size, other) for other in accepted)

    def explain_if_insufficient(self, has_fixed_size: bool) -> str:
        """Return why the backend ran too few test cases to pass, or "" if it ran enough.

        `has_fixed_size` means that the code is written for one grid size, which may then be tiny.
        """
        widest = max((size for sizes in self.accepted_sizes.values() for size in sizes), key=min)
        if min(widest) < MIN_CONCLUSIVE_SIDE and not has_fixed_size:
            return f"The code accepted no grid larger than {widest}, which is too small for a pass."
        if (count := len(self._situations)) < SITUATIONS:
            return (
                f"The accepted cases show only {count} of the {SITUATIONS} combinations of "
                "a cell's state and its number of neighbours, which is too few for a pass."
            )
        return ""

    def covered(self) -> list[str]:
        """Return a phrase for each combination of rule and boundary that was tested.

        An example is "B3/S23 on a torus (120 cases)".
        """
        return [f"{_describe(kind)} ({count} cases)" for kind, count in self.compared.items()]

    def not_covered(self) -> list[str]:
        """Return a phrase for each combination of rule and boundary that was not fully tested.

        Examples are "other rules on a torus" and "4 cases of B3/S23 with dead edges".
        """
        kinds = [(rules, edges) for rules in (CONWAY, OTHER_RULES) for edges in GRID_BOUNDARIES]
        phrases = []
        for kind in kinds:
            if not self.compared[kind]:
                phrases.append(_describe(kind))
            elif self.declined[kind]:
                phrases.append(f"{self.declined[kind]} cases of {_describe(kind)}")
        return phrases

    def _grid_sizes(self, sizes: defaultdict[Game, set[Size]]) -> set[Size]:
        """Return the union of the sets in `sizes`, which maps a rule and boundary to grid sizes.

        The infinite plane is left out. So is any rule and boundary for which the backend ran no
        test case, because the size was not the reason why those cases were unsupported.
        """
        accepted = self.accepted_sizes.items()
        games = [game for game, has_any in accepted if has_any and game.boundary != "plane"]
        return {size for game in games for size in sizes[game]}


def _fits_inside(inner: Size, outer: Size) -> bool:
    return inner.width <= outer.width and inner.height <= outer.height


def _situations_in(case: Case) -> set[int]:
    """Return the combinations of cell state and neighbour count in a test's starting grid.

    Each is encoded as `2 * live neighbours + state`, where the state is 0 (dead) or 1 (live).
    """
    width, height = case.size
    padded = np.pad(case.cells, 1, "wrap" if case.game.boundary == "torus" else "constant")
    counts = sum(padded[1 + y : 1 + y + height, 1 + x : 1 + x + width] for y, x in DIRECTIONS)
    return set(np.unique(2 * counts + case.cells).tolist())


def _category(game: Game) -> Category:
    if game.rule == CONWAY:
        return CONWAY, game.boundary
    return "isotropic rules" if game.rule.family == "isotropic" else OTHER_RULES, game.boundary


def _describe(category: Category) -> str:
    rules, boundary = category
    return f"{rules} {BOUNDARY_PHRASES[boundary]}"
