"""From a name, class or function to a backend that can run."""

import importlib
import importlib.util
import os
import re
import sysconfig
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from .._spec.game import Boundary
from .._spec.grid import Grid, Size
from .._spec.rule import Rule
from .._system.errors import Dismissed, LifeError, Unavailable, one_line, quoted
from .base import Backend

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from .._system.worker import Worker

BackendLike = str | type[Backend] | Callable[..., object]


class BuiltIn(NamedTuple):
    """The class lives in the module of the backend's name, which is imported only when needed."""

    class_name: str
    hint: str = ""
    engine: str = ""  # another backend, which this one is handed to do its stepping
    module: str = ""


def _extra(name: str) -> str:
    return f'install the extra: pip install ".[{name}]" in the life-backends folder'


BUILT_IN = {
    "python": BuiltIn("PythonBackend"),
    "numpy": BuiltIn("NumpyBackend"),
    "cython": BuiltIn(
        "CythonBackend", "to compile it, install gcc or clang and then reinstall life-backends"
    ),
    "numba": BuiltIn("NumbaBackend", _extra("numba")),
    "jax": BuiltIn("JaxBackend", _extra("jax")),
    "opencl": BuiltIn("OpenclBackend", _extra("opencl")),
    "mpi": BuiltIn("MpiBackend", _extra("mpi"), engine="cython", module="mpi.backend"),
}
RESERVED = {*BUILT_IN, "auto", "exec"}


@dataclass(frozen=True)
class Choice:
    name: str
    backend: type[Backend]
    description: str

    def load(
        self, grid: Grid, rule: Rule, boundary: Boundary, threads: int | None = None
    ) -> Backend:
        self.backend._check_fits(Size(grid.width, grid.height))
        return self.backend(grid, rule, boundary, threads or self.backend._default_threads())


def resolve(target: BackendLike, boundary: Boundary | None = None, lists: bool = False) -> Choice:
    """`boundary` and `lists` say what a plain function plays and takes."""
    if isinstance(target, str) and target == "auto":
        try:
            return resolve("cython")
        except Unavailable:
            return resolve("numpy")
    name = name_of(target)
    try:
        found = _find(target) if isinstance(target, str) else target
        backend = _as_backend(found, boundary or "dead", lists)
        return Choice(name, backend, str(backend.describe()))
    except (LifeError, Dismissed):
        raise
    except (Exception, SystemExit) as error:
        raise Unavailable(f"loading it raised {one_line(error)}") from error


def choose(
    target: BackendLike | Choice, boundary: Boundary | None = None, lists: bool = False
) -> Choice:
    """Like `resolve`, for where the error is all that the user will see."""
    if isinstance(target, Choice):
        return target
    try:
        return resolve(target, boundary, lists)
    except Unavailable as error:
        raise Unavailable(f"the backend {name_of(target)} cannot run: {error}") from error


def name_of(target: BackendLike) -> str:
    return target if isinstance(target, str) else getattr(target, "__name__", quoted(target))


def known_names() -> list[str]:
    return [*BUILT_IN, *sorted({plugin.name for plugin in _plugins()} - RESERVED)]


def names_meant(names: Iterable[str]) -> list[str]:
    """Each once, with `auto` spelt out; all of them if none is given."""
    spelt_out = (resolve(name).name if name == "auto" else name for name in names)
    return list(dict.fromkeys(spelt_out)) or known_names()


def ignored_plugins() -> list[str]:
    """A warning for each plugin that takes a name which is not free."""
    return [
        f"the plugin {plugin.value} is ignored: the name {quoted(plugin.name)} is built in"
        for plugin in _plugins()
        if plugin.name in RESERVED
    ]


def worker_for(name: str) -> "Worker":
    """A child process in which this backend can run; for `mpi`, a whole job."""
    from .._system.worker import PYTHON, Worker

    if not (match := re.fullmatch(r"mpi(?::([1-9]\d*))?", name)):
        return Worker()
    import shutil

    folders = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    launcher = shutil.which("mpiexec", path=folders)
    if not importlib.util.find_spec("mpi4py"):
        return Worker()  # where `resolve` says what is missing
    if not launcher:
        raise Unavailable("there is no mpiexec; load your cluster's MPI, or pip install mpich")
    return Worker([launcher, "-n", match[1] or "2", *PYTHON, f"{__package__}.mpi"])


def _find(name: str) -> object:
    head, colon, rest = name.partition(":")
    if head in BUILT_IN:
        backend = _built_in(head)
        return backend._with_option(rest) if colon else backend
    if head == "exec" and colon:
        from . import program

        return program.backend_for(rest)
    if colon:
        from . import importing

        return importing.find(name)
    for plugin in _plugins():
        if plugin.name == name:
            return plugin.load()
    if os.sep in name and not name.endswith(".py"):
        raise LifeError(f"to run a program as a backend, write exec:{name}")
    if name.endswith(".py"):
        raise LifeError(f"name the function or class in the file too, as in {name}:step")
    raise LifeError(
        f"unknown backend {quoted(name)}; choose auto, {', '.join(known_names())}, "
        "FILE.py:NAME, MODULE:NAME or exec:COMMAND"
    )


def _built_in(name: str) -> type[Backend]:
    entry = BUILT_IN[name]
    try:
        module = importlib.import_module(f".{entry.module or name}", __package__)
    except ModuleNotFoundError as error:
        missing = (error.name or name).rpartition(".")[2]
        raise Unavailable(f"the module {missing} is missing; {entry.hint}") from error
    backend: type[Backend] = getattr(module, entry.class_name)
    return backend._variant(_engine=_built_in(entry.engine)) if entry.engine else backend


def _as_backend(found: object, boundary: Boundary, lists: bool) -> type[Backend]:
    if isinstance(found, type) and issubclass(found, Backend):
        return found
    if isinstance(found, type) or not callable(found):
        raise LifeError(
            f"{quoted(found)} is not a backend; "
            "name a function step(cells), or a subclass of life_backends.Backend"
        )
    from . import function

    return function.backend_for(found, boundary, lists)


def _plugins() -> list["EntryPoint"]:
    from importlib.metadata import entry_points  # slow, and built-in names never need it

    return list(entry_points(group="life_backends"))
