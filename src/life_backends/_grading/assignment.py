"""An assignment file: what a course asked for, so that none of it need be guessed."""

import difflib
import fnmatch
import re
import shutil
import tomllib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from .._adapters.grid_text import PLACEHOLDER, GridFormat
from .._adapters.program import FILES, Program
from .._conformance.sizes import MIN_SIDE, RequiredSizes
from .._core.game import BOUNDARIES, Boundary
from .._core.grid import Size
from .._discovery.project import is_python
from .._system.errors import LifeError, join_words, short_repr
from .._system.programs import IS_WINDOWS

KINDS = {
    **dict.fromkeys(["step", "build", "run", "edges", "sizes"], str),
    **dict.fromkeys(["files", "ignore"], list),
    **dict.fromkeys(["input", "output"], dict),
    "largest": int,
}
KINDS_IN_WORDS = {str: "text in quotes", list: "a list of names", dict: "a table", int: "a number"}
VALUES = ("width", "height", "generations", "population", "threads", "rule", "boundary")
SHELL_WORDS = {"case", "cd", "exec", "export", "for", "if", "set", "ulimit", "umask", "while"}
MIN_LARGEST, LONGEST_ONLY_SIDE = 16, 2000
MAX_BYTES = 1 << 20
CONTROL = r"[\x00-\x1f\x85\u2028\u2029]"


@dataclass(frozen=True)
class Assignment:
    """With neither a step nor a program, the step is searched for as usual."""

    path: Path
    step: tuple[PurePath, str] | None
    """A file, and a name in it."""
    build: str
    program: Program | None
    files: tuple[PurePath, ...]
    ignore: tuple[str, ...]
    edges: Boundary | None
    sizes: RequiredSizes

    @property
    def commands(self) -> str:
        """All that could name a student's file."""
        run = self.program.command if self.program else ""
        return f"{self.step[0].as_posix() if self.step else ''}\n{self.build}\n{run}"

    def demanded(self, boundary: Boundary | None, sizes: Iterable[Size]) -> Boundary | None:
        """The edges to check, given what the flags ask for. Those may only add to the file."""
        if boundary and self.edges not in (None, boundary):
            raise LifeError(f"the assignment's edges are {self.edges}, and not {boundary}")
        if size := next((size for size in sizes if not self.sizes.include(size)), None):
            raise LifeError(f"the assignment's sizes are: {self.sizes}; {size} is not among them")
        return self.edges or boundary

    def own_paths(self) -> list[Path]:
        return [self.path, *(self.path.parent / file for file in self.files)]

    def is_given(self, file: PurePath) -> bool:
        """Whether a file in a submission is the teacher's, or starter code."""
        names = (file.name, *(path.as_posix() for path in (file, *file.parents)))
        is_ignored = any(fnmatch.filter(names, pattern.rstrip("/")) for pattern in self.ignore)
        return is_ignored or any(map(file.is_relative_to, self.files))


class Mistake(Exception):
    """A key, and what is wrong with it."""


def read_assignment(path: Path) -> Assignment:
    try:
        with path.open("rb") as file:
            table = tomllib.loads(file.read(MAX_BYTES).decode("utf-8-sig"))
        return _assignment(path.absolute(), table)
    except OSError as error:
        raise LifeError(f"cannot read the assignment {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise LifeError(f"the assignment {path} is not TOML in UTF-8: {error}") from None
    except Mistake as mistake:
        key, problem = mistake.args
        raise LifeError(f"in {path}, `{key}` {problem}") from None


def _assignment(path: Path, table: dict[str, Any]) -> Assignment:
    table = _checked(table, KINDS)
    if "step" in table and "run" in table:
        raise Mistake("step", "is for Python and `run` for a program, so give only one of them")
    if "run" not in table and (keys := [k for k in ("build", "input", "output") if k in table]):
        raise Mistake(keys[0], "needs `run`, the command that plays")
    edges = table.get("edges", "").lower() or None
    if edges not in (None, *BOUNDARIES):
        raise Mistake("edges", f"must be {join_words(BOUNDARIES, 'or')}, not {short_repr(edges)}")
    return Assignment(
        path,
        _step(table["step"]) if "step" in table else None,
        _command("build", table["build"], ()) if table.get("build") else "",
        _program(table) if "run" in table else None,
        tuple(_teachers_file(name, path.parent) for name in table.get("files", ())),
        tuple(table.get("ignore", ())),
        edges,
        _sizes(table.get("sizes", "any"), table.get("largest")),
    )


def _checked(table: dict[str, Any], kinds: dict[str, type], prefix: str = "") -> dict[str, Any]:
    """The same table, with its keys in lower case."""
    table = {key.lower(): value for key, value in table.items()}
    for key, value in table.items():
        if key not in kinds:
            raise Mistake(prefix + key, f"is not a key; {_instead_of(key, kinds)}")
        items = value if isinstance(value, list) else []
        if type(value) is not kinds[key] or not all(isinstance(item, str) for item in items):
            raise Mistake(
                prefix + key, f"must be {KINDS_IN_WORDS[kinds[key]]}: {short_repr(value)}"
            )
        if "\\x00" in repr(value):
            raise Mistake(prefix + key, "holds a null character")
    return table


def _instead_of(key: str, keys: Collection[str]) -> str:
    if key in KINDS:
        return "move it above the first line in square brackets"
    if key in GridFormat._fields:
        return "move it under [input] or [output]"
    near = difflib.get_close_matches(key, keys, 1)
    return f"did you mean `{near[0]}`?" if near else f"choose from {join_words(keys)}"


def _step(text: str) -> tuple[PurePath, str]:
    file, _, name = (part.strip() for part in text.rpartition(":"))
    if not (is_python(PurePath(file)) and all(map(str.isidentifier, name.split(".")))):
        raise Mistake("step", f'must be like "life.py:tick", not {short_repr(text)}')
    return _inside("step", file), name


def _teachers_file(name: str, folder: Path) -> PurePath:
    if not (folder / (file := _inside("files", name))).exists():
        raise Mistake("files", f"names {short_repr(name)}, which is not beside the assignment")
    return file


def _inside(key: str, name: str) -> PurePath:
    path = PurePath(PurePosixPath(name))
    if path.anchor or ".." in path.parts or not path.parts:
        raise Mistake(key, f"must name a file within the folder, not {short_repr(name)}")
    return path


def _sizes(text: str, largest: int | None) -> RequiredSizes:
    if largest is not None and largest < MIN_LARGEST:
        raise Mistake("largest", f"must be at least {MIN_LARGEST}; or give one size in `sizes`")
    if (word := text.strip().lower()) in ("any", "square"):
        return RequiredSizes(are_square=word == "square", largest=largest)
    match = re.fullmatch(r"([0-9]{1,9})(?: *[x×] *([0-9]{1,9}))?", word)
    only = match and Size(int(match[1]), int(match[2] or match[1]))
    if not (only and min(only) >= MIN_SIDE and max(only) <= LONGEST_ONLY_SIDE):
        raise Mistake(
            "sizes",
            f'must be "any", "square", or a size like "80x24" with sides from {MIN_SIDE} to '
            f"{LONGEST_ONLY_SIDE}, not {short_repr(text)}",
        )
    return RequiredSizes(only)


def _program(table: dict[str, Any]) -> Program:
    given = _format("input", table.get("input", {}), GridFormat())
    printed = _format("output", table.get("output", {}), given._replace(header="", pairs=""))
    if printed.mistakes_a_pair_for_the_header:
        raise Mistake("output.header", "looks like a pair; take it off in `run`, with | tail -n +2")
    return Program(_command("run", table["run"], (*VALUES, *FILES)), given, printed)


def _command(key: str, text: str, values: Collection[str]) -> str:
    """A missing compiler must not look like a fault of every student's."""
    if not text.strip():
        raise Mistake(key, "is empty")
    first = next((word for word in text.split() if "=" not in word), "")
    is_a_program = re.fullmatch(r"\w[\w.+-]*", first) and first not in SHELL_WORDS
    # Windows also looks in the working folder, for what was built there.
    if is_a_program and not (shutil.which(first) or (IS_WINDOWS and key == "run")):
        own = f", or write ./{first} for a program in the submission"
        raise Mistake(key, f"begins with {first}, which is not on the PATH; install it{own}")
    return _template(key, text.strip(), values)


def _template(key: str, text: str, values: Collection[str]) -> str:
    spaced = [name for name in re.findall(r"\{( +\w+ *|\w+ +)\}", text) if name.strip() in values]
    if unknown := [name for name in (*spaced, *PLACEHOLDER.findall(text)) if name not in values]:
        known = join_words(f"{{{name}}}" for name in values) if values else "no such value"
        raise Mistake(key, f"holds {{{unknown[0]}}}, but may hold {known}")
    return text


def _format(name: str, table: dict[str, Any], default: GridFormat) -> GridFormat:
    found = default._replace(**_checked(table, dict.fromkeys(GridFormat._fields, str), f"{name}."))
    _template(f"{name}.header", found.header, VALUES)
    if found.pairs and sorted(PLACEHOLDER.findall(found.pairs)) != ["column", "row"]:
        raise Mistake(f"{name}.pairs", "must hold {row} and {column}, once each")
    for key in ("dead", "live"):
        if not (mark := getattr(found, key)) or re.search(CONTROL, mark):
            raise Mistake(f"{name}.{key}", f"must be a mark for one cell, not {short_repr(mark)}")
    if found.dead == found.live:
        raise Mistake(f"{name}.live", "must differ from `dead`")
    is_a_mark = found.separator.strip() in (found.dead, found.live)
    if is_a_mark or re.search(CONTROL, found.separator.expandtabs()):
        raise Mistake(f"{name}.separator", "must be on one line, and differ from the marks")
    return found
