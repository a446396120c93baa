"""Keeps one output's failure from ending a run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .._simulation.run import Run
from .._system.errors import CannotWrite
from .._system.files import NewFile, writing
from .observers import Observer


class Guarded(Observer):
    """An observer that drops out if it cannot write. Its file is kept only if it finishes."""

    def __init__(
        self,
        observer: Observer,
        name: Path | str,
        fail: Callable[[str], None],
        file: NewFile | None = None,
    ) -> None:
        self.gap, self._has_failed = observer.gap, False
        self._observer, self._name, self._fail, self._file = observer, name, fail, file

    def look(self, run: Run) -> int | None:
        if not self._has_failed:
            with self._guard():
                return self._observer.look(run)
        return None

    def save_so_far(self, run: Run) -> None:
        if not self._has_failed:
            with self._guard():
                self._observer.save_so_far(run)

    def finish(self, run: Run) -> None:
        if not self._has_failed:
            with self._guard():
                self._observer.finish(run)
                if self._file:
                    self._file.keep()

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            with writing(self._name):
                yield
        except CannotWrite as error:
            self._has_failed = True
            self._fail(str(error))
            if self._file:
                self._file.close()  # the others may need its room
