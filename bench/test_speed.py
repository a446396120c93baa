"""Lists against NumPy against Cython, and all three against Life as textbooks write it.

    pytest bench/ [-k 1024] [--preset full] [--backend NAME] [--benchmark-json FILE]

There is one test for each backend and workload. conftest.py supplies both, and skips the test,
with the reason, if the backend is missing, wrong or too slow for it.
"""

from life_backends._backends.choice import choose
from life_backends._benchmark.rounds import is_right, load, play_round


def test_advance(benchmark, backend, workload, preset):
    spec, job, colonies = choose(backend), workload.job(workload.game.boundary), []

    def fresh_start():
        """For every round, since `benchmark(f)` would play on where the last one ended."""
        colonies[:] = [load(spec, job, threads=1)]
        return (colonies, job.generations), {}

    benchmark.group = workload.name
    benchmark.extra_info.update(backend=backend, workload=workload.name)
    benchmark.pedantic(play_round, setup=fresh_start, rounds=preset.rounds, warmup_rounds=1)

    assert is_right(colonies[0], workload.answer(job.game.boundary))
    benchmark.extra_info["verified"] = True  # a test that fails stays in the JSON, but without this
