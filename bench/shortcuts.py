"""What each shortcut gains: the same work with it and without it, timed in turn.

python bench/shortcuts.py
"""

import statistics
import time
from unittest.mock import patch

import life_backends as life

SMALL, LARGE = life.soup(64, 64, seed=1), life.soup(4096, 4096, seed=1)
CELLS = SMALL.to_array()
SIMULATION = "life_backends._simulation.simulation"


def on(start, work, **game):
    """A measurement: the seconds that the work takes on a fresh simulation."""

    def seconds():
        simulation = life.Simulation(start, threads=1, **game)
        began = time.perf_counter()
        work(simulation)
        return time.perf_counter() - began

    return seconds


SHORTCUTS = [
    ("life.step, 64x64", "life_backends._simulation.step._step_array",
     on(SMALL, lambda _: [life.step(CELLS) for _ in range(100)])),
    ("advance(1), 64x64", f"{SIMULATION}.advance_at_once",
     on(SMALL, lambda simulation: [simulation.advance() for _ in range(100)])),
    ("run(256), 64x64", f"{SIMULATION}.run_at_once",
     on(SMALL, lambda simulation: simulation.run(256))),
    ("a 64x64 torus until it cycles", f"{SIMULATION}.run_at_once",
     on(SMALL, lambda simulation: simulation.run(10**5, "cycle"), boundary="torus")),
    ("run(256, 'cycle'), 4096x4096", "life_backends._simulation.cycle_search.SampleBand.of",
     on(LARGE, lambda simulation: simulation.run(256, "cycle"))),
]  # fmt: skip

if __name__ == "__main__":
    for name, shortcut, seconds in SHORTCUTS:
        gains = []
        for _ in range(21):
            with patch(shortcut, lambda *given: None):
                without = seconds()
            gains.append(without / seconds())
        print(f"{name:32} {statistics.median(gains):5.1f} times as fast")
