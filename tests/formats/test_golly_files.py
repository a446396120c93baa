"""Golly's pattern collection runs correctly, and Golly can continue from saved files."""

import gzip
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from golly import golly_cells
from support import cropped, need_program, quick_runs_one_in, takes_long

import life_backends as life

COLLECTION = Path("/usr/share/golly/Patterns")
FILES = sorted(path for path in COLLECTION.rglob("*") if path.is_file())
ISOTROPIC = sorted(COLLECTION.glob("Non-Totalistic/**/*.rle"))


def digest_of_file(path):
    """Return a hash of the live cells in a saved file, and of their positions on the plane."""
    return life.Simulation(life.read(path), rule="B3/S23", boundary="plane").digest


def golly_digest_after(path, last_generation, step=1000):
    """Run a file in bgolly, and return the digest of the result.

    The result is saved as macrocell, the only format in which `bgolly -o` keeps the position.
    """
    arguments = f"-a HashLife -m {last_generation} -i {step} -o expected.mc".split()
    subprocess.run([need_program("bgolly"), *arguments, path], check=True, capture_output=True)
    return digest_of_file("expected.mc")


@takes_long
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_each_supported_file_matches_bgolly_after_1000_generations(path):
    data = path.read_bytes()
    head = (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data)[:5000]
    try:
        simulation = life.Simulation(life.read(path))
    except life.LifeError as error:
        assert re.search("unsupported|has B0.*size", str(error))
        assert not re.search(rb"(?m)^x = .*rule = B3/S23\s*$", head), "plain Life is supported"
        return
    if re.search(rb"(rule *=|#R) *\S*History", head):  # bgolly needs a rule table for these
        simulation.save(path := "plain.rle")
    simulation.advance(1000)
    simulation.save("actual.mc")
    # Golly applies a grid's boundary only between its steps.
    step = 1000 if simulation.boundary == "plane" else 1
    expected = golly_digest_after(path, simulation.generation, step)
    assert digest_of_file("actual.mc") == expected


@takes_long
@pytest.mark.parametrize("backend", ["cython", "hashlife"])
@pytest.mark.parametrize("path", ISOTROPIC, ids=lambda path: path.name)
def test_isotropic_files_match_bgolly_after_2000_generations(path, backend):
    simulation = life.Simulation(life.read(path), backend=backend)
    simulation.advance(2000)
    simulation.save("actual.mc")
    step = 2000 if simulation.boundary == "plane" else 1
    expected = golly_digest_after(path, simulation.generation, step)
    assert digest_of_file("actual.mc") == expected


@pytest.mark.parametrize(("rule", "generations"), [("B3/S23", 777), ("B2ck3/S2-i34q", 77)])
@pytest.mark.parametrize("name", ["half.rle", "half.mc", "half.mc.gz"])
@quick_runs_one_in(2)
def test_golly_continues_a_saved_plane_at_the_same_position(name, rule, generations):
    simulation = life.Simulation(life.read("acorn"), rule=rule, boundary="plane")
    simulation.advance(generations)
    simulation.save(name)
    simulation.advance(generations)
    simulation.save("actual.rle")
    assert golly_digest_after(name, 2 * generations, generations) == digest_of_file("actual.rle")


@pytest.mark.parametrize("boundary", ["dead", "torus"])
@pytest.mark.parametrize("size", [(31, 20), (40, 27)])
def test_golly_continues_a_saved_bounded_grid(size, boundary):
    need_program("bgolly")
    cells = np.zeros(size[::-1], np.uint8)
    cells[3:12, -9:] = life.soup(9, 9, seed=3)
    simulation = life.Simulation(cells, boundary=boundary, rule="B36/S23")
    simulation.advance(5)
    simulation.save("half.rle")
    simulation.advance(40)
    expected = golly_cells("half.rle", 40, -(size[0] // 2), -(size[1] // 2), *size)
    assert np.array_equal(expected, simulation.to_array())
    output = subprocess.check_output(["bgolly", "-m", "45", "half.rle"], text=True)
    assert f"45: {simulation.population}" in output


def test_gollys_macrocell_keeps_its_position_on_a_bounded_grid():
    cells = np.zeros((20, 31), np.uint8)
    cells[2:5, 20:23] = cropped(life.read("glider").to_array())
    life.Simulation(cells).save("in.rle")
    arguments = ["-a", "HashLife", "-m", "0", "-o", "out.mc", "in.rle"]
    subprocess.run([need_program("bgolly"), *arguments], check=True, capture_output=True)
    assert np.array_equal(life.read("out.mc"), cells)
