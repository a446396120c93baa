"""The statements of a script or a notebook that define things, without those that play."""

import ast
import builtins
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..._system.errors import LifeError
from . import game_loops
from .notebooks import cells_of
from .syntax import DEFINITIONS, name_of, names_in, targets_in, walk, walk_scope

# These would go on playing during the check, end the process, or load a module anew.
NEVER_CALLED = {"_exit", "abort", "join", "kill", "reload", "start", "start_new_thread"}
PLAYS = (ast.While, ast.Raise, ast.Assert, ast.Delete, ast.Return)


class Statement(NamedTuple):
    """One statement at the top level, and the file that has it."""

    node: ast.stmt
    file: Path


class Unreadable(NamedTuple):
    """A file or a cell that is not Python."""

    reason: str
    text: str = ""


class Source(NamedTuple):
    """What is worth running of one file."""

    statements: list[Statement]
    names_read: set[str]
    """Every name and attribute that it uses anywhere, even in what is left out."""
    names_set: set[str]
    undefined_names: set[str]
    """Those that it uses and never defines, which must come from an `import *`."""
    unreadable: list[Unreadable]


def read_source(path: Path, is_main: bool) -> Source:
    """`is_main` says whether its `if __name__ == "__main__"` holds."""
    written, unreadable = [], []
    try:
        is_notebook = path.suffix.lower() == ".ipynb"
        parts = [*cells_of(path)] if is_notebook else [(path, path.read_bytes())]
    except (LifeError, OSError) as error:
        parts, unreadable = [], [Unreadable(str(error))]
    for file, text in parts:
        try:
            tree = ast.parse(text, file.name)
            game_loops.add_single_passes(tree, game_loops.names_of_rules([tree]))
            written += [Statement(node, file) for node in _with_main_block(tree.body, is_main)]
        except (SyntaxError, ValueError, RecursionError) as error:
            unreadable.append(Unreadable(f"{type(error).__name__}: {error}", str(text)))
    nodes = [node for node, _ in written]
    names_read = names_in(nodes)
    defined = {node.name for node in walk(nodes) if isinstance(node, DEFINITIONS)}
    undefined = {n for n in names_read - defined - set(dir(builtins)) if not n.startswith("__")}
    names_read |= {node.attr for node in walk(nodes) if isinstance(node, ast.Attribute)}
    names_set = set(map(name_of, targets_in(walk(nodes))))
    statements = list(_Pruner(nodes).statements(written))
    return Source(statements, names_read, names_set, undefined, unreadable)


def _with_main_block(body: list[ast.stmt], is_main: bool) -> Iterator[ast.stmt]:
    """What is under `if __name__ == "__main__"` often sets the sizes that functions read."""
    for node in body:
        if isinstance(node, ast.If) and "__main__" in ast.unparse(node.test):
            yield from node.body if is_main else node.orelse
        else:
            yield node


class _Pruner(ast.NodeTransformer):
    """Turns each game loop into a function, and runs a main function as if at the top level."""

    def __init__(self, nodes: list[ast.stmt]) -> None:
        top = list(walk_scope(nodes))
        defined = [*targets_in(top), *(node for node in top if isinstance(node, DEFINITIONS))]
        shared = (name for n in walk(nodes) if isinstance(n, ast.Global) for name in n.names)
        self._taken = {*map(name_of, defined), *shared, *dir(builtins)}
        self._rules = game_loops.names_of_rules(nodes)
        self._mains: dict[str, tuple[ast.FunctionDef, Path]] = {}
        self._loops = 0

    def statements(self, written: Iterable[Statement]) -> Iterator[Statement]:
        for node, file in written:
            match node:
                case ast.FunctionDef(name) if name == "main" or _has_a_game_loop(node):
                    self._mains[name] = node, file
                case ast.Expr(ast.Call(ast.Name(name)) as call) if name in self._mains:
                    main, file = self._mains.pop(name)
                    body = game_loops.as_top_level(main, call, self._taken)
                    yield from self.statements(Statement(inner, file) for inner in body)
                    continue
                case ast.Expr(ast.Call(ast.Attribute(ast.Call(ast.Name(name)) as made) as method)):
                    if name[0].isupper():  # such as Game(80, 60).run(), whose object we want
                        method.value = ast.NamedExpr(ast.Name("_game", ast.Store()), made)
            for loop in game_loops.game_loops_in([node]):
                self._loops += 1
                name = f"game{self._loops if self._loops > 1 else ''}{game_loops.SUFFIX}"
                if name not in self._taken:
                    yield Statement(game_loops.function_of(loop, name, self._rules), file)
            yield Statement(ast.fix_missing_locations(self.visit(node)), file)

    def visit(self, node: ast.AST) -> Any:
        plays = isinstance(node, PLAYS)
        match node:
            case ast.Expr(ast.Call(ast.Attribute(attr=name))) if name in NEVER_CALLED:
                plays = True
            case ast.For():
                plays = game_loops.plays([node], self._rules)
        if plays:
            return ast.copy_location(ast.Pass(), node)
        return node if isinstance(node, DEFINITIONS) else self.generic_visit(node)


def _has_a_game_loop(function: ast.FunctionDef) -> bool:
    return any(game_loops.game_loops_in(function.body))
