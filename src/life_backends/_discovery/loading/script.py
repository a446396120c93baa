"""Loads someone's files for their definitions, whatever else they would do on import."""

import __future__

import ast
import builtins
import multiprocessing
import os
import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from ..._core.grid import Size
from ..._system.errors import describe_error
from ..._system.scratch import own_scratch
from ..project import PYTHON_SUFFIXES, Project
from .confinement import keep_within
from .sources import Statement, Unreadable, read_source
from .stand_ins import (
    DISPLAY_MODULES,
    Keyboard,
    StandIn,
    module_standing_in,
    setting_up,
    take_over_process,
)
from .syntax import names_in
from .watchdog import Stopped, call_within

STATEMENT_SECONDS, IMPORT_SECONDS = 1.5, 20
PREFIX = "_submission_"  # so that a file called life.py or numpy.py displaces nothing


@cache
def script_of(project: Project) -> "Script":
    """Only for a worker, which is in a copy of the submission's folder."""
    script = Script(Path.cwd(), is_main=True, size=project.size_to_answer)
    for file in project.files:
        script.module_at(file)
    return script


@cache
def script_in_pool(folder: str) -> "Script":
    """What a process of theirs gets, if it does not begin as a fork of ours."""
    return Script(Path(folder), is_main=False)


class Script:
    """The modules of one submission, and what went wrong while they were loaded.

    From now on, this process has stand-ins for its keyboard, its screen and its clock.
    """

    def __init__(self, folder: Path, is_main: bool, size: Size | None = None) -> None:
        self.keyboard = Keyboard(size)
        self._root, self._is_main = folder, is_main
        self.modules: dict[Path, ModuleType] = {}
        """By their paths from the folder."""
        self._functions: dict[tuple[str, str, int], ast.FunctionDef] = {}
        self.names_read: set[str] = set()
        self.names_set: set[str] = set()
        self.problems: list[str] = []
        self.unreadable: list[Unreadable] = []
        self.missing_modules: set[str] = set()
        self._stands_in_for_missing = False
        self._statement_seconds = STATEMENT_SECONDS
        scratch = own_scratch()
        assert scratch
        self._importable = scratch / "modules"
        self._importable.mkdir(exist_ok=True)
        os.environ["PYTHONPATH"] = os.pathsep.join([*sys.path, str(self._importable)])
        sys.path += [str(self._importable), str(folder)]
        take_over_process(scratch, self.keyboard)
        keep_within(scratch)

    def owns(self, value: object) -> bool:
        """Whether a function or a class was defined in one of these files."""
        return str(getattr(value, "__module__", "")).startswith(PREFIX)

    def tree_of(self, code: CodeType) -> ast.FunctionDef | None:
        return self._functions.get((code.co_filename, code.co_name, code.co_firstlineno))

    def module_at(self, path: Path) -> ModuleType:
        """The path is that of a file, or of a package's folder."""
        path = Path(os.path.relpath(self._root / path, self._root))
        if path not in self.modules:
            name = PREFIX + re.sub(r"[\W_]", lambda mark: f"_{ord(mark[0])}_", str(path))
            module = self.modules[path] = sys.modules[name] = ModuleType(name)
            if self._is_main:
                self._offer_to_pools(name, path)
            place = Path(os.path.normpath(self._root / path))
            file = place / "__init__.py" if place.is_dir() else place
            vars(module).update(
                __file__=str(file), __builtins__=vars(builtins) | {"__import__": self._import}
            )
            if place.is_dir():
                vars(module)["__getattr__"] = partial(self._member_of_package, place)
            if file.exists():
                self._run(file, vars(module))
        return self.modules[path]

    def _offer_to_pools(self, name: str, path: Path) -> None:
        """A new process gets their functions by importing the module that those name."""
        text = f"from {__name__} import script_in_pool\n"
        text += f"script_in_pool({str(self._root)!a}).module_at({str(path)!a})\n"
        with suppress(OSError):  # the name is too long for a file
            (self._importable / f"{name}.py").write_text(text)
        multiprocessing.set_forkserver_preload([m.__name__ for m in self.modules.values()])

    def _run(self, file: Path, namespace: dict[str, Any]) -> None:
        source = read_source(file, self._is_main)
        self.names_read |= source.names_read
        self.names_set |= source.names_set
        namespace["__undefined__"] = source.undefined_names
        self.unreadable += source.unreadable
        for statement in source.statements:
            for node in ast.walk(statement.node):
                if isinstance(node, ast.FunctionDef):
                    line = min([node.lineno, *(part.lineno for part in node.decorator_list)])
                    self._functions[str(statement.file), node.name, line] = node
            if not self._try(statement, namespace):
                aliases = [n for n in ast.walk(statement.node) if isinstance(n, ast.alias)]
                unset = names_in([statement.node], ast.Store) | {
                    a.asname or a.name for a in aliases
                }
                namespace.update({name: StandIn() for name in unset - set(namespace)})

    def _try(self, statement: Statement, namespace: dict[str, Any]) -> bool:
        node = statement.node
        is_import = isinstance(node, ast.Import | ast.ImportFrom)
        # An import inside `try` may be meant to fail, so only a bare one is given a stand-in.
        before, self._stands_in_for_missing = self._stands_in_for_missing, is_import
        has_import = any(isinstance(n, ast.Import | ast.ImportFrom) for n in ast.walk(node))
        try:
            # Annotations are not evaluated, so `List` needs no import.
            flags = __future__.annotations.compiler_flag
            code = compile(ast.Module([node], []), statement.file, "exec", flags)
            with setting_up():
                seconds = IMPORT_SECONDS if has_import else self._statement_seconds
                call_within(seconds, partial(exec, code, namespace))
        except Stopped:
            self._statement_seconds = max(self._statement_seconds / 2, 0.1)  # more may follow
            return False
        except SystemExit:
            return False
        except BaseException as error:
            self.problems.append(describe_error(error))
            return False
        finally:
            self._stands_in_for_missing = before
        return True

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> object:
        """`__import__` for their files alone, so that libraries get the real modules."""
        folder = Path((globals or {}).get("__file__", self._root / "_")).parent
        parts = name.split(".") if name else []
        if own := self._own_modules(parts, folder, level):
            return own[-1] if fromlist else own[0]
        if level:
            raise ImportError(f"there is no module {'.' * level}{name} beside it")
        if parts[0] not in DISPLAY_MODULES:
            try:
                return builtins.__import__(name, None, None, fromlist or ())
            except ImportError:
                if not self._stands_in_for_missing:
                    raise
                self.missing_modules.add(parts[0])
        return module_standing_in(
            name, (globals or {}).get("__undefined__", set()) - set(globals or {})
        )

    def _own_modules(self, parts: list[str], folder: Path, level: int) -> list[ModuleType]:
        """The package and the modules in it that a dotted name runs through, if they are theirs."""
        if level:
            bases = [[folder, *folder.parents][level - 1]]
        elif parts[0] in sys.stdlib_module_names or parts[0] in ("numpy", "life_backends"):
            return []
        else:
            inside = [base for base in (folder, *folder.parents) if base.is_relative_to(self._root)]
            bases = [*inside, self._root / "src"]
        if not parts:
            return [self.module_at(bases[0])]
        for base in bases:
            paths = [_source_of(base.joinpath(*parts[: n + 1])) for n in range(len(parts))]
            if all(paths):
                return [self.module_at(path) for path in paths if path]
        return []

    def _member_of_package(self, folder: Path, name: str) -> ModuleType:
        if path := _source_of(folder / name):
            return self.module_at(path)
        raise AttributeError(name)


def _source_of(stem: Path) -> Path | None:
    for suffix in PYTHON_SUFFIXES:
        if (file := stem.with_name(stem.name + suffix)).is_file():
            return file
    return stem if stem.is_dir() and any(stem.glob("*.py")) else None
