"""Names a classic mistake, by making it on purpose and seeing whether the backend agrees."""

import itertools
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace

import numpy as np

from .._spec.grid import Cells
from .._spec.reference import DIRECTIONS, live_neighbours
from .._spec.rule import Rule
from .._system.errors import InconsistentMethod, LifeError
from .case import Case, random_cells
from .case_runner import CaseRunner
from .shrink import Failure

EXPLANATIONS = {
    "in-place": "It updates the grid in place, so later cells see neighbours that have already "
    "changed. Write the next generation into a second grid.",
    "wraps": "It wraps around the edges, where cells outside should be dead. "
    "If a torus is what you meant, pass --boundary torus.",
    "wraps-at-minus-one": "It wraps at the top and left only, where index -1 means the last row or "
    "column. Check that an index is at least 0.",
    "wraps-sideways": "It wraps left to right, but not top to bottom.",
    "wraps-vertically": "It wraps top to bottom, but not left to right.",
    "never-wraps": "It treats the outside as dead, where a torus should wrap.",
    "joins-rows": "It joins a row's end to the next row's start. "
    "With a flat index, check the column as well as the index.",
    "repeats-edge": "It counts edge cells again in place of those outside, by clamping an index "
    "or padding by reflection.",
    "skips-first-line": "It never counts neighbours in the first row or column. "
    "A bounds check may have > 0 for >= 0.",
    "skips-last-line": "It never counts neighbours in the last row or column. "
    "A bounds check may have < size - 1 for < size.",
    "changes-nothing": "It gives back the grid that it was given, or plays a generation too few.",
    "extra-generation": "It plays a generation too many. A loop may have <= for <.",
    "empties-the-grid": "It gives back an empty grid. "
    "Check that the input is read, and that the count starts from 0 for each cell.",
    "clears-border": "It clears the border. Border cells live like any others.",
    "freezes-border": "It never updates the border. Border cells live like any others.",
    "counts-itself": "It counts the cell itself among its neighbours.",
    "four-survive": "It lets a cell with four neighbours survive. Four or more is overcrowding.",
    "swaps-axes": "It swaps rows and columns. Grids are [row, column], and need not be square.",
    "keeps-state": "It keeps state between calls or loads: a result depends on what came before.",
}

# Which cell is read for the position (y, x), in a grid of h rows of w. Outside it, all is dead.
Lookup = Callable[[int, int, int, int], tuple[int, int]]
EDGE_MISTAKES: dict[str, Lookup] = {
    "wraps": lambda y, x, h, w: (y % h, x % w),
    "never-wraps": lambda y, x, h, w: (y, x),
    "wraps-at-minus-one": lambda y, x, h, w: (h - 1 if y < 0 else y, w - 1 if x < 0 else x),
    "wraps-sideways": lambda y, x, h, w: (y, x % w),
    "wraps-vertically": lambda y, x, h, w: (y % h, x),
    "joins-rows": lambda y, x, h, w: divmod(y * w + x, w),
    "skips-first-line": lambda y, x, h, w: (y, x) if y and x else (-1, -1),
    "skips-last-line": lambda y, x, h, w: (y, x) if y < h - 1 and x < w - 1 else (-1, -1),
    "repeats-edge": lambda y, x, h, w: (min(max(y, 0), h - 1), min(max(x, 0), w - 1)),
}
# The same mistake, with the row checked as well, or with the flat index wrapped.
OTHER_WAYS_TO_JOIN: tuple[Lookup, ...] = (
    lambda y, x, h, w: divmod(y * w + x, w) if 0 <= y < h else (y, x),
    lambda y, x, h, w: divmod((y * w + x) % (h * w), w),
)
CELL_MISTAKES = ("in-place", "counts-itself", "four-survive", "clears-border", "freezes-border")
WHOLE_MISTAKES: dict[str, Callable[[Case], Cells]] = {
    "changes-nothing": lambda case: case.cells,
    "extra-generation": lambda case: _right(replace(case, calls=(2,))),
    "empties-the-grid": lambda case: np.zeros_like(case.cells),
}
SQUARES = [(9, 9, 0.4), (9, 9, 0.6), (5, 5, 0.5), (14, 14, 0.25), (14, 14, 0.45), (14, 14, 0.8)]
OBLONGS = [(9, 5, 0.5), (5, 9, 0.5)]

Evidence = list[tuple[Case, Cells | None]]
"""Cases, each with the backend's answer, or None where it gave none."""


def diagnose(runner: CaseRunner, failure: Failure) -> dict[str, str]:
    """Each mistake's name and explanation; nothing unless it explains all that was seen."""
    probes = [
        Case(random_cells(*shape, seed=seed), (1,), failure.case.game)
        for seed, shape in enumerate(SQUARES + OBLONGS)
    ]
    evidence = [(probe, _result(runner, probe)) for probe in probes]
    if failure.case.with_others and not isinstance(failure.fault, InconsistentMethod):
        return _explained(["keeps-state"])
    first, result = evidence[0]
    if any(not np.array_equal(_result(runner, first), result) for _ in range(2)):  # type: ignore[arg-type]
        return _explained(["keeps-state"])
    if _fits(evidence, _right):
        return {}
    squares = evidence[: len(SQUARES)]
    if _fits(squares, _right) or _fits(squares, lambda case: _right(case).T):
        return _explained(["swaps-axes"])
    whole = [name for name, model in WHOLE_MISTAKES.items() if _fits(evidence, model)]
    return _explained(whole) or _classic_mistakes(evidence) or _another_rule(evidence)


def passes_on_lists(runner: CaseRunner, failure: Failure) -> bool:
    """`row[:]` copies a list but not an array, so right code for lists can look wrong."""
    if not runner.summary().could_take_lists:
        return False
    on_lists = replace(runner, spec=replace(runner.spec, lists=True))
    probes = [
        replace(failure.case, cells=cells) for cells in (failure.case.cells, random_cells(9, 8))
    ]
    return _fits([(probe, _result(on_lists, probe)) for probe in probes], _right)


def _result(runner: CaseRunner, case: Case) -> Cells | None:
    with suppress(LifeError):
        return runner.play(case)[-1]
    return None


def _right(case: Case) -> Cells:
    return case.expected()[-1]


def _fits(evidence: Evidence, model: Callable[[Case], Cells]) -> bool:
    return all(seen is not None and np.array_equal(seen, model(case)) for case, seen in evidence)


def _explained(names: Collection[str]) -> dict[str, str]:
    return {name: EXPLANATIONS[name] for name in names}


def _classic_mistakes(evidence: Evidence) -> dict[str, str]:
    right_edge = "wraps" if evidence[0][0].game.boundary == "torus" else "never-wraps"
    edges = [*EDGE_MISTAKES.items(), *(("joins-rows", lookup) for lookup in OTHER_WAYS_TO_JOIN)]
    suspects = [
        ([*names, edge] if edge != right_edge else list(names), lookup)
        for count in range(3)
        for names in itertools.combinations(CELL_MISTAKES, count)
        for edge, lookup in edges
    ]
    for names, lookup in sorted(suspects, key=lambda suspect: len(suspect[0])):
        if _fits(evidence, lambda case: _mistaken_step(case, names, lookup)):  # noqa: B023
            return _explained(names)
    return {}


def _mistaken_step(case: Case, mistakes: Collection[str], lookup: Lookup) -> Cells:
    height, width = case.cells.shape
    old = case.cells.tolist()
    new = old if "in-place" in mistakes else case.cells.tolist()
    for y, x in itertools.product(range(height), range(width)):
        if y in (0, height - 1) or x in (0, width - 1):
            if "clears-border" in mistakes:
                new[y][x] = 0
            if "clears-border" in mistakes or "freezes-border" in mistakes:
                continue
        around = (lookup(y + dy, x + dx, height, width) for dy, dx in DIRECTIONS)
        count = sum(old[v][u] for v, u in around if 0 <= v < height and 0 <= u < width)
        if "counts-itself" in mistakes:
            count += old[y][x]
        spared = "four-survive" in mistakes and old[y][x] and count == 4
        new[y][x] = int(case.game.rule.lives(old[y][x], count) or spared)
    return np.array(new, np.uint8)


def _another_rule(evidence: Evidence) -> dict[str, str]:
    asked = evidence[0][0].game.rule
    birth, survival = set(asked.birth), set(asked.survival)
    for case, seen in evidence:
        if seen is None:
            return {}
        cells = case.cells.tolist()
        for (y, x), lives in np.ndenumerate(seen):
            counts = survival if cells[y][x] else birth
            count = live_neighbours(cells, y, x, case.game.boundary)
            if lives:
                counts.add(count)
            else:
                counts.discard(count)
    played = Rule(f"B{''.join(map(str, birth))}/S{''.join(map(str, survival))}")
    if _fits(evidence, lambda case: _right(replace(case, game=case.game._replace(rule=played)))):
        return {"another-rule": f"It plays the rule {played}, and not {asked}."}
    return {}
