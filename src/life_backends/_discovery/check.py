"""Checks a submission: finds out how its code works, and then holds it to that."""

import math
from dataclasses import replace
from typing import NamedTuple

from .._backends.spec import BackendSpec
from .._conformance.case_runner import IMPORT_SECONDS, CaseRunner
from .._conformance.check import CheckOptions, check_in_worker
from .._conformance.checker import Checker
from .._conformance.coverage import EDGES
from .._conformance.diagnosis.explanations import EXPLANATIONS, FRAME_MISTAKES, Mistakes, explained
from .._conformance.diagnosis.mistakes import mistakes_on_probes
from .._conformance.verdict import Verdict
from .._core.game import LIFE, Boundary
from .._core.grid import Size
from .._system.errors import BackendError, pluralize
from .._system.worker import Worker
from .backends import FoundStep, FoundSubclass
from .calling.forms import SHARED_ROWS
from .calling.usage import Usage
from .loading.candidates import Definition
from .project import Project
from .search.discovery import SEARCH_SECONDS, Discovery, Step, discover

WORST_FIRST = ("fail", "unchecked", "incomplete", "pass")
MAX_STEPS, MAX_PROBLEMS_SHOWN = 12, 3
MAX_CELLS_ANSWERED = 1 << 18  # a script would take too long to fill a larger grid
NO_STEP = "No function or method was found that plays a generation."
NAME_ONE = "Name the step that is meant, as FILE:NAME, to check it alone."


class Checked(NamedTuple):
    """One thing that could be the step, and the verdict on it alone."""

    spelling: str
    verdict: Verdict
    is_used: bool = True


def check_project(
    project: Project, boundary: Boundary | None, options: CheckOptions, advice: str = ""
) -> Verdict:
    """Find a project's step and check it. `advice` is added to the verdict if none is found."""
    if options.size and math.prod(options.size) <= MAX_CELLS_ANSWERED:
        project = replace(project, size_to_answer=options.size)

    def check(worker: Worker) -> Verdict:
        return _ProjectCheck(project, boundary, options, worker).verdict(advice)

    return check_in_worker(check, project.name, project.workspace, options)


class _ProjectCheck:
    """One submission, in its own worker."""

    def __init__(
        self, project: Project, boundary: Boundary | None, options: CheckOptions, worker: Worker
    ) -> None:
        self._project, self._demanded = project, boundary
        self._options, self._worker = options, worker

    def verdict(self, advice: str) -> Verdict:
        seconds = max(self._options.timeout, IMPORT_SECONDS) + SEARCH_SECONDS
        try:
            found = self._worker.call(discover, self._project, self._options.size, timeout=seconds)
        except BackendError as error:  # the call that did it may be one that it never makes
            verdict = self._unchecked(f"While we looked for its step, it {error}. {NAME_ONE}")
            verdict.note_stderr(self._worker.stderr)
            return verdict
        if found.is_empty:
            return self._unchecked("It has no code in it.")
        usages = [step.usages[0] for step in found.steps]
        has_our_size = found.asks_for_its_size and any(usage.only_size for usage in usages)
        if has_our_size:  # so its one size is no limit of its own
            self._options = self._options._replace(strict=False)
        verdict = self._verdict_on(found)
        if has_our_size and not self._options.size:
            verdict.notes.append(
                "It asks for its size, and we chose that one. To try another, pass --size."
            )
        untold = [problem for problem in found.problems if problem not in verdict.reason]
        if untold and not verdict.passed:
            problems = "; ".join(untold[:MAX_PROBLEMS_SHOWN])
            verdict.notes.append(f"Some statements were left out as it was loaded: {problems}.")
        if found.missing_modules and not verdict.passed:
            missing = ", ".join(found.missing_modules)
            verdict.notes.append(f"It imports modules that are not installed: {missing}.")
        is_sure = found.subclasses or any(not step.is_in_doubt for step in found.steps)
        if verdict.status == "unchecked" and not is_sure:
            verdict.notes += filter(None, [advice])
        return verdict

    def _verdict_on(self, found: Discovery) -> Verdict:
        if found.backend_error:
            return Verdict(self._project.name, "fail", found.backend_error)
        if found.long_shot and self._makes_known_mistakes(found.long_shot):
            return self._check_usage(found.long_shot, knows_edges=False)
        if not found.steps and not found.subclasses:
            return self._unchecked(" ".join(found.doubts) or NO_STEP)
        if (count := len(found.steps) + len(found.subclasses)) > MAX_STEPS:
            return self._unchecked(f"It has {count} things that could be its step. {NAME_ONE}")
        checks = [*map(self._check_subclass, found.subclasses), *map(self._check_step, found.steps)]
        verdict = _worst([check.verdict for check in checks])
        if found.doubts or _disagree(checks):
            verdict = self._unchecked(
                " ".join(["It is not clear which step is meant.", *found.doubts, NAME_ONE])
            )
        if len(checks) > 1 or found.doubts:
            lines = [f"  {check.spelling}: {_in_brief(check.verdict)}" for check in checks]
            verdict.notes.append("\n".join([f"We checked {pluralize(count, 'step')}:", *lines]))
        return verdict

    def _unchecked(self, reason: str) -> Verdict:
        return Verdict(self._project.name, "unchecked", reason)

    def _check_subclass(self, definition: Definition) -> Checked:
        found = FoundSubclass(self._project, definition)
        runner = self._runner(BackendSpec(found, self._demanded), self._options.size)
        return Checked(found.path, self._check(runner))

    def _check_step(self, step: Step) -> Checked:
        """If edges are demanded, it is called in the way that gives those, and in no other."""
        usages = step.usages
        if step.is_in_doubt and not self._makes_known_mistakes(usages[0]):
            reason = (
                f"{usages[0].name} comes near to Life, but in no way that we can explain, so we "
                f"may have called it wrongly: {usages[0]}."
            )
            return Checked(usages[0].spelling, self._unchecked(reason), step.is_used)
        if self._demanded:
            usages = [usage for usage in usages if usage.edges == self._demanded][:1] or usages[:1]
        verdicts = []
        for usage in [*usages, *step.callers]:
            verdicts.append(self._check_usage(usage, step.is_exact or bool(usage.setting)))
            if verdicts[-1].status == "fail":
                break
        verdict = _worst(verdicts)
        if step.is_exact and verdict.groups.get("interior") == "fail" and usages[0].form.dtype:
            dtype = usages[0].form.dtype
            verdict.notes.append(f"Its own grid is of {dtype}, in which a sum can overflow.")
        if verdict.passed and len(usages) > 1:
            others = ", ".join(f"{usage.setting} ({EDGES[usage.edges]})" for usage in usages[1:])
            verdict.notes.append(f"It is right with {others} too.")
        return Checked(usages[0].spelling, verdict, step.is_used)

    def _makes_known_mistakes(self, usage: Usage) -> bool:
        mistakes = self._mistakes_of(usage) or {}
        return bool(set(mistakes) - {"wraps", *FRAME_MISTAKES})  # those are edges

    def _check_usage(self, usage: Usage, knows_edges: bool) -> Verdict:
        demanded = self._demanded
        if not knows_edges and not demanded:
            usage = self._with_inferred_edges(usage)
        own_edges = usage.edges
        if demanded and demanded != own_edges and not usage.takes_the_game:
            if demanded == "plane" and not usage.form.is_sparse:
                reason = f"It plays {EDGES[own_edges]}, and --boundary demands the plane."
                return Verdict(self._project.name, "fail", reason, call=str(usage), edges=own_edges)
            usage = replace(usage, edges=demanded, has_ring=False)
        verdict = self._check(self._runner_of(usage))
        if not usage.takes_the_game and (knows_edges or verdict.edges):
            verdict.edges = own_edges if knows_edges else usage.edges
        if usage.has_ring and verdict.finding:
            verdict.notes.append("The grids above leave out its outer ring, which is dead.")
        if verdict.finding and (usage.form.container == SHARED_ROWS or usage.answer_shares_rows):
            verdict.finding = replace(verdict.finding, mistakes=explained("shares-rows"))
            verdict.reason = f"{verdict.finding.cause} {EXPLANATIONS['shares-rows']}"
        if verdict.passed and usage.size_is_in_doubt:
            verdict.status = "unchecked"
            verdict.reason = (
                f"It measures its grid or takes a size, but is right only at {usage.playing_size}. "
                f"If it is meant for that size alone, pass --size {usage.playing_size}."
            )
        return verdict

    def _with_inferred_edges(self, usage: Usage) -> Usage:
        """Other mistakes blur which edges come closest, but not which a model of it has."""
        if usage.edges == "plane" or usage.takes_the_game:
            return usage
        if (mistakes := self._mistakes_of(usage)) is None:
            return usage
        if FRAME_MISTAKES & set(mistakes):
            return replace(usage, edges="frame", has_ring=True)
        return replace(usage, edges="torus" if "wraps" in mistakes else "dead", has_ring=False)

    def _mistakes_of(self, usage: Usage) -> Mistakes | None:
        """As they are if its edges were meant to be dead."""
        plain = replace(usage, edges="dead", has_ring=False)
        return mistakes_on_probes(self._runner_of(plain), LIFE)

    def _runner_of(self, usage: Usage) -> CaseRunner:
        boundary = self._demanded if usage.takes_the_game else usage.boundary
        spec = BackendSpec(FoundStep(self._project, usage), boundary)
        return self._runner(spec, usage.playing_size)

    def _runner(self, spec: BackendSpec, size: Size | None) -> CaseRunner:
        runner = CaseRunner(
            spec, self._worker, self._options.timeout, size, self._options.required_sizes
        )
        runner.excuse_sizes(not self._options.strict)
        return runner

    def _check(self, runner: CaseRunner) -> Verdict:
        verdict = Checker(runner, self._options.strict, self._options.whole_seconds).check()
        if verdict.finding:
            flags = self._options.flags + (("--boundary", self._demanded) if self._demanded else ())
            verdict.finding = replace(verdict.finding, flags=flags)
        return verdict


def _worst(verdicts: list[Verdict]) -> Verdict:
    return min(verdicts, key=lambda verdict: WORST_FIRST.index(verdict.status))


def _disagree(checks: list[Checked]) -> bool:
    """A right step that the program never uses does not make up for a wrong one that it does."""
    used = [check for check in checks if check.is_used]
    if used and all(check.verdict.status == "fail" for check in used):
        return False
    return len({check.verdict.status == "fail" for check in checks}) > 1


def _in_brief(verdict: Verdict) -> str:
    mistakes = ", ".join(verdict.finding.mistakes) if verdict.finding else ""
    return f"{verdict.status} ({mistakes})" if mistakes else verdict.status
