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
        """Whether the current process is the process that initialized the library."""
        return os.getpid() == self._pid

    def require(self) -> None:
        """Raise `Unavailable` if the library was initialized by another process, before a fork."""
        if not self.is_here:
            raise Unavailable(
                f"{self._library} was started before this process was forked, and cannot work in "
                'it; use multiprocessing.get_context("spawn"), or the backend cython'
            )
