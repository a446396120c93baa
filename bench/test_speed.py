"""Compares the `python`, `numpy` and `cython` backends with each other and with textbook code.

    pytest bench/ [-k 1024] [--preset full] [--backend NAME] [--benchmark-json FILE]

There is one test for each backend and workload. conftest.py supplies both, and skips the test,
with the reason, if the backend is missing, wrong or too slow for it.
"""

from life_backends._benchmark.rounds import is_correct, run_round
from life_backends._simulation.backend_choice import backend_and_boundary


def test_advance(benchmark, backend, workload, preset):
    spec, _ = backend_and_boundary(backend, workload.game.boundary, workload.game.boundary)
    indexes, last = iter(range(preset.rounds, -1, -1)), {}

    def fresh_start():
        """Load a new grid for each round. A plain `benchmark(f)` would keep advancing one grid."""
        last["job"] = job = workload.job(workload.game.boundary, next(indexes))
        last["colony"] = job.load(spec, threads=1)
        return ([last["colony"]], job.generations), {}

    benchmark.group = workload.name
    benchmark.extra_info.update(backend=backend, workload=workload.name)
    benchmark.pedantic(run_round, setup=fresh_start, rounds=preset.rounds, warmup_rounds=1)

    assert is_correct(last["colony"], workload.answer(last["job"], 0))
    benchmark.extra_info["verified"] = True  # a failed test stays in the JSON, but lacks this key
