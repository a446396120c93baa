"""The statements of a script or a notebook that define things, without those that play."""

import ast
import builtins
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..._system.errors import LifeError

SUFFIXES = (".py", ".ipynb")
FILLS_A_CONTAINER = {"add", "append", "extend", "insert", "setdefault", "update"}
IPYTHON_LINE = re.compile(r"(?m)^([ \t]*)(%%?[a-zA-Z]|![^=]|\?|pip install).*$")
PLAYS = (ast.While, ast.Raise, ast.Assert, ast.Delete)
DEFINES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Statement(NamedTuple):
    """One statement at the top level. `place` names its file, or its cell."""

    node: ast.stmt
    place: str


class Source(NamedTuple):
    """What is worth running of one file."""

    statements: list[Statement]
    names_read: set[str]
    """Every name and attribute that it uses anywhere, even in what is left out."""
    undefined_names: set[str]
    """Those that it uses and never defines, which must come from an `import *`."""
    problems: list[str]
    """The cells of a notebook that are not Python."""


def read_source(path: Path) -> Source:
    """Raises LifeError if the file is neither Python nor a notebook."""
    trees, problems = {}, []
    for place, text in _parts(path):
        try:
            trees[place] = ast.parse(text, place)
        except (SyntaxError, ValueError, RecursionError) as error:
            problems.append(f"{type(error).__name__}: {error}")
    if problems and not trees:
        raise LifeError(problems[0])
    nodes = [node for tree in trees.values() for node in ast.walk(tree)]
    names_read = {node.id for node in nodes if _is_read(node) and isinstance(node, ast.Name)}
    defined = {node.name for node in nodes if isinstance(node, DEFINES)} | set(dir(builtins))
    undefined = {name for name in names_read - defined if not name.startswith("__")}
    names_read |= {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    pruner = _Pruner({function.name for function in functions if _sets_globals(function)})
    statements = [
        Statement(ast.fix_missing_locations(pruner.visit(node)), place)
        for place, tree in trees.items()
        for node in _with_main_block(tree.body)
    ]
    return Source(statements, names_read, undefined, problems)


def names_set_by(statement: ast.stmt) -> set[str]:
    nodes = ast.walk(statement)
    return {node.id for node in nodes if isinstance(node, ast.Name) and not _is_read(node)}


def _parts(path: Path) -> Iterator[tuple[str, str | bytes]]:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise LifeError(f"cannot read {path.name}: {error.strerror}") from None
    if path.suffix.lower() != ".ipynb":
        yield path.name, content
        return
    try:
        cells = [cell for cell in json.loads(content)["cells"] if cell["cell_type"] == "code"]
        texts = ["".join(cell["source"]) for cell in cells]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise LifeError(f"{path.name} is not a whole notebook; save it again in Jupyter") from None
    for number, text in enumerate(texts, 1):
        # A line may begin with % because it continues a sum, so the cell is tried as it is first.
        yield (
            f"{path.name}, cell {number}",
            text if _parses(text) else IPYTHON_LINE.sub(r"\1pass", text),
        )


def _parses(text: str) -> bool:
    try:
        ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return False
    return True


def _is_read(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Load)


def _sets_globals(function: ast.FunctionDef) -> bool:
    return any(isinstance(node, ast.Global) for node in ast.walk(function))


def _with_main_block(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """What is under `if __name__ == "__main__"` often sets the sizes that functions read."""
    for node in body:
        if isinstance(node, ast.If) and "__main__" in ast.unparse(node.test):
            yield from node.body
        else:
            yield node


class _Pruner(ast.NodeTransformer):
    """Replaces game loops and bare calls with `pass`, unless a call sets up a global grid."""

    def __init__(self, global_setters: set[str]) -> None:
        self._global_setters = global_setters

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, PLAYS) or (isinstance(node, ast.Expr) and not self._sets_up(node)):
            return ast.copy_location(ast.Pass(), node)
        return node if isinstance(node, DEFINES) else self.generic_visit(node)

    def _sets_up(self, node: ast.Expr) -> bool:
        match node.value:
            case ast.Call(func=ast.Name(id=name)):
                return name in self._global_setters
            case ast.Call(func=ast.Attribute(attr=name)):
                return name in FILLS_A_CONTAINER
        return False
