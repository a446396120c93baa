from ..._core.grid import Packed
from ..._core.quadtree import Integers

def play_soups(
    soups: Packed, table: tuple[int, ...], glue_table: tuple[int, ...], most_generations: int
) -> tuple[Integers, Integers, dict[bytes, list[int]]]:
    """Each soup's outcome and last generation, as in soup.h; and the soups with each shape."""
