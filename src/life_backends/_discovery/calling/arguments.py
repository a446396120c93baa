"""What to pass for each parameter. A new kind of parameter is a line in each of the two tables."""

import ast
import heapq
import inspect
import itertools
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from ..._core.game import Game
from ..._core.grid import Cells
from ..loading.candidates import Definition
from ..loading.stand_ins import StandIn

GRID, SPARE, COPY = "the grid", "a blank grid", "a copy of the grid"
EMPTY = "[]"
HEIGHT, WIDTH, SHAPE, SIZE = "the height", "the width", "(height, width)", "(width, height)"
LISTS, ARRAY = "the grid as lists", "the grid as an array"
RULE, BOUNDARY, GENERATIONS = "the rule", "the boundary", "the generations"
STAND_IN, DEFAULT, ITS_WORDS = "a stand-in", "its default", "each word that its code mentions"

# The first three roles above are in the usage's form, so the player makes those. Any role that
# is not named here is a literal, such as "1".
VALUES: dict[str, Callable[[Cells, Game], object]] = {
    HEIGHT: lambda cells, game: cells.shape[0],
    WIDTH: lambda cells, game: cells.shape[1],
    SHAPE: lambda cells, game: cells.shape,
    SIZE: lambda cells, game: cells.shape[::-1],
    LISTS: lambda cells, game: cells.tolist(),
    ARRAY: lambda cells, game: cells.astype(int),
    RULE: lambda cells, game: game.rule,
    BOUNDARY: lambda cells, game: game.boundary,
    GENERATIONS: lambda cells, game: 1,
    STAND_IN: lambda cells, game: StandIn(),
    "a pool": lambda cells, game: SimpleNamespace(
        map=lambda *given: list(map(*given)),
        starmap=lambda *given: list(itertools.starmap(*given)),
    ),
    "the eight neighbours": lambda cells, game: np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]]),
}

GRID_NAME = (
    r"grid|board|cells|world|matri|field|state|univers|arr|alive|living|live|map|table|petri"
    r"|pop|colony|grille|tablero|lattice|plate|current|old|prev|pattern|seed|positions|coord|gen$"
)
SIZE_NAME = (
    r"row|col(?!o[unr])|width|height|len|size|dim|shape|side|lin|^[nmwhrcxyl]$|^n?[xy]|[xy]$"
    r"|cell_?(num|count)|n(um)?_?cells"
)
GENERATIONS_NAME = r"step|gen|iter|times|turns|epoch|tick|round|cycle|frames|count|^num|^[nkt]$"
WRAP_NAME = r"wrap|tor(us|oid)|periodic"
MODE_NAME = r"type$|mode$|kind$|method$|edges?$|topology|boundar|border|^bc$"
SPARE_NAME = r"next|new|future|out|buf|te?mp"
GRID_BUT_NOT_SIZE = (
    rf"^(?!.*(size|width|height|length|rows|cols|shape|dim|num|^n_?cells)).*({GRID_NAME})"
)
# The first pattern that a name matches gives its roles, the likeliest first.
ROLES_BY_NAME = {
    r"^rules?$|rule_?str": (RULE, ITS_WORDS),
    r"^boundary$": (BOUNDARY, ITS_WORDS),
    WRAP_NAME: ("False", "True"),
    MODE_NAME: (ITS_WORDS, "0"),
    r"birth|born": ("[3]", "1"),
    r"surviv|live_rule|stay": ("[2, 3]", "1"),
    r"kernel|neighbou?rhood|filter": ("the eight neighbours", "1"),
    r"(cell|tile|block|pixel|square)_?(size|width|height|len)|scale|resolution": ("1",),
    r"pool|executor": ("a pool",),
    r"density|prob|chance|ratio(?!n)|percent": ("0.5",),
    r"screen|display|surface|^im(g|age)?$|^win|^ax|^fig|root|master|parent|event|option": (
        STAND_IN,
    ),
    r"frame": ("0", STAND_IN, GRID),
    r"file|path|config": ("None", STAND_IN, GRID),
    r"steps|generations|iter|times|turns|epochs|count": ("1", "1000", GRID),
    SPARE_NAME: (SPARE, COPY, GRID, EMPTY),
    GRID_BUT_NOT_SIZE: (GRID, "1", SPARE, STAND_IN, "None"),
    r"width|height|length|size|col(umn)?s": (HEIGHT, WIDTH, "1", SHAPE, SIZE),
    SIZE_NAME: (HEIGHT, WIDTH, "1", SHAPE, SIZE, GRID, "0"),
    r"": (GRID, "1", STAND_IN, HEIGHT, WIDTH, SPARE, "0"),
}
MAX_WORDS, MAX_ASSIGNMENTS, MAX_COMBINATIONS = 5, 24, 20_000


class Call(NamedTuple):
    """A function or a class of theirs, and the role of each parameter that is given."""

    definition: Definition
    arguments: "Arguments"

    def __str__(self) -> str:
        return f"{self.definition.name}({', '.join(name for name, _ in self.arguments)})"


Arguments = tuple[tuple[str, str | Call], ...]


class Offer(NamedTuple):
    """What their own code has that could be an argument."""

    objects: Mapping[str, list[Call]]
    """By the name of their class."""
    words: list[str]
    loop_bounds: Collection[str] = ()
    """The names that say how often one of its loops goes round."""


def value_of(role: str, cells: Cells, game: Game) -> object:
    return VALUES[role](cells, game) if role in VALUES else ast.literal_eval(role)


def roles_in(arguments: Arguments) -> list[str]:
    """Including those of the objects that are made to be arguments."""
    nested = [
        [role] if isinstance(role, str) else roles_in(role.arguments) for _, role in arguments
    ]
    return list(itertools.chain(*nested))


def with_sides_swapped(arguments: Arguments) -> Arguments:
    others = {HEIGHT: WIDTH, WIDTH: HEIGHT, SHAPE: SIZE, SIZE: SHAPE}
    return tuple(
        (name, others.get(role, role))
        if isinstance(role, str)
        else (name, role._replace(arguments=with_sides_swapped(role.arguments)))
        for name, role in arguments
    )


def parameters_of(function: Any) -> list[inspect.Parameter]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]


def assignments(
    parameters: list[inspect.Parameter], offer: Offer, in_constructor: bool
) -> Iterator[Arguments]:
    """Ways to fill in the parameters, the likeliest first."""
    choices = [_choices(parameter, offer, in_constructor) for parameter in parameters]
    while np.prod([len(roles) for roles in choices], dtype=float) > MAX_COMBINATIONS:
        max(choices, key=len).pop()
    ranked = (
        (sum(rank for rank, _ in choice), [role for _, role in choice])
        for choice in itertools.product(*map(enumerate, choices))
    )
    sensible = (pair for pair in ranked if _is_sensible(pair[1]))
    for _, roles in heapq.nsmallest(MAX_ASSIGNMENTS, sensible, key=lambda pair: pair[0]):
        pairs = zip(parameters, roles, strict=True)
        yield tuple((parameter.name, role) for parameter, role in pairs if role != DEFAULT)


def _choices(parameter: inspect.Parameter, offer: Offer, in_constructor: bool) -> list[str | Call]:
    name = parameter.name.lower()
    usual = next(roles for pattern, roles in ROLES_BY_NAME.items() if re.search(pattern, name))
    expansions = {ITS_WORDS: [repr(word) for word in offer.words[:MAX_WORDS]]}
    if in_constructor:
        expansions[GRID] = [GRID, LISTS, ARRAY]  # it may keep the grid in another form
    roles = [role for general in usual for role in expansions.get(general, [general])] or ["0"]
    if parameter.default is not parameter.empty:
        roles = _overriding_default(name, roles, in_constructor)
    if parameter.name in offer.loop_bounds and re.search(GENERATIONS_NAME, name):
        roles = [GENERATIONS, *(role for role in roles if role not in ("1", "1000"))]
    if parameter.default is not parameter.empty:
        return [*roles]
    hints = f"{name} {parameter.annotation}".lower()
    objects = offer.objects.items()
    named = [call for kind, calls in objects if kind.lower() in hints for call in calls]
    others = [call for _, calls in objects for call in calls if call not in named]
    return [roles[0], *named, *roles[1:], *(others if roles[0] == GRID else [])]


def _overriding_default(name: str, roles: list[str], in_constructor: bool) -> list[str]:
    """A parameter with a default is the code's own business, unless it is plainly one of ours."""
    if name in ("rule", "boundary"):
        return [DEFAULT, roles[0]]
    if roles[0] == GRID and re.search(GRID_NAME, name):
        return [DEFAULT, *(role for role in roles if role in (GRID, LISTS, ARRAY))]
    if roles[0] != HEIGHT:
        return [DEFAULT]
    # With its default size an object has only that one, so it is rather told ours.
    sizes = [HEIGHT, WIDTH, SHAPE, SIZE]
    return [*sizes[:2], DEFAULT, *sizes[2:]] if in_constructor else [DEFAULT, *sizes]


def _is_sensible(roles: list[str | Call]) -> bool:
    grids = [role for role in roles if isinstance(role, Call) or role in (GRID, LISTS, ARRAY)]
    sizes = sorted(str(role) for role in roles if role in (HEIGHT, WIDTH, SHAPE, SIZE))
    spares = [role for role in roles if role in (SPARE, COPY)]
    return (
        len(grids) <= 1
        and len(spares) <= len(grids)
        and sizes in ([], [HEIGHT], [HEIGHT, WIDTH], [SHAPE], [SIZE])
    )
