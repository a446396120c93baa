"""Finds what `path/file.py:name` and `package.module:name` refer to."""

import importlib.util
import pkgutil
import re
import sys
from pathlib import Path
from types import ModuleType

from .._system.errors import LifeError, short_repr


def find(reference: str) -> object:
    place, _, name = reference.rpartition(":")
    module = _load_file(Path(place).expanduser()) if place.endswith(".py") else _load_module(place)
    try:
        return pkgutil.resolve_name(f"{module.__name__}:{name}")
    except (AttributeError, ValueError):
        defined = [
            key
            for key, value in vars(module).items()
            if callable(value) and getattr(value, "__module__", None) == module.__name__
        ]
        raise LifeError(
            f"{place} has no {short_repr(name)}; it defines {', '.join(defined[:10]) or 'no function'}"
        ) from None


def _load_file(path: Path) -> ModuleType:
    # A name of its own, so that a file called life.py or numpy.py displaces nothing.
    spec = importlib.util.spec_from_file_location(
        "_life_backend_" + re.sub(r"\W", "_", path.stem), path
    )
    if not (path.is_file() and spec and spec.loader):
        raise LifeError(f"there is no file {path}; check the path")
    _allow_imports_from(path.resolve().parent)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _load_module(name: str) -> ModuleType:
    _allow_imports_from(Path.cwd())
    top = name.partition(".")[0]
    if not (top.isidentifier() and importlib.util.find_spec(top)):
        raise LifeError(f"there is no module {short_repr(name)}; for a file, write FILE.py:NAME")
    return importlib.import_module(name)


def _allow_imports_from(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
