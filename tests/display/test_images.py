"""Images and charts show the run."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageSequence
from support import command

import life_backends as life
from life_backends._display.image import LIVE


def shown(image, width, height):
    pixels = np.asarray(image.convert("RGB"))
    zoom = image.width // width
    assert image.size == (width * zoom, height * zoom)
    return (pixels[::zoom, ::zoom] == LIVE).all(axis=2)


def test_pictures_show_the_run():
    command("run glider --size 12x9 -g 6 -o run.gif -o last.png")
    frames = [life.step(life.read("glider", (12, 9)), n) for n in range(7)]
    with Image.open("run.gif") as gif, Image.open("last.png") as png:
        assert np.array_equal(
            [shown(frame, 12, 9) for frame in ImageSequence.Iterator(gif)], frames
        )
        assert np.array_equal(shown(png, 12, 9), frames[-1])
        assert gif.info["loop"] == 0


def test_a_long_run_on_a_large_grid_makes_a_small_gif():
    command("run acorn --size 3000x60 -g 100000 --until limit -o run.gif")
    with Image.open("run.gif") as gif:
        assert (gif.size, 500 <= gif.n_frames < 1500) == ((1000, 20), True)
        assert len(gif.getcolors()) > 1  # seven cells among 180,000 still show


def test_population_as_a_table_and_a_chart():
    command("run diehard --population count.csv")
    rows = Path("count.csv").read_text().splitlines()
    assert (rows[:2], rows[-1], len(rows)) == (["generation,population", "0,7"], "130,0", 132)
    command("run diehard --population count.png")
    with Image.open("count.png") as chart:
        assert len(chart.getcolors(1 << 16)) > 10


def test_a_simulation_shows_itself_in_a_notebook():
    simulation = life.Simulation(life.read("glider", (12, 9)))
    Path("shown.png").write_bytes(simulation._repr_png_())
    with Image.open("shown.png") as image:
        assert np.array_equal(shown(image, 12, 9), simulation.to_array())
