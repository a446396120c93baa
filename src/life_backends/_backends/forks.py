"""A guard for libraries that cannot be used in a forked child process.

A forked child does not inherit the library's threads or connections, so it would hang or crash.
"""

import os

from .._system.errors import Unavailable


class ForkGuard:
    """Remembers which process initialized a library, to detect use of the library after a fork."""

    def __init__(self, library: str) -> None:
        self._library, self._pid = library, os.getpid()

    @property
    def is_here(self) -> bool:
        """Whether this process initialized the guarded library, and is not a child forked later."""
        return os.getpid() == self._pid

    def require(self) -> None:
        """Raise `Unavailable` if this process was forked after the library was initialized."""
        if not self.is_here:
            raise Unavailable(
                f"{self._library} was started before this process was forked, and cannot work in "
                'it; use multiprocessing.get_context("spawn"), or the backend cython'
            )
