"""Conway's Game of Life on a grid or the endless plane, with interchangeable backends.

The names in `__all__` and in `life_backends.testing` are public. All else is private.
"""

import importlib

from ._system import forking as _forking

_forking.delay_forks_during_imports()

__version__ = "2.0.0"

_NAMES_BY_MODULE = {
    "._api.benchmarking": "bench compare report",
    "._api.soup_search": "census",
    "._api.checking": "backends save_feedback save_verdicts verify verify_all",
    "._api.identification": "identify",
    "._api.simulation": "Simulation",
    "._api.stacks": "run soups",
    "._api.start": "Start make_start parse read soup",
    "._api.step": "step",
    "._api.sweeping": "sweep",
    "._backends.base": "Backend",
    "._conformance.verdict": "Verdict",
    "._formats.catalogue": "patterns",
    "._identification.identity": "Identity",
    "._play.run": "Outcome",
    "._play.stacks": "Ends",
    "._spec.grid": "Grid",
    "._spec.game": "Rule",
    "._system.errors": "LifeError Unsupported",
}
__all__ = [
    "Backend", "Ends", "Grid", "Identity", "LifeError", "Outcome", "Rule", "Simulation", "Start",
    "Unsupported", "Verdict", "backends", "bench", "census", "compare", "identify", "make_start",
    "parse", "patterns", "read", "report", "run", "save_feedback", "save_verdicts", "soup", "soups",
    "step", "sweep", "verify", "verify_all",
]  # fmt: skip

TYPE_CHECKING = False  # as in `typing`, which takes time to import
if TYPE_CHECKING:
    from ._api.benchmarking import bench, compare, report
    from ._api.checking import backends, save_feedback, save_verdicts, verify, verify_all
    from ._api.identification import identify
    from ._api.simulation import Simulation
    from ._api.soup_search import census
    from ._api.stacks import run, soups
    from ._api.start import Start, make_start, parse, read, soup
    from ._api.step import step
    from ._api.sweeping import sweep
    from ._backends.base import Backend
    from ._conformance.verdict import Verdict
    from ._formats.catalogue import patterns
    from ._identification.identity import Identity
    from ._play.run import Outcome
    from ._play.stacks import Ends
    from ._spec.game import Rule
    from ._spec.grid import Grid
    from ._system.errors import LifeError, Unsupported
else:

    def __getattr__(name: str) -> object:
        """Names are loaded on first use, so that a command is ready for Ctrl-C before NumPy is."""
        for module, names in _NAMES_BY_MODULE.items():
            if name in names.split():
                globals()[name] = getattr(importlib.import_module(module, __name__), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
