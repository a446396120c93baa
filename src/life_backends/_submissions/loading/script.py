"""Loads someone's files for their definitions, whatever else they would do on import."""

import __future__

import ast
import builtins
import sys
from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

from ..._system.errors import LifeError, one_line
from ..submission import Submission
from .sources import SUFFIXES, Statement, names_set_by, read_source
from .stand_ins import DISPLAY_MODULES, StandIn, module_standing_in, setting_up, take_over_process
from .watchdog import Stopped, call_within

STATEMENT_SECONDS, IMPORT_SECONDS = 1.5, 20
PREFIX = "_submission_"  # so that a file called life.py or numpy.py displaces nothing


@cache
def script_of(submission: Submission) -> "Script":
    """Only for a worker, whose keyboard, screen and clock are replaced from now on."""
    take_over_process()
    return Script(submission)


class Script:
    """The modules of one submission, and what went wrong while they were loaded."""

    def __init__(self, submission: Submission) -> None:
        self._root = submission.folder
        self.modules: dict[Path, ModuleType] = {}
        self.names_read: set[str] = set()
        self.problems: list[str] = []
        self.unreadable: list[str] = []
        self.missing_modules: set[str] = set()
        self._stands_in_for_missing = False
        self._statement_seconds = STATEMENT_SECONDS
        self.files = submission.files()
        for file in self.files:
            self.module_at(file)

    def owns(self, value: object) -> bool:
        """Whether a function or a class was defined in one of these files."""
        return str(getattr(value, "__module__", "")).startswith(PREFIX)

    def module_at(self, path: Path) -> ModuleType:
        """The path is that of a file, or of a package's folder."""
        if path not in self.modules:
            module = self.modules[path] = ModuleType(f"{PREFIX}{len(self.modules)}")
            sys.modules[module.__name__] = module
            file = path / "__init__.py" if path.is_dir() else path
            vars(module).update(
                __file__=str(file), __builtins__=vars(builtins) | {"__import__": self._import}
            )
            if path.is_dir():
                vars(module)["__getattr__"] = partial(self._member_of_package, path)
            if file.exists():
                self._run(file, vars(module))
        return self.modules[path]

    def _run(self, file: Path, namespace: dict[str, Any]) -> None:
        try:
            source = read_source(file)
        except LifeError as error:
            self.unreadable.append(str(error))
            return
        self.names_read |= source.names_read
        namespace["__undefined__"] = source.undefined_names
        self.unreadable += source.problems
        for statement in source.statements:
            if not self._try(statement, namespace):
                unset = names_set_by(statement.node) - set(namespace)
                namespace.update({name: StandIn() for name in unset})

    def _try(self, statement: Statement, namespace: dict[str, Any]) -> bool:
        node = statement.node
        is_import = isinstance(node, ast.Import | ast.ImportFrom)
        # An import inside `try` may be meant to fail, so only a bare one is given a stand-in.
        before, self._stands_in_for_missing = self._stands_in_for_missing, is_import
        has_import = any(isinstance(n, ast.Import | ast.ImportFrom) for n in ast.walk(node))
        try:
            # Annotations are not evaluated, so `List` needs no import.
            flags = __future__.annotations.compiler_flag
            code = compile(ast.Module([node], []), statement.place, "exec", flags)
            with setting_up():
                seconds = IMPORT_SECONDS if has_import else self._statement_seconds
                call_within(seconds, partial(exec, code, namespace))
        except Stopped:
            self._statement_seconds = max(self._statement_seconds / 2, 0.1)  # more may follow
            return False
        except BaseException as error:
            self.problems.append(one_line(error))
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
    for suffix in SUFFIXES:
        if (file := stem.with_name(stem.name + suffix)).is_file():
            return file
    return stem if stem.is_dir() and any(stem.glob("*.py")) else None
