"""A failure, told so that it teaches."""

import io
import shlex
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._formats import rle_writer
from .._spec.game import Game
from .._spec.grid import Cells, grid_from
from .._spec.reference import live_neighbours
from .._spec.rule import Rule
from .._spec.snapshot import Snapshot
from .._system.errors import Hung
from .shrink import Failure

MOST_COLUMNS, MOST_ROWS = 20, 12
LONGEST_COMMAND = 2000
SMALL_SIDE = 16


@dataclass(frozen=True)
class Finding:
    group: str
    failure: Failure
    mistakes: dict[str, str]
    flags: list[str]
    """What names the subject on a command line."""

    @property
    def cause(self) -> str:
        case, fault = self.failure.case, self.failure.fault
        height, width = case.cells.shape
        steps = " + ".join(map(str, case.calls)) + " generation" + "s" * (case.calls != (1,))
        game = f"this {width}x{height} grid ({case.rule}, {case.boundary} boundary, {steps})"
        return f"On {game} it {fault or 'gave the wrong cells'}."

    def lines(self) -> list[str]:
        paragraphs = [[self.cause], self._grids(), self._first_wrong_cell()]
        paragraphs += [[f"Likely mistake: {text}"] for text in self.mistakes.values()]
        paragraphs += [[hint] for hint in self._hints()]
        paragraphs.append(["To see it again:", f"  {self._command()}"])
        return [line for paragraph in paragraphs if paragraph for line in [*paragraph, ""]][:-1]

    def as_json(self) -> dict[str, Any]:
        case, actual = self.failure.case, self.failure.actual
        return {
            "group": self.group,
            "cause": self.cause,
            "rule": case.rule,
            "boundary": case.boundary,
            "generations": sum(case.calls),
            "input": _picture(case.cells),
            "expected": _picture(case.expected()[-1]),
            "actual": None if actual is None else _picture(actual),
            "explanation": " ".join(self._first_wrong_cell()),
            "mistakes": self.mistakes,
            "hints": self._hints(),
            "command": self._command(),
        }

    def _hints(self) -> list[str]:
        case, hints = self.failure.case, []
        if case.boundary == "torus" and min(case.cells.shape) < 3:
            hints.append("On so narrow a torus, one cell can be a neighbour in several directions.")
        if case.rule != "B3/S23" or (case.boundary == "torus" and "--boundary" not in self.flags):
            hints.append(
                "If it is not meant to play this rule or boundary, it should decline: a program "
                "exits with status 3, and Python raises life_backends.Unsupported."
            )
        if (
            max(case.cells.shape) > SMALL_SIDE
            and not self.mistakes
            and not isinstance(self.failure.fault, Hung)
        ):
            hints.append(
                "No smaller grid was found to fail, so look for an array of fixed size, a narrow "
                "index, or a seam between words or bands."
            )
        if "crashed with signal" in str(self.failure.fault):
            hints.append("For C or C++, building with -g -fsanitize=address shows the line.")
        return hints

    def _wrong_cell(self) -> tuple[int, int]:
        if self.failure.actual is None:
            return 0, 0
        y, x = np.argwhere(self.failure.actual != self.failure.case.expected()[-1])[0]
        return int(y), int(x)

    def _grids(self) -> list[str]:
        case, actual = self.failure.case, self.failure.actual
        expected = case.expected()[-1]
        (height, width), (y, x) = case.cells.shape, self._wrong_cell()
        top = max(0, min(y - MOST_ROWS // 2, height - MOST_ROWS))
        left = max(0, min(x - MOST_COLUMNS // 2, width - MOST_COLUMNS))
        view = np.s_[top : top + MOST_ROWS, left : left + MOST_COLUMNS]
        panels = {"input": _picture(case.cells[view]), "expected": _picture(expected[view])}
        notes = []
        if actual is not None:
            panels["actual"] = _picture((actual + 2 * (actual != expected))[view])
            notes.append("X should be dead; _ should be live.")
        if height > MOST_ROWS or width > MOST_COLUMNS:
            notes.append(f"Only the part from row {top}, column {left} is shown.")
        column = max(min(width, MOST_COLUMNS), len("expected")) + 3
        rows = [list(panels), *zip(*panels.values(), strict=True)]
        drawn = ["  " + "".join(text.ljust(column) for text in row).rstrip() for row in rows]
        return drawn + [f"  ({note})" for note in notes]

    def _first_wrong_cell(self) -> list[str]:
        case, (y, x) = self.failure.case, self._wrong_cell()
        if self.failure.actual is None:
            return []
        if sum(case.calls) != 1:
            return [
                f"The first wrong cell is at row {y}, column {x}. No single generation was found "
                "to be wrong, so look at what is carried from one to the next."
            ]
        alive, count = case.cells[y, x], live_neighbours(case.cells.tolist(), y, x, case.boundary)
        return [
            f"The cell at row {y}, column {x} is {'live' if alive else 'empty'} and has {count} "
            f"live neighbour{'s' * (count != 1)}, so {_fate(case.rule, alive, count)}."
        ]

    def _command(self) -> str:
        case = self.failure.case
        height, width = case.cells.shape
        if case.cells.size <= 64:
            lines = _picture(case.cells)
        else:
            rle_writer.write(
                Snapshot(grid_from(case.cells), Game(case.rule, case.boundary)), rle := io.BytesIO()
            )
            lines = rle.getvalue().decode().splitlines()
        needs_history = len(case.calls) > 1 or case.with_others or "keeps-state" in self.mistakes
        if needs_history or case.calls != (1,) or sum(map(len, lines)) > LONGEST_COMMAND:
            return shlex.join(["life", "verify", *self.flags])
        game = ["--rule", case.rule, "--boundary", case.boundary][2 * (case.rule == "B3/S23") :]
        if "--boundary" in self.flags:
            game = game[:-2]
        run = [
            "life",
            "run",
            "-",
            *self.flags,
            *game,
            "--size",
            f"{width}x{height}",
            "-g",
            "1",
            "--until",
            "limit",
        ]
        return shlex.join(["printf", r"%s\n", *lines]) + " | " + shlex.join(run)


def _picture(cells: Cells) -> list[str]:
    return ["".join(".*_X"[cell] for cell in row) for row in cells.tolist()]


def _fate(rule: Rule, alive: int, count: int) -> str:
    if not alive:
        return f"under {rule} it {'is born' if rule.lives(alive, count) else 'stays empty'}"
    if rule.lives(alive, count):
        return f"under {rule} it survives"
    cause = " of loneliness" if count < 2 else " of overcrowding"
    return f"under {rule} it dies{cause * (rule == 'B3/S23')}"
