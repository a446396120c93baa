"""Measures how often `--fail-over` raises a false alarm, and how often it misses a slowdown.

    python bench/gate.py [--runs N] [--keep FOLDER]

This takes about a quarter of an hour. Every ordered pair of saved runs is compared.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

from life_backends._benchmark import results
from life_backends._benchmark.reports.gate import failures_between_runs

PERCENT = 10
CORE_BACKENDS = ["-b", "python", "-b", "numpy", "-b", "cython"]
# A step function that does its work twice on every nth call, or never if n is 0.
STEP = """
import itertools
import numpy as np

calls = itertools.count()

def step(cells):
    for _ in range(2 if {every} and next(calls) % {every} == 0 else 1):
        rows = sum(np.roll(cells, shift, 0) for shift in (-1, 0, 1))
        total = sum(np.roll(rows, shift, 1) for shift in (-1, 0, 1))
        after = (total == 3) | (total == 4) & (cells == 1)
    return after.astype(np.uint8)
"""
UNCHANGED, A_QUARTER_SLOWER, DOUBLED = (STEP.format(every=every) for every in (0, 4, 1))


def run_bench(folder, *arguments):
    """Run `life bench` in `folder`, and return its exit status."""
    command = [sys.executable, "-m", "life_backends", "bench", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0 or "slower than" in done.stdout, done.stdout + done.stderr
    return done.returncode


def measure(folder, name, *arguments):
    """Run `life bench`, save the results in the file `name`, and return them."""
    run_bench(folder, *arguments, "-o", name)
    return results.read(folder / name)


def measure_function(folder, name, source):
    """Time the step function in `source`, save the results in the file `name`, and return them."""
    (folder / "new.py").write_text(source)
    return measure(folder, name, "new.py", "--size", "128")


def fails_in_one_run(folder, name, source):
    """Return whether the gate fails `source` when it is timed beside the unchanged function."""
    (folder / "old.py").write_text(UNCHANGED)
    (folder / "new.py").write_text(source)
    gate = ["--baseline", "old.py", "--fail-over", str(PERCENT)]
    return run_bench(folder, "old.py", "new.py", "--size", "128", "-o", name, *gate) == 1


def gate_failures(pairs):
    """Return whether the gate fails, for each pair of old and new results."""
    return [bool(failures_between_runs(old, new, PERCENT)) for old, new in pairs]


def trials(folder, runs):
    """Yield the name of each experiment, and a list of whether the gate failed on each try."""
    core = [measure(folder, f"core-{n}.json", *CORE_BACKENDS) for n in range(max(2, runs // 3))]
    yield "files: the quick preset, unchanged", gate_failures(itertools.permutations(core, 2))
    same = [measure_function(folder, f"same-{n}.json", UNCHANGED) for n in range(runs)]
    yield "files: a function, unchanged", gate_failures(itertools.permutations(same, 2))
    doubled = [measure_function(folder, f"doubled-{n}.json", DOUBLED) for n in range(runs // 2)]
    yield "files: a function, doubled", gate_failures(itertools.product(same, doubled))
    for change, source in (("unchanged", UNCHANGED), ("a quarter slower", A_QUARTER_SLOWER)):
        failed = [fails_in_one_run(folder, f"{change}-{n}.json", source) for n in range(runs)]
        yield f"one run: a function, {change}", failed


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--runs", type=int, default=24)
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name, failed in trials((options.keep or Path(scratch)).resolve(), options.runs):
            print(f"{name}: failed {sum(failed)} of {len(failed)}", flush=True)


if __name__ == "__main__":
    main()
