"""When one output fails or memory runs out, the result and the other outputs are kept."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest
from support import DATA, as_json, command, need_backend, start

import life_backends as life
from life_backends._backends.numpy import NumpyBackend

SOUP = "run --size 200 --seed 1 -g 400"


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (30000, 30000))


@pytest.mark.parametrize(
    "failing", ["-o run.gif", "-o big.npy", "-o big.cells", "--checkpoint big.rle"]
)
def test_an_output_that_fails_is_named_and_the_others_are_written(failing):
    soup = SOUP.replace("200", "260") if "checkpoint" in failing else SOUP
    done = command(
        soup, failing, "-o last.rle --population p.csv", status=2, preexec_fn=limit_file_size
    )
    assert done.stderr == f"life: cannot write {failing.split()[1]}: File too large\n"
    assert as_json("run last.rle -g 0")["digest"][:16] in done.stdout
    assert len(Path("p.csv").read_text().splitlines()) == 402
    assert not list(Path().glob(".*.part"))


def test_a_closed_pipe_does_not_hide_a_file_that_failed():
    with start(SOUP, "-o big.npy", preexec_fn=limit_file_size) as process:
        process.stdout.close()
        said = process.stderr.read()
    assert process.returncode == 2
    assert "cannot write big.npy" in said
    assert "Reached the limit at generation 400" in said


def test_files_are_written_even_if_standard_output_is_closed():
    with start(SOUP, "--every 1 -o last.rle") as process:
        process.stdout.readline()
        process.stdout.close()
        assert "cannot write standard output" in process.stderr.read()
    assert (process.returncode, life.read("last.rle").generation) == (2, 400)


def test_a_full_standard_output_sends_the_result_to_standard_error():
    with Path("/dev/full").open("w") as full, start("run glider -g 1", stdout=full) as process:
        cause, result = process.stderr.read().splitlines()
    assert cause == "life: cannot write standard output: No space left on device"
    assert (result[:40], process.returncode) == ("life: Reached the limit at generation 1,", 2)


def test_the_exact_ending_is_found_without_memory_for_a_copy_of_the_grid():
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (600_000 << 10, 600_000 << 10))

    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread reserves memory
    arguments = "run diehard --size 30000 --threads 1 -o last.rle -b", need_backend("cython")
    result = as_json(*arguments, preexec_fn=cap, env=environment)
    assert (result["reason"], result["generation"]) == ("extinct", 130)
    assert life.read("last.rle").generation == 130


def test_the_cells_are_saved_if_memory_runs_out_during_the_run():
    Path("tight.py").write_text(f"""
from {NumpyBackend.__module__} import NumpyBackend

class Tight(NumpyBackend):
    def copy(self):
        raise MemoryError
""")
    done = command(SOUP, "-b tight.py:Tight -o last.rle", status=2)
    assert "memory ran out" in done.stderr
    generation = life.read("last.rle").generation
    assert generation > 0
    assert as_json(SOUP, "-g", generation)["digest"] == as_json("run last.rle -g 0")["digest"]


@pytest.mark.parametrize("encoding", ["ascii", "latin-1", "cp437"])
def test_a_report_is_printed_in_any_terminal_encoding(encoding):
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    shown = command("report", DATA / "results-1.json", env=environment, encoding=encoding).stdout
    plain = command("report", DATA / "results-1.json").stdout
    assert shown == plain.encode(encoding, "backslashreplace").decode(encoding)


def test_the_other_reports_are_written_if_one_fails():
    done = command(
        "report",
        DATA / "results-1.json",
        "-o big.html -o small.csv",
        status=2,
        preexec_fn=limit_file_size,
    )
    assert "cannot write big.html" in done.stderr
    assert Path("small.csv").stat().st_size


@pytest.mark.parametrize("module", ["click", "numpy", "life_backends._cli.run"])
def test_ctrl_c_during_start_up_is_quiet(module):
    script = f"""
import signal, sys

class PressesCtrlC:
    def find_spec(self, name, *_):
        if name == {module!r}:
            signal.raise_signal(signal.SIGINT)

sys.meta_path.insert(0, PressesCtrlC())
from life_backends._cli.main import main
main()
"""
    done = subprocess.run([sys.executable, "-c", script, "run"], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (130, b"", b"")
