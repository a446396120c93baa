"""What is saved opens again, and a failure to save loses nothing."""

import os
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageSequence
from strategies import boundaries, grids, rules
from support import as_json, command, cropped, need_backend, start, wait_for

import life_backends as life
from life_backends._display.image import LIVE


@given(grids(1200, 9), rules, boundaries, st.integers(0, 3), st.sampled_from([".rle", ".RLE.gz"]))
def test_rle_keeps_everything(cells, rule, boundary, generations, extension):
    simulation = life.Simulation(cells, rule=rule, boundary=boundary)
    simulation.advance(generations)
    simulation.save(f"out{extension}")
    back = life.read(f"out{extension}")
    assert (back.rule, back.boundary, back.generation) == (rule, boundary, generations)
    assert np.array_equal(back, simulation.to_array())


@given(grids(70, 9))
def test_the_other_formats_keep_the_cells(cells):
    simulation = life.Simulation(cells)
    for name in ("out.txt", "out.npy", "out.cells"):
        simulation.save(name)
    # A picture with no dead cell cannot show that it is the whole grid, so it needs the size.
    assert np.array_equal(life.read("out.txt", cells.shape[::-1] if cells.all() else None), cells)
    assert np.array_equal(life.read("out.npy"), cells)
    assert np.array_equal(np.load("out.npy"), cells)
    back = life.read("out.cells").to_array()
    assert np.array_equal(cropped(back), cropped(cells)) if cells.any() else not back.any()


def test_rle_lines_are_short_and_long_runs_are_right():
    cells = np.zeros((2500, 12000), np.uint8)
    cells[0, ::2] = cells[1500, 1001:] = cells[-1, 999] = 1
    life.Simulation(cells).save("out.rle")
    text = Path("out.rle").read_text()
    assert max(map(len, text.splitlines())) == 70
    assert text.replace("\n", "").endswith("1500$1001b10999o999$999bo!")
    assert np.array_equal(life.read("out.rle"), cells)


def test_stopping_and_continuing_is_one_long_run():
    soup = "run --size 90x70 --seed 4 --rule HighLife --boundary torus"
    command(soup, "-g 33 -o half.rle")
    rest, whole = as_json("run half.rle -g 67 -o half.rle -b numpy"), as_json(soup, "-g 100")
    assert (rest["generation"], rest["digest"]) == (100, whole["digest"])
    assert life.read("half.rle").generation == 100


@pytest.mark.parametrize("path", ["no/such/out.rle", "out.jpeg", "folder.rle", "/proc/out.rle"])
def test_a_bad_output_is_refused_before_the_run(path):
    Path("folder.rle").mkdir()
    assert path in command("run --until limit -b python -g 999999999 -o", path, status=2).stderr


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_folder_is_refused():
    Path("locked").mkdir(0o555)
    assert "Permission denied" in command("run -o locked/out.rle", status=2).stderr


def full_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))


@pytest.mark.parametrize("option", ["-o kept.rle", "--checkpoint kept.rle", "-o kept.gif"])
def test_a_full_disk_leaves_the_old_file_whole(option):
    kept = Path(option.split()[1])
    kept.write_text("3o!")
    done = command("run --size 500 -g 3", option, status=2, preexec_fn=full_disk)
    assert f"cannot write {kept}" in done.stderr
    assert (kept.read_text(), list(Path().iterdir())) == ("3o!", [kept])


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_kill_while_writing_leaves_the_old_file_whole(number):
    Path("kept.rle").write_text("3o!")
    with start("run --size 9000 -g 0 -o kept.rle") as process:
        wait_for(lambda: subprocess.check_output(["find", "-name", "*.part", "-size", "+9"]))
        process.send_signal(number)
    assert Path("kept.rle").read_text() == "3o!"
    assert number == signal.SIGKILL or len(list(Path().iterdir())) == 1


def test_saving_keeps_a_link_and_the_permissions():
    Path("real.rle").touch(0o600)
    Path("link.rle").symlink_to("real.rle")
    life.Simulation([[1]]).save("link.rle")
    assert Path("link.rle").is_symlink()
    assert (Path("real.rle").stat().st_mode & 0o777, life.read("real.rle").width) == (0o600, 1)


def test_a_killed_run_continues_from_its_checkpoint_on_another_backend():
    run = "run --size 300 --seed 1 -g 3000 --until limit"
    with start(run, "-b python --checkpoint saved.rle") as process:
        wait_for(lambda: Path("saved.rle").exists() and life.read("saved.rle").generation)
        process.kill()
    assert life.read("saved.rle").generation < 3000
    whole = as_json(run)
    for _ in range(2):  # the second time, it has already finished
        rest = as_json("run saved.rle --checkpoint saved.rle -b", need_backend("cython"))
        assert (rest["generation"], rest["digest"]) == (3000, whole["digest"])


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
