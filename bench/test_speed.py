"""Lists against NumPy against Cython, and all three against Life as textbooks write it.

    pytest bench/ [-k 1024] [--preset full] [--backend NAME] [--benchmark-json FILE]

There is one test for each backend and workload. conftest.py supplies both, and skips the test,
with the reason, if the backend is missing, wrong or too slow for it.
"""

from life_backends._backends.spec import choose_backend
from life_backends._benchmark.rounds import is_right, run_round


def test_advance(benchmark, backend, workload, preset):
    spec, indexes, last = choose_backend(backend), iter(range(preset.rounds, -1, -1)), {}

    def fresh_start():
        """A new one for every round: `benchmark(f)` would play on where the last one ended."""
        last["job"] = job = workload.job(workload.game.boundary, next(indexes))
        last["colony"] = job.load(spec, threads=1)
        return ([last["colony"]], job.generations), {}

    benchmark.group = workload.name
    benchmark.extra_info.update(backend=backend, workload=workload.name)
    benchmark.pedantic(run_round, setup=fresh_start, rounds=preset.rounds, warmup_rounds=1)

    assert is_right(last["colony"], workload.answer(last["job"], 0))
    benchmark.extra_info["verified"] = True  # a test that fails stays in the JSON, but without this
