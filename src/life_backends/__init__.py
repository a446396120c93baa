"""Conway's Game of Life on a grid or the endless plane, with interchangeable backends.

The names in `__all__` and in `life_backends.testing` are public. All else is private.
"""

import importlib

TYPE_CHECKING = False  # as in `typing`, which takes time to import

if TYPE_CHECKING:
    from ._api.identification import identify
    from ._api.simulation import Simulation
    from ._api.start import Start, make_start, parse, read, soup
    from ._api.step import step
    from ._api.verdict import Verdict, verify
    from ._backends.base import Backend
    from ._identification.identity import Identity
    from ._simulation.run import Outcome
    from ._spec.grid import Grid
    from ._spec.rule import Rule
    from ._system.errors import LifeError, Unsupported
else:
    _NAMES_BY_MODULE = {
        "._api.identification": ("identify",),
        "._api.simulation": ("Simulation",),
        "._api.step": ("step",),
        "._api.start": ("Start", "make_start", "parse", "read", "soup"),
        "._api.verdict": ("Verdict", "verify"),
        "._backends.base": ("Backend",),
        "._identification.identity": ("Identity",),
        "._simulation.run": ("Outcome",),
        "._spec.grid": ("Grid",),
        "._spec.rule": ("Rule",),
        "._system.errors": ("LifeError", "Unsupported"),
    }

    def __getattr__(name: str) -> object:
        """Names are loaded on first use, so that a command is ready for Ctrl-C before NumPy is."""
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                globals()[name] = getattr(importlib.import_module(module, __name__), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__version__ = "1.0.0"

__all__ = [
    "Backend",
    "Grid",
    "Identity",
    "LifeError",
    "Outcome",
    "Rule",
    "Simulation",
    "Start",
    "Unsupported",
    "Verdict",
    "identify",
    "make_start",
    "parse",
    "read",
    "soup",
    "step",
    "verify",
]
