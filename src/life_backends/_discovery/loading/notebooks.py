"""The Python in a notebook's cells, with the meaning that IPython gives to its magics."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..._system.errors import LifeError

CELL_MAGIC = re.compile(r"\s*%%(?P<name>\S+)(?P<options>.*)\n?")
# Under any other, the cell is not Python, or what it defines is gone afterwards, as with timeit.
RUN_THE_CELL = {"capture", "prun", "time"}
WRITE_A_FILE = {"file", "writefile"}
LINE_MAGICS = {
    r"%time[ \t]+": "",
    r"(\w+[ \t]*=[ \t]*)%time[ \t]+": r"\2",
    r"%run[ \t]+(?:-\w[ \t]+)*(?:\./)?(\w+)(\.py|\.ipynb)?\b.*": r"from \2 import *",
    r"%pylab.*": "import numpy as np; from pylab import *",
    r"(%[a-zA-Z]|![^=]|\?|pip install|\w+[ \t]*=[ \t]*[%!]|[\w.]+\?+$).*": "pass",
}


def cells_of(notebook: Path) -> Iterator[tuple[Path, str]]:
    """Each cell, and a file that has its text. Files that the cells write are written too."""
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
        texts = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise LifeError(f"{notebook.name} is not a whole notebook; save it again") from None
    for number, text in enumerate(texts, 1):
        file = notebook.with_name(f"{notebook.name}, cell {number}")
        code = _python_in(text, notebook.parent)
        _write(file, code)
        yield file, code


def _python_in(cell: str, folder: Path) -> str:
    if magic := CELL_MAGIC.match(cell):
        body, options = cell[magic.end() :], magic["options"].split()
        if magic["name"] in RUN_THE_CELL:
            return "\n" + _python_in(body, folder)
        if magic["name"] in WRITE_A_FILE and options:
            _write(folder / options[-1], body, "a" if {"-a", "--append"} & set(options) else "w")
        # We cannot compile Cython, so it is left to be reported as a cell that cannot be read.
        return cell if magic["name"] == "cython" else ""
    with suppress(SyntaxError, ValueError, RecursionError):
        ast.parse(cell)
        return cell  # a line may begin with % because it continues a sum
    for pattern, python in LINE_MAGICS.items():
        cell = re.sub(rf"(?m)^([ \t]*){pattern}", rf"\1{python}", cell)
    return cell


def _write(file: Path, text: str, mode: str = "w") -> None:
    with suppress(OSError, ValueError), file.open(mode, encoding="utf-8") as stream:
        stream.write(text)
