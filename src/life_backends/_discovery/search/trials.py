"""Calls a candidate in one way on a small soup, finds its answer, and scores that."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..._core.game import LIFE
from ..._core.grid import Cells, Size
from ..._core.soup import probe_grid
from ..._system.errors import LifeError, Unsupported
from ..calling.arguments import COPY, EMPTY, SPARE
from ..calling.forms import CONTAINERS, Form, Member, shares_rows
from ..calling.grid_places import RESULT, Place, holders_in, value_at
from ..calling.player import Player
from ..calling.usage import Usage
from ..loading.candidates import Candidate
from ..loading.script import script_of
from ..loading.watchdog import call_within
from .scoring import UNLIKE_LIFE, Closeness, closeness_of_grid, closeness_of_points

SECONDS, SECONDS_A_CELL = 0.5, 1e-4
COMPILERS, COMPILING_SECONDS = ("numba", "jax"), 15
ERRORS_OF_SIZE = (LookupError, ValueError, AssertionError, Unsupported)
LONGEST_TUPLE = 4
LAST_FRAME = (RESULT, -1)
POINT_FORMS = [Form("a set of coordinates", x_first=x_first) for x_first in (False, True)]


class Trial(NamedTuple):
    """How a usage fared. Without a score, it gave no grid."""

    usage: Usage
    size: Size
    score: float | None = None
    error: BaseException | None = None
    other_size: Size | None = None
    """The size of its answer, if that was not the size of the question."""
    answered_with_array: bool = False
    returned_a_grid: bool = False
    is_right_inside: bool = False
    """Whether any cells that are wrong lie at the edges."""

    @property
    def may_need_another_size(self) -> bool:
        return isinstance(self.error, ERRORS_OF_SIZE) or bool(self.other_size)


def seconds_for(size: Size) -> float:
    compiles = any(name in sys.modules for name in COMPILERS)
    return (COMPILING_SECONDS if compiles else SECONDS) + size.width * size.height * SECONDS_A_CELL


def try_usage(candidate: Candidate, usage: Usage, size: Size) -> Trial:
    """Raises Stopped if the code does not finish."""
    probe = probe_grid(size)

    def play() -> Player:
        player = Player(usage, probe, LIFE)
        player.load()
        player.call()
        return player

    try:
        player = call_within(seconds_for(size), play)
    except (Exception, SystemExit) as error:
        return Trial(usage, size, error=error)

    def trials_at(places: Iterable[Place]) -> list[Trial]:
        return [trial for place in places for trial in _readings(player, usage, place, probe)]

    trials, in_place = trials_at(_given_back(usage, player)), trials_at([usage.source])
    # If it has changed its own grid, that is its answer, however right a spare grid may be.
    if not _is_unchanged(player, probe):
        trials += in_place
    elif len(usage.source) > 1 and not candidate.is_a_game_loop:
        root, script = usage.source[0], script_of(usage.project)
        spares = trials_at(holders_in(player.roots[root], (root,), candidate.names, script))
        trials += [trial for trial in spares if (trial.score or 0) > UNLIKE_LIFE]
    return max(trials or in_place, key=lambda trial: trial.score or 0, default=Trial(usage, size))


def _given_back(usage: Usage, player: Player) -> Iterator[Place]:
    script, result = script_of(usage.project), player.roots[RESULT]
    if result is not player.grid:
        yield (RESULT,)
    if isinstance(result, tuple) and len(result) <= LONGEST_TUPLE:
        yield from ((RESULT, index) for index in range(len(result)))
    if isinstance(result, list) and result and usage.takes_generations:
        yield LAST_FRAME
    if script.owns(type(result)) and result is not player.roots.get(usage.source[0]):
        yield (RESULT, *usage.source[1:])
    yield from ((name,) for name, role in usage.arguments if role in (SPARE, COPY, EMPTY))


def _readings(player: Player, usage: Usage, place: Place, probe: Cells) -> Iterator[Trial]:
    """What is there may be in the form that it was given, or a result may be in another."""
    answer, size = value_at(player.roots, place), player.size
    if isinstance(answer, Iterator):  # reading it would run their code, perhaps for ever
        return

    is_one_row = False
    with suppress(LifeError):  # an empty grid may well be made so
        is_one_row = shares_rows(answer) and bool(player.form.read(answer, size).any())

    def trial(
        closeness: Closeness,
        form: Form = usage.form,
        answer_form: Form | None = None,
        other_size: Size | None = None,
    ) -> Trial:
        found = replace(
            usage,
            form=form,
            answer=place,
            answer_form=answer_form,
            answer_shares_rows=is_one_row,
        )
        return Trial(
            replace(found, edges=closeness.edges, has_ring=closeness.has_ring),
            size,
            closeness.score,
            other_size=other_size,
            answered_with_array=isinstance(answer, np.ndarray),
            returned_a_grid=answer is player.roots[RESULT],
            is_right_inside=closeness.is_right_inside,
        )

    with suppress(LifeError):  # with the marks that it was given
        if player.form.is_sparse:
            yield trial(closeness_of_points(probe, player.form.live_points(answer)))
        else:
            cells = player.form.read(answer, size)
            other_size = Size.of(cells) if cells.shape != probe.shape else None
            is_alike = isinstance(answer, CONTAINERS[usage.form.container].kind)
            form = None if is_alike or other_size or usage.form.key is not None else usage.form
            yield trial(closeness_of_grid(probe, cells), answer_form=form, other_size=other_size)
    if isinstance(usage.form.live, str | tuple | Member):  # with more marks than two
        for are_live in (False, True):
            with suppress(LifeError):
                cells = player.form._replace(others_are_live=are_live).read(answer, size)
                if (closeness := closeness_of_grid(probe, cells)).is_right_inside:
                    yield trial(closeness, form=usage.form._replace(others_are_live=are_live))
    if place[0] == RESULT:  # as rows for coordinates, or the other way round
        for form in [Form("lists")] if player.form.is_sparse else POINT_FORMS:
            with suppress(LifeError):
                closeness = closeness_of_grid(probe, form.read(answer, size))
                if closeness.score > UNLIKE_LIFE and closeness.edges != "plane":
                    yield trial(closeness, answer_form=form)


def _is_unchanged(player: Player, probe: Cells) -> bool:
    with suppress(LifeError):
        return np.array_equal(player.form.read(player.grid, player.size), probe)
    return False
