"""What can be told of some code by reading it."""

import ast
from collections.abc import Iterable, Iterator

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
Nodes = Iterable[ast.AST]


def walk(nodes: Nodes) -> Iterator[ast.AST]:
    return (inner for node in nodes for inner in ast.walk(node))


def walk_scope(nodes: Nodes) -> Iterator[ast.AST]:
    """It does not enter a function or a class."""
    for node in nodes:
        yield node
        if not isinstance(node, DEFINITIONS):
            yield from walk_scope(ast.iter_child_nodes(node))


def names_in(nodes: Nodes, context: type[ast.expr_context] = ast.Load) -> set[str]:
    names = (node for node in walk(nodes) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, context)}


def name_of(node: ast.AST) -> str:
    """That of a variable, an attribute or a definition; otherwise nothing."""
    return getattr(node, "id", None) or getattr(node, "attr", None) or getattr(node, "name", "")


def targets_in(nodes: Nodes) -> Iterator[ast.AST]:
    """What it assigns to."""
    return (node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store))


def compared_values(nodes: Nodes) -> set[object]:
    comparisons = (node for node in walk(nodes) if isinstance(node, ast.Compare | ast.MatchValue))
    return {node.value for node in walk(comparisons) if isinstance(node, ast.Constant)}


def has_the_rule(nodes: Nodes) -> bool:
    """Whether it compares with 3 and with a number beside that, as nearly every step does."""
    values = compared_values(nodes)
    return 3 in values and bool(values & {2, 4})


def is_stub(function: ast.FunctionDef) -> bool:
    def does_nothing(statement: ast.stmt) -> bool:
        match statement:
            case ast.Return(value) | ast.Expr(value):
                is_print = isinstance(value, ast.Call) and names_in([value.func]) == {"print"}
                return is_print or isinstance(value, ast.Constant | ast.Name | None)
        return isinstance(statement, ast.Pass | ast.Raise)

    return all(map(does_nothing, function.body))


def returns_a_value(function: ast.FunctionDef) -> bool:
    return any(isinstance(node, ast.Return) and node.value for node in walk_scope(function.body))


def bounds_of_loops(function: ast.FunctionDef) -> set[str]:
    """The names that say how often something is repeated, by a loop or by recursion."""
    is_recursive = function.name in names_in(function.body)
    return names_in(
        node.iter if isinstance(node, ast.For | ast.comprehension) else node.test
        for node in walk(function.body)
        if isinstance(node, ast.For | ast.comprehension | ast.While)
        or (is_recursive and isinstance(node, ast.If | ast.IfExp))
    )


def sides_measured(nodes: Nodes) -> int:
    """Whether it asks a grid for none of its sides, one, or both."""
    measures = set()
    parents = {child: node for node in walk(nodes) for child in ast.iter_child_nodes(node)}
    for node, parent in parents.items():
        match node:
            case ast.Call(func=ast.Name("len"), args=[grid]):
                is_a_row = isinstance(grid, ast.Subscript) or "row" in ast.unparse(grid).lower()
                measures.add(2 if is_a_row else 1)
            case ast.Attribute(attr="shape"):
                measures.add(1 if ast.unparse(parent).endswith(".shape[0]") else 2)
    return max(measures, default=0)


def rows_are_set(nodes: Nodes, name: str) -> bool:
    """Whether it assigns to a variable or an attribute of this name, or to one of its items."""
    wholes = (n.value if isinstance(n, ast.Subscript) else n for n in targets_in(walk(nodes)))
    return name in map(name_of, wholes)
