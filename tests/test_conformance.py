"""The cross-backend suite: every backend against the one specification.

Nothing here lists the backends. Each one in the registry is enrolled, with its variants and any
plugin that is installed. Each runs in a process of its own, which for `mpi` is a job of two ranks.
"""

import os

import numpy as np
import probes
import pytest
from support import ROOT, missing

import life_backends as life
from life_backends._backends.processes import worker_for
from life_backends._backends.registry import BUILT_IN, find_traits, known_names
from life_backends._backends.spec import BackendSpec
from life_backends._conformance.check import check_in_child
from life_backends._spec.game import BOUNDARIES, Game
from life_backends._spec.grid import BAND_CELLS, pack
from life_backends._spec.oracle import expected_after
from life_backends._system.errors import Unavailable

BACKENDS = [*known_names(), *find_traits("auto").variants]


class Enrolled:
    """A backend in its own process, where it is handed to functions from probes.py."""

    def __init__(self, name, worker):
        self.spec, self._worker = BackendSpec(name), worker

    def __call__(self, probe, *arguments):
        return self._worker.call(probe, self.spec, *arguments, timeout=120)

    def skip_unless_it_plays(self, game):
        if not self(probes.plays, game):
            pytest.skip(f"{self.spec.name} does not declare {game}")


@pytest.fixture(scope="module", params=BACKENDS)
def backend(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(ROOT / "tests"), prepend=os.pathsep)
        try:
            with worker_for(request.param) as worker:
                enrolled = Enrolled(request.param, worker)
                enrolled(BackendSpec.describe)
                yield enrolled
        except Unavailable as error:
            missing(f"{request.param}: {error}")


def test_every_case_of_life_verify(backend):
    record = check_in_child(backend.spec)
    assert record.passed, str(record)
    if backend.spec.name.partition(":")[0] in BUILT_IN:  # a plugin may decline as it loads
        for is_conway, boundary in record.coverage.declined:
            assert not backend(
                probes.plays, Game(life.Rule("Life" if is_conway else "B2"), boundary)
            )


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("rule", ["B3/S23", "B036/S125"])
def test_every_method_of_a_colony(backend, rule, boundary):
    game = Game(life.Rule(rule), boundary)
    backend.skip_unless_it_plays(game)
    cells = life.soup(75, 61, seed=1).to_array()
    spans = [(0, 61), (0, 1), (60, 61), (7, 45), (30, 31), (31, 61)]
    after = expected_after(cells, 13, game)

    answers = backend(probes.ask_everything, cells, game, 13, spans)

    assert np.array_equal(answers["to_array"], after)
    assert np.array_equal(answers["bands"], pack(after))
    for (top, bottom), rows in zip(spans, answers["rows"], strict=True):
        assert np.array_equal(rows, pack(after[top:bottom])), (top, bottom)
    assert answers["population"] == after.sum()
    assert answers["is_still"] is False
    assert answers["equals"] == {"a twin": True, "its copy, played on": False}
    assert answers["fingerprint"] == answers["the twin's fingerprint"]
    assert np.array_equal(answers["its copy, played on"], expected_after(after, 2, game))


def test_a_grid_of_several_bands(backend):
    backend.skip_unless_it_plays(Game())
    cells = np.zeros((BAND_CELLS // 2048 + 30, 2048), np.uint8)
    cells[-60:, -70:] = life.soup(70, 60, seed=2)  # across the seam between the two bands
    assert np.array_equal(backend(probes.step, cells, 2), expected_after(cells, 2, Game()))


def test_a_still_life_is_still(backend):
    backend.skip_unless_it_plays(Game())
    outcome = backend(probes.run, life.read("block").to_array(), 50)
    assert outcome == life.Outcome("stable", 1, 4)


def test_diehard_vanishes_at_130(backend):
    backend.skip_unless_it_plays(Game())
    outcome = backend(probes.run, life.read("diehard").to_array(), 200)
    assert outcome == life.Outcome("extinct", 130, 0)


def test_a_boundary_that_it_did_not_declare_is_declined(backend):
    with pytest.raises(life.Unsupported, match="sphere"):
        backend(probes.load, [[1]], Game(boundary="sphere"))
