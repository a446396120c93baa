"""Golly's macrocell format: a quadtree, in which a few lines can describe a vast area."""

import re
from collections import defaultdict
from functools import cache
from itertools import islice, takewhile
from typing import BinaryIO

import numpy as np

from .._spec.quadtree import LEAF_LEVEL, ORIGIN_ROW, Quadtree, leaf_rows
from .._spec.quadtree_builder import QuadtreeBuilder, quadtree_of_grid, standard_form
from .._spec.snapshot import Snapshot
from .._system.errors import LifeError, TooLarge, quoted
from . import comments
from .pattern import DEADLY_STATE, Pattern, deadly_state, own_comments, write_rule_field
from .source import Line, LineError, Source

MOST_LINES = 1 << 22
HIGHEST_LEVEL = 256
LEAF = re.compile(r"(?:[.*]{0,8}\$){0,7}[.*]{0,8}\$?")
BRANCH = re.compile(r"[0-9]{1,9}(?:\s+[0-9]{1,9}){4}")


class _Nodes:
    """A file's nodes, which it numbers from 1 in one list, sorted into their levels."""

    def __init__(self) -> None:
        self._levels = [0]
        self._values = [0]  # the cells, as a word, up to the level of a leaf; above it, an index
        self._leaves = [0]
        self._branches: defaultdict[int, list[list[int]]] = defaultdict(lambda: [[0] * 4])

    def add_cells(self, level: int, word: int) -> None:
        self._levels.append(level)
        if level == LEAF_LEVEL:
            self._values.append(len(self._leaves))
            self._leaves.append(word)
        else:
            self._values.append(word)

    def add_branch(self, level: int, children: list[int]) -> None:
        if not 1 < level <= HIGHEST_LEVEL:
            raise LifeError(f"a node's level must be from 1 to {HIGHEST_LEVEL}, not {level}")
        for child in filter(None, children):
            if child >= len(self._levels) or self._levels[child] != level - 1:
                raise LifeError(f"there is no earlier node {child} of level {level - 1}")
        quarters = [self._values[child] for child in children]
        if level <= LEAF_LEVEL:
            self.add_cells(level, _joined(quarters, 1 << (level - 1)))
        else:
            self._levels.append(level)
            self._values.append(len(self._branches[level]))
            self._branches[level].append(quarters)

    def quadtree(self) -> Quadtree:
        """The last node is the root, and Golly centres it on the origin."""
        level, root = self._levels[-1], self._values[-1]
        leaves = np.array(self._leaves, np.uint64)
        if level > LEAF_LEVEL:
            levels = range(LEAF_LEVEL + 1, level + 1)
            return standard_form(leaves, [np.array(self._branches[n]) for n in levels], root)
        word = self._leaves[root] if level == LEAF_LEVEL else root
        builder = QuadtreeBuilder(-(2**level // 2), ORIGIN_ROW - 2**level // 2)
        builder.add_packed(0, 0, leaf_rows(np.array([word], np.uint64)).T)
        return builder.finish()


def _joined(quarters: list[int], side: int) -> int:
    """Four squares of this side as one, each at the top left of a leaf's word."""
    nw, ne, sw, se = quarters
    return nw | ne << side | (sw | se << side) << 8 * side


def recognises(source: Source) -> bool:
    return any(map(_is_first, islice(source.opening.values(), 10)))


def _is_first(line: str) -> bool:
    return line.strip().upper().startswith("[M2]")


def read(source: Source, pattern: Pattern) -> None:
    nodes, lines = _Nodes(), source.lines(MOST_LINES)
    for title in takewhile(lambda line: not _is_first(line.text), lines):
        is_marked = title.text.lstrip().startswith("#")
        (comments.read_comment if is_marked else comments.read_prose)(title, pattern)
    for number, text in lines:
        try:
            if (text := text.strip()).startswith("#"):
                _read_comment(Line(number, text), pattern)
            elif text:
                _read_node(text, nodes, pattern.has_history)
        except LifeError as error:  # `at_line` would take as long as the reading
            raise LineError(number, str(error)) from None
    pattern.cells, pattern.position = nodes.quadtree(), (0, 0)


def _read_comment(line: Line, pattern: Pattern) -> None:
    if line.text.upper().startswith("#FRAME"):
        raise LifeError("a macrocell timeline is unsupported; save one frame of it")
    if re.match(r"(?i)#g[\s0-9]", line.text):
        pattern.set_generation(line.text[2:].strip())
    comments.read_comment(line, pattern)


def _read_node(line: str, nodes: _Nodes, has_history: bool) -> None:
    if LEAF.fullmatch(line):
        nodes.add_cells(LEAF_LEVEL, int.from_bytes(map(_read_row, line.split("$")), "little"))
        return
    if not BRANCH.fullmatch(line):
        raise LifeError(f"{quoted(line)} is not a node: an 8x8 leaf, or a level and four numbers")
    level, *parts = map(int, line.split())
    if level != 1:
        nodes.add_branch(level, parts)
    elif has_history and DEADLY_STATE in parts:
        raise deadly_state()
    elif not has_history and max(parts) > 1:
        raise LifeError("the pattern has more than two states, which is unsupported")
    else:
        nodes.add_cells(1, _joined([state % 2 for state in parts], 1))


@cache
def _read_row(text: str) -> int:
    return sum(1 << x for x, mark in enumerate(text) if mark == "*")


def write(snapshot: Snapshot, file: BinaryIO) -> None:
    grid = snapshot.grid
    if snapshot.game.boundary == "plane":
        tree = snapshot.quadtree()
    else:
        tree = quadtree_of_grid(grid, -(grid.width // 2), -(grid.height // 2))
    top = ["[M2] (life-backends)", f"#R {write_rule_field(snapshot)}", f"#G {snapshot.generation}"]
    top += own_comments(snapshot)
    counts = [len(nodes) - 1 for nodes in (tree.leaves, *tree.branches)]
    if len(top) + sum(counts) > MOST_LINES:
        raise TooLarge(f"a macrocell file is limited to {MOST_LINES:,} lines; save it as .rle")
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
