"""`--view`: which cells pictures show."""

import itertools
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence
from support import command, cropped, grid, picture, quick_runs_one_in, takes_long

import life_backends as life
from life_backends._core.grid import Size
from life_backends._simulation.output import gif
from life_backends._simulation.output.watch import Camera
from life_backends._simulation.simulation import snapshot_of

LIVE_COLOUR = (22, 50, 92)
GLIDER = cropped(life.read("glider").to_array())
PHASES = [picture(np.pad(cropped(life.step(np.pad(GLIDER, 2), n)), 1)) for n in range(4)]


def printed(arguments):
    """Return the grids that `life run` prints, each as rows of "." and "*"."""
    frames = re.findall(r"(?m)^\+-*\+\n((?:\|.*\n)*)\+-*\+$", command("run", arguments).stdout)
    return [[row[1:-1].replace(" ", ".") for row in frame.splitlines()] for frame in frames]


def frames_of(path, zoom=16):
    """Return the frames of an image with `zoom` pixels per cell, each as rows of "." and "*"."""
    with Image.open(path) as image:
        pixels = [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(image)]
    return [
        picture((frame[::zoom, ::zoom] == LIVE_COLOUR).all(axis=2).astype(int)) for frame in pixels
    ]


@pytest.mark.parametrize("where", ["--boundary plane", "--size 40", "--size 7x6 --boundary torus"])
def test_follow_keeps_a_glider_in_the_middle(where):
    text = printed(f"glider {where} -g 39 --view follow --every 1 -o run.gif -o last.png")
    assert text == frames_of("run.gif") == PHASES * 10
    assert frames_of("last.png") == [[row[1:-1] for row in PHASES[3][1:-1]]]


@pytest.mark.parametrize("where", ["--boundary plane", "--view live"])
def test_live_shows_the_same_rectangle_throughout(where):
    expected = [picture(life.step(np.pad(GLIDER, (1, 3)), n)) for n in range(9)]
    assert printed(f"glider {where} -g 8 --every 1 -o run.gif") == expected
    assert frames_of("run.gif") == expected


def test_live_never_shows_more_than_the_grid():
    assert printed("--seed 1 --every 1 -g 2 --view live") == printed("--seed 1 --every 1 -g 2")


@pytest.mark.parametrize(
    ("boundary", "shown"),
    [("dead", ["...", ".**"]), ("torus", ["*..", ".**"]), ("plane", ["...", ".**"])],
)
def test_a_rectangle_may_reach_past_the_edge(boundary, shown):
    Path("in.txt").write_text("**..\n....\n...*\n")
    options = f"in.txt --boundary {boundary} -g 0 --view -1,-1,3x2"
    assert printed(f"{options} -o a.png -o a.gif -o a.npy") == [shown]
    assert printed(f"{options} --every 1") == frames_of("a.png") == frames_of("a.gif") == [shown]
    assert np.load("a.npy").sum() == 3  # only pictures have a view


@pytest.mark.parametrize("view", ["all", "1,2", "0,0,0x5", "60,0,5x5", "0,0,99999x5"])
def test_an_invalid_view_is_refused(view):
    with pytest.raises(life.LifeError, match="the view"):
        life.Simulation(life.soup(60, 20)).record(view=view)


@pytest.mark.parametrize(
    "view", ["action", "live", "follow", "grid", "9999999999999999999999,0,99999999999"]
)
def test_every_view_of_an_empty_plane_is_blank(view):
    command("run - --boundary plane -o a.gif -o a.png --every 1 --view", view, input="b!")
    with Image.open("a.gif") as first, Image.open("a.png") as second:
        assert len(first.getcolors()) == len(second.getcolors()) == 1


def test_a_scaled_down_gif_has_a_dot_for_each_block_with_a_live_cell(monkeypatch):
    monkeypatch.setattr(gif, "MAX_PIXELS", 4)
    simulation = life.Simulation([[0]], boundary="plane")
    simulation.place("glider", (2, 3))
    # The glider crosses four blocks of 8x8 cells.
    simulation.animate(96, view="live").save("run.gif")
    with Image.open("run.gif") as image:
        shades = [np.asarray(frame.convert("L")) for frame in ImageSequence.Iterator(image)]
    dots = [np.argwhere(frame[::16, ::16] < 200).tolist() for frame in shades]
    assert dots[::32] == [[[n, n]] for n in range(4)]


def test_the_gif_of_an_oscillator_loops_without_a_repeated_frame():
    command("run pulsar --until cycle --view live -o run.gif --fps 60")
    assert len({tuple(frame) for frame in frames_of("run.gif")}) == 3
    with Image.open("run.gif") as image:
        assert (image.n_frames, image.info["duration"]) == (3, 20)


def gif_frames(simulation, generations, **options):
    simulation.animate(generations, **options).save("run.gif")
    return frames_of("run.gif")


@pytest.mark.parametrize(("generations", "stride"), [(50, 1), (53, 5), (260, 25)])
def test_a_gif_has_one_speed_throughout(monkeypatch, generations, stride):
    monkeypatch.setattr(gif, "MAX_STEPS", 50)
    start = life.step(life.read("glider", (11, 9)), 0, boundary="torus")
    expected = life.Simulation(start).history(generations)[::stride]
    assert gif_frames(life.Simulation(start), generations) == [*map(picture, expected)]


@pytest.mark.parametrize(
    ("start", "generations", "count"),
    [
        ("pulsar", 1000, 3),
        ("block", 1000, 1),
        ("pentadecathlon", 10**12, 15),
        ("glider", 1000, 201),
        (life.read("diehard", (40, 40)), 1000, 131),
        (life.soup(60, 20, seed=1), 10**5, 94),
        (life.step(life.read("glider", (13, 11)), 0, boundary="torus"), 2000, 115),  # 572 / 5
    ],
)
def test_a_gif_ends_after_one_period_of_a_cycle(start, generations, count):
    simulation = life.Simulation(start)
    simulation.animate(generations).save("run.gif")
    with Image.open("run.gif") as image:
        assert (image.n_frames, simulation.generation) == (count, generations)


def test_a_thinned_gif_ends_with_the_still_life_that_was_reached(monkeypatch):
    monkeypatch.setattr(gif, "MAX_STEPS", 50)
    fuse = np.eye(103, dtype=np.uint8)  # loses a cell at each end until it dies at generation 52
    frames = gif_frames(life.Simulation(fuse), 60, view="49,49,5x5")
    assert ["".join(frame).count("*") for frame in frames] == [5] * 10 + [3, 0]


def test_a_notebook_displays_a_start_as_an_image():
    Path("glider.png").write_bytes(life.read("glider")._repr_png_())
    Path("soup.png").write_bytes((soup := life.soup(9, 4, seed=1))._repr_png_())
    assert frames_of("glider.png") + frames_of("soup.png") == [PHASES[0], picture(soup)]


def test_the_camera_pans_and_zooms_within_the_grid():
    soup = life.soup(100, 50, seed=1)
    camera = Camera("grid", snapshot := snapshot_of(soup))

    def after(*keys):
        for key in keys:
            camera.visible_cells(snapshot, Size(22, 12))
            camera.handle_key(key)
        return camera.visible_cells(snapshot, Size(22, 12)).to_array()

    assert np.array_equal(after("o", "KEY_LEFT"), soup)
    assert np.array_equal(after(*"iiiii"), soup.to_array()[20:30, 40:60])
    assert np.array_equal(after("KEY_RIGHT", "KEY_UP"), soup.to_array()[18:28, 45:65])
    assert np.array_equal(after(*["KEY_LEFT"] * 20), soup.to_array()[18:28, :20])
    assert (str(camera), after("a").shape) == ("view 0,18,20x10", (50, 100))


@takes_long
def test_the_default_picture_leaves_out_the_ships_that_escaped():
    (shown,) = printed("r-pentomino -g 1103 -o last.png -o run.gif")
    assert (len(shown[0]), len(shown), "".join(shown).count("*")) == (109, 51, 116 - 6 * 5)
    assert frames_of("last.png", zoom=5) == [shown]
    simulation = life.Simulation(life.read("r-pentomino"))
    simulation.advance(1103)
    Path("notebook.png").write_bytes(simulation._repr_png_())
    assert [row[1:-1] for row in frames_of("notebook.png", zoom=5)[0][1:-1]] == shown
    frames = frames_of("run.gif", zoom=5)
    assert [picture(cropped(grid(*frames[-1])))] == printed("r-pentomino -g 1100")  # every fifth
    command("run r-pentomino -g 1103 --view live -o all.png")
    with Image.open("all.png") as image:
        assert image.size == (501, 525)


def test_the_camera_leaves_out_escaping_ships_until_asked_to_show_all():
    simulation = life.Simulation(life.read("gosper-gun"))
    camera = Camera("action", snapshot_of(simulation))
    for _ in range(50):
        simulation.advance(97)
        shown = camera.visible_cells(snapshot_of(simulation), Size(80, 24))
    assert 36 < shown.width < 80
    camera.handle_key("a")
    assert camera.visible_cells(snapshot_of(simulation), Size(80, 24)).width > 1000


@pytest.mark.parametrize(
    ("others", "width"),
    [
        ("block@100,0", 102),  # the glider flies towards its column
        ("block@-100,0", 2),
        ("glider@100,0", 103),
        ("glider@100,0:flip-x", 103),
        ("glider@-100,0:flip-x", 3),
    ],
)
def test_only_a_ship_that_moves_away_has_escaped(others, width):
    assert len(printed(f"--place glider@0,0 --place {others} -g 0")[0][0]) == width


OCTAGON = "xp5_idiidiz01w1"


@pytest.mark.parametrize(
    "arguments",
    [
        "pentadecathlon -g 8000",
        f"{OCTAGON} -g 2000",
        f"{OCTAGON} -g 2000 --size 12",
        "glider -g 3000",
        "lwss --view follow -g 600",
        f"--place {OCTAGON}@0,0 --place glider@20,20 --view 0,0,8x8 -g 2000",
    ],
)
@quick_runs_one_in(3)
def test_no_gif_of_a_moving_pattern_stands_still(arguments):
    command("run -o run.gif", arguments)
    with Image.open("run.gif") as image:
        frames = [frame.convert("L").tobytes() for frame in ImageSequence.Iterator(image)]
        assert image.width >= 100
    assert all(one != following for one, following in itertools.pairwise(frames))
