"""Makes a backend from a plain function, for running Life with it in the user's own process."""

from dataclasses import dataclass, replace
from functools import lru_cache

from .._adapters.contract import Edges
from .._adapters.function import backend_for
from .._core.backend import Adapter, Backend
from .._core.game import Boundary
from .._system.errors import LifeError, Unsupported
from .._system.scratch import Workspace
from .loading.function import FunctionScript
from .named_function import NamedFunction
from .proposals import Proposal
from .search.discovery import discover, propose_as_documented

MAX_FUNCTIONS_REMEMBERED = 16
EDGE_PHRASES = {"dead": "has dead edges", "torus": "wraps round a torus", "plane": "has no edges"}


@dataclass(frozen=True)
class RunnableFunction(Adapter):
    """A plain function, and the boundary that it runs with."""

    function: NamedFunction
    boundary: Boundary

    @property
    def name(self) -> str:
        return self.function.name

    @property
    def arguments(self) -> list[str]:
        return self.function.arguments_for(*self.function.files, self.name, is_whole=True)

    @property
    def workspace(self) -> Workspace:
        return self.function.workspace

    def backend(self) -> type[Backend]:
        return _backend(_imported(self.function), self.boundary)


def choose_boundary(function: NamedFunction, asked: Boundary | None, default: Boundary) -> Boundary:
    """Return the boundary on which to run a function, which is its own if it has one.

    A function that does not compute Life exactly has no known edges, and is taken to have any.

    Args:
        function: The step.
        asked: The boundary that the user or the pattern's file asked for, if any.
        default: The boundary that a built-in backend would use.

    Raises:
        Unsupported: The function's edges are not those that were asked for.
    """
    _, proposals = _search(_imported(function))
    if proposals[0].contract.takes_game or not proposals[0].knows_edges:
        return default
    own = [proposal.contract.edges.boundary for proposal in proposals]
    # Dead edges can also run the plane, on a grid that grows.
    if asked in own or ((asked or default) == "plane" and "dead" in (own if asked else own[:1])):
        return default
    if asked is None:
        return own[0]
    raise Unsupported(
        f"{function.name} {EDGE_PHRASES[own[0]]}, but the {asked} boundary was asked for; "
        f"choose the {own[0]} boundary, or write step(cells, rule, boundary)"
    )


def _imported(function: NamedFunction) -> NamedFunction:
    """Resolve a function's name, so that the caches notice when the name refers to new code."""
    return replace(function, source=function.function())


@lru_cache(MAX_FUNCTIONS_REMEMBERED)
def _search(function: NamedFunction) -> tuple[FunctionScript, tuple[Proposal, ...]]:
    """Find how to call a function, by trying it on a small grid."""
    # A check does not let arrays hide a bug with lists, but a run should use whatever works.
    function = replace(function, libraries=function.available_libraries() | {"numpy"})
    script = FunctionScript(function)
    steps = discover(function, script).steps
    steps = [step for step in steps if step.proposals and _is_safe_to_run(step.proposals[0])]
    if not (steps := steps or propose_as_documented(function, script)):
        raise LifeError(
            f"cannot work out how to call {function.name}; "
            "it must be step(cells) or step(cells, rule, boundary)"
        )
    return script, steps[0].proposals


def _is_safe_to_run(proposal: Proposal) -> bool:
    """Return whether a way to call a function gives Life exactly, or has no unusual guesses."""
    cells, sizes = proposal.contract.cells, proposal.contract.sizes
    return proposal.knows_edges or ((cells.dead, cells.live) == (0, 1) and not sizes.only)


@lru_cache(MAX_FUNCTIONS_REMEMBERED)
def _backend(function: NamedFunction, boundary: Boundary) -> type[Backend]:
    script, proposals = _search(function)
    by_boundary = {each.contract.edges.boundary: each for each in reversed(proposals)}
    on_grid: Boundary = "dead" if boundary == "plane" else boundary
    proposal = by_boundary.get(boundary) or by_boundary.get(on_grid) or proposals[0]
    contract = proposal.contract
    if not (proposal.knows_edges or contract.cells.is_sparse):
        contract = replace(contract, edges=Edges(on_grid))
    if contract.edges.boundary != "plane" and not contract.cells.is_sparse:
        # Each result is checked and copied, so that the function may reuse its own buffer.
        contract = replace(contract, result_cells=contract.result_cells or contract.cells)
    return backend_for(contract, script)
