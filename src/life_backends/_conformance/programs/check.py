"""Checks a program on the games that it really plays, even if it never declines the others."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from ..._adapters.built_program import THREADS, BuiltProgram, build
from ..._adapters.program import Program
from ..._backends.spec import BackendSpec
from ..._core.game import BOUNDARIES, Boundary, Game, Rule
from ..._core.grid import Size
from ..._core.soup import probe_grid
from ..._system.errors import LimitExceeded
from ..._system.worker import Worker
from ..case_runner import CaseRunner
from ..cases.case import Case
from ..check import CheckOptions, check_in_worker
from ..checker import Checker
from ..diagnosis.mistakes import mistakes_on_probes
from ..verdict import Verdict

PROBE_SIZE, PROBE_GENERATIONS = Size(16, 16), 3
ANOTHER_RULE = Rule("B2/S")
ERROR = re.compile(r"\berror\b|undefined reference|multiple definition", re.IGNORECASE)
BUILD_LINES = 30


def check_program(name: str, boundary: Boundary | None, options: CheckOptions) -> Verdict:
    """One that `exec:` names."""
    return check_in_worker(
        partial(_check, BackendSpec(name), boundary, options), name, name, options
    )


def build_and_check(
    built: BuiltProgram, boundary: Boundary | None, options: CheckOptions
) -> Verdict:
    verdict = check_in_worker(partial(_build, built, options), built.name, "", options)
    if not verdict.passed:
        return verdict
    check = partial(_check, BackendSpec(built, threads=THREADS), boundary, options)
    return check_in_worker(check, built.name, built.workspace, options, THREADS)


def _build(built: BuiltProgram, options: CheckOptions, worker: Worker) -> Verdict:
    """The verdict on the build alone."""
    try:
        said = worker.call(build, built, timeout=options.whole_seconds)
    except LimitExceeded as error:
        return Verdict(built.name, "incomplete", f"Its build {error}. Raise --timeout.")
    if said is None:
        return Verdict(built.name, "pass")
    lines = said.splitlines()
    first = next((at for at, line in enumerate(lines) if ERROR.search(line)), 0)
    verdict = Verdict(built.name, "fail", f"Its build failed. {lines[first].strip()[:300]}")
    verdict.note_lines(f"{built.build} said:", lines[first : first + BUILD_LINES])
    return verdict


def _check(
    spec: BackendSpec, edges: Boundary | None, options: CheckOptions, worker: Worker
) -> Verdict:
    runner = CaseRunner(spec, worker, options.timeout, options.size, options.required_sizes)
    program = runner.summary().program  # which raises if there is no such program
    assert program
    edges = edges or _only_boundary(runner, program)
    usual = Game(boundary="torus" if edges == "torus" else "dead")
    other = Game(ANOTHER_RULE, usual.boundary)
    runner.only_conway = not _heeds(runner, program, "rule", other, usual)
    runner.spec = replace(spec, boundary=edges)
    runner.excuse_sizes(not options.strict)
    return Checker(runner, options.strict, options.whole_seconds).check()


def _only_boundary(runner: CaseRunner, program: Program) -> Boundary | None:
    """None if it heeds the boundary that it is told, by playing it or by declining it."""
    dead, torus = Game(boundary="dead"), Game(boundary="torus")
    played = _boundary_played(runner, dead)
    if played != "plane" and _heeds(runner, program, "boundary", dead, torus):
        return None
    return played or ("torus" if "wraps" in (mistakes_on_probes(runner, dead) or {}) else "dead")


def _boundary_played(runner: CaseRunner, told: Game) -> Boundary | None:
    if (answer := runner.answer(_probe(runner, told))) is None:
        return None
    right = {edges: _probe(runner, Game(boundary=edges)).expected()[-1] for edges in BOUNDARIES}
    return next((edges for edges in right if np.array_equal(answer, right[edges])), None)


def _heeds(runner: CaseRunner, program: Program, value: str, game: Game, other: Game) -> bool:
    """Whether it is told the value in which two games differ, and does not answer both alike."""
    if not program.is_told(value):
        return False
    if (first := runner.answer(_probe(runner, game))) is None:
        return True
    second = runner.answer(_probe(runner, other))
    return second is None or not np.array_equal(first, second)


def _probe(runner: CaseRunner, game: Game) -> Case:
    return Case(probe_grid(runner.only_size or PROBE_SIZE), (PROBE_GENERATIONS,), game)
