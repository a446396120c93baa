"""Lists against NumPy against Cython, and all three against Life as textbooks write it.

    pytest bench/ [-k 1024] [--preset full] [--backend NAME] [--benchmark-json FILE]

There is one test for each backend and workload. conftest.py supplies both, and skips the test,
with the reason, if the backend is missing, wrong or too slow for it.
"""

import life_backends as life
from life_backends._spec.grid import digest, grid_from
from life_backends._spec.snapshot import Snapshot


def test_advance(benchmark, backend, workload, preset):
    def load():
        """A fresh start for every round, or a fast backend would be timed on emptier grids."""
        simulation = life.Simulation(
            life.Start(Snapshot(workload.start, workload.game)), backend=backend, threads=1
        )
        return (simulation,), {}

    def advance(simulation):
        simulation.advance(workload.generations)
        return simulation

    benchmark.group = workload.name
    benchmark.extra_info.update(backend=backend, workload=workload.name)

    simulation = benchmark.pedantic(advance, setup=load, rounds=preset.rounds, warmup_rounds=1)

    right = workload.answer(workload.game.boundary)
    assert digest(grid_from(simulation.to_array())).startswith(right.digest)
    benchmark.extra_info["verified"] = True  # a test that fails stays in the JSON, but without this
