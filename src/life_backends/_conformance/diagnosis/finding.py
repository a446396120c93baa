"""A failure, told so that it teaches."""

import inspect
import io
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._backends.spec import BackendSpec
from ..._core import hensel
from ..._core.backend import Adapter
from ..._core.game import CONWAY, Rule
from ..._core.grid import Cells, grid_from
from ..._core.reference import index_of, live_neighbours, square_at
from ..._core.snapshot import Snapshot
from ..._formats.rle.writer import write as write_rle
from ..._system.errors import LimitExceeded, pluralize
from ..._system.programs import IS_WINDOWS, join_command
from ..failure import Failure
from ..programs.replay import Replay, replay_of
from ..sizes import RequiredSizes

MAX_COLUMNS, MAX_ROWS = 20, 12
LONGEST_COMMAND = 2000
SMALL_SIDE = 16
MARKS, WRONGLY_DEAD, WRONGLY_LIVE = ".*_X", 2, 3
IF_IT_WAS_MEANT = {
    "wraps": "If a torus is what you meant, pass --boundary torus.",
    "plays-the-plane": "If the plane is what you meant, give its path without -b or --boundary.",
}


@dataclass(frozen=True)
class Finding:
    """A failure in one group of cases, with the mistakes that would explain it."""

    group: str
    failure: Failure
    mistakes: dict[str, str]
    spec: BackendSpec
    required_sizes: RequiredSizes | None = None
    """The sizes that an assignment requires. None if there is no assignment."""
    flags: tuple[str, ...] = ()
    """Those that `life verify` was given, if they bear on the verdict."""

    @property
    def cause(self) -> str:
        case, backend_error = self.failure.case, self.failure.backend_error
        steps = " + ".join(map(str, case.calls))
        steps += " generation" if case.calls == (1,) else " generations"
        game = f"{case.game.rule}, {case.game.boundary} boundary, {steps}"
        return f"On this {case.size} grid ({game}) it {backend_error or 'gave the wrong cells'}."

    def lines(self) -> list[str]:
        """Paragraphs, each after an empty line."""
        paragraphs = [[self.cause], self._grids(), self.first_wrong_cell()]
        paragraphs += [[f"Likely mistake: {text}"] for text in self.mistakes.values()]
        paragraphs += [[hint] for hint in self.hints()]
        if replay := self.replay():
            paragraphs += replay.paragraphs()
        else:
            paragraphs.append(["To see it again:", f"  {self._command()}"])
        return [line for paragraph in paragraphs if paragraph for line in ["", *paragraph]]

    def as_json(self) -> dict[str, Any]:
        case, actual, replay = self.failure.case, self.failure.actual, self.replay()
        return {
            "group": self.group,
            "cause": self.cause,
            "rule": case.game.rule,
            "boundary": case.game.boundary,
            "generations": sum(case.calls),
            "input": _picture(case.cells),
            "expected": _picture(case.expected()[-1]),
            "actual": None if actual is None else _picture(actual),
            "explanation": " ".join(self.first_wrong_cell()),
            "mistakes": self.mistakes,
            "hints": self.hints(),
            "command": replay.command if replay else self._command(),
            "input_file": replay and replay.input,
        }

    def replay(self) -> Replay | None:
        return replay_of(self.spec, self.failure.case)

    def hints(self) -> list[str]:
        case = self.failure.case
        meant = [] if self.required_sizes else self.mistakes
        hints = [IF_IT_WAS_MEANT[name] for name in meant if name in IF_IT_WAS_MEANT]
        if "in-place" in self.mistakes and not self.replay():
            hints.append(
                "To copy a list of lists, copy each row: grid.copy() and grid[:] share them."
            )
        if case.game.boundary == "torus" and min(case.cells.shape) < 3:
            hints.append("On so narrow a torus, one cell can be a neighbour in several directions.")
        if case.game.rule != CONWAY or (case.game.boundary == "torus" and not self.spec.boundary):
            hints.append(
                "If it is not meant to play this rule or boundary, it should decline: a program "
                "exits with status 3, and Python raises life_backends.Unsupported."
            )
        if (
            max(case.cells.shape) > SMALL_SIDE
            and not (self.required_sizes and self.required_sizes.only)
            and not self.mistakes
            and not isinstance(self.failure.backend_error, LimitExceeded)
        ):
            hints.append(
                "No smaller grid was found to fail, so look for an array of fixed size, a narrow "
                "index, or a seam between words or bands."
            )
        if self.failure.backend_error and self.failure.backend_error.signal:
            hints.append("For C or C++, building with -g -fsanitize=address shows the line.")
        return hints

    def _wrong_cell(self) -> tuple[int, int]:
        if self.failure.actual is None:
            return 0, 0
        y, x = np.argwhere(self.failure.actual != self.failure.case.expected()[-1])[0]
        return int(y), int(x)

    def _corner_shown(self) -> tuple[int, int]:
        (height, width), (y, x) = self.failure.case.cells.shape, self._wrong_cell()
        top = max(0, min(y - MAX_ROWS // 2, height - MAX_ROWS))
        return top, max(0, min(x - MAX_COLUMNS // 2, width - MAX_COLUMNS))

    def panels(self) -> dict[str, list[str]]:
        """The grids around the first wrong cell, by their captions."""
        case, actual = self.failure.case, self.failure.actual
        expected, (top, left) = case.expected()[-1], self._corner_shown()
        view = np.s_[top : top + MAX_ROWS, left : left + MAX_COLUMNS]
        panels = {"input": _picture(case.cells[view]), "expected": _picture(expected[view])}
        if actual is not None:
            wrong = np.where(actual, WRONGLY_LIVE, WRONGLY_DEAD)
            panels["actual"] = _picture(np.where(actual == expected, actual, wrong)[view])
        return panels

    def part_shown(self) -> str:
        """Nothing, if the panels show the whole grid."""
        width, height = self.failure.case.size
        if height <= MAX_ROWS and width <= MAX_COLUMNS:
            return ""
        top, left = self._corner_shown()
        return f"Only the part from row {top}, column {left} is shown."

    def small_input(self) -> str:
        """The failing grid on one line, unless it is too large for that."""
        return "" if self.part_shown() else "/".join(self.panels()["input"])

    def _grids(self) -> list[str]:
        panels = self.panels()
        key = "X should be dead; _ should be live." if "actual" in panels else ""
        column = max(len(panels["input"][0]), len("expected")) + 3
        rows = [list(panels), *zip(*panels.values(), strict=True)]
        drawn = ["  " + "".join(text.ljust(column) for text in row).rstrip() for row in rows]
        return drawn + [f"  ({note})" for note in (key, self.part_shown()) if note]

    def first_wrong_cell(self) -> list[str]:
        case, (y, x) = self.failure.case, self._wrong_cell()
        if self.failure.actual is None:
            return []
        if sum(case.calls) != 1:
            return [
                f"The first wrong cell is at row {y}, column {x}. No single generation was found "
                "to be wrong, so look at what is carried from one to the next."
            ]
        (rule, boundary), cells, alive = case.game, case.cells.tolist(), case.cells[y, x]
        count = live_neighbours(cells, y, x, boundary)
        neighbours = pluralize(count, "live neighbour")
        if rule.family == "isotropic":
            square = index_of(square_at(cells, y, x, boundary))
            neighbours += f", of the shape {hensel.shapes()[square]}"
        fate = _fate(rule, alive, count, bool(case.expected()[-1][y, x]))
        return [
            f"The cell at row {y}, column {x} is {'live' if alive else 'empty'} and has "
            f"{neighbours}, so {fate}."
        ]

    def _command(self) -> str:
        """A `life run` of the failing grid where that would show the fault, else `life verify`."""
        if isinstance(self.spec.target, Adapter):
            return join_command(["life", "verify", self.spec.target.path, *self.flags])
        case, lines = self.failure.case, self._input_lines()
        is_alone = not (case.with_others or case.others_in_stack)
        needs_history = case.calls != (1,) or not is_alone or "keeps-state" in self.mistakes
        can_be_piped = not IS_WINDOWS and sum(map(len, lines)) <= LONGEST_COMMAND
        if needs_history or case.game.boundary == "plane" or not can_be_piped:
            return join_command(["life", "verify", *self._backend_flags(), *self.flags])
        run = ["life", "run", "-", *self._backend_flags()]
        if case.game.rule != CONWAY:
            run += ["--rule", case.game.rule]
        if not self.spec.boundary:
            run += ["--boundary", case.game.boundary]
        run += ["--size", str(case.size), "-g", "1", "--until", "limit"]
        return join_command(["printf", r"%s\n", *lines]) + " | " + join_command(run)

    def _input_lines(self) -> list[str]:
        case = self.failure.case
        if case.cells.size <= 64:
            return _picture(case.cells)
        write_rle(Snapshot(grid_from(case.cells), case.game), rle := io.BytesIO())
        return rle.getvalue().decode().splitlines()

    def _backend_flags(self) -> list[str]:
        spec, name = self.spec, self.spec.name
        if inspect.isfunction(spec.target) or inspect.isclass(spec.target):
            module = inspect.getmodule(spec.target)
            name = f"{getattr(module, '__file__', None) or 'FILE.py'}:{name}"
        flags = ["-b", name]
        if spec.boundary:
            flags += ["--boundary", spec.boundary]
        if spec.lists:
            flags.append("--lists")
        return flags


def _picture(cells: Cells) -> list[str]:
    return ["".join(MARKS[cell] for cell in row) for row in cells.tolist()]


def _fate(rule: Rule, alive: int, count: int, lives: bool) -> str:
    if not alive:
        return f"under {rule} it {'is born' if lives else 'stays empty'}"
    if lives:
        return f"under {rule} it survives"
    if rule != CONWAY:
        return f"under {rule} it dies"
    return f"under {rule} it dies of {'loneliness' if count < 2 else 'overcrowding'}"
