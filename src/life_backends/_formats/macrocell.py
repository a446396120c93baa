"""Golly's macrocell format: a quadtree, in which a few lines can describe a vast area."""

import re
from itertools import islice
from typing import BinaryIO

import numpy as np

from .._core.quadtree import LEAF_LEVEL
from .._core.quadtree_builder import quadtree_of_grid
from .._core.snapshot import Snapshot
from .._system.errors import LifeError, TooLarge
from . import comments
from .macrocell_nodes import nodes_in, quadtree_of
from .pattern import Pattern, own_comments, write_rule_field
from .source import Line, Source, at_line, too_many_lines

MAX_LINES = 1 << 22
CHUNK_CHARACTERS = 1 << 17  # so that its arrays stay in the cache


def recognises(source: Source) -> bool:
    return any(map(_is_first, islice(source.opening.values(), 10)))


def _is_first(line: str) -> bool:
    return line.strip().upper().startswith("[M2]")


def read(source: Source, pattern: Pattern) -> None:
    for first in source.lines():
        if _is_first(first.text):
            break
        is_marked = first.text.lstrip().startswith("#")
        (comments.read_comment if is_marked else comments.read_prose)(first, pattern)
    parts = []
    for chunk in source.chunks(first.number + 1, CHUNK_CHARACTERS):
        parts.append(nodes_in(_without_comments(chunk, pattern)))
        if parts[-1].line_numbers.max(initial=chunk.number) > MAX_LINES:
            raise too_many_lines(MAX_LINES)
    pattern.cells, pattern.position = quadtree_of(parts, pattern.has_history), (0, 0)


def _without_comments(chunk: Line, pattern: Pattern) -> Line:
    """They are read, and their lines left blank. Only those up to the last # are gone through."""
    if "#" not in chunk.text:
        return chunk
    count = chunk.text.count("\n", 0, chunk.text.rindex("#")) + 1
    lines = chunk.text.split("\n", count)
    for index, text in enumerate(map(str.strip, lines[:count])):
        if text.startswith("#"):
            with at_line(chunk.number + index):
                _read_comment(Line(chunk.number + index, text), pattern)
            lines[index] = ""
    return Line(chunk.number, "\n".join(lines))


def _read_comment(line: Line, pattern: Pattern) -> None:
    if line.text.upper().startswith("#FRAME"):
        raise LifeError("a macrocell timeline is unsupported; save one frame of it")
    if re.match(r"(?i)#g[-\s0-9]", line.text):
        pattern.set_generation(line.text[2:].strip())
    else:
        comments.read_comment(line, pattern)


def write(snapshot: Snapshot, file: BinaryIO) -> None:
    grid = snapshot.grid
    if snapshot.game.boundary == "plane":
        tree = snapshot.quadtree()
    else:
        tree = quadtree_of_grid(grid, -(grid.width // 2), -(grid.height // 2))
    top = ["[M2] (life-backends)", f"#R {write_rule_field(snapshot)}", f"#G {snapshot.generation}"]
    top += own_comments(snapshot) + comments.kept_comments(snapshot, "#C ")
    counts = [len(nodes) - 1 for nodes in (tree.leaves, *tree.branches)]
    if len(top) + sum(counts) > MAX_LINES:
        raise TooLarge(f"a macrocell file is limited to {MAX_LINES:,} lines; save it as .rle")
    file.writelines(f"{line}\n".encode() for line in top)
    rows = [
        f"{byte:08b}"[::-1].rstrip("0").replace("0", ".").replace("1", "*") for byte in range(256)
    ]
    for leaf in tree.leaves[1:].astype("<u8"):
        file.write(
            "".join(f"{rows[byte]}$" for byte in leaf.tobytes().rstrip(b"\0")).encode() + b"\n"
        )
    before = 0  # the number of lines of nodes above those of the level below
    for level, nodes in enumerate(tree.branches, LEAF_LEVEL + 1):
        numbers = np.where(nodes[1:], nodes[1:] + before, 0).tolist()
        file.writelines(b"%d %d %d %d %d\n" % (level, *children) for children in numbers)
        before += counts[level - LEAF_LEVEL - 1]
