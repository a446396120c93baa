"""Wraps Golly's `bgolly` as a backend, for timing and as an independent reference in tests."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from life_backends import Backend, Simulation, Unsupported


def golly_cells(path, generations, left, top, width, height):
    """Advance a pattern file in Golly, and return a rectangle of the result as an array.

    This runs a script, because `bgolly -o` crops the pattern and loses its position.
    """
    script = [f"load {path}", *["step 1"] * generations]
    script += [f"copy {left} {top} {left + width - 1} {top + height - 1}", "showcut"]
    output = subprocess.run(
        ["bgolly", "--exec", "-"],
        input="\n".join([*script, ""]).encode(),
        capture_output=True,
        check=True,
    ).stdout
    # After the copy comes each live cell's x and y, counted from the rectangle's corner.
    numbers = output.partition(b"pixels copied.")[2].replace(b"bgolly>", b"").split()
    points = np.array(numbers, np.int64).reshape(-1, 2)
    cells = np.zeros((height, width), np.uint8)
    cells[points[:, 1], points[:, 0]] = 1
    return cells


class Golly(Backend):
    """A backend that launches `bgolly` for each call of `advance`."""

    @classmethod
    def describe(cls):
        if not shutil.which("bgolly"):
            raise FileNotFoundError("bgolly is not installed; Debian's package is golly")
        return "QuickLife on a bounded grid"

    def load(self, start):
        if self.rule.has_b0:
            raise Unsupported("Golly only emulates B0, by complementing the grid")
        self.grid = start.to_array()

    def advance(self, generations):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "start.rle")
            Simulation(self.grid, rule=self.rule, boundary=self.boundary).save(path)
            corner = -(self.width // 2), -(self.height // 2)
            self.grid = golly_cells(path, generations, *corner, self.width, self.height)

    def cells(self):
        return self.grid
