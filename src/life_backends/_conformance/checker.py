"""Plays the groups of cases on one backend, and reaches a verdict."""

from collections.abc import Iterable
from typing import NamedTuple

from .._core.game import BOUNDARIES, GRID_BOUNDARIES, Boundary, Game
from .._core.grid import Size
from .._system.errors import Crashed, LimitExceeded, MissingResource, Unsupported
from .._system.limits import TimeLimit
from .case_runner import CaseRunner
from .cases.case import Case
from .cases.of_one_size import MANY_SQUARES, USUAL_SQUARES, cases_of_sizes
from .cases.on_grids import GROUPS, cases
from .coverage import ANY, MIN_TELLING_SIDE, MIN_USUAL_SIDE
from .diagnosis.explanations import EDGE_MISTAKES
from .diagnosis.finding import Finding
from .diagnosis.mistakes import diagnose
from .diagnosis.shrink import Shrinker
from .failure import Failure, SizeRefused, failure_of
from .programs.cases import for_launches
from .programs.launches import Launches
from .verdict import Verdict, VerdictStatus

LARGEST_TINY_SIDE = 4
LARGEST_SPARE_SIDE = 128
LITTLE_EFFORT = 5000  # no code is so slow that it needs seconds for this
NEEDS_ONLY_CELLS = "Install what it needs, or check a step that needs no file, screen or keyboard."
NOT_BUILT = "See whether its build makes what the assignment runs."


class CannotTell(Exception):
    """The check must stop without having found the code wrong. The message says why."""

    def __init__(self, status: VerdictStatus, reason: str) -> None:
        self.status, self.reason = status, reason


class Found(NamedTuple):
    """A failure, and the group that it came in."""

    group: str
    failure: Failure


class Checker:
    """One check. No case is left out for the time that it takes, so load changes no verdict.

    With `strict`, a size that is declined counts against the backend. `seconds` limits the whole
    check, if it is made in a worker.
    """

    def __init__(
        self, runner: CaseRunner, strict: bool = False, seconds: float | None = None
    ) -> None:
        self._runner, self._strict, self._seconds = runner, strict, seconds
        self._verdict = Verdict(
            runner.spec.name, "fail", summary=runner.summary(), spec=runner.spec
        )
        self._coverage = self._verdict.coverage
        self._program = program = self._verdict.summary.program
        self._launches = Launches(runner) if program and program.follows_our_protocol else None
        self._first: Found | None = None
        self._on_tiny_grid: Found | None = None
        self._refusals: dict[tuple[Size, Game], Found] = {}
        self._stopped: CannotTell | None = None
        self._most_effort = LITTLE_EFFORT
        self._limit = None
        if seconds and runner.worker:
            self._limit = TimeLimit(seconds, runner.worker.processor_seconds)
        self._too_narrow = 0  # grids that are no wider than this are not tried again

    def check(self, groups: Iterable[str] = GROUPS) -> Verdict:
        verdict = self._verdict
        verdict.groups = dict.fromkeys(groups, "not run")
        for group in verdict.groups:
            try:
                failure = self._play_group(group)
            except CannotTell as stopped:
                self._stopped, verdict.groups[group] = stopped, "not run"
                break
            # Later failures are most likely the same defect, so only the first is explained.
            if failure and not self._first:
                self._first = Found(group, failure)
            if failure and isinstance(failure.backend_error, Crashed | LimitExceeded):
                break
        self._conclude()
        return verdict

    def _boundaries(self) -> tuple[Boundary, ...]:
        if self._runner.spec.boundary:
            return (self._runner.spec.boundary,)
        # Any other backend plays the plane through its dead edges, so checking those is enough.
        return BOUNDARIES if self._verdict.summary.supports_plane else GRID_BOUNDARIES

    def _play_group(self, group: str) -> Failure | None:
        self._verdict.groups[group] = "not covered"
        for boundary in self._boundaries():
            if self._runner.only_size and boundary != "plane":
                usual = cases_of_sizes(group, [self._runner.only_size], boundary)
            else:
                usual = cases(group, boundary)
            failure, declined = self._play(group, list(usual))
            if not failure and (sizes := self._spare_sizes(group, boundary, declined)):
                failure, _ = self._play(group, list(cases_of_sizes(group, sizes, boundary)))
            if failure:
                return failure
        return None

    def _spare_sizes(self, group: str, boundary: Boundary, declined: list[Case]) -> list[Size]:
        """Sizes with which to make up for the cases that were declined."""
        game = Game(boundary=boundary)
        is_short = any(c.game == game and min(c.size) >= MIN_USUAL_SIDE for c in declined)
        if not is_short or self._runner.only_size or boundary == "plane":
            return []
        if group == "sizes":
            return MANY_SQUARES
        if self._runner.required_sizes:
            side = min(
                USUAL_SQUARES[-1].width, self._runner.required_sizes.largest or LARGEST_SPARE_SIDE
            )
            return [Size(side, side)]
        taken = [s for s in self._coverage.accepted_sizes[game] if max(s) <= LARGEST_SPARE_SIDE]
        widest = sorted(taken, key=lambda size: (min(size), size))[-1:]
        return USUAL_SQUARES if set(USUAL_SQUARES) & set(taken) else [*USUAL_SQUARES, *widest]

    def _play(self, group: str, batch: list[Case]) -> tuple[Failure | None, list[Case]]:
        """The first failure, and the cases that were declined before it."""
        batch = list(filter(self._verdict.summary.is_for, batch))
        if self._program and not self._launches:
            batch = for_launches(group, batch, self._program)
        declined = [case for case in batch if not self._runner.is_asked(case)]
        batch = list(filter(self._runner.is_asked, batch))
        for index, case in enumerate(batch):
            if self._limit and self._limit.is_reached():
                raise _too_slow(f"Its {self._seconds:.0f} s ran out before the cases did")
            try:
                failure = self._failure_of(group, batch[index:])
            except Unsupported:
                self._coverage.note_declined(case)
                declined.append(case)
                continue
            if not failure and not sum(case.calls):
                continue  # handing a grid back unplayed proves nothing
            self._coverage.note_compared(case)
            if failure or self._verdict.groups[group] != "fail":
                self._verdict.groups[group] = "fail" if failure else "pass"
            if failure and not _is_on_tiny_grid(failure):
                return failure, declined
            if failure:  # go on, since it may hide a mistake that matters more
                self._on_tiny_grid = self._on_tiny_grid or Found(group, failure)
                self._too_narrow = min(case.size)
        return None, declined

    def _failure_of(self, group: str, upcoming: list[Case]) -> Failure | None:
        """Plays the first of the cases."""
        case = upcoming[0]
        if min(case.size) <= self._too_narrow and case.game.boundary != "plane":
            raise Unsupported("it has failed on a grid as narrow")
        if (case.size, case.game) in self._refusals and min(case.size) >= MIN_USUAL_SIDE:
            raise Unsupported("it raises on every grid of this size")
        if self._launches and case.game.boundary != "plane":
            if not self._launches.plays(case.game):
                raise Unsupported("it has declined this game")
            if self._launches.is_right(upcoming):
                return None
        try:
            failure = failure_of(self._runner, case)
        except SizeRefused as refusal:
            self._refusals[case.size, case.game] = Found(group, refusal.failure)
            if min(case.size) < MIN_USUAL_SIDE and max(case.size) <= LARGEST_TINY_SIDE:
                self._too_narrow = min(case.size)
            raise
        backend_error = failure.backend_error if failure else None
        if isinstance(backend_error, MissingResource):
            raise CannotTell(
                "unchecked",
                f"It {backend_error}. {NOT_BUILT if self._program else NEEDS_ONLY_CELLS}",
            )
        if isinstance(backend_error, LimitExceeded) and case.effort > self._most_effort:
            raise _too_slow(f"On its largest case so far, at {case.size}, it {backend_error}")
        self._most_effort = max(self._most_effort, case.effort)
        return failure

    def _conclude(self) -> None:
        verdict, coverage, only_size = self._verdict, self._coverage, self._runner.only_size
        verdict.call, verdict.only_size = verdict.summary.description, only_size
        verdict.required_sizes = required_sizes = self._runner.required_sizes
        if coverage.compared:
            verdict.edges = coverage.boundaries()[0]
            verdict.sizes = f"only {only_size}" if only_size else coverage.sizes()
        if found := self._first or self._on_tiny_grid:
            self._explain(found)
        elif accident := next(filter(self._is_no_limit, self._refusals.values()), None):
            self._judge_accident(accident)
        elif self._stopped:
            verdict.status, verdict.reason = self._stopped.status, self._stopped.reason
        elif not coverage.compared:
            verdict.reason = "It declined every case, so nothing was compared."
        elif list(verdict.groups) == list(GROUPS) and (why := coverage.shortfall(bool(only_size))):
            verdict.status, verdict.reason = "incomplete", why
        elif required_sizes and not required_sizes.only and verdict.sizes != ANY:
            self._fail_for_sizes(f"The assignment's sizes are: {required_sizes}. Its own are")
        elif self._strict and verdict.sizes != ANY and not required_sizes:
            self._fail_for_sizes("--strict demands every size, and its sizes are")
        else:
            verdict.status, verdict.sizes = "pass", str(required_sizes or verdict.sizes)

    def _fail_for_sizes(self, words: str) -> None:
        self._verdict.reason = f"{words}: {self._verdict.sizes}."
        self._verdict.groups["sizes"] = "fail"

    def _is_no_limit(self, refusal: Found) -> bool:
        """An error that the code did not choose is a limit only below or above all that it took."""
        size, backend_error = refusal.failure.case.size, refusal.failure.backend_error
        if not self._coverage.compared:
            return True
        is_accident = (
            min(size) >= MIN_TELLING_SIDE and backend_error and not backend_error.is_deliberate
        )
        return bool(is_accident) and self._coverage.surrounds(size)

    def _judge_accident(self, accident: Found) -> None:
        case, backend_error = accident.failure.case, accident.failure.backend_error
        if backend_error and backend_error.is_in_constructor:
            self._verdict.status = "unchecked"
            self._verdict.reason = (
                f"Its step is right wherever we could call it, but as its {case.size} grid was "
                f"made it {backend_error}. If it is meant for one size, give that with --size."
            )
        else:
            self._runner.excuses_errors = False
            self._explain(accident)

    def _explain(self, found: Found) -> None:
        verdict, runner, failure, mistakes = self._verdict, self._runner, found.failure, {}
        if not isinstance(
            failure.backend_error, LimitExceeded
        ):  # or each try would cost the whole wait again
            failure = Shrinker(runner, failure).smallest()
            mistakes = diagnose(runner, failure)
        verdict.finding = Finding(
            found.group, failure, mistakes, runner.spec, runner.required_sizes
        )
        verdict.backend_error, verdict.sizes, verdict.groups[found.group] = (
            failure.backend_error,
            None,
            "fail",
        )
        verdict.note_stderr(failure.stderr)
        verdict.reason = " ".join([verdict.finding.cause, *mistakes.values()])
        if not mistakes or EDGE_MISTAKES & set(mistakes):
            verdict.edges = None
        if self._on_tiny_grid and self._on_tiny_grid is not found:
            tiny = self._on_tiny_grid.failure
            what = tiny.backend_error or "gave the wrong cells"
            verdict.notes.append(f"It also fails on tiny grids: on {tiny.case.size} it {what}.")


def _too_slow(what_happened: str) -> CannotTell:
    return CannotTell("incomplete", f"{what_happened}. If it is only slow, raise --timeout.")


def _is_on_tiny_grid(failure: Failure) -> bool:
    if failure.case.game.boundary == "plane":
        return False
    side = min(failure.case.size)
    return side <= LARGEST_TINY_SIDE if failure.backend_error else side < MIN_USUAL_SIDE
