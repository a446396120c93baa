"""Checks one submission, whether it is Python, a program to build, or a command."""

import re
from dataclasses import dataclass

from .._adapters.built_program import BuiltProgram
from .._conformance.check import CheckOptions
from .._conformance.programs.check import build_and_check, check_program
from .._conformance.verdict import Verdict
from .._core.game import Boundary
from .._discovery.check import check_project
from .._system.errors import LifeError, join_words, short_repr
from .languages import assignment_to_fill_in
from .students import Student
from .submission import Submission

MAX_LINKS_SHOWN = 3
NEEDS_AN_ASSIGNMENT = "It needs an assignment file, since it is not in Python."
WRAPPER = """\
If it has a step of another shape, fill this in, save it beside the file, and verify it instead:
  {importing}

  def step(cells):
      # cells is a list of rows, and each row is a list of 0 and 1.
      return ...  # the next generation in the same form, from {module}"""


@dataclass(repr=False, kw_only=True)
class StudentVerdict(Verdict):
    """A verdict on the work of a known student."""

    student: Student


def with_student(verdict: Verdict, student: Student | None) -> Verdict:
    return StudentVerdict(**vars(verdict), student=student) if student else verdict


def student_of(verdict: Verdict) -> Student | None:
    return verdict.student if isinstance(verdict, StudentVerdict) else None


def check_submission(
    submission: Submission, boundary: Boundary | None, options: CheckOptions
) -> Verdict:
    """Whatever the submission does, it gets one verdict."""
    if assignment := submission.assignment:
        sizes = assignment.sizes._replace(least=1) if options.strict else assignment.sizes
        sizes = sizes._replace(only=sizes.only or options.size)
        options = options._replace(size=sizes.only, required_sizes=sizes)
    verdict = _by_its_kind(submission, boundary, options)
    if verdict.status == "unavailable" and submission.path:  # its code is all there
        verdict.status = "unchecked"
    verdict.notes += [f"A zip was left out, since {why}." for why in submission.damage]
    if links := submission.outside_links:
        names = join_words([short_repr(link) for link in links[:MAX_LINKS_SHOWN]])
        verdict.notes.append(f"Links that lead outside the submission were left out: {names}.")
    verdict.was_discovered = True
    return with_student(verdict, submission.student)


def _by_its_kind(
    submission: Submission, boundary: Boundary | None, options: CheckOptions
) -> Verdict:
    name, assignment = submission.name, submission.assignment
    if not submission.path:
        return check_program(submission.origin, boundary, options)
    if submission.refusal:
        return Verdict(name, "unchecked", f"It cannot be checked, since {submission.refusal}.")
    if assignment and assignment.program:
        built = BuiltProgram(
            name, submission.origin, submission.workspace, assignment.program, assignment.build
        )
        return build_and_check(built, boundary, options)
    try:
        project = submission.python_project()
    except LifeError as error:
        if not assignment and (to_fill_in := assignment_to_fill_in(submission.all_files())):
            return Verdict(name, "unchecked", NEEDS_AN_ASSIGNMENT, notes=[to_fill_in])
        return Verdict(name, "unchecked", f"There is nothing to check: {error}.")
    return check_project(project, boundary, options, _what_to_fill_in(submission))


def _what_to_fill_in(submission: Submission) -> str:
    """Its Python may only draw or time a program in another language."""
    if submission.assignment and submission.assignment.step:
        return ""
    if assignment := assignment_to_fill_in(submission.all_files()):
        return assignment
    stem = submission.files()[0].stem
    if re.fullmatch(r"[A-Za-z_]\w*", stem):
        return WRAPPER.format(importing=f"import {stem}", module=stem)
    return WRAPPER.format(importing=f"theirs = __import__({stem!r})", module="theirs")
