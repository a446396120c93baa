"""Sets of grid sizes: the sizes that an assignment requires, and how to describe a set in words."""

from collections.abc import Callable
from typing import NamedTuple

from .._core.grid import Size

MIN_SIDE = 3  # on a narrower grid, no cell is away from the edges
MIN_CONCLUSIVE_SIDE = 5  # smaller grids show too little to prove code right
ANY_SIZE = "any"
SHAPES: dict[str, Callable[[Size], bool]] = {
    "square": lambda size: size.width == size.height,
    "no taller than wide": lambda size: size.height <= size.width,
    "no wider than tall": lambda size: size.width <= size.height,
}


class RequiredSizes(NamedTuple):
    """The grid sizes that a teacher's assignment requires. Code is tested only on these sizes."""

    only: Size | None = None
    """The single size that is required. If this is set, the other fields are ignored."""
    are_square: bool = False
    min_side: int = MIN_SIDE
    max_side: int | None = None
    """The longest side that is required, or None for no limit."""

    def include(self, size: Size) -> bool:
        """Return whether the assignment requires code to support this grid size."""
        if self.only:
            return size in (self.only, self.only[::-1])  # the code may index its grid as [x][y]
        is_in_range = self.min_side <= min(size) and max(size) <= (self.max_side or max(size))
        return is_in_range and (size.width == size.height or not self.are_square)

    def nearest_to(self, side: int) -> Size:
        """Return the grid size, among those required, that is closest to `side` by `side` cells."""
        side = min(side, self.max_side or side)
        return self.only or Size(side, side)

    def __str__(self) -> str:
        if self.only:
            return f"only {self.only}"
        limits = ["square"] if self.are_square else []
        if self.max_side:
            limits.append(f"up to {self.max_side} a side")
        return ", ".join(limits) or ANY_SIZE


def describe_sizes(accepted: set[Size], declined: set[Size]) -> str:
    """Describe the grid sizes that code supports, such as "any" or "square, at least 3x3".

    `accepted` holds the sizes that the code ran, and `declined` the sizes that it rejected. A size
    that is in both sets counts as rejected.
    """
    accepted = accepted - declined
    if not declined:
        return ANY_SIZE
    if not accepted:
        return "none"
    if len(accepted) == 1:
        return f"only {next(iter(accepted))}"

    # Each limit that is found explains some of the declined sizes, which are then dropped.
    limits = []
    for name, has_shape in SHAPES.items():
        if all(map(has_shape, accepted)) and not all(map(has_shape, declined)):
            limits.append(name)
            declined = set(filter(has_shape, declined))
            break
    shortest, longest = min(map(min, accepted)), max(map(max, accepted))
    short_sides = [
        min(size)
        for size in declined
        if min(size) < max(shortest, MIN_SIDE) and max(size) <= longest
    ]
    if short_sides:
        minimum = max(max(short_sides) + 1, shortest)
        limits.append(f"at least {minimum}x{minimum}")
        declined = {size for size in declined if min(size) >= minimum}
    if any(max(size) > longest for size in declined):
        limits.append(f"up to {longest} a side")
        declined = {size for size in declined if max(size) <= longest}
    if declined:
        others = f" and {len(declined) - 1} more" if len(declined) > 1 else ""
        limits.append(f"not {min(declined)}{others}")
    return ", ".join(limits)
