"""Catagolue's named soups: random patterns whose cells are the SHA-256 hash of their name.

The 256 bits fill a 16x16 square. A symmetry either reflects or rotates that square into a larger
pattern, or reshapes it into a strip.
"""

from collections.abc import Sequence

import numpy as np

from .._core.grid import Cells
from .._system.errors import LifeError, join_words, short_repr

PREFIX = "soup:"
SIDE = 16
STRIPS = ("8x32", "4x64", "2x128", "1x256")  # rows, then columns
SYMMETRIES = (
    "C1", "C2_1", "C2_2", "C2_4", "C4_1", "C4_4", "D2_+1", "D2_+2", "D2_x", "D4_+1", "D4_+2",
    "D4_+4", "D4_x1", "D4_x4", "D8_1", "D8_4", *STRIPS,
)  # fmt: skip
# A symmetry's name ends with the number of cells at its centre. That number gives how many rows and
# columns the copies of the square share.
SHARED_LINES = {"1": (1, 1), "2": (1, 0), "4": (0, 0)}


def checked_symmetry(text: object) -> str:
    """Return the standard spelling of a symmetry's name, such as "D8_1", or raise LifeError.

    The names are those that Catagolue, the online census of Life objects, uses for random patterns.
    """
    for symmetry in SYMMETRIES:
        if isinstance(text, str) and text.strip().lower() == symmetry.lower():
            return symmetry
    raise LifeError(f"unknown symmetry {short_repr(text)}; use {join_words(SYMMETRIES, 'or')}")


def checked_name(text: object, what: str) -> str:
    """Return `text` if it is a non-empty printable string, or else raise LifeError.

    `what` describes the value in the error message, as in "the seed".
    """
    if not (isinstance(text, str) and text and text.isprintable()):
        raise LifeError(
            f"{what} must be printable text, such as k_test, and not {short_repr(text)}"
        )
    return text


def as_pattern(name: str, symmetry: str) -> str:
    """Return the text, such as "soup:D8_1/k_1", that selects a random pattern in place of a path.

    `name` is the string whose hash gives the cells. `symmetry` is a name such as "D8_1", or "C1"
    for no symmetry.
    """
    return PREFIX + (name if symmetry == "C1" and "/" not in name else f"{symmetry}/{name}")


def rle_of(pattern: str) -> bytes:
    """Return the RLE text for `pattern`, which is "soup:NAME" or "soup:SYMMETRY/NAME".

    Such a soup is a random pattern whose cells come from the hash of NAME.
    """
    text = pattern[len(PREFIX) :]
    symmetry, name = text.split("/", 1) if "/" in text else ("C1", text)
    (cells,) = soups_named([checked_name(name, "a soup's name")], checked_symmetry(symmetry))
    return b"$".join(row.tobytes().translate(b"bo".ljust(256)) for row in cells) + b"!"


def soups_named(names: Sequence[str], symmetry: str) -> Cells:
    """Return the random pattern (soup) for each name, as a 3-D array [name, row, column].

    The cells come from the name's SHA-256 hash, as in Catagolue, the online census of Life objects.
    `symmetry` is one of Catagolue's, such as "D8_1". With "C2_2", Catagolue transposes the cells
    unless the name begins with "l_". Here the first name decides that for all the names.
    """
    import hashlib  # loads OpenSSL, which most runs never need

    digests = b"".join(hashlib.sha256(name.encode()).digest() for name in names)
    bits = np.unpackbits(np.frombuffer(digests, np.uint8))
    if symmetry in STRIPS:
        return bits.reshape(len(names), *map(int, symmetry.split("x")))
    square = bits.reshape(len(names), SIDE, SIDE)
    if symmetry == "C2_2" and not names[0].startswith("l_"):  # a quirk that Catagolue keeps
        square = _transposed(square)
    return _with_symmetry(square, symmetry)


def _with_symmetry(square: Cells, symmetry: str) -> Cells:
    """Mirror or rotate each 16x16 square of a 3-D array into a symmetric pattern.

    `symmetry` is a name such as "D8_1", as in Catagolue, the online census of Life objects. The
    square lies at the bottom right of the result, and its copies fill the rest. For a diagonal
    symmetry, the square is first made symmetric about its diagonal.
    """
    group, _, centre = symmetry.partition("_")
    # `corner` is the bottom right quarter, and `adjacent` is mirrored into the quarter above it.
    corner = adjacent = square
    if group == "D8" or "x" in centre:
        corner = np.triu(square) | _transposed(np.triu(square))
        adjacent = corner if group == "D8" else np.tril(square) | _transposed(np.tril(square))
    elif group == "C4":
        adjacent = _transposed(square)
    if symmetry in ("C1", "D2_x"):
        return corner
    rows, columns = SHARED_LINES[centre[-1]] if group != "D2" else (int(centre == "+1"), SIDE)
    soups = np.zeros((len(square), 2 * SIDE - rows, 2 * SIDE - columns), np.uint8)
    soups[:, -SIDE:, -SIDE:] = corner
    if group != "C2":
        soups[:, :SIDE, -SIDE:] |= adjacent[:, ::-1]
    if group != "D2":
        soups |= soups[:, ::-1, ::-1]
    return soups


def _transposed(squares: Cells) -> Cells:
    return squares.swapaxes(1, 2)
