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
    """Return a backend that is ready to use, and the boundary on which it will run.

    Args:
        backend: The user's choice of backend.
        asked: The boundary that the user or the pattern's file asked for, if any.
        default: The boundary of the cells. Only a plain function can override it.
        lists: Whether the user said that a plain function takes lists.
        memory: The user's limit on the backend's memory, in bytes.

    Raises:
        Unavailable: If the backend cannot run on this machine.
        Unsupported: If a function has other edges than those that were asked for.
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
