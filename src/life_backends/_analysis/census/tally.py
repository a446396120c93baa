"""What some consecutive soups have left. It is the same however they were cut into batches."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

MAX_SAMPLES, MAX_SLOW = 5, 50

Fate = Literal["grows", "explodes", "unknown"]


def longest_first(soup: tuple[int, int]) -> tuple[int, int]:
    generations, number = soup
    return -generations, number


@dataclass
class Tally:
    """Soups are known by their numbers."""

    soups: int = 0
    objects: Counter[str] = field(default_factory=Counter)
    samples: dict[str, list[int]] = field(default_factory=dict)
    unsettled: dict[int, Fate] = field(default_factory=dict)
    slow: list[tuple[int, int]] = field(default_factory=list)
    """The soups that took longest: a generation by which each had settled, and its number."""

    def add_object(self, apgcode: str, count: int, soups: Iterable[int]) -> None:
        self.objects[apgcode] += count
        self.samples[apgcode] = sorted({*self.samples.get(apgcode, ()), *soups})[:MAX_SAMPLES]

    def add_settled(self, soups: Iterable[tuple[int, int]]) -> None:
        self.slow = sorted([*self.slow, *soups], key=longest_first)[:MAX_SLOW]

    def add(self, later: "Tally") -> None:
        self.soups += later.soups
        for apgcode, count in later.objects.items():
            self.add_object(apgcode, count, later.samples[apgcode])
        self.unsettled |= later.unsettled
        self.add_settled(later.slow)
