"""Random starts that depend on nothing but size, density and seed.

Each cell has a random fraction, and is live if that is below the density. The fraction's binary
digits come from a hash of the seed, the digit's place and the cell's position, 64 cells at a time.
So any rows can be made alone, and no library's generator is involved. Saved seeds rely on every
detail here.
"""

import os

import numpy as np
import numpy.typing as npt

from .._system.errors import real_number, whole_number
from .grid import Grid, Packed, Size, row_bytes

Words = npt.NDArray[np.uint64]

GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
ROUNDS = [
    (np.uint64(30), np.uint64(0xBF58476D1CE4E5B9)),
    (np.uint64(27), np.uint64(0x94D049BB133111EB)),
]
LAST_SHIFT = np.uint64(31)
WORDS_IN_CACHE = 1 << 14


class Soup(Grid):
    """A random grid, whose rows are made when they are asked for."""

    def __init__(self, size: Size, density: float, seed: int) -> None:
        self.width, self.height = size
        self.density, self.seed = density, seed

    def rows(self, top: int, bottom: int) -> Packed:
        across = (self.width + 63) // 64
        first, end = top * across, bottom * across
        words = np.empty(end - first, "<u8")
        for start in range(first, end, WORDS_IN_CACHE):
            stop = min(start + WORDS_IN_CACHE, end)
            words[start - first : stop - first] = self._words(start, stop)
        rows = words.reshape(-1, across)
        rows[:, -1] &= np.uint64((1 << (self.width - 1) % 64 + 1) - 1)
        return np.ascontiguousarray(rows.view(np.uint8)[:, : row_bytes(self.width)])

    def _words(self, start: int, stop: int) -> Words:
        undecided = np.full(stop - start, 2**64 - 1, np.uint64)
        if self.density == 1:
            return undecided
        positions = np.arange(start, stop, dtype=np.uint64) * GOLDEN_RATIO
        live = np.zeros_like(undecided)
        first_key = _mix_one(self.seed) + 1
        open_words: slice | npt.NDArray[np.intp] = slice(None)
        # Compare digit by digit. Each one decides half the cells, so few words stay open for long.
        for place, digit in enumerate(f"{int(self.density * 2**64):064b}".rstrip("0")):
            if place >= 9 and place % 3 == 0:
                open_words = np.flatnonzero(undecided)
                if not len(open_words):
                    break
            random_digits = _mix(positions[open_words] ^ np.uint64(_mix_one(first_key + place)))
            if digit == "1":
                live[open_words] |= undecided[open_words] & ~random_digits
                undecided[open_words] &= random_digits
            else:
                undecided[open_words] &= ~random_digits
        return live


def checked_soup(size: Size, density: float, seed: object) -> Soup:
    """A soup as a user asked for it. If the seed is None, one is drawn."""
    density = real_number(density, "the density", 0, 1)
    if seed is None:
        seed = int.from_bytes(os.urandom(4))
    return Soup(size, density, whole_number(seed, "the seed", 0, 2**64 - 1))


def _mix(words: Words) -> Words:
    """The output function of SplitMix64."""
    for shift, factor in ROUNDS:
        words = (words ^ (words >> shift)) * factor
    return words ^ (words >> LAST_SHIFT)


def _mix_one(word: int) -> int:
    """The same for one number, for which an array would be slow."""
    word %= 2**64
    for shift, factor in ROUNDS:
        word = (word ^ (word >> int(shift))) * int(factor) % 2**64
    return word ^ (word >> int(LAST_SHIFT))
