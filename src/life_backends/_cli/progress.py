"""A progress bar on standard error, if that is a terminal and the wait is long enough to notice."""

import sys
import time
from typing import TYPE_CHECKING, Self

from .._system.errors import escape_controls

if TYPE_CHECKING:
    from rich.progress import Progress

QUIET_SECONDS = 0.5


class ProgressBar:
    """A progress bar that appears after half a second, and is erased when its `with` block ends."""

    def __init__(self, wanted: bool = True) -> None:
        self._wanted = wanted and sys.stderr.isatty()
        self._began, self._drawn = time.monotonic(), 0.0
        self._bar: Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar:
            self._bar.stop()

    def show(self, text: str, done: int, total: int) -> None:
        if not self._wanted or time.monotonic() - self._began < QUIET_SECONDS:
            return
        bar = self._bar = self._bar or self._start()
        # Redraw here instead of in a background thread, which would disturb benchmarks.
        bar.update(bar.task_ids[0], description=escape_controls(text), completed=done, total=total)
        if time.monotonic() - self._drawn > 0.1:
            bar.refresh()
            self._drawn = time.monotonic()

    def _start(self) -> "Progress":
        from rich import progress
        from rich.console import Console

        bar = progress.Progress(
            progress.TextColumn("{task.description:.45}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(),
            console=Console(file=sys.__stderr__),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        bar.add_task("")
        bar.start()
        return bar
