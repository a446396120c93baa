"""The grid sizes that a check requires."""

from typing import NamedTuple

from .._core.grid import Size

MIN_SIDE = 3


class RequiredSizes(NamedTuple):
    """The sizes of grid that are asked for. Code must take them all, and is tried on no other."""

    only: Size | None = None
    are_square: bool = False
    least: int = MIN_SIDE
    largest: int | None = None

    def include(self, size: Size) -> bool:
        if self.only:
            return size in (self.only, self.only[::-1])  # its grid may be indexed [x][y]
        is_within = self.least <= min(size) and max(size) <= (self.largest or max(size))
        return is_within and (size.width == size.height or not self.are_square)

    def nearest_to(self, side: int) -> Size:
        side = min(side, self.largest or side)
        return self.only or Size(side, side)

    def __str__(self) -> str:
        if self.only:
            return f"only {self.only}"
        limits = ["square"] if self.are_square else []
        if self.largest:
            limits.append(f"up to {self.largest} a side")
        return ", ".join(limits) or "any"
