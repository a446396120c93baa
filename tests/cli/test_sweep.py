"""`life sweep`, and `life.sweep` behind it."""

import csv
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import as_json, command

import life_backends as life
from life_backends._sweep import fates

SMALL = "sweep --size 9x7 --density 0.1:0.7:0.3 --soups 40 -g 25 --seed 3"


def test_the_table_and_the_chart():
    assert "0.7" in command(SMALL, "--boundary torus -o fates.csv -o fates.png").stdout
    rows = list(csv.DictReader(Path("fates.csv").read_text("utf-8-sig").splitlines()))
    assert [row["density"] for row in rows] == ["0.1", "0.4", "0.7"]
    soups = (life.soup(9, 7, 0.4, seed=3, index=index) for index in range(40))
    ends = [life.Simulation(soup, boundary="torus").run(25, "cycle") for soup in soups]
    generations, left = np.array([(end.generation, end.population / 63) for end in ends]).T
    assert {name: float(value) for name, value in rows[1].items()} == pytest.approx(
        {
            "density": 0.4,
            "soups": 40,
            **{reason: sum(end.reason == reason for end in ends) for reason in fates.REASONS},
            "generation": generations.mean(),
            "generation_error": generations.std(ddof=1) / 40**0.5,
            "final_density": left.mean(),
            "final_density_error": left.std(ddof=1) / 40**0.5,
        }
    )
    assert Image.open("fates.png").width > 1000


def test_the_result_depends_on_neither_backend_nor_threads():
    first = as_json(SMALL, "--threads 1")
    for options in ({"backend": "python"}, {"backend": "numpy"}, {"threads": 3}):
        result = life.sweep((9, 7), [0.1, 0.4, 0.7], 40, seed=3, generations=25, **options)
        assert result.rows == first["rows"]


def test_ctrl_c_keeps_what_was_played():
    def interrupt(text, done, total):
        if done > 100:
            raise KeyboardInterrupt

    cut = life.sweep((8, 8), [0.2, 0.5], 10**9, progress=interrupt)
    assert not cut.complete
    assert "interrupted" in str(cut)
    for row in cut.rows:
        assert life.sweep((8, 8), [row["density"]], row["soups"]).rows == [row]


def test_memory_does_not_grow_with_the_soups(monkeypatch):
    monkeypatch.setattr(fates, "MOST_BATCH_CELLS", 64 * 500)
    peaks = []
    for soups in (2000, 2000, 20_000):  # the first loads what is needed
        tracemalloc.start()
        life.sweep((8, 8), [0.5], soups, generations=5)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--density 0.5:0.1:0.1", "must rise"),
        ("--density 0.1:0.5", "is not like"),
        ("--density 10:90:10", "a density"),
        ("--soups 0", "number of soups"),
        ("-o fates.gif", ".csv"),
    ],
)
def test_mistakes(options, message):
    assert message in command("sweep", options, status=2).stderr
