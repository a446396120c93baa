"""How often the gates fail code that has not changed, and code that has slowed.

    python bench/gate.py [--runs N] [--keep FOLDER]

It takes about a quarter of an hour. Every ordered pair of saved runs is compared.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

from life_backends._benchmark import results
from life_backends._benchmark.reports.gate import pairs_of, slower_than_before

PERCENT = 10
CORE = ["-b", "python", "-b", "numpy", "-b", "cython"]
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


def bench(folder, *arguments):
    command = [sys.executable, "-m", "life_backends", "bench", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0 or "slower than" in done.stdout, done.stdout + done.stderr
    return done.returncode


def saved(folder, name, *arguments):
    bench(folder, *arguments, "-o", name)
    return results.read(folder / name)


def saved_function(folder, name, source):
    (folder / "new.py").write_text(source)
    return saved(folder, name, "new.py", "--size", "128")


def fails_in_one_run(folder, name, source):
    (folder / "old.py").write_text(UNCHANGED)
    (folder / "new.py").write_text(source)
    gate = ["--baseline", "old.py", "--fail-over", str(PERCENT)]
    return bench(folder, "old.py", "new.py", "--size", "128", "-o", name, *gate) == 1


def fail_between(pairs):
    return [bool(slower_than_before(pairs_of(old, new), PERCENT)) for old, new in pairs]


def trials(folder, runs):
    """What was tried, and whether the gate failed each time."""
    core = [saved(folder, f"core-{n}.json", *CORE) for n in range(max(2, runs // 3))]
    yield "files: the quick preset, unchanged", fail_between(itertools.permutations(core, 2))
    same = [saved_function(folder, f"same-{n}.json", UNCHANGED) for n in range(runs)]
    yield "files: a function, unchanged", fail_between(itertools.permutations(same, 2))
    doubled = [saved_function(folder, f"doubled-{n}.json", DOUBLED) for n in range(runs // 2)]
    yield "files: a function, doubled", fail_between(itertools.product(same, doubled))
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
