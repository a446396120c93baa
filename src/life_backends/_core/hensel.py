"""Hensel's notation, in which letters after a count say how those neighbours lie.

Each half of a rule, for birth and for survival, is written in it. One with no letters is Life-like.
A neighbourhood is nine bits in reading order, with the top left cell as the highest.
"""

import re
from functools import cache

from .._system.errors import LifeError, join_words

CENTRE, AROUND = 0b000_010_000, 0b111_101_111
HALF = r"(?:[0-8](?:-?[ac-rt-z]+)?)*"  # in lower case; b and s would begin the other half
COUNTS = tuple(str((bits & AROUND).bit_count()) for bits in range(512))

# One of each shape; the others are its turns and flips. From 5 up, a letter means the opposite of
# what it does for 3, 2 and 1.
PICTURES = """
    0   1c  1e  2c  2e  2k  2a  2i  2n  3c  3e  3k  3a  3i  3n  3y  3q  3j  3r
    ... *.. .*. *.* .*. *.. **. .*. *.. *.* .*. *.. **. *** *.* *.* **. **. **.
    ... ... ... ... *.. ..* ... ... ... ... *.* ..* *.. ... *.. ... ... ..* ...
    ... ... ... ... ... ... ... .*. ..* *.. ... .*. ... ... ... .*. ..* ... .*.

    4c  4e  4k  4a  4i  4n  4y  4q  4j  4r  4t  4w  4z
    *.* .*. *.* *** *.* *** *.* **. **. **. *** **. **.
    ... *.* *.. *.. *.* ... ... *.. ..* *.* ... ..* ...
    *.* .*. .*. ... ... *.. **. ..* .*. ... .*. ..* .**
"""
MAX_LETTERS_LISTED = {2: 1, 6: 3, 10: 5, 13: 7}  # of so many; beyond that, Golly lists the rest


def has_letters(half: str) -> bool:
    return any(map(str.isalpha, half))


def standard(half: str) -> str:
    """As Golly writes it."""
    return spelt(shapes_in(half)) if has_letters(half) else "".join(sorted(set(half)))


def table_of(birth: str, survival: str) -> tuple[int, ...]:
    """The next state of the centre of each neighbourhood."""
    if has_letters(birth + survival):
        kinds, born, surviving = shapes(), shapes_in(birth), shapes_in(survival)
    else:  # the counts are enough, and far quicker to come by
        kinds, born, surviving = COUNTS, set(birth), set(survival)
    return tuple(
        int(kind in (surviving if bits & CENTRE else born)) for bits, kind in enumerate(kinds)
    )


@cache
def shapes() -> tuple[str, ...]:
    """That of each neighbourhood, such as "2a", whatever its centre is."""
    found = {}
    for block in PICTURES.strip().split("\n\n"):
        for name, *rows in zip(*map(str.split, block.splitlines()), strict=True):
            for picture in _turns_and_flips(rows):
                bits = int("".join(picture).translate(str.maketrans(".*", "01")), 2)
                found[bits] = name
                if name[0] != "4":
                    found[bits ^ AROUND] = f"{8 - int(name[0])}{name[1:]}"
    return tuple(found[bits & AROUND] for bits in range(512))


def _turns_and_flips(rows: list[str]) -> list[list[str]]:
    pictures = []
    for _ in range(4):
        rows = ["".join(column) for column in zip(*reversed(rows), strict=True)]
        pictures += [rows, rows[::-1]]
    return pictures


def shapes_with(count: int | str) -> list[str]:
    return sorted({shape for shape in shapes() if shape[0] == str(count)})


def shapes_in(half: str) -> set[str]:
    """`half` is that for birth or for survival, such as "2-a34q"."""
    found: set[str] = set()
    for count, minus, letters in re.findall(r"(\d)(-?)([a-z]*)", half):
        known, named = shapes_with(count), {count + letter for letter in letters}
        if minus and half.count(count) > 1:
            raise LifeError(f"{count} has a minus, so give it once, with all its letters")
        if unknown := named - set(known):
            own = (
                join_words([shape[1:] for shape in known], "or") if len(known) > 1 else "no letter"
            )
            raise LifeError(f"{min(unknown)[1]!r} cannot follow {count}, which takes {own}")
        found |= set(known) - named if minus or not letters else named
    return found


def spelt(wanted: set[str]) -> str:
    """One half of a rule, as Golly writes it."""
    text = ""
    for count in map(str, range(9)):
        known = shapes_with(count)
        letters = [shape[1:] for shape in known if shape in wanted]
        rest = [shape[1:] for shape in known if shape not in wanted]
        if not rest:
            text += count
        elif len(letters) > MAX_LETTERS_LISTED.get(len(known), 0):
            text += f"{count}-{''.join(rest)}"
        elif letters:
            text += count + "".join(letters)
    return text
