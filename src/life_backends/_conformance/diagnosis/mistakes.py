"""Names the mistakes behind a failure, but only those that give exactly the backend's answers."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..._core.game import Game
from ..._core.grid import Cells, Size
from ..._system.errors import Crashed, InconsistentMethod, LifeError, Unsupported, WrongShape
from ..case_runner import CaseRunner
from ..cases.case import Case, random_cells
from ..failure import Failure
from .explanations import Mistakes, explained, mistakes_in
from .inference import infer
from .model import Observation

# Large grids of every density show the rule, and many small ones show the corners.
PROBES = [
    *((Size(16, 16), density) for density in (0.4, 0.15, 0.3, 0.5, 0.65, 0.8, 0.9)),
    *[(Size(15, 12), 0.4), (Size(12, 15), 0.4)] * 2,
    *[(Size(6, 6), 0.35)] * 32,
]
FEWEST_PROBES, MAX_CELLS_PROBED = 7, 200_000
REPLAYS = 4

Evidence = list[tuple[Case, Cells | None]]
"""Cases, each with the backend's answer, or None where it gave none."""


def _with_one_row(row_of: Callable[[Case], Cells]) -> Callable[[Case], Cells]:
    return lambda case: np.broadcast_to(row_of(case), case.cells.shape)


WHOLE_MISTAKES: list[tuple[str, Callable[[Case], Cells]]] = [
    ("changes-nothing", lambda case: case.cells),
    ("extra-generation", lambda case: _right(replace(case, calls=(sum(case.calls) + 1,)))),
    ("extra-generation", lambda case: _right(replace(case, calls=(sum(case.calls) * 2,)))),
    ("empties-the-grid", lambda case: np.zeros_like(case.cells)),
    # The one row ends as the last, if every cell is written, or as all together if only the live.
    ("shares-rows", _with_one_row(lambda case: _right(case)[-1])),
    ("shares-rows", _with_one_row(lambda case: _right(case).max(axis=0))),
]


def diagnose(runner: CaseRunner, failure: Failure) -> Mistakes:
    case = failure.case
    # No model crashes, and each probe would need a new worker. Nor does any model play stacks.
    if isinstance(failure.backend_error, Crashed) or case.others_in_stack:
        return {}
    program = runner.summary().program
    if program and _varies(runner, failure):
        return explained("answers-vary")
    if program and program.is_told("threads") and _passes_on_one_thread(runner, case):
        return explained("splits-wrongly")
    if _passes_on_lists(runner, failure):
        return explained("needs-lists")
    if case.with_others and not isinstance(failure.backend_error, InconsistentMethod):
        return explained("keeps-state")
    if _plays_the_plane(runner, failure):
        return explained("plays-the-plane")
    # The models only count.
    evidence = _gather(runner, case.game) if case.game.rule.family == "life-like" else []
    if not evidence:
        return {}
    if _answers_differently(runner, *evidence[0]):
        return explained("answers-vary" if program else "keeps-state")
    if _fits(evidence, _right):
        return _in_later_generations(runner, failure, evidence)
    if _swaps_axes(evidence):
        return explained("swaps-axes")
    if failure.actual is not None and sum(case.calls) == 1:
        evidence.append((case, failure.actual))
    for name, answer_to in WHOLE_MISTAKES:
        if _fits(evidence, answer_to):
            return explained(name)
    return _inferred(evidence, case.game) or {}


def mistakes_on_probes(runner: CaseRunner, game: Game) -> Mistakes | None:
    """None if no model gives its answers."""
    return _inferred(_gather(runner, game), game)


def _inferred(evidence: Evidence, game: Game) -> Mistakes | None:
    answered = [Observation(probe.cells, seen) for probe, seen in evidence if seen is not None]
    model = infer(answered, game) if answered else None
    return mistakes_in(model, game) if model else None


def _gather(runner: CaseRunner, game: Game) -> Evidence:
    evidence: Evidence = []
    for seed, (size, density) in enumerate(PROBES):
        cells_probed = sum(probe.cells.size for probe, _ in evidence)
        if len(evidence) >= FEWEST_PROBES and cells_probed > MAX_CELLS_PROBED:
            break
        probe = Case(random_cells(*(runner.only_size or size), density, seed), (1,), game)
        try:
            evidence.append((probe, runner.play(probe)[-1]))
        except Unsupported:
            continue
        except LifeError:
            evidence.append((probe, None))
    return evidence


def _varies(runner: CaseRunner, failure: Failure) -> bool:
    answers = (runner.answer(failure.case) for _ in range(REPLAYS))
    return any(not np.array_equal(answer, failure.actual) for answer in answers)  # type: ignore[arg-type]


def _passes_on_one_thread(runner: CaseRunner, case: Case) -> bool:
    other = Case(random_cells(*(runner.only_size or (15, 15))), (2,), case.game)
    probes = [replace(probe, threads=1) for probe in (case, other)]
    return _fits(_evidence(runner, probes), _right)


def _answers_differently(runner: CaseRunner, probe: Case, seen: Cells | None) -> bool:
    return seen is not None and not _fits(_evidence(runner, [probe]), lambda _: seen)


def _swaps_axes(evidence: Evidence) -> bool:
    """Right on squares, or right but for being transposed, and wrong on all else."""
    squares = [pair for pair in evidence if pair[0].size.width == pair[0].size.height]
    oblongs = [pair for pair in evidence if pair[0].size.width != pair[0].size.height]
    return (
        bool(squares)
        and (_fits(squares, _right) or _fits(squares, lambda case: _right(case).T))
        and not any(_fits([pair], _right) for pair in oblongs)
    )


def _in_later_generations(runner: CaseRunner, failure: Failure, evidence: Evidence) -> Mistakes:
    """Each probe's first generation is right, so see whether the second is played in place."""
    if failure.actual is None or sum(failure.case.calls) < 2:
        return {}
    second = [(_right(case), runner.answer(replace(case, calls=(2,)))) for case, _ in evidence]
    answered = [Observation(before, after) for before, after in second if after is not None]
    model = infer(answered, failure.case.game) if len(answered) == len(second) else None
    if model and list(mistakes_in(model, failure.case.game)) == ["in-place"]:
        return explained("shares-grids")
    return {}


def _plays_the_plane(runner: CaseRunner, failure: Failure) -> bool:
    """Either it shows the same rectangle of the plane, or it gives back a grid that has grown."""
    if failure.case.game.boundary != "dead":
        return False
    cells = random_cells(*(runner.only_size or Size(9, 8)))
    cells[0] = 1  # so that cells are born outside
    probes = [failure.case, replace(failure.case, cells=cells, calls=(4,))]
    if isinstance(failure.backend_error, WrongShape):
        return all(_grows_rightly(runner, replace(probe, calls=(1,))) for probe in probes)
    on_plane = Game(failure.case.game.rule, "plane")
    return _fits(_evidence(runner, probes), lambda case: _right(replace(case, game=on_plane)))


def _grows_rightly(runner: CaseRunner, probe: Case) -> bool:
    right = _right(replace(probe, cells=np.pad(probe.cells, 1)))
    try:
        seen = runner.play(probe)[-1]
    except WrongShape as error:
        seen = error.cells
    except LifeError:
        return False
    return np.array_equal(_live_cells_from_corner(seen), _live_cells_from_corner(right))


def _live_cells_from_corner(cells: Cells) -> Cells:
    live = np.argwhere(cells)
    return live - live.min(axis=0, initial=cells.size)  # type: ignore[no-any-return]


def _passes_on_lists(runner: CaseRunner, failure: Failure) -> bool:
    """`row[:]` copies a list but not an array, so right code for lists can look wrong."""
    if not runner.summary().could_take_lists:
        return False
    on_lists = replace(runner, spec=replace(runner.spec, lists=True))
    probes = [
        replace(failure.case, cells=cells) for cells in (failure.case.cells, random_cells(9, 8))
    ]
    return _fits(_evidence(on_lists, probes), _right)


def _evidence(runner: CaseRunner, probes: list[Case]) -> Evidence:
    return [(probe, runner.answer(probe)) for probe in probes]


def _right(case: Case) -> Cells:
    return case.expected()[-1]


def _fits(evidence: Evidence, answer_to: Callable[[Case], Cells]) -> bool:
    return all(
        seen is not None and np.array_equal(seen, answer_to(case)) for case, seen in evidence
    )
