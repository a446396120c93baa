"""All the ways in which a step that was found must be right, and not just the one that found it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..._core.game import LIFE, Game
from ..._core.grid import Cells
from ..._core.oracle import expected_after
from ..._core.soup import probe_grid
from ..calling.arguments import MODE_NAME, WRAP_NAME, Arguments, parameters_of
from ..calling.forms import SHARED_ROWS, Form, shares_rows
from ..calling.player import Player
from ..calling.usage import Usage
from ..loading.candidates import Candidate, candidates_in
from ..loading.script import script_of
from ..loading.syntax import compared_values, rows_are_set
from ..loading.watchdog import Stopped, call_within
from .own_grids import own_grids
from .scoring import EXACT
from .searches import Search
from .trials import LAST_FRAME, Trial, seconds_for, try_usage

NARROW_DTYPES = ("uint8", "int8")
WORDS_FOR_EDGES = {"torus": f"^({WRAP_NAME})", "dead": "^(dead|zero|fill|const|finite|bounded)"}
NEGATION = r"(^|_)(not?|non|dont|disable)"


def on_own_grids(candidate: Candidate, trial: Trial) -> list[Trial]:
    """One for each kind of grid that its own code makes, since the fault may lie in that."""
    usage = trial.usage
    if shared := _on_shared_rows(candidate, trial):
        return [shared]
    is_plain = usage.form.container in ("lists", "an array") and usage.form.key is None
    if not is_plain or len(usage.source) > 1:  # then it is played on its own grid already
        return [trial]
    grids, script = own_grids(usage.project).values(), script_of(usage.project)
    dtypes: list[str | None] = [*{g.dtype.name for g in grids if isinstance(g, np.ndarray)}]
    is_its_own = bool(dtypes)
    # Code for arrays is often right on lists too, but should be timed on what it is for.
    if not dtypes and (usage.form.container == "an array" or trial.answered_with_array):
        dtypes = [next((name for name in NARROW_DTYPES if name in script.names_read), None)]
    forms = [usage.form._replace(container="an array", dtype=d) for d in sorted(dtypes, key=str)]
    trials = [_again(candidate, trial, replace(usage, form=form)) for form in forms]
    right = [other for other in trials if other.score == EXACT][:1]
    if trial.score != EXACT or not is_its_own:
        return right or [trial]
    wrong = [
        trial._replace(usage=replace(usage, form=form))
        for form, other in zip(forms, trials, strict=True)
        if other.score not in (None, EXACT) and _holds_its_marks(form)
    ]
    if not right and (not wrong or any(isinstance(grid, list) for grid in grids)):
        right = [trial]
    return right + wrong[:1]


def _holds_its_marks(form: Form) -> bool:
    marks = [form.dead, form.live]
    are_numbers = all(isinstance(mark, int | float) for mark in marks)
    return are_numbers and np.array(marks).astype(form.dtype).tolist() == marks


def _on_shared_rows(candidate: Candidate, trial: Trial) -> Trial | None:
    """If its own grid has one row many times, and no other function could give it others."""
    usage = trial.usage
    if trial.score != EXACT or usage.form.container != "lists" or usage.form.key is not None:
        return None
    grids = own_grids(usage.project)
    if len(usage.source) > 1:
        grids = {usage.source[-1]: Player(usage, probe_grid(trial.size), LIFE).grid}
    others = [
        other.tree
        for other in candidates_in(script_of(usage.project))
        if other.tree and not (candidate.calls(other) or other.calls(candidate))
    ]
    if grids and all(shares_rows(grids[name]) and not rows_are_set(others, name) for name in grids):
        form = usage.form._replace(container=SHARED_ROWS)
        return trial._replace(usage=replace(usage, form=form))
    return None


def with_each_edge(candidate: Candidate, trial: Trial) -> list[Usage]:
    """The usage that was found comes first. Any others set a parameter that chooses its edges."""
    found, usages = trial.usage, {}
    if found.takes_the_game:
        return [found]
    for usage in _edge_settings(candidate, found):
        own = _again(candidate, trial, usage)
        if own.score is None and not isinstance(own.error, LookupError | NameError | TypeError):
            continue  # it declines that setting
        if own.score == EXACT and (own.usage.edges == "torus") == (usage.edges == "torus"):
            usage = own.usage
        elif (found.edges == "torus") == (usage.edges == "torus"):
            usage = replace(usage, edges=found.edges, has_ring=found.has_ring)
        usages[usage.setting] = usage
    return sorted(usages.values(), key=lambda usage: usage.edges != found.edges) or [found]


def _edge_settings(candidate: Candidate, usage: Usage) -> Iterator[Usage]:
    owner = usage.definition.find(script_of(usage.project))
    functions = {"arguments": getattr(owner, usage.method) if usage.method else owner}
    if usage.method and usage.construction is not None:
        functions["construction"] = owner.__init__
    compared = compared_values(candidate.trees_reached)
    for part, function in functions.items():
        for parameter in parameters_of(function):
            for value, edges in _settings(parameter.name, parameter.default, compared).items():
                arguments: Arguments = tuple(
                    (dict(getattr(usage, part)) | {parameter.name: repr(value)}).items()
                )
                setting = f"{parameter.name}={value!r}"
                changes = {part: arguments, "edges": edges, "has_ring": False, "setting": setting}
                yield replace(usage, **changes)  # type: ignore[arg-type]


def _settings(name: str, default: object, compared: set[object]) -> dict[object, str]:
    """The values of a parameter that are known to mean dead edges or a torus."""
    name = name.lower()
    if not re.search(f"{WRAP_NAME}|{MODE_NAME}", name) or re.search(NEGATION, name):
        return {}
    words = sorted(word for word in {*compared, default} if isinstance(word, str))
    named: dict[object, str] = {
        word: edges
        for word in words
        for edges, pattern in WORDS_FOR_EDGES.items()
        if re.search(pattern, word.lower())
    }
    is_a_flag = re.search(WRAP_NAME, name) and not named and not isinstance(default, str)
    return {False: "dead", True: "torus"} if is_a_flag else named


def going_wrong(caller: Search, step: Trial) -> Trial | None:
    """For what calls a right step: how it miscounts generations, or loses track of its grid."""
    trial = caller.best if caller.score == EXACT else _as_the_step_is_called(caller, step)
    if not trial:
        return None
    if shared := _on_shared_rows(caller.candidate, trial):
        return shared
    calls = (1, 2, 1) if trial.usage.takes_generations else (1, 1, 1)
    for before, generations, after in _played(trial, calls):
        if np.array_equal(after, before) and not trial.usage.takes_generations:
            return None  # it may play only in every few frames
        if not _is_right(trial, before, generations, after):
            return trial
    return None


def _as_the_step_is_called(caller: Search, step: Trial) -> Trial | None:
    if not caller.first:
        return None
    found = step.usage
    usage = replace(caller.first.usage, form=found.form, only_size=found.only_size)
    if usage.definition == found.definition and len(found.source) > 1:
        usage = replace(found, method=usage.method, arguments=usage.arguments)
    trial = _again(caller.candidate, step, usage)
    if trial.score != EXACT:
        # One that is told how many generations to play may be wrong from the first.
        changes = any(not np.array_equal(old, new) for old, _, new in _played(trial, (2,)))
        has_played = (trial.returned_a_grid or changes) and trial.usage.answer != LAST_FRAME
        if not (usage.takes_generations and has_played) or trial.other_size:
            return None
    return trial._replace(usage=replace(trial.usage, edges=found.edges, has_ring=found.has_ring))


def comes_right_later(trial: Trial) -> bool:
    """Whether it plays rightly from a grid of its own making, though not from ours."""
    later = _played(trial, (1, 1))[1:]
    return any(after.any() and _is_right(trial, before, 1, after) for before, _, after in later)


def _played(trial: Trial, calls: tuple[int, ...]) -> list[tuple[Cells, int, Cells]]:
    """For each call, the cells before it, its generations and the cells after it."""
    usage, calls_made = trial.usage, []
    inside = np.s_[1:-1, 1:-1] if usage.has_ring else np.s_[:, :]

    def play() -> None:
        cells = probe_grid(trial.size)[inside]
        player = Player(usage, np.pad(cells, int(usage.has_ring)), LIFE)
        player.load()
        for generations in calls:
            player.advance(generations)
            before, cells = cells, player.form.read(player.grid, player.size)[inside]
            calls_made.append((before, generations, cells))

    with suppress(Exception, SystemExit, Stopped):  # it is more likely to be drawing than playing
        if usage.edges != "plane":
            call_within(sum(calls) * seconds_for(trial.size), play)
    return calls_made


def _is_right(trial: Trial, before: Cells, generations: int, after: Cells) -> bool:
    game = Game(boundary=trial.usage.boundary)
    return np.array_equal(after, expected_after(before, generations, game))


def _again(candidate: Candidate, trial: Trial, usage: Usage) -> Trial:
    with suppress(Stopped):
        return try_usage(candidate, usage, trial.size)
    return Trial(usage, trial.size)
