"""Times patterns from Golly on the unbounded plane, against other engines, on one thread.

    python bench/plane.py [--rounds N] [--lifelib PYTHON] [--more | --isotropic] [WORD ...]
    python bench/plane.py --large FOLDER [--lifelib PYTHON] [--peer PROGRAM] [WORD ...]

PYTHON is an interpreter that has python-lifelib. Each engine runs in a new process, and is timed
from reading the file to knowing the population, on which all engines must agree. The time excludes
starting Python, but includes starting `bgolly`, which takes a few milliseconds. Each WORD selects
the patterns whose names contain that word.

FOLDER has the patterns of LARGE as macrocell files. PROGRAM is any other engine. Its arguments are
a file and a number n, and it must run 2**n generations and print [seconds, population].
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import life_backends as life

COLLECTION = Path("/usr/share/golly/Patterns")
# For each pattern: the generations to run, and whether the `cython` grid is fast enough to try.
PATTERNS = {
    "soup-1024": (4096, True),
    "lidka-predecessor": (2**15, True),
    "rake-breeder": (2**24, False),
    "Turing-Machine-3-state": (2**24, False),
    "metapixel-galaxy": (2**20, False),
    "catacryst": (2**22, False),
    "gotts-dots": (2**24, False),
    "unlimited-novelty": (2**17, False),
    "demonoid-c512-hashlife-friendly": (2**21, False),
}
MORE_PATTERNS = {
    "soup-256": (2**16, False),
    "soup-2048": (1000, True),
    "iwona": (30_000, True),
    "switch-engine-breeder": (10**6, False),
    "spacefiller": (2**30, False),
    "metacatacryst": (2**24, False),
    "mosquito5": (2**24, False),
    "p690-PT-Cordership-gun": (10**9, False),
    "hexadecimal": (2**20, False),
    "jagged2": (2**18, False),
}
ISOTROPIC = {
    "soup-2048-tlife": (48, True),
    "soup-2048-tlife-longer": (256, True),
    "Sierpinski-builder": (2**18, False),
    "horiship-guns": (2**24, False),
    "infinite-binary-ruler-generator": (2**24, False),
    "intergalactic-cruise-ship-factory": (2**24, False),
    "limited-spacefiller": (2**24, False),
    "p42-knightship": (2**40, False),
    "pondpuffer-spaceship": (2**24, False),
    "reflectorless-rotating-oscillator-puffer": (2**24, False),
    "rr14gun": (2**24, False),
}
LARGE = {
    "gemini": (2**12, False),
    "caterpillar": (2**8, False),
    "centipede": (2**10, False),
    "waterbear": (2**10, False),
    "demonoid-c512": (2**19, False),
}
LIFE_BACKENDS_SCRIPT = """
import life_backends as life, hashlib, psutil, time
life.Simulation(life.parse("o!"), backend={backend!r}).run(99)  # so that its imports are done
began = time.perf_counter()
simulation = life.Simulation(life.read({path!r}), boundary="plane", backend={backend!r}, threads=1)
loaded = time.perf_counter()
population = simulation.run({generations}).population
ended = time.perf_counter()
print([{timed}, population])
"""
LIFELIB_SCRIPT = """
import lifelib, time
tree = lifelib.load_rules("b3s23").lifetree(memory=2000, n_layers=1)
began = time.perf_counter()
population = tree.load({path!r})[{generations}].population
print([time.perf_counter() - began, int(population)])
"""


def in_python(python, script, **values):
    """Fill in a script, run it in a new process, and return its [seconds, population]."""
    output = subprocess.check_output([python, "-c", script.format(**values)], text=True)
    return json.loads(output.splitlines()[-1])


def in_golly(algorithm, path, generations):
    """Run a pattern file in `bgolly`, and return the seconds and the final population."""
    arguments = ["-a", algorithm, "-M", "2000", "-m", str(generations), "-i", str(generations)]
    began = time.perf_counter()
    output = subprocess.check_output(["bgolly", *arguments, path], text=True)
    return time.perf_counter() - began, int(output.split()[-1].replace(",", ""))


def path_of(name, collection, folder):
    """Find a pattern's file in `collection`, or save a random grid in `folder` for "soup-N"."""
    if not name.startswith("soup-"):
        return str(min(collection.rglob(f"{name}*"), key=lambda path: len(path.name)))
    side, path = int(name.split("-")[1]), f"{folder}/{name}.rle"
    rule = "tlife" if "tlife" in name else "B3/S23"
    life.Simulation(life.soup(side, side, seed=1), rule=rule, boundary="plane").save(path)
    return path


def one_round(name, path, generations, on_grid, lifelib, peer):
    """Run one pattern once in each engine, and return the seconds by engine name."""
    work = {"path": path, "generations": generations}
    backends = ["hashlife", "auto", "cython"] if on_grid else ["hashlife", "auto"]
    found = {
        backend: in_python(
            sys.executable, LIFE_BACKENDS_SCRIPT, backend=backend, timed="ended - began", **work
        )
        for backend in backends
    }
    if name not in LARGE:
        found["bgolly"] = in_golly("HashLife", **work)
    if name.startswith("soup-"):
        found["auto, once loaded"] = in_python(
            sys.executable, LIFE_BACKENDS_SCRIPT, backend="auto", timed="ended - loaded", **work
        )
        found["QuickLife"] = seconds, population = in_golly("QuickLife", **work)
        found["QuickLife, once loaded"] = seconds - in_golly("QuickLife", path, 0)[0], population
    if lifelib:
        found["lifelib"] = in_python(lifelib, LIFELIB_SCRIPT, **work)
    if peer:
        power = str(generations.bit_length() - 1)
        found["peer"] = json.loads(subprocess.check_output([peer, path, power]))
    if name in LARGE:
        reading = in_python(
            sys.executable, LIFE_BACKENDS_SCRIPT, backend="hashlife", timed="loaded - began", **work
        )
        found["reading"] = reading
        found["bgolly -m 0"] = in_golly("HashLife", path, 0)[0], reading[1]
    assert len({population for _, population in found.values()}) == 1, found
    return {engine: seconds for engine, (seconds, _) in found.items()}


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--lifelib")
    parser.add_argument("--more", action="store_true", help="time the other patterns")
    parser.add_argument("--isotropic", action="store_true")
    parser.add_argument("--large", type=Path)
    parser.add_argument("--peer")
    options = parser.parse_args()
    patterns = LARGE if options.large else MORE_PATTERNS if options.more else PATTERNS
    patterns = ISOTROPIC if options.isotropic else patterns
    speed_ups = {"lifelib": [], "bgolly": [], "peer": []}
    with tempfile.TemporaryDirectory() as folder:
        for name, (generations, on_grid) in patterns.items():
            if not any(word in name for word in options.words):
                continue
            path = path_of(name, options.large or COLLECTION, folder)
            work = name, path, generations, on_grid, options.lifelib, options.peer
            rounds = [one_round(*work) for _ in range(options.rounds)]
            times = [f"{key} {np.median([r[key] for r in rounds]):.3f} s" for key in rounds[0]]
            for peer in speed_ups.keys() & rounds[0].keys():
                speed_ups[peer].append(np.median([r[peer] / r["hashlife"] for r in rounds]))
                times.append(f"{speed_ups[peer][-1]:.2f} x {peer}")
            print(f"{name}: {', '.join(times)}", flush=True)
    for peer, ratios in speed_ups.items():
        if ratios:
            print(f"hashlife is {statistics.geometric_mean(ratios):.2f} times as fast as {peer}")


if __name__ == "__main__":
    main()
