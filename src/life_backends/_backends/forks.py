"""For libraries whose threads or connections a forked child does not inherit."""

import os

from .._system.errors import Unavailable


class Birthplace:
    """The process in which a library was started."""

    def __init__(self, library: str) -> None:
        self._library, self._pid = library, os.getpid()

    @property
    def is_here(self) -> bool:
        return os.getpid() == self._pid

    def require(self) -> None:
        """Anywhere else, the library would hang or crash."""
        if not self.is_here:
            raise Unavailable(
                f"{self._library} was started before this process was forked, and cannot work in "
                'it; use multiprocessing.get_context("spawn"), or the backend cython'
            )
