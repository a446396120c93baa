"""Finds all that could be the step of a submission. All of this runs in a worker."""

import inspect
import os
import re
import time
from dataclasses import dataclass, field
from typing import NamedTuple

from ..._core.backend import Backend
from ..._core.grid import Size
from ..._system.errors import join_words, short_repr
from ..calling.usage import Usage
from ..loading.candidates import Candidate, Definition, candidates_in, own_definitions
from ..loading.script import Script, script_of
from ..project import Project
from . import doubts
from .branches import comes_right_later, going_wrong, on_own_grids, with_each_edge
from .scoring import EXACT, LIKE_LIFE
from .searches import Search

SEARCH_SECONDS = 12
LEAD_SECONDS = 3  # for one that is right but for its edges
GLANCE_SECONDS, RIVAL_SECONDS = 0.1, 1.5  # for each of the others, once one plays Life
STARTER_NAME = r"reference|starter|provided|given|baseline|naive|serial|slow"
SHARES_BY_PROMISE = (1, 4, 16)


class Step(NamedTuple):
    """Something that plays Life, or tries to. It is right only if all these usages are."""

    usages: list[Usage]
    """One for each kind of edges that it can be asked for."""
    callers: list[Usage]
    """Those of what calls it and then goes wrong, such as its loop over generations."""
    is_exact: bool
    """Whether it got the first grid right."""
    is_used: bool = True
    is_in_doubt: bool = False
    """Whether wrong cells could come of how we set it up, unless a known mistake explains them."""


@dataclass
class Discovery:
    """What was found in a submission."""

    steps: list[Step] = field(default_factory=list)
    subclasses: list[Definition] = field(default_factory=list)
    """Those of `Backend`, which need no usage."""
    doubts: list[str] = field(default_factory=list)
    """A sentence on each thing that could be the step, and cannot be checked."""
    long_shot: Usage | None = None
    """If it has no step, the call that is worth holding against the known mistakes."""
    backend_error: str = ""
    """Why it has no step, if that is surely its own doing."""
    problems: list[str] = field(default_factory=list)
    """What went wrong while it was loaded."""
    missing_modules: list[str] = field(default_factory=list)
    asks_for_its_size: bool = False
    is_empty: bool = False


def discover(project: Project, size: Size | None) -> Discovery:
    os.environ["NUMBA_BOUNDSCHECK"] = "1"  # or a grid of the wrong size would crash the search
    script, chosen = script_of(project), project.chosen
    candidates = candidates_in(script)
    backends = [name for name, value in own_definitions(script).items() if _is_a_backend(value)]
    found = Discovery(
        subclasses=[b for b in backends if chosen in (None, b.name) and project.wrote(b.file)],
        problems=[*(part.reason for part in script.unreadable), *script.problems],
        missing_modules=sorted(script.missing_modules),
        asks_for_its_size=script.keyboard.has_told_size,
        is_empty=not (candidates or script.names_read or script.names_set or script.unreadable),
    )
    searches = [
        Search(c, project, size)
        for c in candidates
        if chosen in (None, c.name, c.definition.name, c.method)
        and project.wrote(c.definition.file)
        and not any(method.definition in backends and method.calls(c) for method in candidates)
    ]
    searches = _run_own_first(searches, project, has_one=bool(found.subclasses))
    attempts = sorted(_attempts(searches, script), key=_looks_like_starter_code)
    for search in attempts:
        if doubt := doubts.leaves_it_to_starter_code(search.candidate, candidates, project):
            found.doubts.append(doubt)
        elif not any(_stands_for(other, search) for other in attempts if other is not search):
            _add_step(found, search, searches, script)
    rivals = [search for search in searches if doubts.is_a_rival(search, attempts, script)]
    likely = searches if chosen else rivals
    if found.steps or found.subclasses:
        found.doubts += [doubts.what_came_of(rival, script) for rival in rivals]
        if not chosen:
            found.doubts += doubts.unreadable_steps(script)
    elif found.doubts:
        return found
    elif trial := doubts.surely_wrong(likely, script):
        found.steps = [Step([trial.usage], [], is_exact=False)]
    elif chosen and candidates and not searches:
        own = [c.name for c in candidates if project.wrote(c.definition.file)] or ["nothing"]
        found.doubts = [
            f"It has no {short_repr(chosen)} of its own; it defines {join_words(own[:10])}."
        ]
    else:
        found.long_shot = _closest_with_the_rule(searches)
        found.backend_error = doubts.why_unwritten(likely, candidates, script)
        loops = [s for s in searches if s.candidate.is_a_game_loop and s.candidate.has_the_rule]
        found.doubts = [doubts.what_came_of(search, script) for search in (likely or loops)[:2]]
    return found


def _is_a_backend(value: object) -> bool:
    return inspect.isclass(value) and issubclass(value, Backend) and not inspect.isabstract(value)


def _run_own_first(searches: list[Search], project: Project, has_one: bool) -> list[Search]:
    """What it imports from beside it may be someone else's, so that comes into it only at need."""
    deadline, files = time.process_time() + SEARCH_SECONDS, project.files
    own = [search for search in searches if search.candidate.definition.file in files]
    _run(own, deadline)
    if has_one or _attempts(own, script_of(project)):
        return own
    _run([search for search in searches if search not in own], deadline)
    return searches


def _run(searches: list[Search], deadline: float) -> None:
    """Each has its share of the time, a trial at a time."""
    while left := _still_worth_trying(searches):
        search = min(left, key=lambda s: s.seconds / SHARES_BY_PROMISE[s.candidate.promise])
        if time.process_time() > deadline and search.seconds:
            return
        search.try_next()


def _still_worth_trying(searches: list[Search]) -> list[Search]:
    """Until one is exact, what is near to Life goes on, and so does whatever that calls."""
    exact = [search.candidate for search in searches if search.score == EXACT]
    leads = exact or [s.candidate for s in searches if s.best and s.best.is_right_inside]

    def seconds_for(candidate: Candidate) -> float:
        could_play = candidate.has_the_rule and not candidate.is_for_one_cell
        is_called = any(lead.calls(candidate) for lead in leads)
        if is_called and not could_play and candidate not in leads:
            return 0
        if is_called and not exact:
            return LEAD_SECONDS
        is_a_rival = could_play and (is_called or not any(map(candidate.calls, leads)))
        return RIVAL_SECONDS if is_a_rival else GLANCE_SECONDS

    going = [search for search in searches if not search.is_over]
    return [s for s in going if not leads or s.seconds < seconds_for(s.candidate)]


def _attempts(searches: list[Search], script: Script) -> list[Search]:
    """Those that come near to Life. So does half of a rule, which a helper may play."""

    def least_score(search: Search) -> float:
        candidate = search.candidate
        is_called = any(s.candidate.calls(candidate) for s in searches if s is not search)
        is_a_helper = is_called and not (candidate.is_named_like_a_step or candidate.has_the_rule)
        return EXACT if is_a_helper or doubts.missing_module(search, script) else LIKE_LIFE

    return [s for s in searches if s.score >= LIKE_LIFE and s.score >= least_score(s)]


def _closest_with_the_rule(searches: list[Search]) -> Usage | None:
    """Several mistakes together may leave little of Life, and still be known ones."""
    near = [s.nearest_change for s in searches if s.candidate.promise == 2 and s.nearest_change]
    best = max(near, key=lambda trial: trial.score or 0, default=None)
    return best.usage if best and not comes_right_later(best) else None


def _looks_like_starter_code(search: Search) -> bool:
    """If all the steps pass, the first is the one that is described and timed."""
    candidate = search.candidate
    return bool(re.search(STARTER_NAME, f"{candidate.definition.file} {candidate.name}".lower()))


def _stands_for(search: Search, other: Search) -> bool:
    """Whether the other need not be checked, since one of the two only calls the other."""
    mine, theirs = search.candidate, other.candidate
    if mine.calls(theirs) and theirs.calls(mine):
        return (search.score, theirs.name) > (other.score, mine.name)
    if not theirs.calls(mine):
        return mine.calls(theirs) and not _is_as_near(other, search)
    # One that spoils the answer of a right step is a step of its own, unless it is a loop.
    assert other.best
    is_a_loop = theirs.is_a_game_loop or other.best.usage.takes_generations
    is_wrong = other.score < EXACT or other.best.usage.size_is_in_doubt
    spoils = search.score == EXACT and is_wrong and not is_a_loop
    return _is_as_near(search, other) and not spoils


def _is_as_near(search: Search, other: Search) -> bool:
    """A fault at the edges counts for less on a larger grid, so those are all alike."""
    is_right_inside = bool(search.best and search.best.is_right_inside)
    return search.score >= other.score or (is_right_inside and other.score < EXACT)


def _add_step(found: Discovery, search: Search, searches: list[Search], script: Script) -> None:
    candidate, best, is_exact = search.candidate, search.best, search.score == EXACT
    assert best
    is_used = candidate.own_name in script.names_read or candidate.is_a_game_loop
    is_plain = doubts.needs_only_a_grid(search, best, script)
    is_in_doubt = not (is_exact or is_plain or best.is_right_inside)
    if is_in_doubt and comes_right_later(best):
        found.doubts.append(
            f"{candidate.name} is right only from its second generation, so it may keep "
            "something beside its cells that we did not set."
        )
        return
    wrong_callers = []
    for caller in searches:
        calls_it = caller is not search and caller.candidate.calls(candidate)
        if not (is_exact and calls_it and (trial := going_wrong(caller, best))):
            continue
        if trial.score != EXACT and doubts.shows_its_grid(caller, script):
            name = caller.candidate.name
            found.doubts.append(f"{name} plays more or fewer generations than it is told.")
        else:
            wrong_callers.append(trial.usage)
    found.steps += [
        Step(with_each_edge(candidate, trial), wrong_callers[:1], is_exact, is_used, is_in_doubt)
        for trial in on_own_grids(candidate, best)
    ]
