"""What `Simulation.animate` returns."""

import base64
import io
import os

from .._output import observers
from .._output.gif import gif_writer
from .._output.palette import PICTURE
from .._output.view import checked_fps, choose_view
from .._simulation.ctrl_c import CtrlC
from .._simulation.simulator import Simulator
from .._system.errors import TooLarge
from .._system.files import by_extension, check_output, checked_path, replacing


class Animation:
    """A run as a GIF. It shows itself in a notebook."""

    def __init__(self, gif: bytes) -> None:
        self._gif = gif

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it to a .gif file. A failure loses nothing."""
        path = checked_path(path)
        gif = by_extension(path, {".gif": self._gif})
        check_output(path, PICTURE)
        with replacing(path) as file:
            file.write(gif)

    def _repr_html_(self) -> str:
        source = "data:image/gif;base64," + base64.b64encode(self._gif).decode()
        return f'<img src="{source}" alt="An animation of the Game of Life">'

    def __repr__(self) -> str:
        return f"<Animation of {len(self._gif):,} bytes; save it as a .gif to see it>"


def animate(
    simulator: Simulator, generations: int, view: str | None, fps: float | None
) -> Animation:
    goal = simulator.goal(generations, "limit")
    start, gif = simulator.state.snapshot(), io.BytesIO()
    writer = gif_writer(gif, start, choose_view(view, start), checked_fps(fps))
    recorder = observers.GifRecorder(goal.generation - start.generation, writer)
    with CtrlC() as ctrl_c:
        failure = observers.play(simulator.begin(goal, ctrl_c, recorder.gap), [recorder])
    ctrl_c.check()
    if failure:
        raise TooLarge(failure)
    return Animation(gif.getvalue())
