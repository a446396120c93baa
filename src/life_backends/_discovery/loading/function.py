"""Presents one function that is already imported as a script, so that the search can try it.

The function may be running in the user's own process. The search therefore sees only a copy of the
variables that the function uses, and calls nothing but the function.
"""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from ..._adapters.importing import Global
from ..named_function import FILE, NamedFunction, underlying_function
from .script import Script


class FunctionScript(Script):
    """A user's single function, presented as if it were a loaded file with one module.

    The module holds the function, and the globals and closure variables that the function uses.
    """

    def __init__(self, named: NamedFunction) -> None:
        super().__init__()
        self.chosen, self.takes_lists = named.chosen, named.lists
        self._libraries = named.available_libraries()
        step = named.function()
        function = underlying_function(step)
        module = self.modules[FILE] = ModuleType(str(getattr(function, "__module__", "")))
        vars(module).update(_variables_used(function) if function else {}, **{named.chosen: step})

    def reference_to(self, cls: type) -> Global | None:
        names = (name for name, value in vars(self.modules[FILE]).items() if value is cls)
        return next((Global(FILE, name) for name in names), None)

    def tree_of(self, code: CodeType) -> ast.FunctionDef | None:
        with suppress(OSError, SyntaxError, IndexError):  # code that was typed in has no source
            node = ast.parse(textwrap.dedent(inspect.getsource(code))).body[0]
            return node if isinstance(node, ast.FunctionDef) and node.name == code.co_name else None
        return None

    def libraries(self, file: Path) -> frozenset[str]:
        return self._libraries


def _variables_used(start: Any) -> dict[str, Any]:
    """Return the globals and closure variables that the function `start` uses, by name.

    This includes the variables of the functions that `start` refers to in the same module.
    """
    variables: dict[str, Any] = {}
    functions = [start]
    for function in functions:  # the list grows during the loop
        for name, value in _variables_of(function):
            variables.setdefault(name, value)
            helper = underlying_function(value) if callable(value) else None
            if helper and helper.__module__ == start.__module__ and helper not in functions:
                functions.append(helper)
    return variables


def _variables_of(function: Any) -> Iterator[tuple[str, Any]]:
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # the variable has no value yet
            yield name, cell.cell_contents
    codes = [function.__code__]
    for code in codes:  # the list grows during the loop
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        for name in function.__globals__.keys() & code.co_names:
            yield name, function.__globals__[name]
