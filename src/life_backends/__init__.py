"""Conway's Game of Life on a grid or the infinite plane, with interchangeable backends.

The names in `__all__` and in `life_backends.testing` are public. Everything else is private.

>>> import life_backends as life
>>> life.step([[0, 1, 0], [0, 1, 0], [0, 1, 0]]).tolist()
[[0, 0, 0], [1, 1, 1], [0, 0, 0]]
"""

import lazy_loader as _lazy_loader

from ._system import forking as _forking

_forking.delay_forks_during_imports()

__version__ = "2.0.0"

# The public names are listed in __init__.pyi. Each one is imported on first use, so that a
# program loads only the features that it needs.
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)
