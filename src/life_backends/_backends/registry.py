"""From a name, a class or a function to a subclass of Backend."""

import os
import pkgutil
from collections.abc import Callable, Iterable
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from .._core.backend import Adapter, Backend
from .._core.game import Boundary
from .._system.errors import LifeError, Unavailable, describe_error, short_repr

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint


BackendLike = str | type[Backend] | Callable[..., object] | Adapter


class BuiltIn(NamedTuple):
    """Where a built-in backend is. Its module is imported only when it is asked for."""

    place: str
    takes_option: bool = False
    """If so, `place` is a function that is given the option in `NAME:option`, for its class."""
    names_its_device: bool = False
    """Whether the last line of a run says what it ran on."""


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


def find_backend(
    target: BackendLike, boundary: Boundary = "dead", lists: bool = False
) -> type[Backend]:
    """One that can run here. `boundary` and `lists` say what a plain function plays and takes."""
    target = resolve_auto(target)
    try:
        found = _built_in(str(target)) if built_in(target) else _users_own(target, boundary, lists)
        found.describe()
    except LifeError:
        raise
    except (Exception, SystemExit) as error:
        if built_in(target) and isinstance(error, SystemExit):
            raise  # one of the backend's own processes has finished its work
        raise Unavailable(f"loading it raised {describe_error(error)}") from error
    return found


def built_in(target: BackendLike) -> BuiltIn | None:
    return BUILT_IN.get(target.partition(":")[0]) if isinstance(target, str) else None


def resolve_auto(target: BackendLike) -> BackendLike:
    """The backend that `auto` stands for on a grid; any other as it is."""
    if is_auto(target):
        return "cython" if can_run("cython") else "numpy"
    return target


def is_auto(target: BackendLike) -> bool:
    return isinstance(target, str) and target == "auto"


@cache
def can_run(name: str) -> bool:
    try:
        find_backend(name)
    except Unavailable:
        return False
    return True


def known_names() -> list[str]:
    return [*BUILT_IN, *sorted({plugin.name for plugin in _plugins()} - RESERVED)]


def resolve_names(names: Iterable[str]) -> list[str]:
    """Each once, with `auto` spelt out; all of them if none is given."""
    return list(dict.fromkeys(str(resolve_auto(name)) for name in names)) or known_names()


def ignored_plugins() -> list[str]:
    """A warning for each plugin that takes a name which is not free."""
    return [
        f"the plugin {plugin.value} is ignored: the name {short_repr(plugin.name)} is built in"
        for plugin in _plugins()
        if plugin.name in RESERVED
    ]


@cache
def _built_in(name_and_option: str) -> type[Backend]:
    name, colon, option = name_and_option.partition(":")
    if colon and not BUILT_IN[name].takes_option:
        raise LifeError(f"this backend takes no option; leave out {short_repr(':' + option)}")
    try:
        found = pkgutil.resolve_name(f"{__package__}.{BUILT_IN[name].place}")
    except ModuleNotFoundError as error:
        missing = error.name or name
        if missing.startswith(f"{__package__}."):  # one of ours, so it was not compiled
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


def _users_own(target: BackendLike, boundary: Boundary, lists: bool) -> type[Backend]:
    from .._adapters import function, program  # most runs need neither, and should start quickly

    if isinstance(target, Adapter):
        return target.backend()
    if isinstance(target, str) and target.startswith("exec:"):
        return program.backend_of(program.program_named(target.removeprefix("exec:")))
    found = _look_up(target) if isinstance(target, str) else target
    if isinstance(found, type) and issubclass(found, Backend):
        return found
    if isinstance(found, type) or not callable(found):
        raise LifeError(
            f"{short_repr(found)} is not a backend; "
            "name a function step(cells), or a subclass of life_backends.Backend"
        )
    return function.backend_of(found, boundary, lists)


def _look_up(name: str) -> object:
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
    from importlib.metadata import entry_points  # slow, and built-in names never need it

    return list(entry_points(group="life_backends"))
