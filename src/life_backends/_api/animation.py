"""What `Simulation.animate` returns."""

import base64
import os

from .._output.palette import PICTURE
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
