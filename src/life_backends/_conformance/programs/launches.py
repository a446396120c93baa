"""Checks a program with few launches, since starting Java or Node takes longer than most cases.

Only right answers are taken from here. Any other case is played again on its own, so a program
that cannot answer many requests, or run beside itself, loses nothing but time.
"""

import itertools
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..._adapters.program import ProgramBackend, Request
from ..._backends.spec import BackendSpec
from ..._core.game import GRID_BOUNDARIES, Game
from ..._core.grid import Cells
from ..._system.caching import cached_property
from ..._system.errors import LifeError, Unsupported
from ..._system.resources import usable_cores
from ..case_runner import CaseRunner
from ..cases.case import Case, random_cells

EASY_SIDES = (16, 64)
CASES_SIDE_BY_SIDE = 24


class Launches:
    """What is known of a program's answers without a launch for each."""

    def __init__(self, runner: CaseRunner) -> None:
        self._runner = runner
        self._is_right: dict[Case, bool] = {}
        self._plays: dict[Game, bool] = {}
        self._answers_many: bool | None = None

    def plays(self, game: Game) -> bool:
        """False if it declines the game on a grid that it takes for another, so at any size."""
        if game not in self._plays:
            easy = self._easy_case
            self._plays[game] = easy is None or self._takes(replace(easy, game=game))
        return self._plays[game]

    def is_right(self, upcoming: list[Case]) -> bool:
        """Whether the first case is known to be right. The others may be asked along with it."""
        case = upcoming[0]
        if case not in self._is_right:
            alike = list(itertools.takewhile(lambda other: other.game == case.game, upcoming))
            self._ask(alike if self._answers_many else alike[:CASES_SIDE_BY_SIDE])
        return self._is_right.pop(case, False)

    @cached_property
    def _easy_case(self) -> Case | None:
        easy = (
            Case(random_cells(side, side), game=Game(boundary=boundary))
            for side, boundary in itertools.product(EASY_SIDES, GRID_BOUNDARIES)
        )
        return next(filter(self._takes, easy), None)

    def _takes(self, case: Case) -> bool:
        try:
            self._runner.play(case)
        except LifeError as error:
            return not isinstance(error, Unsupported)
        return True

    def _ask(self, cases: list[Case]) -> None:
        """Each call starts from the right answer to the last, which it must have given to pass."""
        expected = [case.expected() for case in cases]
        requests = [
            Request(cells, generations, case.game, self._runner.spec.threads or usable_cores())
            for case, frames in zip(cases, expected, strict=True)
            for cells, generations in zip([case.cells, *frames], case.calls, strict=False)
        ]
        answers = self._answers(requests, self._runner.seconds_for(cases))
        for case, frames in zip(cases, expected, strict=True):
            own, answers = answers[: len(frames)], answers[len(frames) :]
            if len(own) == len(frames):
                self._is_right[case] = all(map(np.array_equal, own, frames))  # type: ignore[arg-type]

    def _answers(self, requests: list[Request], seconds: float) -> list[Cells | None]:
        answers: list[Cells | None] = []
        play = _side_by_side if self._answers_many is False else _in_one_launch
        with suppress(LifeError):
            answers = self._runner.call(play, requests, seconds=seconds)
        if self._answers_many is None and len(requests) > 1:
            self._answers_many = len(answers) > 1
        return answers


def _in_one_launch(spec: BackendSpec, requests: list[Request]) -> list[Cells | None]:
    assert issubclass(spec.backend, ProgramBackend)
    return list(spec.backend.program.answers(requests))


def _side_by_side(spec: BackendSpec, requests: list[Request]) -> list[Cells | None]:
    with ThreadPoolExecutor(usable_cores()) as threads:
        answers = threads.map(lambda request: _in_one_launch(spec, [request]), requests)
        return [answer[0] if answer else None for answer in answers]
