"""One way to use someone's code: what to call, with what, and where the answer is."""

from dataclasses import dataclass
from typing import Literal

from ..._core.game import Boundary
from ..._core.grid import Size
from ..loading.candidates import Definition
from ..project import Project
from .arguments import (
    BOUNDARY,
    GENERATIONS,
    HEIGHT,
    RULE,
    SHAPE,
    SIZE,
    WIDTH,
    Arguments,
    Call,
    roles_in,
)
from .forms import Form
from .grid_places import MODULE, RESULT, Place, describe

Edges = Literal["dead", "torus", "plane", "frame"]


@dataclass(frozen=True)
class Usage:
    """It holds none of their objects, so it can be sent to any process."""

    project: Project
    definition: Definition
    """The function, or the class whose method it is."""
    method: str | None
    construction: Arguments | None
    """The class's arguments, or None if the method is called on a blank object."""
    arguments: Arguments
    source: Place
    """Where the cells are put."""
    form: Form
    answer: Place = (RESULT,)
    own_object: Place | None = None
    """If we make no object, the file and the attributes at which its script keeps one."""
    preparation: str | None = None
    """A function or method that is called first, since it makes the grid."""
    answer_form: Form | None = None
    """If its answer is in another container, from which we make the next generation's input."""
    copied_to: Place | None = None
    """A second global grid, which its script would have set up as a copy of the first."""
    answer_shares_rows: bool = False
    """Whether the rows of its answer are all one list."""
    edges: Edges = "dead"
    setting: str = ""
    """The argument that chooses those edges, if any, such as "wrap=True"."""
    has_ring: bool = False
    """Whether its grid has an outer ring of cells that are not played."""
    sizes_omit_ring: bool = False
    measures_one_side: bool = False
    """Whether it takes its grid's height for the width too, and never asks for that."""
    only_size: Size | None = None
    """The one size of its grid, with any ring."""
    size_is_in_doubt: bool = False
    """Whether that size is only in bare numbers, in code that also measures its grid."""

    @property
    def name(self) -> str:
        return f"{self.definition.name}.{self.method}" if self.method else self.definition.name

    @property
    def spelling(self) -> str:
        """FILE:NAME."""
        return f"{self.project.spelling_of(self.definition.file)}:{self.name}"

    @property
    def boundary(self) -> Boundary:
        return "dead" if self.edges == "frame" else self.edges

    @property
    def playing_size(self) -> Size | None:
        """The one size, without any ring."""
        if self.only_size and self.has_ring:
            return Size(self.only_size.width - 2, self.only_size.height - 2)
        return self.only_size

    @property
    def roles(self) -> list[str]:
        return roles_in((*(self.construction or ()), *self.arguments))

    @property
    def is_told_size(self) -> bool:
        return bool({HEIGHT, SHAPE, SIZE} & set(self.roles))

    @property
    def takes_one_side(self) -> bool:
        return self.measures_one_side or (HEIGHT in self.roles and WIDTH not in self.roles)

    @property
    def takes_generations(self) -> bool:
        return GENERATIONS in self.roles

    @property
    def takes_the_game(self) -> bool:
        return RULE in self.roles and BOUNDARY in self.roles

    def __str__(self) -> str:
        """Such as "Life(rows, cols).step(), on lists of 0 and 1 in self.grid"."""
        call = str(Call(self.definition, self.arguments))
        if self.method:
            method = Call(self.definition._replace(name=self.method), self.arguments)
            made = Call(self.definition, self.construction or ())
            call = f"{'.'.join(self.own_object[1:]) if self.own_object else made}.{method}"
        if self.preparation:
            call += f" after {self.preparation}()"
        if self.setting:
            call += f" with {self.setting}"
        text = f"{call}, on {self.form}"
        if len(self.source) > 1:
            text += " in the global " if self.source[0] == MODULE else " in "
            text += describe(self.source)
        elif self.answer == self.source:
            text += ", in place"
        if self.answer != self.source and self.answer[0] != RESULT:
            text += f", answering in {describe(self.answer)}"
        return text
