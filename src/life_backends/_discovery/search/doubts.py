"""Code that reads like a step, but played nothing like Life: is that its own fault, or ours?"""

import re
import traceback
from dataclasses import replace
from typing import Any

from ..._system.errors import Unsupported, describe_error
from ..calling.arguments import BOUNDARY, GENERATIONS, GRID, HEIGHT, RULE, SPARE, WIDTH, roles_in
from ..calling.forms import size_of_grid
from ..loading import game_loops, syntax
from ..loading.candidates import STEP_NAME, Candidate
from ..loading.script import Script
from ..loading.stand_ins import StandIn
from ..project import Project
from .searches import Search
from .trials import Trial

DOES_OTHER_WORK = (
    r"draw|display|print|show|render|screen|canvas|window|view|plot|label|text|gui"
    r"|count|neighbo|cell(?!s)"
)
PLAIN_ROLES = {GRID, SPARE, HEIGHT, WIDTH, RULE, BOUNDARY, GENERATIONS}
ANOTHER_PYTHON = r"Missing parentheses in call|f-string|%%cython"


def is_a_rival(search: Search, attempts: list[Search], script: Script) -> bool:
    """Whether it could be the step that is meant, in spite of those that came near to Life."""
    candidate, tree = search.candidate, search.candidate.tree
    if not tree or not _reads_like_a_step(candidate):
        return False
    if any(attempt.candidate.calls(candidate) for attempt in attempts):
        return False
    roles = [role for _, role in search.first.usage.arguments] if search.first else []
    gives_a_grid = (GRID in roles or search.is_endless) and syntax.returns_a_value(tree)
    if callees := [other.candidate for other in attempts if candidate.calls(other.candidate)]:
        # It may be what the student was to write, such as a step that shares out the work.
        is_alike = any(callee.parameters[:1] == candidate.parameters[:1] for callee in callees)
        return gives_a_grid and is_alike and not any(game_loops.game_loops_in(tree.body))
    if syntax.is_stub(tree):
        is_abstract = candidate.method and candidate.definition.find(script).__subclasses__()
        return not is_abstract and (GRID in roles or not candidate.parameters)
    return candidate.has_the_rule or gives_a_grid


def _reads_like_a_step(candidate: Candidate) -> bool:
    name = candidate.own_name.lower()
    is_other_work = re.search(DOES_OTHER_WORK, name) or "event" in candidate.parameters
    is_whole = not (
        candidate.is_for_one_cell or candidate.has_a_game_loop or candidate.is_a_game_loop
    )
    return bool(re.search(STEP_NAME, name)) and is_whole and not is_other_work


def what_came_of(search: Search, script: Script) -> str:
    candidate, first = search.candidate, search.first
    if _is_a_stub(candidate):
        what = "is not written yet"
    elif missing := missing_module(search, script):
        what = f"needs the module {missing}, which is not installed"
    elif search.is_endless:
        what = "did not finish on a small grid"
    elif first and first.error and not isinstance(first.error, Unsupported):
        what = f"raised {describe_error(first.error)}"
    else:
        what = "gave nothing like a generation, however we called it"
    return f"{candidate.name} could be its step, but {what}."


def leaves_it_to_starter_code(
    step: Candidate, candidates: list[Candidate], project: Project
) -> str:
    """Nothing, unless it calls a whole step that the student did not write, and has no rule."""
    given = [c for c in candidates if not project.wrote(c.definition.file)]
    own_trees = set(step.trees_reached) - {candidate.tree for candidate in given}
    steps = [c for c in given if step.calls(c) and c.has_the_rule and not c.is_for_one_cell]
    if not steps or syntax.has_the_rule(own_trees):
        return ""
    return f"{step.name} leaves the work to {steps[0].name}, in {steps[0].definition.file}."


def unreadable_steps(script: Script) -> list[str]:
    return [
        f"Its step could be in code that cannot be read: {part.reason}."
        for part in script.unreadable
        if re.search(rf"def [\w\[\]:,. ]*({STEP_NAME})", part.text, re.IGNORECASE)
    ]


def why_unwritten(likely: list[Search], candidates: list[Candidate], script: Script) -> str:
    """Nothing, unless the rule is nowhere in the code that can be read, and we can say why."""
    if any(candidate.has_the_rule for candidate in candidates):
        return ""
    for reason, text in script.unreadable:
        if re.search(ANOTHER_PYTHON, reason + text[:20]):
            return ""
        if "def " in text or (text and not candidates):
            return f"It cannot be loaded: {reason}."
    if likely and all(_is_a_stub(search.candidate) for search in likely):
        return f"{likely[0].candidate.name} is not written yet."
    return ""


def surely_wrong(likely: list[Search], script: Script) -> Trial | None:
    """The likeliest call of the step, if what went wrong in it can only be the code's doing."""
    with_rule = [s for s in likely if syntax.compared_values(s.candidate.trees_reached) & {2, 3}]
    for search in with_rule:
        if search.with_shared_rows:  # that is wrong however it was called
            return search.with_shared_rows
        is_related = (
            search.candidate.calls(other.candidate) or other.candidate.calls(search.candidate)
            for other in with_rule
        )
        first, tree = search.first, search.candidate.tree
        if first and all(is_related) and _was_called_rightly(search, first, script):
            if first.error and tree and not syntax.returns_a_value(tree):
                return first._replace(usage=replace(first.usage, answer=first.usage.source))
            return first
    return None


def _was_called_rightly(search: Search, trial: Trial, script: Script) -> bool:
    usage, error = trial.usage, trial.error
    if search.is_endless or isinstance(error, TypeError | AttributeError | OSError):
        return False
    if isinstance(error, NameError) and error.name in script.names_set:
        return False  # it may be set by something that was left out
    if isinstance(error, IndexError) and HEIGHT in roles_in(usage.construction or ()):
        # It has run off a grid that it made itself, of the size that we chose.
        line = traceback.extract_tb(error.__traceback__)[-1].line or ""
        return f"{usage.source[-1]}[" in line and not (usage.arguments or search.has_returned)
    return needs_only_a_grid(search, trial, script)


def needs_only_a_grid(search: Search, trial: Trial, script: Script) -> bool:
    """Whether it is given its cells, and rests on nothing else that we may have set up wrongly."""
    roles, used = {role for _, role in trial.usage.arguments}, _globals_used(search, script)
    needs_more = any(isinstance(value, StandIn) or size_of_grid(value) for value in used)
    return GRID in roles and roles <= PLAIN_ROLES and not (needs_more or trial.usage.construction)


def shows_its_grid(search: Search, script: Script) -> bool:
    """Then a generation too many may be one that is played after the last is shown."""
    has_a_screen = any(isinstance(value, StandIn) for value in _globals_used(search, script))
    return has_a_screen or "print" in search.candidate.names


def missing_module(search: Search, script: Script) -> str | None:
    stand_ins = (value for value in _globals_used(search, script) if isinstance(value, StandIn))
    return next(filter(None, (stand_in.missing_module for stand_in in stand_ins)), None)


def _globals_used(search: Search, script: Script) -> list[Any]:
    names = sorted(syntax.names_in(search.candidate.trees_reached))
    return [vars(module).get(name) for module in script.modules.values() for name in names]


def _is_a_stub(candidate: Candidate) -> bool:
    return candidate.tree is not None and syntax.is_stub(candidate.tree)
