"""A progress bar for a terminal or a Jupyter notebook, which appears only during a long wait."""

import sys
import time
from typing import Any, Self

from .._system.errors import escape_controls

QUIET_SECONDS = 0.5
REDRAW_SECONDS = 0.1


class ProgressBar:
    """A progress bar that appears after half a second, and is erased when its `with` block ends.

    Nothing is shown unless the code runs in a notebook, or standard error is a terminal.
    """

    def __init__(self, wanted: bool = True) -> None:
        self._display: _TerminalBar | _NotebookBar | None = None
        self._wanted = wanted and (_is_in_notebook() or bool(sys.stderr and sys.stderr.isatty()))
        self._next_redraw = time.monotonic() + QUIET_SECONDS

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._display:
            self._display.erase()

    def show(self, text: str, done: int, total: int) -> None:
        """Show `text`, and that `done` of `total` steps are done, unless the bar was just drawn.

        Only this call redraws the bar, because a background thread would disturb benchmarks.
        """
        if not self._wanted or time.monotonic() < self._next_redraw:
            return
        if not self._display:
            self._display = _NotebookBar() if _is_in_notebook() else _TerminalBar()
        self._display.draw(escape_controls(text), done, total)
        self._next_redraw = time.monotonic() + REDRAW_SECONDS


def _is_in_notebook() -> bool:
    ipython = sys.modules.get("IPython")  # a kernel has always imported IPython
    return hasattr(ipython and ipython.get_ipython(), "kernel")


class _TerminalBar:
    """A progress bar on standard error."""

    def __init__(self) -> None:
        from rich import progress
        from rich.console import Console

        self._bar = progress.Progress(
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
        self._task = self._bar.add_task("")
        self._bar.start()

    def draw(self, text: str, done: int, total: int) -> None:
        self._bar.update(self._task, description=text, completed=done, total=total, refresh=True)

    def erase(self) -> None:
        self._bar.stop()


class _NotebookBar:
    """A progress bar in a notebook cell's output. It is plain HTML, and needs no widgets."""

    def __init__(self) -> None:
        self._output: Any = sys.modules["IPython"].display.DisplayHandle()
        self._output.display({"text/plain": ""}, raw=True)

    def draw(self, text: str, done: int, total: int) -> None:
        import html  # slow to import, and a terminal does not need it

        bar = f'<progress value="{done}" max="{total}"></progress> <code>{html.escape(text)}</code>'
        self._output.update({"text/html": bar, "text/plain": f"{done}/{total} {text}"}, raw=True)

    def erase(self) -> None:
        self._output.update({"text/plain": ""}, raw=True)
