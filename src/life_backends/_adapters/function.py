"""The backend that runs a user's Python function or method, as described by a `Contract`."""

import copy
import inspect
import re
from collections.abc import Callable
from typing import Self

import numpy as np

from .._core.backend import Backend, PlaneColony, subclass_with
from .._core.capabilities import SupportsPlane
from .._core.game import CONWAY, Boundary, Game, Rule
from .._core.grid import Cells, Grid, Size, grid_from
from .._core.quadtree import EMPTY_BOX, PlaneGrid, Quadtree
from .._core.quadtree_builder import quadtree_of_grid, quadtree_of_points
from .._system.errors import LifeError, Unsupported, WrongOutput, to_backend_error
from .._system.messages import option
from .base import ArrayBackend, SelfTimed, Variation
from .cell_format import ARRAY, LISTS, CellFormat, require_size
from .contract import Argument, Call, Contract, Edges, Location, Role
from .importing import Namespace
from .stepper import Stepper

LIST_ANNOTATION = re.compile(r"['\"]?(<class '|typing\.)?list\b", re.IGNORECASE)
MAX_COORDINATE = 1 << 30  # the user's code may keep coordinates in 32-bit integers
VARIATION_MARGIN = 8  # room around a pattern for the cells that a benchmark adds

PLAIN_ARGUMENTS = (
    Argument("cells", Role.GRID),
    Argument("rule", Role.RULE),
    Argument("boundary", Role.BOUNDARY),
)
PLAIN_ARRAY, PLAIN_LISTS = CellFormat(ARRAY, dtype="uint8"), CellFormat(LISTS)


class ContractBackend(ArrayBackend, SelfTimed):
    """A backend that advances a bounded grid by calling the step that `contract` describes.

    The attribute `array` always holds the current cells, without any border. The user's objects
    are kept from one call of `advance` to the next, and are rebuilt from `array` if another
    instance has run the same code in between.
    """

    contract: Contract
    namespace: Namespace
    bytes_per_cell = 40  # a few lists of references

    @classmethod
    def describe(cls) -> str:
        return str(cls.contract)

    def load(self, start: Grid) -> None:
        contract, self._size = self.contract, Size(self.width, self.height)
        if not contract.takes_game:
            self.require_game(self.rule, self.boundary)
        if contract.only_size not in (None, self._size):
            raise Unsupported(f"the step supports only {contract.only_size} grids")
        if contract.needs_square and self.width != self.height and not contract.only_size:
            raise Unsupported("the step has one number for the size, so its grid must be square")
        super().load(start)
        self._stepper: Stepper | None = self._start()

    @classmethod
    def require_game(cls, rule: Rule, boundary: Boundary, advice: str = "") -> None:
        """Raise `Unsupported` unless the rule is B3/S23 and the boundary is the contract's."""
        supported = cls.contract.edges.boundary
        if (rule, boundary) != (CONWAY, supported):
            raise Unsupported(
                f"the step supports only {CONWAY} with the {supported} boundary{advice}"
            )

    def advance(self, generations: int) -> None:
        # If the step raises, its objects may be half updated, so they are kept only on success.
        stepper, self._stepper = self._stepper, None
        if not stepper or stepper.is_cancelled:
            stepper = self._start()
        _advance(stepper, generations, self._vary)
        self.array, self._stepper = self._read(stepper), stepper

    def copy(self) -> Self:
        duplicate = copy.copy(self)
        duplicate._stepper = None  # noqa: SLF001
        return duplicate

    def _start(self) -> Stepper:
        cells = self._with_border(self.array)
        try:
            stepper = Stepper(self.contract, self.namespace, cells, Game(self.rule, self.boundary))
        except Exception as error:
            backend_error = to_backend_error(error)
            backend_error.is_in_constructor = True
            raise backend_error from error
        stepper.load(cells)
        return stepper

    def _with_border(self, cells: Cells) -> Cells:
        return np.pad(cells, 1) if self.contract.edges.has_border else cells

    def _read(self, stepper: Stepper) -> Cells:
        cells = stepper.read()
        if self.contract.edges.has_border:
            if self.boundary == "dead" and cells.sum() > cells[1:-1, 1:-1].sum():
                raise WrongOutput("brought a cell of its outer ring to life")
            cells = cells[1:-1, 1:-1]
        return require_size(cells, self._size)

    def _vary(self, stepper: Stepper, variation: Variation) -> None:
        """Apply a benchmark's variation to the stepper's current cells."""
        cells = self._read(stepper)
        if (varied := variation(cells)) is not cells:
            stepper.load(self._with_border(varied))


class PlaneContractBackend(ContractBackend, SupportsPlane):
    """A backend for a step that simulates the unbounded plane, and so supports no bounded grid."""

    boundaries = ()

    @classmethod
    def load_plane(cls, cells: Quadtree, rule: Rule) -> PlaneColony:
        cls.require_game(rule, "plane")
        return PlaneContractColony(cls.contract, cls.namespace, cells)


class PlaneContractColony(PlaneColony):
    """Cells on the plane, which the user's code holds as coordinates or in a grid that it grows."""

    rule = CONWAY

    def __init__(self, contract: Contract, namespace: Namespace, tree: Quadtree) -> None:
        if tree.box and max(map(abs, tree.box)) > MAX_COORDINATE:
            raise Unsupported("the step is not given cells so far from the origin")
        self._contract, self._namespace, self._tree = contract, namespace, tree
        self._stepper: Stepper | None = self._start()
        self.tracks_position = contract.cells.is_sparse

    def advance_some(self, generations: int) -> int:
        stepper, self._stepper = self._stepper, None
        if not stepper or stepper.is_cancelled:
            stepper = self._start()
        _advance(stepper, generations, self._vary)
        self._tree, self._stepper = self._read(stepper), stepper
        return generations

    def quadtree(self) -> Quadtree:
        return self._tree

    def copy(self) -> Self:
        return type(self)(self._contract, self._namespace, self._tree)

    def _start(self) -> Stepper:
        box = self._tree.box or EMPTY_BOX.grown(1)
        cells, corner = PlaneGrid(self._tree, box).to_array(), (box.top, box.left)
        stepper = Stepper(self._contract, self._namespace, cells, Game(), corner)
        stepper.load(cells, corner)
        return stepper

    def _read(self, stepper: Stepper) -> Quadtree:
        if stepper.format.is_sparse:
            return quadtree_of_points((x, y) for y, x in stepper.format.live_points(stepper.grid))
        if not np.size(stepper.grid):  # the step has cropped an empty grid to nothing
            return quadtree_of_points([])
        return quadtree_of_grid(grid_from(stepper.read()))

    def _vary(self, stepper: Stepper, variation: Variation) -> None:
        """Apply a benchmark's variation to the stepper's current cells."""
        tree = self._read(stepper)
        box = (tree.box or EMPTY_BOX).grown(VARIATION_MARGIN)
        cells, corner = PlaneGrid(tree, box).to_array(), (box.top, box.left)
        if (varied := variation(cells, corner)) is not cells:
            stepper.load(varied, corner)


def _advance(
    stepper: Stepper, generations: int, vary: Callable[[Stepper, Variation], None]
) -> None:
    """Advance a stepper, and convert any exception from the user's code to a `BackendError`.

    During a benchmark, `vary` is called before each generation to change the cells slightly.
    """
    try:
        if SelfTimed.vary and not stepper.contract.takes_generations:
            for _ in range(generations):
                vary(stepper, SelfTimed.vary)
                stepper.advance(1)
        else:
            stepper.advance(generations)
    except (Unsupported, WrongOutput):
        raise
    except (Exception, SystemExit) as error:
        raise to_backend_error(error) from error


def backend_for(contract: Contract, namespace: Namespace) -> type[Backend]:
    """Return a backend class that runs the contract's step, looking up names in `namespace`."""
    if contract.takes_game:
        return subclass_with(ContractBackend, contract=contract, namespace=namespace)
    if contract.edges.boundary == "plane":
        return subclass_with(PlaneContractBackend, contract=contract, namespace=namespace)
    boundaries = (contract.edges.boundary,)
    return subclass_with(
        ContractBackend, contract=contract, namespace=namespace, boundaries=boundaries
    )


class FunctionBackend(ContractBackend):
    """The backend for a plain `step(cells)` or `step(cells, rule, boundary)`."""

    takes_lists: bool
    namespace = Namespace()
    bytes_per_cell = 12

    @classmethod
    def describe(cls) -> str:
        return "a function of lists" if cls.takes_lists else "a function of arrays"

    @classmethod
    def require_game(cls, rule: Rule, boundary: Boundary, advice: str = "") -> None:
        advice = (
            ", because it has one parameter; for other games, write step(cells, rule, boundary), "
            f"or pass {option('boundary', 'torus')} if it wraps"
        )
        super().require_game(rule, boundary, advice)


def backend_of(function: Callable[..., object], boundary: Boundary, lists: bool) -> type[Backend]:
    """Return a backend class that runs `step(cells)` or `step(cells, rule, boundary)`.

    Args:
        function: The step. Its attributes `boundaries` and `families` may declare what it supports.
        boundary: The boundary that the function implements, if it has no parameter for that.
        lists: Whether to pass lists of lists even if the first parameter has no list annotation.
    """
    boundaries = getattr(function, "boundaries", Backend.boundaries)
    if boundary not in boundaries:
        boundary = "torus" if boundary == "dead" else "dead"
    contract = contract_of(function, boundary, lists)
    return subclass_with(
        FunctionBackend,
        contract=contract,
        takes_lists=contract.cells.container == LISTS,
        boundaries=boundaries,
        families=getattr(function, "families", Backend.families),
    )


def contract_of(function: Callable[..., object], boundary: Boundary, lists: bool) -> Contract:
    """Derive the contract of a plain step function from its signature.

    Raises:
        LifeError: The function is neither `step(cells)` nor `step(cells, rule, boundary)`.
    """
    try:
        signature = inspect.signature(function)
    except ValueError:  # a compiled function may have no signature
        signature = inspect.signature(lambda cells: cells)
    parameters = list(signature.parameters.values())
    names = [parameter.name for parameter in parameters]
    # Optional parameters keep their defaults, unless they are named `rule` and `boundary`.
    takes_game = _accepts(signature, 3) and (
        not _accepts(signature, 1) or names[1:3] == ["rule", "boundary"]
    )
    if not takes_game and not _accepts(signature, 1):
        raise LifeError(
            f"the function takes ({', '.join(names)}); "
            "it must be step(cells) or step(cells, rule, boundary)"
        )
    cells = PLAIN_LISTS if lists or _is_annotated_as_list(function, parameters[0]) else PLAIN_ARRAY
    step = Call(function, PLAIN_ARGUMENTS if takes_game else PLAIN_ARGUMENTS[:1])
    return Contract(step, cells, Location("cells"), result_cells=cells, edges=Edges(boundary))


def _accepts(signature: inspect.Signature, count: int) -> bool:
    """Return whether a function with this signature can take `count` positional arguments."""
    try:
        signature.bind(*range(count))
    except TypeError:
        return False
    return True


def _is_annotated_as_list(function: Callable[..., object], parameter: inspect.Parameter) -> bool:
    annotation = parameter.annotation
    if isinstance(annotation, str):  # a postponed annotation, which may name an alias
        annotation = getattr(function, "__globals__", {}).get(annotation, annotation)
    annotation = getattr(annotation, "__value__", annotation)  # an alias made by `type`
    return bool(LIST_ANNOTATION.match(str(annotation)))
