"""Find the `Backend` subclass for a name, a class or a function that the user gave."""

import os
import pkgutil
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from .._core.backend import Adapter, Backend
from .._system.errors import LifeError, Unavailable, describe_error, short_repr
from .._system.messages import note

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint


BackendLike = str | type[Backend] | Callable[..., object] | Adapter
"""Anything with which a user can choose a backend."""


class BuiltIn(NamedTuple):
    """The registry's entry for a built-in backend, whose module is imported on first use."""

    location: str
    """Where the backend is defined, as "module:name" within this package."""
    takes_option: bool = False
    """Whether the backend can be named as `NAME:option`.

    If so, `location` names a function that takes the option and returns the backend's class.
    """
    names_its_device: bool = False
    """Whether the summary line of `life run` names the device that this backend ran on."""


BUILT_IN = {
    "python": BuiltIn("python:PythonBackend"),
    "numpy": BuiltIn("numpy:NumpyBackend"),
    "cython": BuiltIn("cython:with_kernel", takes_option=True),
    "numba": BuiltIn("numba:NumbaBackend"),
    "jax": BuiltIn("jax:JaxBackend"),
    "opencl": BuiltIn("opencl:on_device", takes_option=True, names_its_device=True),
    "mpi": BuiltIn("mpi.backend:on_ranks", takes_option=True, names_its_device=True),
    "sparse": BuiltIn("sparse:SparseBackend"),
    "hashlife": BuiltIn("hashlife:HashLifeBackend"),
}
RESERVED = {*BUILT_IN, "auto", "exec"}

# Work that takes this long without the compiled backends gets a warning.
SLOW_SECONDS = 3


def find_backend(target: BackendLike) -> type[Backend]:
    """Return the backend class for `target`, after checking that it can run on this machine.

    `target` is a backend's name, its class, or an `Adapter`. A plain step function is not accepted
    until it is wrapped in an `Adapter`, which says how to call the function.

    Raises:
        Unavailable: If the backend cannot be loaded here.
        LifeError: If `target` is not a backend.
    """
    target = resolve_auto(target)
    with _loading(target):
        found = _import_built_in(str(target)) if built_in(target) else _user_backend(target)
        found.describe()
    return found


def find_function(target: BackendLike) -> Callable[..., object] | None:
    """Return the step function that `target` is or names, or None for another kind of backend.

    Raises:
        Unavailable: If importing the user's code raises an error.
        LifeError: If `target` is a name that refers to nothing.
    """
    found: object = target
    if may_name_a_function(target):
        with _loading(target):
            found = _find_by_name(str(target))
    return found if callable(found) and not isinstance(found, type) else None


def may_name_a_function(target: BackendLike) -> bool:
    """Return whether `target` is a string that could name a user's function as the backend.

    That is any string, such as "FILE.py:NAME", except a built-in name, "auto" or "exec:COMMAND".
    """
    return isinstance(target, str) and target.partition(":")[0] not in RESERVED


@contextmanager
def _loading(target: BackendLike) -> Iterator[None]:
    """Raise `Unavailable` in place of an error from the `with` block, which loads `target`.

    A `LifeError` passes through unchanged, and so does a built-in backend's `SystemExit`.
    """
    try:
        yield
    except LifeError:
        raise
    except (Exception, SystemExit) as error:
        if built_in(target) and isinstance(error, SystemExit):
            raise  # an MPI rank exits this way when its job is over
        raise Unavailable(f"loading it raised {describe_error(error)}") from error


def built_in(target: BackendLike) -> BuiltIn | None:
    """Return the registry's entry if `target` is the name of a built-in backend, or else None."""
    return BUILT_IN.get(target.partition(":")[0]) if isinstance(target, str) else None


def resolve_auto(target: BackendLike) -> BackendLike:
    """Replace the backend name "auto" by "cython" if that can run, or else by "numpy".

    Any other `target` is returned unchanged.
    """
    if is_auto(target):
        return "cython" if can_run("cython") else "numpy"
    return target


def is_auto(target: BackendLike) -> bool:
    return isinstance(target, str) and target == "auto"


@cache
def can_run(name: str) -> bool:
    """Return whether the named backend can run on this machine."""
    try:
        find_backend(name)
    except Unavailable:
        return False
    return True


@cache
def explain_slowness() -> None:
    """Warn, once per process, if the fast `cython` backend is unavailable, and give the reason."""
    try:
        find_backend("cython")
    except Unavailable as error:
        note(f"this could be hundreds of times as fast, but {error}")


@contextmanager
def warn_if_slow(enabled: bool = True) -> Iterator[None]:
    """Warn if the `with` block runs for several seconds and the compiled backends are missing."""
    if not enabled or can_run("cython"):
        yield
        return
    timer = threading.Timer(SLOW_SECONDS, explain_slowness)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def known_names() -> list[str]:
    """Return the names of the built-in backends, followed by those of the installed plugins."""
    return [*BUILT_IN, *sorted({plugin.name for plugin in _plugins()} - RESERVED)]


def resolve_names(names: Iterable[str]) -> list[str]:
    """Return backend names without duplicates, and with "auto" replaced by the backend it picks.

    If `names` is empty, return the names of all built-in and plugin backends.
    """
    return list(dict.fromkeys(str(resolve_auto(name)) for name in names)) or known_names()


def ignored_plugins() -> list[str]:
    """Return a warning for each backend plugin that is ignored because its name is built in."""
    return [
        f"the plugin {plugin.value} is ignored: the name {short_repr(plugin.name)} is built in"
        for plugin in _plugins()
        if plugin.name in RESERVED
    ]


@cache
def _import_built_in(name_and_option: str) -> type[Backend]:
    """Import the class of a built-in backend, given a name such as "numpy" or "opencl:0"."""
    name, colon, option = name_and_option.partition(":")
    if colon and not BUILT_IN[name].takes_option:
        raise LifeError(f"this backend takes no option; leave out {short_repr(':' + option)}")
    try:
        found = pkgutil.resolve_name(f"{__package__}.{BUILT_IN[name].location}")
    except ModuleNotFoundError as error:
        missing = error.name or name
        if missing.startswith(f"{__package__}."):  # an extension module was not compiled
            hint = (
                "install life-backends from a wheel, or again with gcc or clang on the PATH "
                "(pip install -v shows why a build fails)"
            )
        else:
            package = missing.partition(".")[0]
            hint = f'use pip install {package}, or in a clone pip install ".[{name}]"'
        raise Unavailable(f"the module {missing.rpartition('.')[2]} is missing; {hint}") from error
    if BUILT_IN[name].takes_option:
        found = found(option) if colon else found()
    return found  # type: ignore[no-any-return]


def _user_backend(target: BackendLike) -> type[Backend]:
    """Return a backend class for a plugin, or for a user's class, program or adapter."""
    if isinstance(target, Adapter):
        return target.backend()
    if isinstance(target, str) and target.startswith("exec:"):
        from .._adapters.program import ProgramAdapter  # imported here to keep start-up quick

        return ProgramAdapter.from_name(target).backend()
    found = _find_by_name(target) if isinstance(target, str) else target
    if isinstance(found, type) and issubclass(found, Backend):
        return found
    raise LifeError(
        f"{short_repr(found)} is not a backend; "
        "name a function step(cells), or a subclass of life_backends.Backend"
    )


def _find_by_name(name: str) -> object:
    """Import the object named by "FILE.py:NAME", by "MODULE:NAME" or by a plugin's name."""
    if ":" in os.path.splitdrive(name)[1]:
        from .._adapters import importing

        return importing.find(name)
    for plugin in _plugins():
        if plugin.name == name:
            return plugin.load()
    if name.endswith(".py"):
        raise LifeError(f"name the function or class in the file too, as in {name}:step")
    if "/" in name or os.sep in name:
        raise LifeError(f"to run a program as a backend, write exec:{name}")
    raise LifeError(
        f"unknown backend {short_repr(name)}; choose auto, {', '.join(known_names())}, "
        "FILE.py:NAME, MODULE:NAME or exec:COMMAND"
    )


def _plugins() -> list["EntryPoint"]:
    from importlib.metadata import entry_points  # slow to import, and only plugins need it

    return list(entry_points(group="life_backends"))
