"""Golly's own collection, and Golly continuing from what we save."""

import gzip
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from golly import golly_cells
from support import cropped, need_backend, need_program, takes_long

import life_backends as life
from life_backends._backends.spec import choose
from life_backends._formats.reading import read_pattern
from life_backends._simulation.outputs import save
from life_backends._spec.game import Game
from life_backends._spec.grid import digest, live_box
from life_backends._spec.snapshot import Snapshot

COLLECTION = Path("/usr/share/golly/Patterns")
FILES = sorted(path for path in COLLECTION.rglob("*") if path.is_file())
MOST_CELLS = 10**9  # larger ones are read, but not played


def after_eight(start):
    colony = choose(need_backend("cython")).load(start.grid, start.game)
    colony.advance(8)
    return colony


@takes_long
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_a_file_matches_bgolly_or_is_refused_by_name(path):
    try:
        start = read_pattern(str(path), None)
    except life.LifeError as error:
        assert "unsupported" in str(error)
        return
    if start.grid.width * start.grid.height > MOST_CELLS:
        pytest.skip("too large to play in a test")
    if 0 in start.game.rule.birth:  # an endless plane's background has no edge, and nor has a torus
        start = Snapshot(start.grid, Game(start.game.rule, "torus"))
    ours = after_eight(start)
    history = b"History" in path.read_bytes()[:2000].partition(b"rule")[2][:20]
    if history:  # bgolly needs a rule table for these, and plain Life is the same game
        save(path := Path("plain.rle"), start)
    algorithm = ["-a", "HashLife"] if ".mc" in str(path) else []
    subprocess.run(
        [
            need_program("bgolly"),
            *algorithm,
            "-m",
            str(start.generation + 8),
            "-i",
            "1",
            "-o",
            "out.rle",
            path,
        ],
        check=True,
        capture_output=True,
    )
    # Golly crops what it saves, so both are centred in a grid of the same size.
    save(Path("ours.rle"), Snapshot(ours))
    size = live_box(ours).size
    both = []
    for name in ("ours.rle", "out.rle"):
        body = [line for line in Path(name).read_text().splitlines() if line[0] not in "#x"]
        Path(name).write_text("\n".join(body))
        both.append(digest(read_pattern(name, size).grid))
    assert both[0] == both[1]


def golly_on_plane(path, last_generation):
    """Macrocell is the one format in which `bgolly -o` keeps the position."""
    arguments = [
        "-a",
        "HashLife",
        "-m",
        str(last_generation),
        "-i",
        "1000",
        "-o",
        "theirs.mc",
        path,
    ]
    subprocess.run([need_program("bgolly"), *arguments], check=True, capture_output=True)
    return read_pattern("theirs.mc", None).on_plane.tree


@takes_long
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_a_file_matches_bgolly_on_the_plane_after_1000_generations(path):
    try:
        start = life.read(path)
    except life.LifeError as error:
        assert "unsupported" in str(error)
        return
    if 0 in start.rule.birth:
        pytest.skip("B0 is refused on the plane")
    simulation = life.Simulation(start, boundary="plane")
    data = path.read_bytes()
    head = (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data)[:5000]
    if re.search(rb"(rule *=|#R) *\S*(History|:)", head):  # bgolly would play another game
        simulation.save(path := "plain.rle")
    simulation.advance(1000)
    simulation.save("ours.mc")
    ours = read_pattern("ours.mc", None).on_plane.tree
    assert ours.digest == golly_on_plane(path, simulation.generation).digest


@pytest.mark.parametrize("name", ["half.rle", "half.mc", "half.mc.gz"])
def test_golly_continues_in_place_from_the_plane(name):
    simulation = life.Simulation(life.read("acorn"), boundary="plane")
    simulation.advance(777)
    simulation.save(name)
    simulation.advance(1000)
    simulation.save("ours.rle")
    assert golly_on_plane(name, 1777).digest == read_pattern("ours.rle", None).on_plane.tree.digest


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
