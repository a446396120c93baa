"""Which of the marks in a picture or a table are the live ones."""

import re
from collections.abc import Mapping
from functools import lru_cache

from ..._system.errors import LifeError, short_repr
from ..._system.messages import option
from ..source import LineError

LIVE = frozenset("*OoXx#1+@█▓■◼●•🟥🟧🟨🟩🟦🟪🟫🔴🟢🔵")
DEAD = frozenset(".0-_·░□◻○⬜⚪")
DARK = frozenset("⬛⚫")  # dead beside a colour; beside white it depends on the author's screen
KNOWN = LIVE | DEAD | DARK
HINT = "draw live cells as * and dead ones as ."


@lru_cache(256)
def mark_in(field: str) -> str:
    """A table's value, with every spelling of 0 and 1 made plain."""
    text = field.strip().strip("\"'").strip().replace("\ufe0f", "")
    if match := re.fullmatch(r"(?:\+|-(?=0))?([01])(?:[.,]0+)?(?:[eE][-+]?0+)?", text):
        return match[1]
    return {"false": "0", "true": "1"}.get(text.lower(), text)


def live_marks(first_lines: Mapping[str, int], chosen: str | None, has_blanks: bool) -> set[str]:
    """`first_lines` has the number of the line on which each mark is first seen."""
    marks = set(first_lines)
    if chosen:
        return _checked_choice(marks, chosen, first_lines)
    if unknown := marks - KNOWN:
        raise _not_a_cell(next(mark for mark in first_lines if mark in unknown), first_lines)
    live, dead = marks & LIVE, marks - LIVE
    if not live and len(dead) == 2 and "0" in dead and not dead & DARK:
        return {"0"}
    # Golly's .cells files mix * and O, and people mix x and X. With no dead cell, one may be that.
    kinds = {mark.upper() for mark in live}
    are_alike = (len(kinds) == 1 or kinds == {"*", "O"}) and (bool(dead) or has_blanks)
    if len(dead) > 1 or (len(live) > 1 and not are_alike) or (not live and dead & DARK):
        raise _third_mark(list(first_lines)[2], first_lines) if len(marks) > 2 else unclear(marks)
    return live


def unclear(marks: set[str]) -> LifeError:
    cure = f"say with {option('live', 'MARK')}, or {HINT}"
    return LifeError(f"it is unclear which of {_listed(marks)} are live; {cure}")


def _checked_choice(marks: set[str], chosen: str, first_lines: Mapping[str, int]) -> set[str]:
    others = [mark for mark in first_lines if mark != chosen]
    if chosen not in marks and (len(others) > 1 or not marks <= DEAD):
        raise LifeError(
            f"the live mark {short_repr(chosen)} is not among its marks, {_listed(marks)}"
        )
    if len(others) > 1:
        raise _third_mark(others[1], first_lines)
    return {chosen}


def _not_a_cell(mark: str, first_lines: Mapping[str, int]) -> LineError:
    if len(first_lines) <= 2:
        cure = f"name the live mark with {option('live', 'MARK')}, or {HINT}"
    elif mark.lstrip("-").isdigit():
        cure = "delete any other numbers around the grid, or give coordinates as one pair a line"
    elif len(mark) > 1:
        cure = "a table holds only 0 and 1, or two other marks, with no words beside them"
    else:
        cure = HINT
    return LineError(first_lines[mark], f"{short_repr(mark)} is not a cell; {cure}")


def _third_mark(mark: str, first_lines: Mapping[str, int]) -> LineError:
    problem = f"{short_repr(mark)} is a third mark, so it is unclear which are live"
    return LineError(first_lines[mark], f"{problem}; use one mark for live and one for dead")


def _listed(marks: set[str]) -> str:
    return " ".join(sorted(mark[:20] for mark in marks)[:8])
