"""PNGs, GIFs and population charts show the right cells and counts."""

import re
from pathlib import Path

import numpy as np
from PIL import Image, ImageSequence
from support import command, cropped, need_backend, peak_bytes

import life_backends as life

LIVE_COLOUR = (22, 50, 92)


def cells_in(image, width, height):
    """Return the cells that an image of a `width` by `height` grid shows as live."""
    pixels = np.asarray(image.convert("RGB"))
    zoom = image.width // width
    assert image.size == (width * zoom, height * zoom)
    return (pixels[::zoom, ::zoom] == LIVE_COLOUR).all(axis=2)


def test_a_gif_shows_every_generation_and_a_png_the_last():
    command("run glider --size 12x9 -g 6 -o run.gif -o last.png")
    frames = [life.step(life.read("glider", (12, 9)), n) for n in range(7)]
    with Image.open("run.gif") as gif, Image.open("last.png") as png:
        assert np.array_equal(
            [cells_in(frame, 12, 9) for frame in ImageSequence.Iterator(gif)], frames
        )
        assert np.array_equal(cells_in(png, 12, 9), frames[-1])
        assert gif.info["loop"] == 0


def test_a_long_run_on_a_large_grid_makes_a_small_gif():
    command("run acorn --size 3000x60 -g 100000 --until limit -o run.gif")
    with Image.open("run.gif") as gif:
        assert (gif.size, 100 <= gif.n_frames <= 501) == ((1000, 20), True)
        assert len(gif.getcolors()) > 1  # seven cells among 180,000 still show


def test_the_population_is_saved_as_a_table_or_a_chart():
    command("run diehard --population count.csv")
    rows = Path("count.csv").read_text().splitlines()
    assert (rows[:2], rows[-1], len(rows)) == (["generation,population", "0,7"], "130,0", 132)
    life.Simulation("diehard").record(population="count.png")
    with Image.open("count.png") as chart:
        assert len(chart.getcolors(1 << 16)) > 10


def test_the_chart_of_a_long_run_samples_both_phases_of_an_oscillator():
    life.Simulation(life.read("beacon", (8, 8))).record(8000, population="count.svg")
    populations = re.findall(r"(?m)^\d+,(\d+)$", Path("count.svg").read_text())
    assert len(populations) < 3000
    assert set(populations[-20:-1]) == {"6", "8"}


def test_a_notebook_displays_a_simulation_as_an_image():
    simulation = life.Simulation(life.read("glider", (12, 9)))
    Path("shown.png").write_bytes(simulation._repr_png_())
    with Image.open("shown.png") as image:
        assert np.array_equal(cells_in(image, 12, 9), simulation.to_array())


def test_a_gif_of_the_plane_shows_the_same_rectangle_throughout():
    command("run glider --boundary plane -g 16 -o run.gif -o last.png")
    frames = [
        life.step(np.pad(cropped(life.read("glider").to_array()), (1, 5)), n) for n in range(17)
    ]
    with Image.open("run.gif") as gif, Image.open("last.png") as png:
        assert np.array_equal(
            [cells_in(frame, 9, 9) for frame in ImageSequence.Iterator(gif)], frames
        )
        assert np.array_equal(cells_in(png, 3, 3), cropped(frames[-1]))


def test_a_vast_pattern_is_scaled_down_to_fit_a_png():
    options = "--boundary plane -g 2^50 -o last.png -b"
    command("run gosper-gun", options, need_backend("hashlife"))
    with Image.open("last.png") as png:
        ys, xs = np.nonzero(np.asarray(png))
        assert 2048 <= png.width <= 4096
        assert (abs(xs - ys).max() <= 1, len(set(xs.tolist()))) == (True, png.width)


def test_an_extinct_pattern_on_the_plane_gives_a_blank_picture():
    command("run diehard --boundary plane -o last.png -o run.gif --population count.csv")
    assert Path("count.csv").read_text().endswith("130,0\n")
    with Image.open("last.png") as png:
        assert len(png.getcolors()) == 1


def test_a_picture_of_a_vast_and_full_pattern_takes_little_memory():
    levels = [f"{level} " + f"{level - 3} " * 4 for level in range(4, 24)]
    Path("full.mc").write_text("\n".join(["[M2]", "**$**$", *levels]))
    need_backend("hashlife")
    assert peak_bytes("full.mc", "-g", "0", "-o", "full.png") < 250e6
    assert Image.open("full.png").getextrema() == (7, 7)
