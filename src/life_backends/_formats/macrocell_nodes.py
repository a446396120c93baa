"""The lines of a macrocell file that are nodes. They are read many at a time, as arrays."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from .._core.quadtree import LEAF_LEVEL, LEAF_SIDE, ORIGIN_ROW, Integers, Quadtree, Words, leaf_rows
from .._core.quadtree_builder import QuadtreeBuilder, standard_form
from .._system.errors import short_repr
from .pattern import DEADLY_STATE, HAS_DEADLY_STATE, HAS_MORE_STATES
from .source import Line, LineError

HIGHEST_LEVEL = 256
MAX_DIGITS = 8  # which fill a word
ALLOWED = b"0123456789.*$ \t\n\v\f\r"

Flags = npt.NDArray[np.bool_]


class Nodes(NamedTuple):
    """In the order of the file, which numbers them from 1."""

    line_numbers: Integers
    levels: Integers
    quarters: Integers
    """The numbers of earlier nodes or, at level 1, the states of cells. Zeros for a leaf."""
    words: Words
    """The cells of a leaf."""

    def require(self, is_right: Flags, problem: Callable[[int], str]) -> None:
        """`problem` is given the index of the first that is not right."""
        if not is_right.all():
            first = int(is_right.argmin())
            raise LineError(int(self.line_numbers[first]), problem(first))


EMPTY = Nodes(np.array([0]), np.array([0]), np.zeros((1, 4), np.int64), np.zeros(1, np.uint64))


def nodes_in(chunk: Line) -> Nodes:
    """Each line is blank, or one run of marks, or five runs of digits."""
    text = b" " * MAX_DIGITS + chunk.text.encode("ascii", "replace") + b"\n"
    data = np.frombuffer(text, np.uint8)
    line_ends = np.flatnonzero(data == ord("\n"))
    digits = _runs(data - np.uint8(ord("0")) < 10)
    marks = _runs((data == ord(".")) | (data == ord("*")) | (data == ord("$")))
    numbers, leaves = (
        np.diff(runs[0].searchsorted(line_ends), prepend=0) for runs in (digits, marks)
    )
    is_leaf, is_branch = (leaves == 1) & (numbers == 0), (numbers == 5) & (leaves == 0)
    words, stray_stars = _leaves(data, marks[0])
    mistakes = [
        *line_ends[(numbers + leaves > 0) & ~(is_leaf | is_branch)][:1],
        *digits[0][digits[1] - digits[0] > MAX_DIGITS][:1],
        *stray_stars[:1],
        *map(text.index, text.translate(None, ALLOWED)[:1]),
    ]
    if mistakes:
        index = int(line_ends.searchsorted(min(mistakes)))
        line = short_repr(chunk.text.split("\n")[index].strip())
        problem = f"{line} is not a node: an 8x8 leaf, or a level and four numbers"
        raise LineError(chunk.number + index, problem)
    lines = np.flatnonzero(is_leaf | is_branch)
    fields, all_words = np.zeros((len(lines), 5), np.int64), np.zeros(len(lines), np.uint64)
    fields[:, 0], all_words[is_leaf[lines]] = LEAF_LEVEL, words
    fields[is_branch[lines]] = _numbers(text, *digits).reshape(-1, 5)
    return Nodes(lines + chunk.number, fields[:, 0], fields[:, 1:], all_words)


def _runs(is_inside: Flags) -> tuple[Integers, Integers]:
    """Where each starts and ends. The text begins and ends outside one."""
    edges = np.flatnonzero(is_inside[1:] != is_inside[:-1]) + 1
    return edges[::2].copy(), edges[1::2]


def _numbers(text: bytes, starts: Integers, ends: Integers) -> Words:
    """The digits of each are one word, in which neighbours are joined in twos, fours and eights."""
    loaded = np.ndarray(len(text) - MAX_DIGITS, "<u8", text, strides=1)[ends - MAX_DIGITS]
    unused_bits = (8 * (MAX_DIGITS - (ends - starts))).view(np.uint64)
    words: Words = loaded >> unused_bits << unused_bits
    for digits, mask in ((1, 0x0F0F0F0F0F0F0F0F), (2, 0x00FF00FF00FF00FF), (4, 0x0000FFFF0000FFFF)):
        words &= np.uint64(mask)
        words *= np.uint64(10**digits << 8 * digits | 1)
        words >>= np.uint64(8 * digits)
    return words


def _leaves(data: npt.NDArray[np.uint8], starts: Integers) -> tuple[Words, Integers]:
    """The cells of each, and the places of any live ones that lie outside its square."""
    places = np.flatnonzero((data == ord("*")) | (data == ord("$")))
    is_star = data[places] == ord("*")
    stars, row_starts = places[is_star], np.insert(places[~is_star] + 1, 0, 0)
    rows_before = np.flatnonzero(is_star) - np.arange(len(stars))
    leaf = np.repeat(np.arange(len(starts)), np.diff(stars.searchsorted(starts), append=len(stars)))
    ys = rows_before - row_starts[1:].searchsorted(starts, "right")[leaf]
    xs = stars - np.maximum(row_starts[rows_before], starts[leaf])
    words = np.zeros(len(starts), np.uint64)
    np.add.at(words, leaf, np.uint64(1) << (LEAF_SIDE * ys + xs).view(np.uint64))
    return words, stars[np.maximum(xs, ys) >= LEAF_SIDE]


def quadtree_of(parts: list[Nodes], has_history: bool) -> Quadtree:
    """The last node is the root, and Golly centres it on the origin."""
    nodes = Nodes(*map(np.concatenate, zip(EMPTY, *parts, strict=True)))
    _check(nodes, has_history)
    levels, quarters, words = nodes[1:]
    top = int(levels[-1])
    order = np.argsort(levels.astype(np.uint16), kind="stable")
    at_level = np.split(order, np.cumsum(np.bincount(levels, minlength=LEAF_LEVEL + 1)))
    for level in range(1, LEAF_LEVEL + 1):  # files with several states spell these out
        own = quarters[at_level[level]]
        cells = words[own] if level > 1 else (own % 2).astype(np.uint64)
        words[at_level[level]] |= _joined(cells, 1 << (level - 1))
    if top <= LEAF_LEVEL:
        builder = QuadtreeBuilder(-(2**top // 2), ORIGIN_ROW - 2**top // 2)
        builder.add_packed(0, 0, leaf_rows(words[-1:]).T)
        return builder.finish()
    at_level = [np.insert(numbers, 0, 0) for numbers in at_level[LEAF_LEVEL : top + 1]]
    places = np.zeros(len(levels), np.int64)  # of each node within its level
    for numbers in at_level:
        places[numbers] = np.arange(len(numbers))
    branches = [places.take(quarters.take(numbers, axis=0)) for numbers in at_level[1:]]
    return standard_form(words[at_level[0]], branches, root=-1)


def _check(nodes: Nodes, has_history: bool) -> None:
    levels, numbers = nodes.levels, np.arange(len(nodes.levels))
    nodes.require(
        (levels <= HIGHEST_LEVEL) & ((levels > 0) | (numbers == 0)),
        lambda i: f"a node's level must be from 1 to {HIGHEST_LEVEL}, not {levels[i]}",
    )
    for quarter in nodes.quarters.T:
        is_earlier = (quarter < numbers) & (levels.take(quarter, mode="clip") == levels - 1)
        nodes.require(
            is_earlier | (quarter == 0) | (levels == 1),
            lambda i, quarter=quarter: (  # type: ignore[misc]
                f"there is no earlier node {quarter[i]} of level {levels[i] - 1}"
            ),
        )
    cells = Nodes(*(field[levels == 1] for field in nodes))
    if has_history:
        cells.require(np.all(cells.quarters != DEADLY_STATE, axis=1), lambda _: HAS_DEADLY_STATE)
    else:
        cells.require(np.all(cells.quarters <= 1, axis=1), lambda _: HAS_MORE_STATES)


def _joined(quarters: Words, side: int) -> Words:
    """Four squares of this side as one, each at the top left of a leaf's word."""
    shifts = np.array([0, side, LEAF_SIDE * side, (LEAF_SIDE + 1) * side], np.uint64)
    return np.bitwise_or.reduce(quarters << shifts, axis=1)  # type: ignore[no-any-return]
