"""A census from its first soup to its last, and what it found."""

import shlex
import time
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from ..._core.game import CONWAY, Rule
from ..._formats.named_soups import as_pattern
from ..._system.errors import LifeError
from ..._system.interrupts import CtrlC
from ..identify.classify import DEFAULT_GENERATIONS
from .counting import Soups, explosive_among
from .lifespans import longest_lived
from .tally import Tally

Progress = Callable[[str, int, int], None]


@dataclass
class Census:
    """Its attributes are the keys of `to_dict`."""

    source: Soups
    wanted: int
    tally: Tally = field(default_factory=Tally, repr=False)
    longest_lived: dict[str, int] = field(default_factory=dict, repr=False)
    """The lifespans of a few soups, by name."""
    seconds: float = 0
    complete: bool = False
    """False if it was interrupted, even if that was after the last soup was counted."""

    def take(self, tallies: Generator[Tally, None, None], progress: Progress) -> None:
        """Count the soups, then find the longest-lived. Ctrl-C keeps the batches counted so far."""
        began = time.monotonic()
        with suppress(KeyboardInterrupt), CtrlC() as ctrl_c:
            with ctrl_c.at_once():
                self._refuse_if_explosive()
            with closing(tallies):
                for tally in takewhile(lambda tally: not ctrl_c.pressed, tallies):
                    self.tally.add(tally)
                    progress(f"{self.soups:,} soups", self.soups, self.wanted)
            with ctrl_c.at_once():
                progress("The longest-lived soups", self.soups, self.wanted)
                self.longest_lived = longest_lived(self.source, self.tally.slow)
            self.complete = True
        self.seconds = time.monotonic() - began

    def _refuse_if_explosive(self) -> None:
        if numbers := explosive_among(self.source, self.wanted):
            raise LifeError(
                f"soups explode under {self.rule}: {len(numbers)} of the first {numbers[-1] + 1} "
                "spread without end, so a census would miss most of what happens; "
                f"to watch one: {self.command_for(self.source.name(numbers[0]), to_its_end=False)}"
            )

    def command_for(self, name: str, to_its_end: bool = True) -> str:
        """What plays that soup."""
        end = ["-g", str(self.longest_lived.get(name, DEFAULT_GENERATIONS))] if to_its_end else []
        rule = [] if self.rule == CONWAY else ["--rule", self.rule]
        return shlex.join(["life", "run", as_pattern(name, self.symmetry), *rule, *end])

    @property
    def rule(self) -> Rule:
        return self.source.rule

    @property
    def symmetry(self) -> str:
        return self.source.symmetry

    @property
    def seed(self) -> str:
        return self.source.seed

    @property
    def soups(self) -> int:
        return self.tally.soups

    @property
    def objects(self) -> dict[str, int]:
        """How many of each, by apgcode, the commonest first."""
        return dict(sorted(self.tally.objects.items(), key=lambda item: (-item[1], item[0])))

    @property
    def samples(self) -> dict[str, list[str]]:
        """The first few soups that gave each."""
        return {
            code: list(map(self.source.name, self.tally.samples[code])) for code in self.objects
        }

    @property
    def unsettled(self) -> list[str]:
        """The soups that grow, or were given up. Nothing in them is counted."""
        return list(map(self.source.name, sorted(self.tally.unsettled)))

    def to_dict(self) -> dict[str, Any]:
        """As `life census --json` gives it."""
        keys = "rule symmetry seed soups complete seconds objects samples unsettled longest_lived"
        return {key: getattr(self, key) for key in keys.split()}
