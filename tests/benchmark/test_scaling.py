"""Benchmarks with several thread counts: speed-up, efficiency, and reports on a whole class."""

import csv
import re
from pathlib import Path

import pytest
from saved_results import report_of
from student_code import ROLLING, save
from support import command, need_backend, takes_long

from life_backends._backends.spec import BackendSpec
from life_backends._backends.workers import create_worker
from life_backends._conformance.case_runner import CaseRunner


def report_by_threads(seconds, cores=2):
    """Return a report in which `seconds[backend][threads]` is each backend's time."""
    outcomes = {
        name: {f"soup 64x64, {count} threads": time for count, time in times.items()}
        for name, times in seconds.items()
    }
    return report_of(outcomes, cores)


def test_speed_up_is_relative_to_each_backends_lowest_thread_count():
    report = report_by_threads({"ann": {1: 8, 2: 5, 4: 4}, "bob": {2: 6, 4: 2}})
    said = " ".join(str(report).split())
    assert "bob 6 s 3.00× (150%) ann 8 s 1.60× (80%) 2.00× (50%)" in said
    assert "4 threads are more than this machine's 2 cores" in said
    assert "Use ann for soup 64x64, 2 threads" in said
    report.save("out.csv")
    rows = csv.DictReader(Path("out.csv").read_text().splitlines())
    found = {
        (r["backend"], r["threads"]): (r["workload"], r["scaling"], r["efficiency"]) for r in rows
    }
    assert found["ann", "4"] == ("soup 64x64", "2.0", "0.5")
    assert found["bob", "4"] == ("soup 64x64", "3.0", "1.5")
    assert "more than" not in str(report_by_threads({"ann": {1: 8, 4: 4}}, cores=4))


def test_a_class_of_a_hundred_gets_a_compact_table_and_a_short_legend():
    report = report_by_threads(
        {f"student{n}": {1: 9, 2: 5 + n / 30, 4: 4 + n / 30} for n in range(100)}
    )
    lines = str(report).splitlines()
    assert (len(lines) < 350, max(map(len, lines)) <= 80) == (True, True)
    report.save("out.svg")
    labels = re.findall(r"> (student\d+|\d+ others|ideal)<", Path("out.svg").read_text())
    assert labels == [*(f"student{n}" for n in range(7)), "ideal", "93 others"]


@takes_long
def test_the_thread_count_reaches_the_backend_and_its_environment():
    log = Path("log").resolve()
    source = f"""
        import os, life_backends as life

        class Mine(life.Backend):
            boundaries = ("torus",)

            def load(self, start):
                if self.width == 77:
                    print(self.threads, os.environ["OMP_NUM_THREADS"], file=open({str(log)!r}, "a"))
                self.X = start.to_array()

            def advance(self, generations):
                if self.rule != life.Rule("B3/S23"):
                    raise life.Unsupported
                for _ in range(generations):
                    self.X = evolve(self.X)

            def cells(self):
                return self.X
        """
    subject = f"{save('mine.py', ROLLING, source)}:Mine"
    command("bench --size 77 -g 9 --threads 3,1 --budget 0.05 -o out.csv -b", subject)
    assert set(log.read_text().splitlines()) == {"1 1", "3 3"}
    rows = csv.DictReader(Path("out.csv").read_text().splitlines())
    assert [(row["threads"], row["generations"]) for row in rows] == [("1", "9"), ("3", "9")]


@takes_long
def test_for_mpi_the_thread_count_is_the_number_of_ranks():
    with create_worker(need_backend("mpi"), 3) as worker:
        assert CaseRunner(BackendSpec("mpi"), worker).summary().description.startswith("3 ranks")


@pytest.mark.parametrize("flags", ["--threads 0", "--threads 1,two", "-g 0"])
def test_invalid_thread_and_generation_counts_are_rejected(flags):
    assert re.search("threads|generations", command("bench -b numpy", flags, status=2).stderr)
