"""A child that is forked while another thread is in the library can use the library too."""

import subprocess
import sys

from support import need_backend, need_module, takes_long

# A case calls `pause` at the moment that matters. The first thread stays there until the fork is
# over, or until the forking thread has had time to start waiting for it.
SCRIPT = """
import os, signal, sys, threading
import life_backends as life

paused, forked = threading.Event(), threading.Event()

def pause():
    if threading.current_thread() is not threading.main_thread() and not paused.is_set():
        paused.set()
        forked.wait(0.3)

def pause_in(function, file=""):
    def trace(frame, event, argument):
        if frame.f_code.co_name == function and frame.f_code.co_filename.endswith(file):
            pause()
    threading.settrace(trace)

{case}

thread = threading.Thread(target=work)
thread.start()
assert paused.wait(60)
if not os.fork():
    signal.alarm(30)
    try:
        print(work(), flush=True)
    except life.LifeError as error:
        print(error, flush=True)
    os._exit(0)
forked.set()
thread.join()
os.wait()
"""


def output_of_child(case):
    command = [sys.executable, "-W", "ignore", "-c", SCRIPT.format(case=case)]
    return subprocess.check_output(command, text=True, timeout=120).strip()


def test_a_fork_during_a_cached_property():
    case = """
pause_in("birth")
work = lambda: sorted(life.Rule("B36/S23").birth)
"""
    assert output_of_child(case) == "[3, 6]"


def test_a_fork_during_an_import():
    case = """
pause_in("<module>", "_core/game.py")
work = lambda: life.step([[0, 1, 0]] * 3).sum()
"""
    assert output_of_child(case) == "3"


def test_a_fork_while_a_pattern_is_read_from_its_temporary_file():
    case = """
from life_backends._formats import canvas
canvas.MAX_BYTES_IN_MEMORY = 0
start = life.parse("x = 3, y = 1\\n3o!")

def profile(frame, event, function):
    if event == "c_call" and function.__name__ in ("read", "fileno"):
        if frame.f_code.co_name == "__getitem__":
            pause()

threading.setprofile(profile)
work = lambda: life.Simulation(start).population
"""
    assert output_of_child(case) == "3"


@takes_long
def test_a_fork_while_numba_compiles():
    need_backend("numba")
    case = """
import numba
pause_in("compile_extra")
work = lambda: life.step([[0, 1, 0]] * 3, backend="numba").sum()
"""
    assert output_of_child(case) == "3"


def test_a_fork_while_mpi_starts():
    need_module("mpi4py")
    case = """
pause_in("start_mpi")
work = lambda: life.step([[0, 1, 0]] * 3, backend="mpi").sum()
"""
    assert "MPI was started before this process was forked" in output_of_child(case)
