"""The Python API: invalid arguments, Ctrl-C, leaks, and conversion to and from arrays."""

import gc
import os
import signal
import threading
from pathlib import Path

import numpy as np
import psutil
import pytest
from support import CORE, need_backend, need_module

import life_backends as life


@pytest.mark.parametrize(
    "call",
    [
        lambda: life.soup(0, 5),
        lambda: life.soup(5.5, 5),
        lambda: life.soup(5, 5, "half"),
        lambda: life.step([[1]], -1),
        lambda: life.step([[1]], 1.5),
        lambda: life.step([[1]], threads=0),
        lambda: life.step([[1], [1, 0]]),
        lambda: life.step(np.ones((0, 0))),
        lambda: life.Simulation(np.ones((0, 0))),
        lambda: life.step([[1]], boundary="sphere"),
        lambda: life.step([[1]], backend=3),
        lambda: life.Simulation([[1]]).run(5, until="never"),
        lambda: life.Simulation([[1]]).save("out.jpeg"),
        lambda: life.read(5),
        lambda: life.read("a\0b"),
        lambda: life.read("glider", size=5),
        lambda: life.verify("nonesuch"),
        lambda: life.verify_all(backends="jax"),
        lambda: life.verify_all(backends=[print]),
        lambda: life.verify_all(size=5),
        lambda: life.verify_all(timeout="long"),
        lambda: life.bench(sizes=(20, 20)),
        lambda: life.bench(preset="slow"),
        lambda: life.compare("old.json", "new.json", fail_over="10%"),
        lambda: life.make_start(place=[("glider", (1, 1))]),
        lambda: life.Simulation([[1]]).record(outputs=Path("run.gif")),
    ],
)
def test_bad_arguments_raise_life_error(call):
    with pytest.raises(life.LifeError):
        call()


@pytest.mark.parametrize("backend", CORE)
def test_the_callers_data_is_neither_kept_nor_shared(backend):
    cells = np.ones((2, 2), np.uint8)
    simulation = life.Simulation(cells, backend=need_backend(backend))
    cells[:] = simulation.to_array()[:] = 0
    assert simulation.run().population == 4


def test_step_uses_the_files_rule_unless_another_is_given():
    Path("in.rle").write_text("x = 2, y = 1, rule = Seeds\n2o!")
    assert life.step(life.read("in.rle")).population == 4
    assert life.step(life.read("in.rle"), rule="B3/S23").population == 0


def test_ctrl_c_in_the_api_raises_and_leaves_a_usable_simulation():
    soup = life.soup(200, 200, seed=1)
    simulation = life.Simulation(soup, backend="numpy")
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        simulation.advance(10**12)
    simulation.advance(1)
    assert np.array_equal(simulation.to_array(), life.step(soup, simulation.generation))
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize("backend", ["auto", "numpy"])
def test_ctrl_c_interrupts_a_long_step_of_an_array(backend):
    cells = life.soup(200, 200, seed=1).to_array()
    threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        life.step(cells, 10**15, rule="B2/S", backend=backend)
    assert np.array_equal(cells, life.soup(200, 200, seed=1))


def test_ten_thousand_simulations_leak_no_memory_files_or_threads():
    def run_and_measure(count):
        for _ in range(count):
            life.Simulation(cells).run(13, "cycle")
        gc.collect()
        return process.memory_info().rss, process.num_fds(), threading.active_count()

    cells, process = life.soup(64, 64, seed=1).to_array(), psutil.Process()
    before, after = run_and_measure(500), run_and_measure(10000)
    assert after[0] - before[0] < 8e6
    assert after[1:] == before[1:]


def test_box_is_the_bounding_box_of_the_live_cells():
    glider = life.Simulation(life.read("glider"))
    glider.advance(400)
    assert glider.box._asdict() == {"left": 100, "top": 100, "width": 3, "height": 3}
    assert life.Simulation([[0, 0, 0], [0, 1, 1]]).box == (1, 1, 2, 1)
    assert life.Simulation([[0]]).box is None


@pytest.mark.skipif(np.__version__ < "2", reason="asarray has no copy before NumPy 2")
def test_asarray_with_copy_false_raises():
    for source in (life.read("glider"), life.Simulation([[1]])):
        with pytest.raises(ValueError, match="cannot be avoided"):
            np.asarray(source, copy=False)


def test_step_accepts_jax_arrays_but_not_tracers():
    need_module("jax")
    import jax

    blinker = jax.numpy.array([[0, 1, 0]] * 3, jax.numpy.bfloat16)
    assert life.step(blinker).tolist() == [[0, 0, 0], [1, 1, 1], [0, 0, 0]]
    with pytest.raises(life.LifeError, match=r"NumPy cannot read.*traced"):
        jax.jit(life.step)(blinker)
