"""Loads the backend that a user chose for a run, which may be a function with its own edges."""

from .._backends.registry import BackendLike, find_function
from .._backends.spec import BackendSpec, choose_backend
from .._core.game import Boundary
from .._system.errors import Unavailable


def backend_and_boundary(
    backend: BackendLike,
    asked: Boundary | None,
    default: Boundary,
    lists: bool = False,
    memory: int | None = None,
) -> tuple[BackendSpec, Boundary]:
    """Load the backend that a user chose for a simulation, and decide which boundary to use.

    Args:
        backend: A backend's name or class, or a step function.
        asked: The boundary that the user or the pattern's file asked for, if any.
        default: The boundary to use, unless `backend` is a step function that has its own.
        lists: Whether a step function must be given nested lists, and not an array.
        memory: The user's limit on the backend's memory, in bytes.

    Raises:
        Unavailable: If the backend cannot run on this machine.
        Unsupported: If a step function has a different boundary from `asked`.
    """
    try:
        function = find_function(backend)
    except Unavailable as error:
        raise Unavailable(f"the backend {backend} cannot run: {error}") from error
    if function is None:
        return choose_backend(backend, memory), default
    # These modules are imported here, so that a run on any other backend starts quickly.
    from .._discovery.named_function import NamedFunction
    from .._discovery.runnable import RunnableFunction, choose_boundary

    named = NamedFunction.of(backend if isinstance(backend, str) else function, lists)
    boundary = choose_boundary(named, asked, default)
    return choose_backend(RunnableFunction(named, boundary)), boundary
