"""Conway's Game of Life on a grid or the endless plane, with interchangeable backends.

The names in `__all__` and in `life_backends.testing` are public. All else is private.
"""

from typing import TYPE_CHECKING

from ._api.simulation import Simulation, step
from ._api.start import Start, read, soup
from ._backends.base import Backend
from ._simulation.run import Outcome
from ._spec.grid import Grid
from ._spec.rule import Rule
from ._system.errors import LifeError, Unsupported

if TYPE_CHECKING:
    from ._api.verdict import Verdict, verify
else:

    def __getattr__(name: str) -> object:
        """The checker is loaded on first use, since playing does not need it."""
        if name not in ("Verdict", "verify"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from ._api import verdict

        return getattr(verdict, name)


__version__ = "1.0.0"

__all__ = [
    "Backend",
    "Grid",
    "LifeError",
    "Outcome",
    "Rule",
    "Simulation",
    "Start",
    "Unsupported",
    "Verdict",
    "read",
    "soup",
    "step",
    "verify",
]
