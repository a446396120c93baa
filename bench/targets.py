"""Measures the project's speed targets, each as the median of ratios of runs taken in turn.

    python bench/targets.py [--rounds N] [--avx23 PROGRAM] [WORD ...]

A word picks the targets whose names contain it. PROGRAM is a build of rokicki/lifealg.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

from baselines import TextbookNumpy, TextbookPython

import life_backends as life

LIFE = str(Path(sys.executable).with_name("life"))
MPIEXEC = shutil.which(
    "mpiexec", path=os.pathsep.join([str(Path(LIFE).parent), *os.get_exec_path()])
)


def timed(function, *arguments, **options):
    began = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - began


# Each of these returns a measurement: a function that gives a speed, of which more is better.


def rate(size=4096, generations=256, pattern=None, until="limit", threads=1, **game):
    width, height = size if isinstance(size, tuple) else (size, size)
    game.setdefault("backend", "cython")

    def measure():
        start = life.read(pattern, (width, height)) if pattern else life.soup(width, height, 0.5, 1)
        simulation = life.Simulation(start, threads=threads, **game)
        seconds = timed(simulation.run, generations, until)
        assert simulation.generation == generations
        return width * height * generations / seconds

    return measure


def avx23(program, side, generations=256):
    def measure():
        arguments = f"-r -w {side} -h {side} -m {generations} -i {generations} avx23".split()
        return float(subprocess.check_output([program, *arguments]).split()[-1])

    return measure


def command_rate(*launcher, backend):
    def measure():
        arguments = f"run -b {backend} --size 16384 --seed 1 -g 256 --threads 1 --json".split()
        result = json.loads(subprocess.check_output([*launcher, LIFE, *arguments]))
        return 16384**2 * 256 / result["seconds"]

    return measure


def launches(*command):
    return lambda: 1 / timed(subprocess.run, command, check=True, capture_output=True)


@cache
def soup_file(folder):
    life.Simulation(life.soup(4096, 4096, 0.5, 1)).save(path := f"{folder}/soup.rle")
    return path


def targets(peer, folder):
    """Each target's name, the least ratio that meets it, and the two things measured."""
    dense = rate()
    yield (
        "python / textbook loop",
        8,
        rate(256, 20, backend="python"),
        rate(256, 4, backend=TextbookPython),
    )
    yield (
        "numpy / textbook NumPy",
        2,
        rate(1024, 200, backend="numpy"),
        rate(1024, 200, backend=TextbookNumpy),
    )
    yield "cython / textbook NumPy", 80, dense, rate(4096, 16, backend=TextbookNumpy)
    for side in (1024, 4096, 16384) if peer else ():
        yield f"cython / avx23, {side}", 1.5, rate(side), avx23(peer, side)
    for size in (16384, 65536, (4099, 4093)):
        yield f"size {size} / dense", 0.8, rate(size), dense
    for side in (4096, 16384):
        yield f"two threads / one, {side}", 1.7, rate(side, threads=2), rate(side)
    for side in (64, 512, 1024, 2048):
        yield f"default threads / one, {side}", 1, rate(side, threads=None), rate(side)
    yield "torus / dense", 0.9, rate(boundary="torus"), dense
    for rule in ("B36/S23", "B3678/S34678", "B01357/S02468"):
        yield f"rule {rule} / dense", 1 / 3, rate(rule=rule), dense
    yield "soup to 16,000 / dense", 2, rate(generations=16000), dense
    yield "acorn in 16384 / dense", 50, rate(16384, 5206, "acorn"), dense
    for until, most in (("stable", 1.1), ("cycle", 1.5)):
        for name, work in {
            "soup, 256": (4096, 256),
            "soup, 4000": (4096, 4000),
            "acorn": (16384, 5206, "acorn"),
        }.items():
            yield f"until {until} / limit, {name}", 1 / most, rate(*work, until=until), rate(*work)
    bare = launches(sys.executable, "-c", "import numpy")
    yield "start-up / import numpy", 1 / 2, launches(LIFE, "run", "glider", "-g", "1"), bare
    extras = {
        entry["name"]
        for entry in json.loads(subprocess.check_output([LIFE, "backends", "--json"]))
        if entry["available"]
    }
    for name in sorted(extras & {"numba", "jax"}):
        yield (
            f"{name} / textbook NumPy",
            None,
            rate(4096, 64, threads=None, backend=name),
            rate(4096, 16, backend=TextbookNumpy),
        )
    if {"opencl", "numba"} <= extras:
        yield (
            "opencl / numba",
            2,
            *(rate(threads=None, backend=name) for name in ("opencl", "numba")),
        )
    if "mpi" in extras and MPIEXEC:
        yield (
            "two mpi ranks / one thread",
            1.6,
            command_rate(MPIEXEC, "-n", "2", backend="mpi"),
            command_rate(backend="cython"),
        )
    if shutil.which("bgolly"):
        path, copy = soup_file(folder), f"{folder}/copy.rle"
        ours, golly = (LIFE, "run", path, "-g", "0"), ("bgolly", "-m", "0", "-q", "-q")
        yield "RLE read / bgolly", 1, launches(*ours), launches(*golly, path)
        yield (
            "RLE read and write / bgolly",
            1,
            launches(*ours, "-o", copy),
            launches(*golly, "-o", copy, path),
        )


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--avx23")
    options = parser.parse_args()
    print(
        f"{'speed of':38} {'ratio':>8} {'quartiles':>17} {'target':>7} {'first':>9} {'second':>9}"
    )
    with tempfile.TemporaryDirectory() as folder:
        for name, target, first, second in targets(options.avx23, folder):
            if options.words and not any(word in name for word in options.words):
                continue
            # The first pair is a warm-up.
            pairs = [(first(), second()) for _ in range(options.rounds + 1)][1:]
            low, ratio, high = statistics.quantiles([a / b for a, b in pairs], method="inclusive")
            speeds = " ".join(
                f"{statistics.median(column):9.3g}" for column in zip(*pairs, strict=True)
            )
            verdict = " short" * (target is not None and ratio < target)
            quartiles, wanted = f"{low:.2f} to {high:.2f}", f"{target:.2f}" if target else ""
            print(
                f"{name:38} {ratio:8.2f} {quartiles:>17} {wanted:>7} {speeds}{verdict}", flush=True
            )


if __name__ == "__main__":
    main()
