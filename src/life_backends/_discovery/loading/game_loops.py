"""Makes a function of a game loop's body, since many programs have their step nowhere else."""

import ast
import copy
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeGuard

from .syntax import DEFINITIONS, compared_values, has_the_rule, name_of, names_in, walk, walk_scope

SUFFIX = "_loop"
MADE_BY_US = "is_single_pass"  # an attribute of its tree, since their own names may end so too
Loop = ast.While | ast.For


def is_endless(node: ast.AST) -> TypeGuard[ast.While]:
    """Whether it is a loop that waits for a flag, where one over cells would count."""
    if not isinstance(node, ast.While):
        return False
    is_of_a_flag = any(isinstance(value, str | bool) for value in compared_values([node.test]))
    return is_of_a_flag or not isinstance(node.test, ast.Compare)


def game_loops_in(nodes: Iterable[ast.AST]) -> Iterator[Loop]:
    """Those that are endless, or that count something other than rows and columns."""
    for node in nodes:
        if isinstance(node, Loop) and _repeats(node):
            yield node
        if not isinstance(node, (ast.For, *DEFINITIONS)):
            yield from game_loops_in(ast.iter_child_nodes(node))


def _repeats(loop: Loop) -> bool:
    indexes = names_in(node for node in walk(loop.body) if isinstance(node, ast.Subscript))
    if isinstance(loop, ast.While):
        return is_endless(loop) or not names_in([loop.test]) & indexes
    return "range" in names_in([loop.iter]) and not _stored(loop.target) & indexes


def names_of_rules(nodes: Iterable[ast.AST]) -> set[str]:
    """The functions and methods that have the rule, or call one that has."""
    functions = [node for node in walk(nodes) if isinstance(node, ast.FunctionDef)]
    rules: set[str] = set()
    while more := {f.name for f in functions if f.name not in rules and plays([f], rules)}:
        rules |= more
    return rules


def plays(nodes: Sequence[ast.AST], rules: set[str]) -> bool:
    calls = (node.func for node in walk(nodes) if isinstance(node, ast.Call))
    return has_the_rule(nodes) or any(name_of(function) in rules for function in calls)


def function_of(loop: Loop, name: str, rules: set[str]) -> ast.stmt:
    """One pass of a loop at the top level, whose variables are all global."""
    function: Any = ast.parse(f"def {name}(): pass").body[0]
    function.body = [ast.Global(sorted(_stored(loop) | {"_"})), _one_pass(loop, rules)]
    setattr(function, MADE_BY_US, True)
    return _placed_at(function, loop)


def add_single_passes(scope: ast.Module | ast.ClassDef, rules: set[str]) -> None:
    """Gives a twin that plays once to each function or method that has an endless loop."""
    taken = {node.name for node in scope.body if isinstance(node, DEFINITIONS)}
    for node in list(scope.body):
        if isinstance(node, ast.ClassDef):
            add_single_passes(node, rules)
        elif isinstance(node, ast.FunctionDef) and node.name + SUFFIX not in taken:
            if not (loop := next(filter(is_endless, node.body), None)):
                continue
            twin = copy.deepcopy(node)
            twin.name, twin.decorator_list = node.name + SUFFIX, []
            twin.body = [*twin.body[: node.body.index(loop)], _one_pass(loop, rules)]
            yielded = _without_yields(twin)
            changed = [arg.arg for arg in node.args.args if arg.arg in _stored(loop)]
            results = [*changed, *yielded]
            twin.body += [ast.Return(ast.Name(name, ast.Load())) for name in results[:1]]
            setattr(twin, MADE_BY_US, True)
            scope.body.insert(scope.body.index(node) + 1, _placed_at(twin, loop))


def _without_yields(function: ast.FunctionDef) -> list[str]:
    """Makes a plain function of a generator, and gives the variables that it yielded."""
    values = []
    for node in walk_scope(function.body):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Yield) and node.value.value:
            node.value = node.value.value
            values.append(node.value)
    return [value.id for value in values if isinstance(value, ast.Name)]


def as_top_level(function: ast.FunctionDef, call: ast.Call, taken: set[str]) -> list[ast.stmt]:
    """What a call of it would do. Its own names are changed where they are `taken`."""
    function = copy.deepcopy(function)
    parameters = [node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)]
    shared = {name for n in walk(function.body) if isinstance(n, ast.Global) for name in n.names}
    clashing = ({*parameters} | _stored(function)) & taken - shared
    for node in ast.walk(function.args):
        if isinstance(node, ast.arg):
            node.annotation = None
    listed = "".join(f"{name}, " for name in parameters)
    binding: Any = ast.parse(f"[{listed}] = (lambda {ast.unparse(function.args)}: [{listed}])()")
    binding = binding.body[0]
    binding.value.args, binding.value.keywords = call.args, call.keywords
    binding.targets = [_Hoister(clashing).visit(binding.targets[0])]
    return [_placed_at(binding, function), *map(_Hoister(clashing).visit, function.body)]


class _Hoister(ast.NodeTransformer):
    """Turns a function's own variables into global ones."""

    def __init__(self, clashing: set[str]) -> None:
        self._new_names = {name: f"{name}_in_main" for name in clashing}

    def visit_Name(self, node: ast.Name) -> ast.AST:
        node.id = self._new_names.get(node.id, node.id)
        return node

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.arg = self._new_names.get(node.arg, node.arg)
        return node

    def visit_Nonlocal(self, node: ast.Nonlocal) -> ast.AST:
        names = [self._new_names.get(name, name) for name in node.names]
        return ast.copy_location(ast.Global(names), node)


def _one_pass(loop: Loop, rules: set[str]) -> ast.stmt:
    """It stays a loop, for the sake of `break` and `continue`."""
    loop = copy.deepcopy(loop)
    once: Any = ast.parse("for _ in [0]: pass").body[0]
    if isinstance(loop, ast.For):
        once.target = loop.target
    inner = (node for node in walk(loop.body) if isinstance(node, Loop) and plays([node], rules))
    per_cell = _stored(*inner)
    # A game often plays only once a key has been pressed, or when a timer runs out.
    for node in walk(loop.body):
        if isinstance(node, ast.If) and plays(node.body, rules) != plays(node.orelse, rules):
            is_about_cells = names_in([node.test]) & per_cell or plays([node.test], rules)
            node.test = node.test if is_about_cells else ast.Constant(plays(node.body, rules))
    once.body = loop.body
    return once  # type: ignore[no-any-return]


def _stored(*nodes: ast.AST) -> set[str]:
    return names_in(nodes, ast.Store)


def _placed_at(statement: ast.stmt, place: ast.stmt) -> ast.stmt:
    return ast.fix_missing_locations(ast.copy_location(statement, place))
