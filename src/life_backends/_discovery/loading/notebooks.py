"""Extracts the Python code from a Jupyter notebook, and gives IPython's magics their effect."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..._system.errors import LifeError

# Under any other cell magic the cell is not Python or, as with timeit, its definitions are lost.
MAGICS_THAT_RUN_THE_CELL = {"capture", "prun", "time"}
MAGICS_THAT_WRITE_A_FILE = {"file", "writefile"}

# IPython translates each magic and shell command to a call of this shape, on one line.
MAGIC_CALL = re.compile(
    r"^(?P<indent>[ \t]*)(?P<assignment>.*= *)?get_ipython\(\)\.(?P<method>\w+)"
    r"\((?P<arguments>['\"].*['\"])\)$",
    re.MULTILINE,
)
RUN_ARGUMENTS = re.compile(r"(?:-\w\s+)*(?:\./)?(?P<module>\w+)")
BARE_PIP = re.compile(r"^(?=pip install)", re.MULTILINE)  # IPython accepts %pip without the %


def code_cells(notebook: Path) -> Iterator[tuple[Path, str]]:
    """Yield a file path and the Python source for each code cell of a Jupyter notebook.

    Each cell's source is written to that path, beside the notebook, so that tracebacks can quote
    it. Files that cells create with `%%writefile` are written too.

    Raises:
        LifeError: The file is not a valid notebook.
    """
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
        texts = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise LifeError(f"{notebook.name} is not a whole notebook; save it again") from None
    for number, text in enumerate(texts, 1):
        file = notebook.with_name(f"{notebook.name}, cell {number}")
        code = _to_python(text, notebook.parent)
        _write(file, code)
        yield file, code


def _to_python(cell: str, folder: Path) -> str:
    """Translate a notebook cell, which may use IPython's magics, to plain Python.

    A cell that cannot be translated is returned unchanged. `%%writefile` writes into `folder`.
    """
    with suppress(SyntaxError, ValueError, RecursionError):
        ast.parse(cell)
        return cell
    from IPython.core.inputtransformer2 import TransformerManager  # slow to import

    try:
        code = TransformerManager().transform_cell(BARE_PIP.sub("%", cell))  # type: ignore[no-untyped-call]
        return MAGIC_CALL.sub(lambda call: _replace_magic(call, folder), code)
    except (SyntaxError, ValueError, RuntimeError):
        return cell


def _replace_magic(call: re.Match[str], folder: Path) -> str:
    """Return plain Python to replace one IPython magic, matched as a `get_ipython()` call.

    Magics that can define names, such as `%run` and `%time`, keep that effect, and the others are
    dropped. `%%writefile` writes its file into `folder` at once.
    """
    indent, assignment = call["indent"], call["assignment"] or ""
    match call["method"], ast.literal_eval(f"[{call['arguments']}]"):
        case "run_cell_magic", [name, options, body]:
            return _replace_cell_magic(name, options.split(), body, folder)
        case "run_line_magic", ["time", statement]:
            return f"{indent}{assignment}{statement}"
        case "run_line_magic", ["run", arguments] if script := RUN_ARGUMENTS.match(arguments):
            return f"{indent}from {script['module']} import *"
        case "run_line_magic", ["pylab", _]:
            return f"{indent}import numpy as np; from pylab import *"
    return f"{indent}pass"


def _replace_cell_magic(name: str, options: list[str], body: str, folder: Path) -> str:
    if name in MAGICS_THAT_RUN_THE_CELL:
        return "\n" + _to_python(body, folder)  # the blank line keeps the line numbers
    if name in MAGICS_THAT_WRITE_A_FILE and options:
        _write(folder / options[-1], body, "a" if {"-a", "--append"} & set(options) else "w")
    # Cython cannot be compiled here, so the cell stays invalid and is reported as unreadable.
    return f"%%cython\n{body}" if name == "cython" else ""


def _write(file: Path, text: str, mode: str = "w") -> None:
    with suppress(OSError, ValueError), file.open(mode, encoding="utf-8") as stream:
        stream.write(text)
