"""Checks a submission: finds out how its code works, and then holds it to that."""

import re
from dataclasses import replace

from .._backends.choice import BackendSpec
from .._spec.game import LIFE, Boundary
from .._spec.grid import Size
from .._submissions.backends import FoundStep, FoundSubclass
from .._submissions.calling.usage import Usage
from .._submissions.search.choice import SEARCH_SECONDS, Discovery, discover
from .._submissions.submission import Submission
from .._system.errors import Unsupported
from .._system.worker import Worker
from .case_runner import IMPORT_SECONDS, CaseRunner
from .cases.case import Case, random_cells
from .check import Options, in_worker
from .checker import Checker
from .coverage import EDGES
from .diagnosis.mistakes import mistakes_on_probes
from .failure import failure_of
from .program_check import check_program
from .verdict import Verdict

WORST_FIRST = ("fail", "unchecked", "incomplete", "unavailable", "pass")
MOST_PROBLEMS_SHOWN = 3
WRAPPER = """\
If it has a step of another shape, fill this in, save it beside the file, and verify it instead:
  {importing}

  def step(cells):
      # cells is a list of rows, and each row is a list of 0 and 1.
      return ...  # the next generation in the same form, from {module}"""


def check_submission(
    submission: Submission, boundary: Boundary | None, options: Options
) -> Verdict:
    """Whatever the submission does, it gets one verdict."""
    if not submission.path:
        return check_program(submission.given, boundary, options)

    def check(worker: Worker) -> Verdict:
        return _SubmissionCheck(submission, boundary, options, worker).verdict()

    verdict = in_worker(check, submission.name, submission.folder, options)
    if verdict.status == "unavailable":
        verdict = Verdict(submission.name, "fail", f"It cannot be loaded: {verdict.reason}.")
    verdict.was_discovered = True
    return verdict


class _SubmissionCheck:
    """One submission, in its own worker."""

    def __init__(
        self, submission: Submission, boundary: Boundary | None, options: Options, worker: Worker
    ) -> None:
        self._submission, self._demanded = submission, boundary
        self._options, self._worker = options, worker

    def verdict(self) -> Verdict:
        submission = self._submission
        seconds = max(self._options.timeout, IMPORT_SECONDS) + SEARCH_SECONDS
        found = self._worker.call(discover, submission, self._options.size, timeout=seconds)
        if found.subclass:
            spec = BackendSpec(FoundSubclass(submission, found.subclass), self._demanded)
            return self._check(self._runner(spec, self._options.size))
        if found.usages:
            verdicts = [self._check_usage(usage, found.is_exact) for usage in found.usages]
            verdict = min(verdicts, key=lambda verdict: WORST_FIRST.index(verdict.status))
            verdict.notes += _on_other_candidates(found, verdicts)
        else:
            verdict = Verdict(submission.name, "fail", found.reason)
        if found.problems and not verdict.passed:
            problems = "; ".join(found.problems[:MOST_PROBLEMS_SHOWN])
            verdict.notes.append(f"Some statements were left out as it was loaded: {problems}.")
        if found.missing_modules and not verdict.passed:
            missing = ", ".join(found.missing_modules)
            verdict.notes.append(f"It imports modules that are not installed: {missing}.")
        if found.is_a_guess and not verdict.passed:
            verdict.edges, verdict.step_is_a_guess = None, True
            verdict.notes.append("Nothing in it came near to Life, so this may not be its step.")
        if not verdict.passed and (found.is_a_guess or not found.usages):
            verdict.notes.append(_wrapper(submission))
        return verdict

    def _check_usage(self, usage: Usage, is_exact: bool) -> Verdict:
        demanded, notes = self._demanded, []
        if usage.only_size and not usage.size_is_declared and self._takes_larger(usage):
            size, usage = usage.playing_size, replace(usage, only_size=None)
            notes.append(f"It seems to be written for {size} alone. If so, pass --size {size}.")
        if not is_exact and not demanded:
            usage = self._with_inferred_edges(usage)
        own_edges = usage.edges
        if demanded and demanded != own_edges and not usage.takes_the_game:
            if demanded == "plane" and not usage.form.is_sparse:
                reason = f"It plays {EDGES[own_edges]}, and --boundary demands the plane."
                return Verdict(
                    self._submission.name, "fail", reason, call=str(usage), edges=own_edges
                )
            usage = replace(usage, edges=demanded, has_ring=False)
        verdict = self._check(self._runner_of(usage))
        if not usage.takes_the_game and (is_exact or verdict.edges):
            verdict.edges = own_edges if is_exact else usage.edges
        if usage.has_ring and verdict.finding:
            notes.append("The grids above leave out its outer ring, which is dead.")
        verdict.notes += notes
        return verdict

    def _takes_larger(self, usage: Usage) -> bool:
        """Whether it answers on a larger grid, where it could have raised."""
        assert usage.playing_size
        runner = self._runner_of(replace(usage, only_size=None))
        larger = random_cells(*(side + 3 for side in usage.playing_size))
        try:
            failure_of(runner, Case(larger, game=LIFE._replace(boundary=usage.boundary)))
        except Unsupported:
            return False
        return True

    def _with_inferred_edges(self, usage: Usage) -> Usage:
        """Other mistakes blur which edges come closest, but not which a model of it has."""
        if usage.edges == "plane" or usage.takes_the_game:
            return usage
        plain = replace(usage, edges="dead", has_ring=False)
        mistakes = mistakes_on_probes(self._runner_of(plain), LIFE)
        if mistakes is None:
            return usage
        if {"clears-border", "freezes-border"} & set(mistakes):
            return replace(plain, edges="frame", has_ring=True)
        return replace(plain, edges="torus") if "wraps" in mistakes else plain

    def _runner_of(self, usage: Usage) -> CaseRunner:
        boundary = self._demanded if usage.takes_the_game else usage.boundary
        spec = BackendSpec(FoundStep(self._submission, usage), boundary)
        return self._runner(spec, usage.playing_size)

    def _runner(self, spec: BackendSpec, size: Size | None) -> CaseRunner:
        options = self._options
        runner = CaseRunner(spec, self._worker, options.timeout, size)
        runner.excuse_sizes(not options.strict)
        return runner

    def _check(self, runner: CaseRunner) -> Verdict:
        verdict = Checker(runner, self._options.strict, self._options.whole_seconds).check()
        if verdict.finding:
            flags = self._options.flags + (("--boundary", self._demanded) if self._demanded else ())
            verdict.finding = replace(verdict.finding, flags=flags)
        return verdict


def _on_other_candidates(found: Discovery, verdicts: list[Verdict]) -> list[str]:
    notes = []
    if len(verdicts) > 1:
        pairs = zip(found.usages, verdicts, strict=True)
        listed = "".join(f"\n  {usage.spelling}: {verdict.status}" for usage, verdict in pairs)
        notes.append(
            f"It has {len(verdicts)} candidates, and the worst verdict stands. "
            f"Name one to check it alone:{listed}"
        )
    if found.passed_over:
        listed = "".join(f"\n  {spelling}" for spelling in found.passed_over)
        notes.append(
            f"These look like steps too, but are further from Life, and were not checked:{listed}"
        )
    return notes


def _wrapper(submission: Submission) -> str:
    stem = submission.files()[0].stem
    if re.fullmatch(r"[A-Za-z_]\w*", stem):
        return WRAPPER.format(importing=f"import {stem}", module=stem)
    return WRAPPER.format(importing=f"theirs = __import__({stem!r})", module="theirs")
