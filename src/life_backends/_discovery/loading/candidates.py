"""The functions and methods that could be the step, and what the code of each one mentions."""

import ast
import inspect
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from ..._system.caching import cached_property
from . import game_loops
from .script import Script
from .syntax import has_the_rule

STEP_NAME = r"step|next|tick|evol|advance|updat|iterat|generation|cycle|transition|simulat"
VAGUER_STEP_NAME = r"gen|iter|life|rule|turn|progress|simul|loop"
ONE_CELL = re.compile(r"row|col(umn)?|cell|pos\w*|coord|\w*neighbo\w*|(is_)?alive", re.IGNORECASE)
COORDINATES = ({"x", "y"}, {"i", "j"}, {"r", "c"})
CELL_CLASS_NAME = re.compile(r"(cell|cellule|celula|tile|square|node)$", re.IGNORECASE)
CALLED_UNSEEN = ("__getitem__", "__setitem__", "__iter__", "__contains__")


class Definition(NamedTuple):
    """A function or a class, by its file and its name, so that it can be sent to a process."""

    file: Path
    name: str

    def find(self, script: Script) -> Any:
        return getattr(script.module_at(self.file), self.name)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A function, or a method of `definition`. What it mentions includes whatever it calls."""

    definition: Definition
    method: str | None
    code: CodeType
    reaches: frozenset[CodeType]
    names: frozenset[str]
    constants: tuple[Any, ...]
    tree: ast.FunctionDef | None
    """None for a lambda."""
    trees_reached: tuple[ast.FunctionDef, ...]

    @property
    def name(self) -> str:
        return f"{self.definition.name}.{self.method}" if self.method else self.definition.name

    @property
    def own_name(self) -> str:
        return self.method or self.definition.name

    @property
    def is_a_game_loop(self) -> bool:
        """Whether we made it, from one pass of a loop."""
        return hasattr(self.tree, game_loops.MADE_BY_US)

    @property
    def has_a_game_loop(self) -> bool:
        return self.tree is not None and any(map(game_loops.is_endless, ast.walk(self.tree)))

    def calls(self, other: "Candidate") -> bool:
        is_its_twin = other.is_a_game_loop and other.name == self.name + game_loops.SUFFIX
        return is_its_twin or other.code in self.reaches

    @cached_property
    def has_the_rule(self) -> bool:
        return has_the_rule(self.trees_reached)

    @property
    def is_named_like_a_step(self) -> bool:
        return bool(re.search(f"{STEP_NAME}|{VAGUER_STEP_NAME}", self.own_name.lower()))

    @property
    def parameters(self) -> list[str]:
        names = self.code.co_varnames[: self.code.co_argcount]
        return [name for name in names if name not in ("self", "cls")]

    @property
    def is_for_one_cell(self) -> bool:
        is_of_a_cell = self.method and CELL_CLASS_NAME.search(self.definition.name)
        has_a_place = any(pair <= set(self.parameters) for pair in COORDINATES)
        return bool(is_of_a_cell) or has_a_place or any(map(ONE_CELL.fullmatch, self.parameters))

    @property
    def promise(self) -> int:
        """From 0 to 2. It is hard to write the rule, even wrongly, without a 2 or a 3."""
        has_numbers = any(
            type(constant) is int and constant in (2, 3) for constant in self.constants
        )
        if self.is_for_one_cell:
            return int(self.has_the_rule)
        return 2 if self.has_the_rule else int(self.is_named_like_a_step) + has_numbers


def own_definitions(script: Script) -> dict[Definition, Any]:
    return {
        Definition(file, name): value
        for file, module in list(script.modules.items())
        for name, value in list(vars(module).items())
        if _is_defined_in(value, module)
    }


def own_classes(script: Script) -> dict[str, type]:
    definitions = own_definitions(script).items()
    return {definition.name: value for definition, value in definitions if inspect.isclass(value)}


@cache
def candidates_in(script: Script) -> list[Candidate]:
    """The most promising first, and among those a function before any that calls it."""
    found: list[tuple[Definition, str | None, CodeType]] = []
    for definition, value in own_definitions(script).items():
        if is_ordinary_class(value):
            found += [(definition, name, code) for name, code in _methods(value, script)]
        elif code := _code_of(value):
            found.append((definition, None, code))
    by_name = defaultdict(list)
    for definition, method, code in found:
        by_name[method or definition.name].append(code)
    candidates = [
        _candidate(definition, method, _reached_from(code, by_name), script)
        for definition, method, code in found
        if method != "__init__"
    ]
    return sorted(candidates, key=lambda c: (-c.promise, not c.has_the_rule, len(c.reaches)))


def _candidate(
    definition: Definition, method: str | None, reached: list[CodeType], script: Script
) -> Candidate:
    reaches = frozenset(reached)
    return Candidate(
        definition,
        method,
        code=reached[0],
        reaches=reaches,
        names=frozenset(name for code in reached for name in code.co_names),
        constants=_constants_in(reached),
        tree=script.tree_of(reached[0]),
        trees_reached=tuple(filter(None, map(script.tree_of, reaches))),
    )


def constants_of_class(owner: type, script: Script) -> list[Any]:
    methods = (_reached_from(code, {}) for _, code in _methods(owner, script))
    return [constant for reached in methods for constant in _constants_in(reached)]


def is_ordinary_class(value: object) -> bool:
    """Whether its objects could hold a grid, or play one."""
    return inspect.isclass(value) and not issubclass(value, Enum | BaseException)


def _is_defined_in(value: object, module: ModuleType) -> bool:
    return callable(value) and getattr(value, "__module__", None) == module.__name__


def _methods(owner: type, script: Script) -> Iterator[tuple[str, CodeType]]:
    members = {
        name: member
        for base in reversed(owner.__mro__)
        if script.owns(base)
        for name, member in vars(base).items()
    }
    for name, member in members.items():
        if code := _code_of(member.fget if isinstance(member, property) else member):
            yield name, code


def _code_of(function: Any) -> CodeType | None:
    code = getattr(inspect.unwrap(function), "__code__", None)
    return code if isinstance(code, CodeType) else None


def _reached_from(start: CodeType, by_name: dict[str, list[CodeType]]) -> list[CodeType]:
    """It comes first. Any function or method whose name is mentioned is taken to be called."""
    reached = [start]
    unseen = [code for name in CALLED_UNSEEN for code in by_name.get(name, [])]
    for code in reached:  # it grows as it is gone through
        called = [other for name in code.co_names for other in by_name.get(name, [])]
        nested = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        reached += [
            other for other in dict.fromkeys([*nested, *called, *unseen]) if other not in reached
        ]
    return reached


def _constants_in(codes: list[CodeType]) -> tuple[Any, ...]:
    constants = [constant for code in codes for constant in code.co_consts]
    inside = [item for group in constants if isinstance(group, tuple | frozenset) for item in group]
    return (*constants, *inside)
