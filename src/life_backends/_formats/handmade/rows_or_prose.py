"""Tells words from rows of cells. A line in doubt counts as a row, so that none is ever lost."""

import re
from collections.abc import Sequence
from itertools import takewhile

from ..source import ENOUGH
from .marks import DEAD, KNOWN, mark_in

WORD = re.compile(r"[^\W\d_]{2,}")
SEPARATOR = re.compile(r"[,;\t]")
BETWEEN_VALUES = re.compile(r"""[\s,;"'()\[\]{}\ufe0f]+""")
NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")
# What lies around a pasted pattern; and DOS's end of file.
FENCE = re.compile(r'(?i)```\w*|"""|\[/?code\]|\x1a')
SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?][,;\t]")
TAG = re.compile(r"#[A-Z]( |$)|#[rR]\S*/|# +[^\s#.*0-9-]|# +[0-9]+[^\s#.01]")
GENERATION = re.compile(r"(?i)(gen|generation|step|iteration)\W*[0-9]+\W*")


def has_words(text: str) -> bool:
    return bool(_letters_in_words(text))


def is_comment(text: str) -> bool:
    """The difficulty is that # draws cells too."""
    if text[0] != "#":
        return text.startswith(("!", "//", "% ")) or bool(FENCE.fullmatch(text))
    if SPREADSHEET_ERROR.match(text) or set(text[:ENOUGH].split()) <= {"#", *DEAD}:
        return False
    return has_words(text) or bool(TAG.match(text))


def is_surely_a_row(text: str, live: str | None) -> bool:
    """Whether it is one, whatever else is in the file."""
    values = _values(text)
    repeats_two_words = len(set(values)) < min(3, len(values)) and "".join(values).isalnum()
    if repeats_two_words or set(values) <= KNOWN or (live and len(live) > 1 and live in values):
        return True
    if len(values) > 1 and all(value[0].isalpha() and value.strip("OoXx") for value in values):
        return False  # headings, such as a,b,c
    if {value.lower() for value in values} == {"x", "y"}:
        return False
    if values[0] == values[-1] and has_words(" ".join(values[1:-1])):
        return False  # ** Gun **
    return _letters_in_words(" ".join(values)) <= text.count(".") + text.count("*")


def width_of(text: str) -> int:
    """About how many cells are marked in it."""
    return sum(map(len, _values(text)))


class SureRows:
    """What the sure rows of a file look like. Its other lines are judged by that."""

    def __init__(self, rows: Sequence[str]) -> None:
        self._are_values_apart = any(len(_values(row)) > 1 for row in rows)
        plain_rows = ["".join(self._plain_values(row)) for row in rows]
        self.marks, self.widths = set("".join(plain_rows)), set(map(len, plain_rows))
        self.width = min(self.widths) if len(self.widths) == 1 and len(self.marks) > 1 else None
        """That of every row, if dead cells are marked too."""
        self._fields = {value for row in rows if SEPARATOR.search(row) for value in _values(row)}
        # Titles often begin or end with a number or a bullet, so that alone makes no row.
        if self.marks == {"0"}:
            self._shortest_row = max(2, min(self.widths))
        else:
            self._shortest_row = 2 if len(self.marks) > 1 else 1

    def might_be_a_row(self, text: str) -> bool:
        """One in marks that we do not know, one with a typing error, or one beside a remark."""
        if GENERATION.fullmatch(text):
            return False
        values = self._plain_values(text)
        if self.fits_two_marks(text) or self._is_mostly_marks("".join(values)):
            return True
        if SEPARATOR.search(text) and self._fields & set(map(mark_in, SEPARATOR.split(text))):
            return True
        before, after = self._leading_cells(values), self._leading_cells(values[::-1])
        if before == after:  # as in ** Glider **
            return False
        return before.isalpha() or max(len(before), len(after)) >= self._shortest_row

    def has_hashes_as_cells(self, comment: str) -> bool:
        """Whether it begins with a row such as #.#, or is one in marks such as # and e."""
        first = comment.split()[0]
        is_row = first[0] == "#" and len(first) > 1 and self.fits_two_marks(first)
        if set(first) == {"#"}:
            return is_row and "#" in self.marks and self.width in (None, len(first))
        return is_row and not TAG.match(comment)

    def could_include(self, ruler: str) -> bool:
        """Whether a line of one character is drawn in a mark that the rows have, or may lack."""
        mark = ruler[0]
        if mark in self.marks or mark == "*":
            return True
        if mark == "#":
            return self.marks <= DEAD - {"0"}
        return (
            mark in DEAD
            and len(self.marks) < 2
            and self.widths <= {len(ruler)}
            and "0" not in self.marks
        )

    def fits_two_marks(self, text: str) -> bool:
        return len(self.marks.union(*self._plain_values(text))) <= 2

    def _is_mostly_marks(self, characters: str) -> bool:
        if self.width and abs(len(characters) - self.width) > 1:
            return False
        return 2 * sum(character in self.marks for character in characters) > len(characters)

    def _leading_cells(self, values: list[str]) -> str:
        """The values at the start that are made of marks. A remark may touch the last of them."""
        marks = self.marks
        whole = list(takewhile(marks.issuperset, values))
        following = values[len(whole)] if len(whole) < len(values) else ""
        touching = "".join(takewhile(marks.__contains__, following))
        return "".join(whole) + (touching if len(touching) == self.width else "")

    def _plain_values(self, text: str) -> list[str]:
        """Every number is 0 here, and so is each digit of a picture's row such as 0110."""
        values = []
        for value in _values(text):
            is_one_cell = self._are_values_apart or value.strip("01.")
            values.append(
                "0" if is_one_cell and NUMBER.fullmatch(value) else value.replace("1", "0")
            )
        return values


def _values(text: str) -> list[str]:
    return [mark_in(value) for value in BETWEEN_VALUES.split(text[:ENOUGH]) if value]


def _letters_in_words(text: str) -> int:
    return sum(len(word) for word in WORD.findall(text[:ENOUGH]) if word.strip("OoXx"))
