"""A run that is stopped continues from what it saved, and ends as it would have."""

import itertools
import json
import re
import shlex
import signal
import subprocess
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import grids
from support import (
    EVERYTHING,
    LIFE,
    ROOT,
    as_json,
    command,
    need_backend,
    quick_runs_one_in,
    start,
    takes_long,
    wait_for,
)

import life_backends as life
from life_backends._play.state import Stepper

LIMIT = 300


class Killed(BaseException):
    """Stands for kill -9: nothing more is saved."""


def kill():
    raise Killed


def press_ctrl_c():
    signal.raise_signal(signal.SIGINT)


def clock_that_stops(ticks, moment=None, stop=None):
    """It advances by each tick in turn, and calls `stop` when it is read for the nth time."""
    readings = enumerate(itertools.accumulate(itertools.cycle(ticks)))

    def clock():
        count, seconds = next(readings)
        if count == moment:
            stop()
        return seconds

    return clock


def play(path, backend, clock, until=None, checkpoint=None):
    """As `life run` does. Without `until`, the file says where the run is heading."""
    simulation = life.Simulation(life.read(path), backend=backend)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("life_backends._api.simulation.Stepper", partial(Stepper, clock=clock))
        try:
            end = simulation.record(LIMIT if until else None, until, checkpoint=checkpoint)
        except KeyboardInterrupt as interrupted:
            end = interrupted.recording
    return life.Outcome(end.reason, end.generation, end.population, end.period), simulation.digest


@settings(max_examples=250 if EVERYTHING else 60)
@given(
    cells=grids(10, 10),
    rule=st.sampled_from(["B3/S23", "B3/S012345678", "B36/S23"]),
    boundary=st.sampled_from(["dead", "torus", "plane"]),
    until=st.sampled_from(["stable", "cycle", "limit"]),
    backend=st.sampled_from(["python", "numpy", "auto"]),
    ticks=st.lists(st.sampled_from([0, 1e-6, 0.01, 0.3, 5]), min_size=1, max_size=5),
    moment=st.integers(0, 30) | st.integers(0, 200),
    stop=st.sampled_from([press_ctrl_c, press_ctrl_c, kill]),
)
def test_a_stop_at_any_moment_changes_nothing(
    cells, rule, boundary, until, backend, ticks, moment, stop
):
    if boundary == "plane" and backend == "python":
        backend = "sparse"
    saved = Path("saved.rle")
    saved.unlink(missing_ok=True)
    life.Simulation(cells, rule=rule, boundary=boundary).save("start.rle")
    whole, digest = play("start.rle", "auto", clock_that_stops([0]), until)
    with suppress(Killed):
        play("start.rle", backend, clock_that_stops(ticks, moment, stop), until, saved)
    if not saved.exists():
        assert stop is kill
        return
    stopped_at = life.read(saved).generation
    rest, digest_of_rest = play("saved.rle", "auto", clock_that_stops([0]))
    assert stopped_at <= whole.generation
    if whole.reason == "cycle" and whole.generation - whole.period < stopped_at < whole.generation:
        expected = ("cycle", stopped_at + whole.period)  # inside the cycle's first turn
        assert (rest.reason, rest.generation) == (
            expected if expected[1] <= LIMIT else ("limit", LIMIT)
        )
    else:
        assert (rest, digest_of_rest) == (whole, digest)


def test_stopping_and_continuing_is_one_long_run():
    soup = "run --size 90x70 --seed 4 --rule HighLife --boundary torus"
    command(soup, "-g 33 -o half.rle")
    rest, whole = as_json("run half.rle -g 67 -o half.rle -b numpy"), as_json(soup, "-g 100")
    assert (rest["generation"], rest["digest"]) == (100, whole["digest"])
    assert life.read("half.rle").generation == 100


@takes_long
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_stopped_run_continues_from_its_checkpoint_on_another_backend(number):
    run = "run --size 300 --seed 1 -g 3000 --until limit"
    with start(run, "-b python --checkpoint saved.rle -o saved.rle -o last.npy --json") as process:
        wait_for(lambda: Path("saved.rle").exists() and life.read("saved.rle").generation)
        process.send_signal(number)
        output = process.stdout.read()
    assert life.read("saved.rle").generation < 3000
    if number != signal.SIGKILL:
        assert process.returncode == 128 + number
        assert json.loads(output)["digest"] == as_json("run last.npy -g 0")["digest"]
        assert json.loads(output)["generation"] == life.read("saved.rle").generation
    whole = as_json(run)
    for _ in range(2):  # the second time, it has already finished
        rest = as_json("run saved.rle --checkpoint saved.rle -b", need_backend("cython"))
        assert (rest["generation"], rest["digest"]) == (3000, whole["digest"])


def test_a_checkpoint_whose_cells_were_changed_is_not_taken_to_have_ended():
    command("run block --size 6 --checkpoint saved.rle")
    assert as_json("run saved.rle")["reason"] == "stable"
    assert as_json("run saved.rle --rule B2/S")["reason"] == "limit"


SOUP = "run --size 40 --seed 1 --until limit"


def test_a_continued_run_continues_its_population_table():
    command(SOUP, "-g 90 --population whole.csv")
    command(SOUP, "-g 40 --population parts.csv -o half.rle")
    for _ in range(2):  # the second time, the rows after the start are played again
        command("run half.rle -g 50 --population parts.csv")
        assert Path("parts.csv").read_text() == Path("whole.csv").read_text()


@pytest.mark.parametrize("name", ["chart.png", "chart.svg"])
@quick_runs_one_in(2)
def test_a_continued_run_continues_its_chart(name):
    command(SOUP, "-g 90 --population whole.csv")
    command(SOUP, "-g 40 -o half.rle --population", name)
    command("run half.rle -g 50 --population", name)
    assert Path("whole.csv").read_bytes() in Path(name).read_bytes()


@pytest.mark.parametrize("other", ["glider -g 60", "--size 40 --seed 1 -g 30"])
def test_the_series_of_another_run_is_neither_continued_nor_lost(other):
    command(SOUP, "-g 40 -o half.rle")
    command("run", other, "--population p.csv")
    before = Path("p.csv").read_text()
    assert "does not lead" in command("run half.rle --population p.csv", status=2).stderr
    assert Path("p.csv").read_text() == before


def test_the_documented_slurm_script_continues_after_a_kill():
    script = re.search(r"(?s)#!/bin/sh\n#SBATCH.*?(?=```)", (ROOT / "docs/scale.md").read_text())[0]
    for old, new in [
        ("mpirun --bind-to none life run -b mpi", f"exec {shlex.join(LIFE)} run -b $1 --population p.csv"),
        ("131072", "200"),
        ("100000", "5000"),
    ]:  # fmt: skip
        assert old in script
        script = script.replace(old, new)
    with subprocess.Popen(["sh", "-c", script, "job", "python"]) as job:
        wait_for(lambda: Path("saved.rle").exists() and life.read("saved.rle").generation)
        job.kill()
    assert life.read("saved.rle").generation < 5000
    said = subprocess.check_output(["sh", "-c", script, "job", "auto"], text=True)
    assert as_json("run --size 200 --seed 1 -g 5000 --population whole.csv")["digest"][:16] in said
    assert Path("p.csv").read_text() == Path("whole.csv").read_text()
