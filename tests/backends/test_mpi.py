"""The `mpi` backend, with real ranks on this machine."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from support import as_json, command, need_module, need_program, start, wait_for

import life_backends as life
from life_backends._system.resources import usable_cores


def ranks(count):
    need_module("mpi4py")
    return [need_program("mpiexec"), "-n", str(count)]


def run_script(count, script):
    done = subprocess.run(
        [*ranks(count), sys.executable, "-c", script], capture_output=True, text=True, timeout=120
    )
    return done.stdout + done.stderr


@pytest.mark.parametrize("name", ["mpi", "mpi:3"])
def test_verify_starts_several_ranks_by_itself(name):
    ranks(2)
    (verdict,) = as_json("verify -b", name)
    assert (verdict["status"], verdict["description"][:7]) == ("pass", f"{name[4:] or 2} ranks")


def test_so_does_bench():
    ranks(2)
    assert "2 ranks" in command("bench -b mpi --size 200").stdout


@pytest.mark.parametrize("count", [1, 2, 5])
@pytest.mark.parametrize(
    "arguments",
    [
        "--size 300x401 --seed 1 -g 150",
        "--size 70x3 --seed 2 --boundary torus --rule B036/S125 -g 55 --until limit",
        "diehard",
        "glider --size 9x11 --boundary torus --until cycle",
    ],
)
def test_any_number_of_ranks_gives_the_same_result(count, arguments):
    together = as_json("run -b mpi -o together.rle", arguments, launcher=ranks(count))
    alone = as_json("run -b numpy -o alone.rle", arguments)
    for key in ("digest", "generation", "population", "reason", "period"):
        assert together[key] == alone[key]
    assert Path("together.rle").read_text() == Path("alone.rle").read_text()


@pytest.mark.parametrize("arguments", ["--size 0", "--nonesuch", "missing.rle", "--size 1000000"])
def test_bad_input_is_one_message(arguments):
    done = command("run -b mpi", arguments, launcher=ranks(3), status=2)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)


def test_an_error_on_another_rank_is_one_message():
    script = """
import sys
from life_backends._backends.mpi import slab, job
from life_backends._cli.main import main
if job.current_job().rank == 1:
    slab.Slab.advance = lambda *_: 1 / 0
sys.argv[1:] = ["run", "-b", "mpi"]
main()
"""
    assert (
        run_script(3, script)
        == "life: the backend failed: rank 1: raised ZeroDivisionError: division by zero\n"
    )


def test_ranks_share_the_cores_and_none_holds_the_whole_grid():
    script = """
import json, psutil, life_backends as life
simulation = life.Simulation(life.soup(30000, 30000, seed=1), backend="mpi")
simulation.run(16)
from life_backends._spec.grid import digest
digest(simulation._simulator.state.colony)
sizes = [rank.memory_info().rss for rank in psutil.Process().parent().children()]
print(json.dumps([simulation._simulator.state.colony.threads, max(sizes)]))
"""
    (_, alone), (threads, shared) = (json.loads(run_script(count, script)) for count in (1, 4))
    assert threads == max(1, usable_cores() // 4)
    assert alone - shared > 0.6 * 30000**2 * 2 / 8


@pytest.mark.parametrize("ending", ["kill", "ctrl-c"])
def test_a_job_that_is_stopped_continues_on_other_ranks(ending):
    Path("earlier.rle").write_text("3o!")
    soup = "run --size 1500 --seed 1 --rule B34/S34 --until limit"
    options = "-g 999999999 -b mpi --checkpoint saved.rle -o earlier.rle"
    with start(soup, options, launcher=ranks(3)) as job:
        wait_for(lambda: Path("saved.rle").exists() and life.read("saved.rle").generation)
        family = psutil.Process(job.pid).children(recursive=True)
        if ending == "kill":
            next(p for p in family if p.environ().get("PMI_RANK") == "2").kill()
        else:
            job.send_signal(signal.SIGINT)
        output, _ = job.communicate(timeout=60)
    assert wait_for(lambda: not any(p.is_running() and p.status() != "zombie" for p in family))
    assert (Path("earlier.rle").read_text() == "3o!") == (ending == "kill")
    assert output.count("Interrupted at") == (ending == "ctrl-c")
    rest = as_json("run saved.rle -g 100 -b mpi", launcher=ranks(2))
    assert rest["digest"] == as_json(soup, "-g", rest["generation"])["digest"]
