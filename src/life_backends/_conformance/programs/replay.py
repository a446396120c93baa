"""How a student can see a failure of their program again, without us."""

import re
from typing import NamedTuple

from ..._adapters.built_program import BuiltProgram
from ..._adapters.program import FILES, Request
from ..._backends.spec import BackendSpec
from ..cases.case import Case

LONGEST_FILE_SHOWN = 8000


class Replay(NamedTuple):
    """A launch as the student can make it, with the grids in the course's format."""

    input: str
    command: str
    expected: str

    @property
    def is_short(self) -> bool:
        return len(self.input) <= LONGEST_FILE_SHOWN

    def paragraphs(self) -> list[list[str]]:
        if not self.is_short:
            where = f"save {FILES['input']} from its page of feedback"
            return [[f"To see it again, {where}, and run:", f"  {self.command}"]]
        return [
            [f"To see it again, save this as {FILES['input']}:", *_indented(self.input)],
            ["Then run:", f"  {self.command}"],
            ["The last grid should be:", *(_indented(self.expected) or ["  (no live cells)"])],
        ]


def _indented(text: str) -> list[str]:
    return [f"  {line}" for line in text.splitlines()]


def replay_of(spec: BackendSpec, case: Case) -> Replay | None:
    """The last launch of the case. Only a course's program has one."""
    built = spec.target
    if not isinstance(built, BuiltProgram) or case.game.boundary == "plane":
        return None
    *_, before, after = case.cells, *case.expected()
    request = Request(before, case.calls[-1], case.game, case.threads or spec.threads or 1)
    program, run = built.program, str(built.program.command_for(request))
    if not program.is_told("input"):
        is_several_commands = re.search("[|;&]", run)
        run = f"({run})" if is_several_commands else run
        run += f" < {FILES['input']}"
    return Replay(
        input=program.input.text_of(before, request.values),
        command=f"{built.build} && {run}" if built.build else run,
        expected=program.output.text_of(after, request._replace(cells=after).values),
    )
