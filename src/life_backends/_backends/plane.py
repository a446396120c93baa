"""What a colony on the endless plane can do. Unlike a Backend, it is no grid: it has no size."""

from abc import ABC, abstractmethod
from typing import Self

from .._spec.game import Boundary
from .._spec.quadtree import Quadtree
from .._spec.rule import Rule
from .base import Backend


class PlaneColony(ABC):
    """One colony on the plane. Its rule never has B0."""

    rule: Rule
    boundary: Boundary = "plane"

    @abstractmethod
    def advance_some(self, generations: int) -> int:
        """Play at least one of these generations, and return how many. An error plays none."""

    @abstractmethod
    def quadtree(self) -> Quadtree:
        """The cells now."""

    @abstractmethod
    def copy(self) -> Self:
        """An independent colony with the same cells."""

    def advance(self, generations: int) -> None:
        while generations:
            generations -= self.advance_some(generations)

    def population(self) -> int:
        return self.quadtree().population()

    def equals(self, other: "PlaneColony") -> bool:
        """The other may be on any backend."""
        return self.quadtree().digest == other.quadtree().digest

    def fingerprint(self) -> int:
        """The same on every backend, since `auto` may change backends during a search."""
        return int(self.quadtree().digest[:16], 16)

    def is_still(self) -> bool:
        later = self.copy()
        later.advance(1)
        return self.equals(later)


Colony = Backend | PlaneColony
