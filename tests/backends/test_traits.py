"""What a backend declares, and what users' own classes are spared."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from support import ROOT

import life_backends as life
from life_backends._backends.processes import worker_for
from life_backends._backends.spec import BackendSpec, choose
from life_backends._backends.traits import Traits
from life_backends._spec.game import Game
from life_backends._spec.grid import BAND_CELLS, grid_from


class Mine(life.Backend):
    calls_of_cells = 0

    def load(self, start):
        self.grid = start.to_array()

    def advance(self, generations):
        self.grid = life.step(self.grid, generations, rule=self.rule, boundary=self.boundary)

    def cells(self):
        type(self).calls_of_cells += 1
        return self.grid


def test_the_base_class_has_only_its_documented_names():
    documented = "advance bands cells copy describe equals fingerprint is_still load population rows to_array"
    names = {name for name in dir(life.Backend) if not name.startswith(("__", "_abc_"))}
    assert names == set(documented.split())
    assert set(vars(Mine(grid_from([[1]]), *Game(), 1))) == {
        "width", "height", "rule", "boundary", "threads", "grid"
    }  # fmt: skip


def test_a_class_may_use_any_other_name():
    ours = [*Traits.__annotations__, "traits", "game", "generation", "size", "spec"]
    clashing = type("Clashing", (Mine,), {name: [] for own in ours for name in (own, f"_{own}")})
    outcome = life.Simulation(life.read("pulsar"), backend=clashing).run(until="cycle")
    assert (outcome.reason, outcome.period) == ("cycle", 3)


@pytest.mark.parametrize("target", [Mine, lambda cells, rule, boundary: cells, "exec:true"])
def test_users_code_is_never_handed_a_boundary_that_is_newer_than_it_is(target):
    with pytest.raises(life.Unsupported, match="sphere"):
        choose(target).load(grid_from([[1]]), Game(boundary="sphere"))


@pytest.mark.parametrize("target", ["auto", "exec:true", f"{ROOT}/examples/function.py:step"])
def test_a_chosen_backend_can_be_sent_to_a_child_as_it_is(target):
    spec = choose(target, "torus")
    assert pickle.loads(pickle.dumps(spec)) == spec
    with worker_for(spec.name) as worker:
        assert worker.call(BackendSpec.describe, spec, timeout=60) == spec.describe()


def test_a_child_imports_a_file_only_once():
    Path("mine.py").write_text("print('x', file=open('log', 'a'))\ndef step(cells): return cells")
    with worker_for() as worker:
        for _ in range(3):
            worker.call(BackendSpec.describe, BackendSpec("mine.py:step"), timeout=60)
    assert Path("log").read_text() == "x\n"


@pytest.mark.parametrize("name", ["out.rle", "out.txt", "out.npy"])
def test_cells_is_not_called_again_for_each_band(monkeypatch, name):
    cells = np.zeros((3 * BAND_CELLS // 4096, 4096), np.uint8)
    cells[0, 0] = cells[-1, -1] = 1
    simulation = life.Simulation(cells, backend=Mine)
    monkeypatch.setattr(Mine, "calls_of_cells", 0)
    simulation.save(name)
    assert Mine.calls_of_cells <= 2  # RLE finds the live cells' bounds first
    assert np.array_equal(life.read(name), cells)
