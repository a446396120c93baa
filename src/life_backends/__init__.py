"""Conway's Game of Life on a bounded grid, with interchangeable backends.

The names in `__all__` and in `life_backends.testing` are public. All else is private.
"""

from ._backends.base import Backend
from ._conformance import Verdict, verify
from ._formats import read
from ._simulation.run import Outcome
from ._simulation.simulation import Simulation, step
from ._spec.rule import Rule
from ._spec.start import Start, soup
from ._system.errors import LifeError, Unsupported

__version__ = "1.0.0"

__all__ = [
    "Backend",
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
