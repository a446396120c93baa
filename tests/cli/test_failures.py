"""One failure costs one thing: the result and the other files are kept."""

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


def small_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (30000, 30000))


@pytest.mark.parametrize(
    "failing", ["-o run.gif", "-o big.npy", "-o big.cells", "--checkpoint big.rle"]
)
def test_a_file_that_fails_is_named_and_costs_no_other(failing):
    soup = SOUP.replace("200", "260") if "checkpoint" in failing else SOUP
    done = command(
        soup, failing, "-o last.rle --population p.csv", status=2, preexec_fn=small_files
    )
    assert done.stderr == f"life: cannot write {failing.split()[1]}: File too large\n"
    assert as_json("run last.rle -g 0")["digest"][:16] in done.stdout
    assert len(Path("p.csv").read_text().splitlines()) == 402
    assert not list(Path().glob(".*.part"))


def test_a_closed_pipe_does_not_hide_a_file_that_failed():
    with start(SOUP, "-o big.npy", preexec_fn=small_files) as process:
        process.stdout.close()
        said = process.stderr.read()
    assert process.returncode == 2
    assert "cannot write big.npy" in said
    assert "Reached the limit at generation 400" in said


def test_a_closed_pipe_costs_no_file():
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


def test_the_end_is_found_without_room_for_copies():
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (600_000 << 10, 600_000 << 10))

    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each would reserve memory
    arguments = "run diehard --size 30000 --threads 1 -o last.rle -b", need_backend("cython")
    result = as_json(*arguments, preexec_fn=cap, env=environment)
    assert (result["reason"], result["generation"]) == ("extinct", 130)
    assert life.read("last.rle").generation == 130


def test_a_lack_of_memory_in_the_search_keeps_what_was_played():
    Path("tight.py").write_text(f"""
from {NumpyBackend.__module__} import NumpyBackend

class Tight(NumpyBackend):
    def copy(self):
        raise MemoryError
""")
    done = command(SOUP, "-b tight.py:Tight -o last.rle", status=2)
    assert "memory ran out" in done.stderr
    played = life.read("last.rle").generation
    assert played > 0
    assert as_json(SOUP, "-g", played)["digest"] == as_json("run last.rle -g 0")["digest"]


@pytest.mark.parametrize("encoding", ["ascii", "latin-1", "cp437"])
def test_any_encoding_shows_the_figures(encoding):
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    shown = command("report", DATA / "results-1.json", env=environment, encoding=encoding).stdout
    plain = command("report", DATA / "results-1.json").stdout
    assert shown == plain.encode(encoding, "backslashreplace").decode(encoding)


def test_a_report_that_fails_costs_no_other():
    done = command(
        "report",
        DATA / "results-1.json",
        "-o big.html -o small.csv",
        status=2,
        preexec_fn=small_files,
    )
    assert "cannot write big.html" in done.stderr
    assert Path("small.csv").stat().st_size


@pytest.mark.parametrize("module", ["click", "numpy", "life_backends._cli.run"])
def test_ctrl_c_during_start_up_is_quiet(module):
    script = f"""
import signal, sys

class Presses:
    def find_spec(self, name, *_):
        if name == {module!r}:
            signal.raise_signal(signal.SIGINT)

sys.meta_path.insert(0, Presses())
from life_backends._cli.main import main
main()
"""
    done = subprocess.run([sys.executable, "-c", script, "run"], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (130, b"", b"")
