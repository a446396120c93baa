"""Measure what each shortcut gains, by timing the same work with and without it in turn.

Usage: python bench/shortcuts.py
"""

import statistics
import time
from unittest.mock import patch

import life_backends as life

SMALL, LARGE = life.soup(64, 64, seed=1), life.soup(4096, 4096, seed=1)
CELLS = SMALL.to_array()
SIMULATION = "life_backends._simulation.simulation"


def timer_for(start, work, **game):
    """Return a function that measures the seconds that `work` takes on a new simulation."""

    def seconds():
        simulation = life.Simulation(start, threads=1, **game)
        began = time.perf_counter()
        work(simulation)
        return time.perf_counter() - began

    return seconds


SHORTCUTS = [
    ("life.step, 64x64", "life_backends._simulation.step._step_directly",
     timer_for(SMALL, lambda _: [life.step(CELLS) for _ in range(100)])),
    ("life.step on numpy, 64x64", "life_backends._simulation.step._step_directly",
     timer_for(SMALL, lambda _: [life.step(CELLS, backend="numpy") for _ in range(100)])),
    ("advance(1), 64x64", f"{SIMULATION}.try_short_advance",
     timer_for(SMALL, lambda simulation: [simulation.advance() for _ in range(100)])),
    ("run(256), 64x64", f"{SIMULATION}.try_short_run",
     timer_for(SMALL, lambda simulation: simulation.run(256))),
    ("a 64x64 torus until it cycles", f"{SIMULATION}.try_short_run",
     timer_for(SMALL, lambda simulation: simulation.run(10**5, "cycle"), boundary="torus")),
    ("run(256, 'cycle'), 4096x4096", "life_backends._simulation.cycles.SampleBand.of",
     timer_for(LARGE, lambda simulation: simulation.run(256, "cycle"))),
]  # fmt: skip

if __name__ == "__main__":
    for name, shortcut, seconds in SHORTCUTS:
        gains = []
        for _ in range(21):
            with patch(shortcut, lambda *arguments: None):
                without = seconds()
            gains.append(without / seconds())
        print(f"{name:32} {statistics.median(gains):5.1f} times as fast")
