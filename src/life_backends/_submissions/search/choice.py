"""Chooses the step of a submission among its candidates. All of this runs in a worker."""

import inspect
import itertools
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from ..._backends.base import Backend
from ..._spec.grid import Size
from ..._system.errors import LifeError, one_line, quoted
from ..calling.arguments import BOUNDARY, GRID, HEIGHT, RULE, SPARE, WIDTH
from ..calling.usage import Usage
from ..loading.candidates import Candidate, Definition, candidates_in, own_definitions
from ..loading.script import Script, script_of
from ..loading.stand_ins import StandIn
from ..submission import Submission
from .scoring import EXACT
from .trials import LIKE_LIFE, UNLIKE_LIFE, Search, is_misuse

SEARCH_SECONDS = 12
SECONDS_BY_PROMISE = (0.3, 1.5, 5)  # for one candidate, at each of the two stages
GLANCE, SECOND_LOOK = 0.05, 0.3  # shares of those
MOST_CHOSEN = 4


@dataclass
class Discovery:
    """What was found in a submission. With neither usages nor a subclass, `reason` says why."""

    usages: list[Usage] = field(default_factory=list)
    """More than one if nothing tells them apart."""
    is_exact: bool = False
    is_a_guess: bool = False
    """Whether nothing came near to Life, so that the usage rests on a name."""
    subclass: Definition | None = None
    passed_over: list[str] = field(default_factory=list)
    """The FILE:NAME of each other attempt at Life, which is further from it."""
    reason: str = ""
    problems: list[str] = field(default_factory=list)
    """What went wrong while it was loaded."""
    missing_modules: list[str] = field(default_factory=list)


def discover(submission: Submission, size: Size | None) -> Discovery:
    """Raises LifeError if it cannot be loaded."""
    script = script_of(submission)
    for definition, value in own_definitions(script).items():
        if _is_a_backend(value) and submission.chosen in (None, definition.name):
            return Discovery(subclass=definition)
    searches = [
        Search(candidate, submission, size) for candidate in _candidates(script, submission)
    ]
    deadline = time.process_time() + SEARCH_SECONDS
    # What it imports from beside it may be someone else's, so that comes into it only at need.
    own = [search for search in searches if search.candidate.definition.file in script.files]
    for group in (own, [search for search in searches if search not in own]):
        _run(group, deadline)
        if any(_is_an_attempt(search) for search in group):
            break
    discovery = _choose(searches, script, is_named=bool(submission.chosen))
    discovery.problems = [*script.unreadable, *script.problems]
    discovery.missing_modules = sorted(script.missing_modules)
    return discovery


def _is_a_backend(value: object) -> bool:
    return inspect.isclass(value) and issubclass(value, Backend) and not inspect.isabstract(value)


def _candidates(script: Script, submission: Submission) -> list[Candidate]:
    candidates, chosen = candidates_in(script), submission.chosen
    if script.unreadable and not candidates:
        raise LifeError(script.unreadable[0])
    named = [c for c in candidates if chosen in (None, c.name, c.definition.name, c.method)]
    if chosen and not named:
        defined = ", ".join(candidate.name for candidate in candidates[:10]) or "no function"
        raise LifeError(f"it has no {quoted(chosen)}; it defines {defined}")
    return named


def _run(searches: list[Search], deadline: float) -> None:
    """After a glance at each, the promising ones go through both stages before the rest."""

    def spend(stage: Callable[[Search, float], None], search: Search, share: float = 1) -> None:
        seconds = SECONDS_BY_PROMISE[-1 if len(searches) < 3 else search.candidate.promise]
        stage(search, min(deadline, time.process_time() + share * seconds))

    for search in searches:
        if _could_still_matter(search, searches):
            spend(Search.at_any_size, search, GLANCE)
    promising = [search for search in searches if search.candidate.counts_neighbours]
    for group in (promising, [search for search in searches if search not in promising]):
        for stage, search in itertools.product((Search.at_any_size, Search.at_its_own_size), group):
            if _could_still_matter(search, searches):
                has_a_lead = any(other.score >= LIKE_LIFE for other in searches)
                is_an_outsider = has_a_lead and search.score < LIKE_LIFE
                spend(stage, search, SECOND_LOOK if is_an_outsider else 1)


def _could_still_matter(search: Search, searches: list[Search]) -> bool:
    """Once one is exact, only a rival to it does: not its helper, its wrapper or the game loop."""
    exact = [other for other in searches if other.score == EXACT]
    if any(_calls(search, other) or _calls(other, search) for other in exact):
        return False
    return not exact or not search.has_begun or search.candidate.promise == 2


def _calls(caller: Search, callee: Search) -> bool:
    return callee.candidate.code in caller.candidate.reaches


def _is_an_attempt(search: Search) -> bool:
    return search.score >= (UNLIKE_LIFE if search.candidate.promise == 2 else LIKE_LIFE)


def _choose(searches: list[Search], script: Script, is_named: bool) -> Discovery:
    attempts: list[Search] = []
    for search in sorted(filter(_is_an_attempt, searches), key=lambda search: -search.score):
        if not any(_calls(search, closer) or _calls(closer, search) for closer in attempts):
            attempts.append(search)
    if not attempts or attempts[0].score < LIKE_LIFE:
        if script.unreadable:
            raise LifeError(script.unreadable[0])
        if missing := _missing_module(attempts or searches[:1], script):
            raise LifeError(f"it needs the module {missing}, which is not installed")
    if not attempts:
        return _without_an_attempt(searches, is_named)
    closest = [search for search in attempts if search.score == attempts[0].score]
    # A right step that the program never uses does not make up for a wrong one that it does.
    if not any(_is_used(search, script) for search in closest):
        closest += [s for s in attempts if s.score >= LIKE_LIFE and _is_used(s, script)]
    for search in closest:
        search.prefer_arrays()
    return Discovery(
        [search.best.usage for search in closest[:MOST_CHOSEN] if search.best],
        is_exact=closest[-1].score == EXACT,
        passed_over=[s.best.usage.spelling for s in attempts if s not in closest and s.best],
    )


def _is_used(search: Search, script: Script) -> bool:
    return (search.candidate.method or search.candidate.name) in script.names_read


def _missing_module(searches: list[Search], script: Script) -> str | None:
    for search in searches:
        for module in script.modules.values():
            for name in sorted(search.candidate.names):
                if isinstance(value := vars(module).get(name), StandIn) and value.missing_module:
                    return value.missing_module
    return None


def _without_an_attempt(searches: list[Search], is_named: bool) -> Discovery:
    """One that looks like a step is checked all the same, to show how it fails."""
    likely = [s for s in searches if s.best and (is_named or s.candidate.is_named_like_a_step)]
    likely = sorted(likely, key=lambda search: _is_a_helper(search, likely))
    reason = "No function or method was found that plays a generation."
    if likely and (trial := likely[0].best):
        if _has_plain_call(likely[0]) and not is_misuse(trial):
            return Discovery([trial.usage], is_a_guess=True)
        fate = f"raised {one_line(trial.error)}" if trial.error else "gave nothing like one"
        reason += f" The likeliest, {likely[0].candidate.name}, {fate}."
    elif endless := [s for s in searches if s.is_endless and s.candidate.is_named_like_a_step]:
        reason += f" The likeliest, {endless[0].candidate.name}, did not finish on a small grid."
    return Discovery(reason=reason)


def _is_a_helper(search: Search, searches: list[Search]) -> bool:
    """A step calls the helpers that count and decide, so one that is called is the less likely."""
    steps = [s for s in searches if _has_plain_call(s) and s.candidate.counts_neighbours]
    is_called = any(_calls(step, search) for step in steps if step is not search)
    return is_called or not _has_plain_call(search)


def _has_plain_call(search: Search) -> bool:
    """Whether it takes a grid or has one, and needs nothing but that and its size."""
    if not search.best:
        return False
    usage = search.best.usage
    roles = {role for _, role in usage.arguments}
    is_given_grid = GRID in roles and roles <= {GRID, SPARE, HEIGHT, WIDTH, RULE, BOUNDARY}
    return is_given_grid or (not roles and search.candidate.promise == 2)
