"""Checks a program on the games that it really plays, even if it never declines the others."""

from dataclasses import replace

import numpy as np

from .._backends.choice import BackendSpec
from .._spec.game import GRID_BOUNDARIES, Boundary, Game, Rule
from .._spec.grid import Cells, Size
from .._submissions.search.scoring import probe_of
from .._system.errors import LifeError
from .._system.worker import Worker
from .case_runner import CaseRunner
from .cases.case import Case
from .check import Options, in_worker
from .checker import Checker
from .diagnosis.mistakes import mistakes_on_probes
from .verdict import Verdict

PROBE_SIZE, PROBE_GENERATIONS = Size(16, 16), 3
ANOTHER_RULE = Rule("B2/S")


def check_program(name: str, boundary: Boundary | None, options: Options) -> Verdict:
    def check(worker: Worker) -> Verdict:
        runner = CaseRunner(BackendSpec(name), worker, options.timeout, options.size)
        runner.summary()  # which raises if there is no such program
        edges = boundary or _only_boundary(runner)
        told = Game(ANOTHER_RULE, "torus" if edges == "torus" else "dead")
        runner.only_conway = _gives_the_same(runner, told, Game(boundary=told.boundary))
        runner.spec = BackendSpec(name, edges)
        runner.excuse_sizes(not options.strict)
        return Checker(runner, options.strict, options.whole_seconds).check()

    verdict = in_worker(check, name, name, options)
    verdict.was_discovered = True
    return verdict


def _only_boundary(runner: CaseRunner) -> Boundary | None:
    """None if it heeds the boundary that it is told, by playing it or by declining it."""
    dead, torus = (Game(boundary=boundary) for boundary in GRID_BOUNDARIES)
    probe = _probe(runner, dead)
    on_plane = replace(probe, game=Game(boundary="plane")).expected()[-1]
    if np.array_equal(_answer(runner, dead), on_plane):
        return "plane"
    if not _gives_the_same(runner, dead, torus):
        return None
    return "torus" if "wraps" in (mistakes_on_probes(runner, dead) or {}) else "dead"


def _gives_the_same(runner: CaseRunner, game: Game, other: Game) -> bool:
    answer = _answer(runner, game)
    return bool(answer.size) and np.array_equal(answer, _answer(runner, other))


def _probe(runner: CaseRunner, game: Game) -> Case:
    return Case(probe_of(runner.only_size or PROBE_SIZE), (PROBE_GENERATIONS,), game)


def _answer(runner: CaseRunner, game: Game) -> Cells:
    """An empty array if it gives none."""
    try:
        return runner.play(_probe(runner, game))[-1]
    except LifeError:
        return np.zeros(0, np.uint8)
