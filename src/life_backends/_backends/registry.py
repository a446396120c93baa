"""From a name, a class or a function to the traits of a backend."""

import importlib
import os
from collections.abc import Callable, Iterable
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from .._spec.game import Boundary
from .._system.errors import LifeError, Unavailable, one_line, quoted
from .base import Backend
from .traits import Adapter, Traits, bytes_per_cell

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

BackendLike = str | type[Backend] | Callable[..., object] | Adapter


class BuiltIn(NamedTuple):
    """Where a built-in backend is. Its module is imported only when it is asked for."""

    module: str
    """It has a function `traits`, which is given the option in `NAME:option` if it takes one."""
    takes_option: bool = False
    launcher: str = ""
    """For a backend that is several processes, the module that starts them: see processes.py."""


BUILT_IN = {
    "python": BuiltIn(".python"),
    "numpy": BuiltIn(".numpy"),
    "cython": BuiltIn(".cython", takes_option=True),
    "numba": BuiltIn(".numba"),
    "jax": BuiltIn(".jax"),
    "opencl": BuiltIn(".opencl", takes_option=True),
    "mpi": BuiltIn(".mpi.backend", takes_option=True, launcher=".mpi.launcher"),
    "sparse": BuiltIn(".sparse"),
    "hashlife": BuiltIn(".hashlife"),
}
RESERVED = {*BUILT_IN, "auto", "exec"}


def find_traits(target: BackendLike, boundary: Boundary = "dead", lists: bool = False) -> Traits:
    """`boundary` and `lists` say what a plain function plays and takes."""
    target = spelt_out(target)
    is_built_in = isinstance(target, str) and target.partition(":")[0] in BUILT_IN
    try:
        return _built_in(str(target)) if is_built_in else _users_own(target, boundary, lists)
    except LifeError:
        raise
    except (Exception, SystemExit) as error:
        if is_built_in and isinstance(error, SystemExit):
            raise  # one of the backend's own processes has finished its work
        raise Unavailable(f"loading it raised {one_line(error)}") from error


def spelt_out(target: BackendLike) -> BackendLike:
    """The backend that `auto` stands for on a grid; any other as it is."""
    if is_auto(target):
        return "cython" if can_run("cython") else "numpy"
    return target


def is_auto(target: BackendLike) -> bool:
    return isinstance(target, str) and target == "auto"


@cache
def can_run(name: str) -> bool:
    try:
        find_traits(name)
    except Unavailable:
        return False
    return True


def known_names() -> list[str]:
    return [*BUILT_IN, *sorted({plugin.name for plugin in _plugins()} - RESERVED)]


def names_meant(names: Iterable[str]) -> list[str]:
    """Each once, with `auto` spelt out; all of them if none is given."""
    return list(dict.fromkeys(str(spelt_out(name)) for name in names)) or known_names()


def ignored_plugins() -> list[str]:
    """A warning for each plugin that takes a name which is not free."""
    return [
        f"the plugin {plugin.value} is ignored: the name {quoted(plugin.name)} is built in"
        for plugin in _plugins()
        if plugin.name in RESERVED
    ]


def _built_in(name_and_option: str) -> Traits:
    name, colon, option = name_and_option.partition(":")
    if colon and not BUILT_IN[name].takes_option:
        raise LifeError(f"this backend takes no option; leave out {quoted(':' + option)}")
    try:
        module = importlib.import_module(BUILT_IN[name].module, __package__)
    except ModuleNotFoundError as error:
        missing = error.name or name
        if missing.startswith(f"{__package__}."):  # one of ours, so it was not compiled
            hint = "to compile it, install gcc or clang and then reinstall life-backends"
        else:
            hint = f'install the extra: pip install ".[{name}]" in the life-backends folder'
        raise Unavailable(f"the module {missing.rpartition('.')[2]} is missing; {hint}") from error
    traits: Traits = module.traits(option) if colon else module.traits()
    return traits


def _users_own(target: BackendLike, boundary: Boundary, lists: bool) -> Traits:
    from . import function, program  # most runs need neither, and should start quickly

    if isinstance(target, Adapter):
        return target.traits()
    if isinstance(target, str) and target.startswith("exec:"):
        return program.traits(target.removeprefix("exec:"))
    found = _look_up(target) if isinstance(target, str) else target
    if isinstance(found, type) and issubclass(found, Backend):
        # A user's class declares nothing. It is offered these, and may raise Unsupported.
        return Traits(found, str(found.describe()), bytes_per_cell(4), boundaries=("dead", "torus"))
    if isinstance(found, type) or not callable(found):
        raise LifeError(
            f"{quoted(found)} is not a backend; "
            "name a function step(cells), or a subclass of life_backends.Backend"
        )
    return function.traits(found, boundary, lists)


def _look_up(name: str) -> object:
    if ":" in os.path.splitdrive(name)[1]:
        from . import importing

        return importing.find(name)
    for plugin in _plugins():
        if plugin.name == name:
            return plugin.load()
    if name.endswith(".py"):
        raise LifeError(f"name the function or class in the file too, as in {name}:step")
    if "/" in name or os.sep in name:
        raise LifeError(f"to run a program as a backend, write exec:{name}")
    raise LifeError(
        f"unknown backend {quoted(name)}; choose auto, {', '.join(known_names())}, "
        "FILE.py:NAME, MODULE:NAME or exec:COMMAND"
    )


def _plugins() -> list["EntryPoint"]:
    from importlib.metadata import entry_points  # slow, and built-in names never need it

    return list(entry_points(group="life_backends"))
