"""Golly's macrocell format: a quadtree, in which a few lines can describe a vast area."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._spec.grid import Box, Cells, box_of, pack, require_within_limits
from .._system.errors import LifeError, quoted
from .pattern import DEADLY_STATE, Pattern, deadly_state
from .source import Line, Source, at_line

MOST_LINES = 1 << 22
HIGHEST_LEVEL = 256
DRAWN_LEVEL = 8  # nodes up to 256 cells across are drawn whole
MOST_REMEMBERED = 4096
LEAF = re.compile(r"(?:[.*]{0,8}\$){0,7}[.*]{0,8}\$?")
BRANCH = re.compile(r"[0-9]{1,9}(?:\s+[0-9]{1,9}){4}")


class _Node(NamedTuple):
    """A square of 2^level cells a side: four earlier nodes, or a leaf's own cells."""

    level: int
    box: Box | None
    children: tuple[int, ...] = ()
    cells: Cells | None = None

    def quarters(self, x: int, y: int) -> Iterator[tuple[int, int, int]]:
        """Each child that is not node 0, with its corner."""
        half = 1 << (self.level - 1)
        for index, child in enumerate(self.children):
            if child:
                yield child, x + index % 2 * half, y + index // 2 * half


class _Tree:
    """The nodes in the order of the file. The first is empty, and the last is the root."""

    def __init__(self) -> None:
        self.nodes = [_Node(0, None)]
        self._drawn: dict[int, Cells] = {}

    @property
    def box(self) -> Box | None:
        return self.nodes[-1].box

    def add_leaf(self, cells: Cells) -> None:
        self.nodes.append(_Node(len(cells).bit_length() - 1, box_of(pack(cells)), cells=cells))

    def add_branch(self, level: int, children: list[int]) -> None:
        if not 1 < level <= HIGHEST_LEVEL:
            raise LifeError(f"a node's level must be from 1 to {HIGHEST_LEVEL}, not {level}")
        node, box = _Node(level, None, tuple(children)), None
        for child, x, y in node.quarters(0, 0):
            if child >= len(self.nodes) or self.nodes[child].level != level - 1:
                raise LifeError(f"there is no earlier node {child} of level {level - 1}")
            if part := self.nodes[child].box:
                box = part.moved(x, y).joined(box)
        if box:
            require_within_limits(*box.size)
        self.nodes.append(node._replace(box=box))

    def pieces(self, top: int, bottom: int) -> Iterator[tuple[int, int, Cells]]:
        pending = [(len(self.nodes) - 1, 0, 0)]
        while pending:
            number, x, y = pending.pop()
            node = self.nodes[number]
            if not node.box or y + node.box.bottom <= top or y + node.box.top >= bottom:
                continue
            if node.level > DRAWN_LEVEL:
                pending.extend(node.quarters(x, y))
            else:
                yield x, max(y, top), self._draw(number)[max(top - y, 0) : bottom - y]

    def _draw(self, number: int) -> Cells:
        node = self.nodes[number]
        cells = self._drawn.get(number, node.cells)
        if cells is None:
            side = 1 << node.level
            cells = np.zeros((side, side), np.uint8)
            for child, x, y in node.quarters(0, 0):
                cells[y : y + side // 2, x : x + side // 2] = self._draw(child)
            if len(self._drawn) == MOST_REMEMBERED:
                self._drawn.clear()
            self._drawn[number] = cells
        return cells


def recognises(source: Source) -> bool:
    return any(_is_first(line) for line in source.opening[:10])


def _is_first(line: Line) -> bool:
    return line.text.strip().upper().startswith("[M2]")


def read(source: Source, pattern: Pattern) -> None:
    pattern.cells = tree = _Tree()
    lines = source.lines(MOST_LINES)
    next(filter(_is_first, lines), None)  # what lies above it is a title
    for number, text in lines:
        with at_line(number):
            _read_line(text.strip(), tree, pattern)
    # Golly centres the root on the origin, and counts its rows upward from there.
    half = (1 << tree.nodes[-1].level) // 2
    pattern.position = (-half, 1 - half)


def _read_line(line: str, tree: _Tree, pattern: Pattern) -> None:
    if re.match(r"(?i)#g[\s0-9]", line):
        pattern.set_generation(line[2:].strip())
    elif line.upper().startswith("#FRAME"):
        raise LifeError("a macrocell timeline is unsupported; save one frame of it")
    elif line.startswith("#"):
        pattern.read_rule_comment(line)
    elif line:
        _read_node(line, tree, pattern.has_history)


def _read_node(line: str, tree: _Tree, has_history: bool) -> None:
    if LEAF.fullmatch(line):
        text = "".join(row.ljust(8, ".") for row in line.split("$")[:8]).ljust(64, ".")
        tree.add_leaf(
            (np.frombuffer(text.encode(), np.uint8) == ord("*")).view(np.uint8).reshape(8, 8)
        )
        return
    if not BRANCH.fullmatch(line):
        raise LifeError(f"{quoted(line)} is not a node: an 8x8 leaf, or a level and four numbers")
    level, *parts = map(int, line.split())
    if level != 1:
        tree.add_branch(level, parts)
    elif has_history and DEADLY_STATE in parts:
        raise deadly_state()
    elif not has_history and max(parts) > 1:
        raise LifeError("the pattern has more than two states, which is unsupported")
    else:
        tree.add_leaf((np.array(parts) % 2).astype(np.uint8).reshape(2, 2))
