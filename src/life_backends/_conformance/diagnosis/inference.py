"""Works out a model of a step from its answers: the interior first, then sides, then corners."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import get_args

import numpy as np

from ..._core.game import Game, Rule
from ..._core.reference import DIRECTIONS
from .model import (
    BEYOND_A_CORNER,
    BEYOND_A_SIDE,
    CORNERS,
    LINES,
    Model,
    Numbers,
    Observation,
    Order,
    Outcomes,
    Side,
    Update,
    right_beyond,
)

# A fault at an edge reaches the second line of cells too, so "interior" begins at the third.
INTERIOR = np.s_[2:-2, 2:-2]
BESIDE = {
    "top": np.s_[:2, 2:-2],
    "bottom": np.s_[-2:, 2:-2],
    "left": np.s_[2:-2, :2],
    "right": np.s_[2:-2, -2:],
}
MAX_COUNT = 2 * len(DIRECTIONS)
MAX_REPEATED = 3  # a row of offsets; with more, weights and a rule can mimic almost anything
MAX_SIDE_CHOICES = 20
MIN_INTERIOR_CELLS = 50


def infer(evidence: list[Observation], game: Game) -> Model | None:
    """The model nearest to the game that gives every one of these answers, if any does."""
    right_edge = right_beyond(game)
    for order in get_args(Order):
        if interior := _with_interior(evidence, order, game.rule):
            for pads_first in (False,) if order == "all at once" else (False, True):
                base = replace(interior, pads_first=pads_first)
                for model in _with_sides(evidence, base, right_edge):
                    if whole := _with_corners(evidence, model, right_edge):
                        return whole
    return None


def usual_slips(rule: Rule) -> dict[tuple[str, ...], Outcomes]:
    """The rule as it comes out after each of the mistakes that have a name, and after none."""
    spared = rule.survival | {4}
    return {
        (): Outcomes(rule.birth, rule.survival),
        ("counts-itself",): Outcomes(rule.birth, _one_fewer(rule.survival)),
        ("four-survive",): Outcomes(rule.birth, spared),
        ("counts-itself", "four-survive"): Outcomes(rule.birth, _one_fewer(spared)),
    }


def _one_fewer(counts: frozenset[int]) -> frozenset[int]:
    return frozenset(count - 1 for count in counts if count)


def _with_interior(evidence: list[Observation], order: Order, rule: Rule) -> Model | None:
    """The weights for which a cell's state and its count always decide its fate."""
    model = Model(Outcomes(rule.birth, rule.survival), order)
    cells = np.concatenate([_interior_cells(model, seen) for seen in evidence])
    if len(cells) < MIN_INTERIOR_CELLS:
        return None
    cells = np.unique(cells, axis=0).astype(np.int64)
    alive, lives, neighbours = cells[:, 0], cells[:, 1] == 1, cells[:, 2:]
    if len(np.unique(np.delete(cells, 1, axis=1), axis=0)) < len(cells):
        return None  # the same neighbourhood had both fates
    counts = _all_weights() @ neighbours.T
    situations = 1 << (2 * counts + alive)  # a bit for each state with each count
    living, dying = (np.bitwise_or.reduce(situations[:, fate], axis=1) for fate in (lives, ~lives))
    fitting = np.flatnonzero(living & dying == 0)
    if not len(fitting):
        return None
    best = fitting[0]
    fates = dict(zip(zip(alive, counts[best], strict=True), lives, strict=True))
    weights = tuple(_all_weights()[best].tolist())
    return replace(model, weights=weights, outcomes=_outcomes(fates, rule))


def _interior_cells(model: Model, seen: Observation) -> Numbers:
    """A row for each cell: its state, its fate, and its eight neighbours."""
    layers = [*seen, *model.neighbours(seen)]
    return np.stack([layer[INTERIOR].ravel() for layer in layers], axis=1)


@cache
def _all_weights() -> Numbers:
    """Each neighbour counted never, once or twice; those with the fewest faults first."""
    choices = itertools.product((1, 0, 2), repeat=len(DIRECTIONS))
    plausible = (weights for weights in choices if weights.count(2) <= MAX_REPEATED)
    return np.array(sorted(plausible, key=lambda weights: -weights.count(1)))


def _outcomes(fates: dict[tuple[int, int], bool], rule: Rule) -> Outcomes:
    """Where nothing was seen, the rule that was asked for is taken to hold."""
    for outcomes in usual_slips(rule).values():
        if all((count in outcomes[alive]) == lives for (alive, count), lives in fates.items()):
            return outcomes
    counts = range(MAX_COUNT + 1)
    birth, survival = (
        frozenset(n for n in counts if fates.get((alive, n), rule.lives(alive, n)))
        for alive in (0, 1)
    )
    return Outcomes(birth, survival)


def _with_sides(evidence: list[Observation], model: Model, right_edge: str) -> Iterator[Model]:
    """Away from the corners no side affects another, so all four are tried at once."""
    fitting: dict[str, list[Side]] = {name: [] for name in LINES}
    beyonds = dict.fromkeys([right_edge, *BEYOND_A_SIDE])
    sides = [Side(beyond, is_counted) for is_counted in (True, False) for beyond in beyonds]
    sides += [Side(right_edge, True, update) for update in get_args(Update)[1:]]
    for side in sides:
        trial, names = replace(model, sides=dict.fromkeys(LINES, side)), set(LINES)
        for seen in evidence:
            wrong = trial.mismatches(seen)
            if not (names := {name for name in names if not wrong[BESIDE[name]].any()}):
                break
        for name in names:
            fitting[name].append(side)
    for choice in itertools.islice(itertools.product(*fitting.values()), MAX_SIDE_CHOICES):
        yield replace(model, sides=dict(zip(LINES, choice, strict=True)))


def _with_corners(evidence: list[Observation], model: Model, right_edge: str) -> Model | None:
    corners: dict[str, str] = {}
    # A narrow grid's corners are one another's neighbours, so it only confirms the result.
    roomy = [seen for seen in evidence if min(seen.before.shape) > 2]
    for beyond in dict.fromkeys([right_edge, *BEYOND_A_CORNER]):
        trial = replace(model, corners=dict.fromkeys(CORNERS, beyond))
        names = set(CORNERS) - set(corners)
        for seen in roomy:
            wrong = trial.mismatches(seen)
            if not (names := {name for name in names if not wrong[CORNERS[name]]}):
                break
        corners |= dict.fromkeys(names, beyond)
    if len(corners) < len(CORNERS):
        return None
    whole = replace(model, corners={name: corners[name] for name in CORNERS})
    return None if any(whole.mismatches(seen).any() for seen in evidence) else whole
