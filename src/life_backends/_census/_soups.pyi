from .._spec.grid import Packed
from .._spec.quadtree import Integers

def play_soups(
    soups: Packed, table: tuple[int, ...], glue_table: tuple[int, ...], most_generations: int
) -> tuple[Integers, Integers, dict[bytes, list[int]]]:
    """Each soup's outcome and last generation, as in soup.h; and the soups with each shape."""
