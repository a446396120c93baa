"""Whether a case fails, or only shows a limit on the sizes that the code takes."""

from dataclasses import dataclass, replace

import numpy as np

from .._core.game import CONWAY
from .._core.grid import Cells
from .._system.errors import BackendError, LifeError, Unsupported
from .case_runner import CaseRunner
from .cases.case import Case, random_cells
from .coverage import MIN_USUAL_SIDE


@dataclass(frozen=True)
class Failure:
    """The case ends with the call that went wrong. There is either a wrong grid or a fault."""

    case: Case
    actual: Cells | None = None
    backend_error: BackendError | None = None
    stderr: bytes = b""

    @property
    def raised(self) -> bool:
        """Whether it was an exception or an exit status: not a wrong answer, a crash or a hang."""
        return type(self.backend_error) is BackendError and not self.backend_error.signal


class SizeRefused(Unsupported):
    """Code with no way to decline a size has failed on it in a way that amounts to that."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


def failure_of(runner: CaseRunner, case: Case) -> Failure | None:
    """Raises Unsupported if the case is declined."""
    if runner.only_size not in (None, case.size) and case.game.boundary != "plane":
        raise Unsupported(f"it plays only {runner.only_size}")
    if runner.only_conway and case.game.rule != CONWAY:
        raise Unsupported(f"it plays only {CONWAY}")
    failure = _compare(runner, case)
    if (
        failure
        and (runner.excuses_errors or runner.required_sizes)
        and _has_ended_the_game(failure)
    ):
        return None
    if failure and _is_down_to_size(runner, failure):
        raise SizeRefused(failure)
    return failure


def _compare(runner: CaseRunner, case: Case) -> Failure | None:
    try:
        frames = runner.play(case)
    except Unsupported:
        raise
    except LifeError as error:
        backend_error = (
            error if isinstance(error, BackendError) else BackendError(f"raised: {error}")
        )
        return Failure(case, backend_error=backend_error, stderr=runner.stderr())
    for index, (actual, expected) in enumerate(zip(frames, case.expected(), strict=True)):
        if not np.array_equal(actual, expected):
            return Failure(
                replace(case, calls=case.calls[: index + 1]), actual, stderr=runner.stderr()
            )
    return None


def _has_ended_the_game(failure: Failure) -> bool:
    """Whether it chose to stop, with a grid that was never going to change again."""
    case, backend_error = failure.case, failure.backend_error
    if not (backend_error and backend_error.is_deliberate and "SystemExit" in str(backend_error)):
        return False
    *_, last, later = replace(case, calls=(*case.calls, 1)).expected()
    return np.array_equal(last, later)


def _is_down_to_size(runner: CaseRunner, failure: Failure) -> bool:
    """An error is the size's doing only if it comes whatever the cells are."""
    case = failure.case
    if case.game.boundary == "plane":
        return False
    if min(case.size) < MIN_USUAL_SIDE:
        return runner.excuses_tiny_sizes
    if not (failure.raised and runner.excuses_errors):
        return False
    others = (Case(random_cells(*case.size, density), (1,), case.game) for density in (0, 0.4))
    return all((found := _compare(runner, other)) and found.raised for other in others)
