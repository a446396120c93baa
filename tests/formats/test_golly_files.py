"""Golly's own collection, and Golly continuing from what we save."""

import gzip
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from golly import golly_cells
from support import cropped, need_program, quick_runs_one_in, takes_long

import life_backends as life
from life_backends._formats.reading import read_pattern

COLLECTION = Path("/usr/share/golly/Patterns")
FILES = sorted(path for path in COLLECTION.rglob("*") if path.is_file())
ISOTROPIC = sorted(COLLECTION.glob("Non-Totalistic/**/*.rle"))


def golly_after(path, last_generation, step=1000):
    """Macrocell is the one format in which `bgolly -o` keeps the position."""
    arguments = f"-a HashLife -m {last_generation} -i {step} -o theirs.mc".split()
    subprocess.run([need_program("bgolly"), *arguments, path], check=True, capture_output=True)
    return read_pattern("theirs.mc").quadtree


@takes_long
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_with_no_flag_a_file_matches_bgolly_after_1000_generations_or_is_refused(path):
    try:
        simulation = life.Simulation(life.read(path))
    except life.LifeError as error:
        assert re.search("unsupported|has B0.*size", str(error))
        return
    data = path.read_bytes()
    head = (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data)[:5000]
    if re.search(rb"(rule *=|#R) *\S*History", head):  # bgolly needs a rule table for these
        simulation.save(path := "plain.rle")
    simulation.advance(1000)
    simulation.save("ours.mc")
    step = 1000 if simulation.boundary == "plane" else 1  # Golly mends a grid's edges between steps
    theirs = golly_after(path, simulation.generation, step)
    assert read_pattern("ours.mc").quadtree.digest == theirs.digest


@takes_long
@pytest.mark.parametrize("backend", ["cython", "hashlife"])
@pytest.mark.parametrize("path", ISOTROPIC, ids=lambda path: path.name)
def test_isotropic_files_match_bgolly_after_2000_generations(path, backend):
    simulation = life.Simulation(life.read(path), backend=backend)
    simulation.advance(2000)
    simulation.save("ours.mc")
    step = 2000 if simulation.boundary == "plane" else 1
    theirs = golly_after(path, simulation.generation, step)
    assert read_pattern("ours.mc").quadtree.digest == theirs.digest


@pytest.mark.parametrize("rule", ["B3/S23", "B2ck3/S2-i34q"])
@pytest.mark.parametrize("name", ["half.rle", "half.mc", "half.mc.gz"])
@quick_runs_one_in(2)
def test_golly_continues_in_place_from_the_plane(name, rule):
    simulation = life.Simulation(life.read("acorn"), rule=rule, boundary="plane")
    simulation.advance(777)
    simulation.save(name)
    simulation.advance(1000)
    simulation.save("ours.rle")
    assert golly_after(name, 1777).digest == read_pattern("ours.rle").quadtree.digest


@pytest.mark.parametrize("boundary", ["dead", "torus"])
@pytest.mark.parametrize("size", [(31, 20), (40, 27)])
def test_golly_continues_from_our_rle(size, boundary):
    need_program("bgolly")
    cells = np.zeros(size[::-1], np.uint8)
    cells[3:12, -9:] = life.soup(9, 9, seed=3)
    simulation = life.Simulation(cells, boundary=boundary, rule="B36/S23")
    simulation.advance(5)
    simulation.save("half.rle")
    simulation.advance(40)
    theirs = golly_cells("half.rle", 40, -(size[0] // 2), -(size[1] // 2), *size)
    assert np.array_equal(theirs, simulation.to_array())
    said = subprocess.check_output(["bgolly", "-m", "45", "half.rle"], text=True)
    assert f"45: {simulation.population}" in said


def test_a_macrocell_file_keeps_its_place_on_a_bounded_grid():
    cells = np.zeros((20, 31), np.uint8)
    cells[2:5, 20:23] = cropped(life.read("glider").to_array())
    life.Simulation(cells).save("in.rle")
    arguments = ["-a", "HashLife", "-m", "0", "-o", "out.mc", "in.rle"]
    subprocess.run([need_program("bgolly"), *arguments], check=True, capture_output=True)
    assert np.array_equal(life.read("out.mc"), cells)
