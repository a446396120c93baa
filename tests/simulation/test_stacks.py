"""Many grids at once: each must end exactly as it would alone."""

from functools import cache

import numpy as np
import pytest
from support import CORE, KERNELS, grid, need_backend, quick_runs_one_in, takes_long

import life_backends as life
from life_backends._simulation import stack_runner

SIZES = [(2, 1), (2, 3), (7, 5), (25, 25), (63, 4), (64, 6), (65, 5), (129, 3), (1025, 2)]
RULES = ["B3/S23", "B2-a/S12", "B36/S23", "B0123/S0124", "B2/S"]
SLOW = [pytest.param(name, marks=takes_long) for name in ("jax", "sparse", "hashlife")]


class Returns255(life.Backend):
    """A wrong backend, which marks live cells with 255."""

    load = advance = None

    @classmethod
    def step_stack(cls, grids, generations, rule, boundary):
        return 255 * life.step(grids, generations)


def run_alone(cells, generations, until, **game):
    """Return how a `Simulation` of one grid ends, in the form that `ends_as_tuples` gives."""
    return run_bytes_alone(cells.tobytes(), cells.shape, generations, until, **game)


@cache  # every backend is compared with the same runs
def run_bytes_alone(data, shape, generations, until, **game):
    cells = np.frombuffer(data, np.uint8).reshape(shape)
    simulation = life.Simulation(cells, backend="numpy", **game)
    outcome = simulation.run(generations, until)
    end = outcome.reason, outcome.generation, simulation.population, outcome.period or 0
    return (*end, simulation.to_array().tolist())


def ends_as_tuples(ends):
    parts = ends.reason, ends.generation, ends.population, ends.period, ends.cells
    return list(zip(*(part.tolist() for part in parts), strict=True))


def mixed_stack(width, height, count=11):
    """Return soups with full and empty grids between them, so that leaks between grids show."""
    grids = life.soups(count, width, height, 0.35, seed=width)
    grids[2], grids[3], grids[6] = 1, 0, 0
    return grids


@pytest.mark.parametrize("backend", [*CORE, *KERNELS, *SLOW])
@pytest.mark.parametrize("boundary", ["dead", "torus"])
@quick_runs_one_in(3)
def test_each_grid_ends_as_it_would_alone(backend, boundary):
    sizes = SIZES if need_backend(backend).startswith(("cython", "numpy")) else SIZES[1:3]
    rules = RULES[:2] if backend in ("sparse", "hashlife") else RULES
    for number, size in enumerate(sizes):
        for rule in {RULES[0], rules[number % len(rules)]}:
            grids, game = mixed_stack(*size), {"rule": rule, "boundary": boundary}
            for until in ("limit", "stable", "cycle"):
                try:
                    ends = life.run(grids, 30, until, backend=backend, **game)
                except life.Unsupported:
                    assert backend in ("jax", "hashlife")
                    continue
                assert ends_as_tuples(ends) == [
                    run_alone(cells, 30, until, **game) for cells in grids
                ]
            assert np.array_equal(grids, mixed_stack(*size))


@pytest.mark.parametrize("backend", ["numpy", *KERNELS])
def test_long_cycles_are_found_where_they_begin(backend):
    grids = life.soups(150, 8, 8, 0.3, seed=1)
    ends = life.run(grids, 300, "cycle", boundary="torus", backend=need_backend(backend))
    assert {0, 2, 32} <= set(ends.period.tolist())  # a glider circles this torus in 32 generations
    assert ends_as_tuples(ends) == [
        run_alone(cells, 300, "cycle", boundary="torus") for cells in grids
    ]


@pytest.mark.parametrize("generations", [0, 1, 2, 3])
@pytest.mark.parametrize("backend", CORE)
def test_an_ending_at_the_generation_limit_is_reported(backend, generations):
    grids = np.array(
        [grid("...", *rows) for rows in [("***", "..."), ("**.", "**."), ("*..",) * 2]]
    )
    ends = life.run(grids, generations, "cycle", backend=backend)
    assert ends_as_tuples(ends) == [run_alone(cells, generations, "cycle") for cells in grids]


def test_batch_size_and_threads_do_not_affect_the_result(monkeypatch):
    grids = life.soups(101, 12, 9, seed=5)
    whole = ends_as_tuples(life.run(grids, 200, "cycle", threads=1))
    monkeypatch.setattr(stack_runner, "BATCH_CELLS", 7 * 12 * 9)
    monkeypatch.setattr(stack_runner, "MIN_UPDATES_FOR_THREADS", 0)
    assert ends_as_tuples(life.run(grids, 200, "cycle", threads=3)) == whole


@pytest.mark.parametrize("backend", CORE)
@pytest.mark.parametrize("dtype", [np.uint8, bool, np.int64, np.float32])
def test_step_keeps_the_leading_axes(backend, dtype):
    grids = life.soups(6, 9, 5, seed=1).reshape(2, 3, 5, 9).astype(dtype)[:, ::-1, :, 1:]
    after = life.step(grids, 3, backend=backend)
    assert after.dtype == np.uint8
    assert after.tolist() == [[life.step(cells, 3).tolist() for cells in row] for row in grids]
    assert life.run(grids, 3, backend=backend).reason.shape == (2, 3)
    assert np.array_equal(life.step(grids[0].tolist(), 3, backend=backend), after[0])


def test_an_empty_stack_and_a_single_grid_are_accepted():
    assert life.step(life.soups(0, 4, 3)).shape == (0, 3, 4)
    assert life.run(np.zeros((0, 3, 4))).reason.shape == (0,)
    assert life.run(grid("**", "**")).reason == "stable"


def test_a_list_of_rows_that_are_arrays_is_one_grid():
    cells = life.soup(5, 4, seed=1).to_array()
    assert np.array_equal(life.step(list(cells)), life.step(cells))


def test_a_rule_may_name_the_grid():
    grids = mixed_stack(7, 5)
    on_tori = life.step(grids, 4, boundary="torus")
    assert np.array_equal(life.step(grids, 4, rule="B3/S23:T7,5"), on_tori)


def test_a_function_backend_can_step_a_stack():
    grids = mixed_stack(7, 5)
    after = life.step(grids, 4, backend=lambda cells: life.step(np.array(cells)))
    assert np.array_equal(after, life.step(grids, 4))


def test_a_torus_in_the_rule_does_not_make_a_function_wrap():
    grids = mixed_stack(7, 5)
    for cells in (grids[0], grids):
        with pytest.raises(life.Unsupported, match="dead boundary"):
            life.step(cells, rule="B3/S23:T7,5", backend=lambda cells: life.step(np.array(cells)))


@pytest.mark.parametrize("backend", CORE)
@pytest.mark.parametrize("dtype", [np.uint8, np.int16, float])
def test_the_error_for_a_bad_cell_names_its_grid(backend, dtype):
    grids = mixed_stack(7, 5).astype(dtype)
    grids[8, 1, 1] = 2
    with pytest.raises(life.LifeError, match="in grid 8 of the stack"):
        life.step(grids, backend=backend)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: life.run([[[0, 1]], [[1]]]), "grids of one size"),
        (lambda: life.run([0, 1]), "rows and columns"),
        (lambda: life.run(np.ones((2, 3, 3)), boundary="plane"), "keep their size"),
        (lambda: life.run(np.ones((2, 3, 3)), until="ever"), "until must be"),
        (lambda: life.run([life.read("glider")]), "would lose"),
        (lambda: life.run([[life.read("glider")]]), "would lose"),
        (lambda: life.step([life.read("glider")] * 2), "would lose"),
        (lambda: life.step([np.ma.masked_equal(np.eye(3), 1)] * 2), "masked"),
        (lambda: life.run(np.ones((2, 3, 3)), rule="B3/S23:T4"), "names a grid of 4x4"),
        (lambda: life.run(np.ones((2, 3, 3)), rule=""), "cannot read the rule"),
        (lambda: life.run(np.ones((2, 3, 3)), backend=Returns255), "neither 0 nor 1"),
        (lambda: life.soups(10**12, 64, 64), "make fewer at a time"),
        (lambda: life.soup(4, 4, seed=1, index=-1), "the index must be"),
        (lambda: life.step(np.ones((5, 4, 3, 1))), r"cells\[..., 0\], which has shape \(5, 4, 3\)"),
        (lambda: life.run(np.ones((4, 3, 1)).tolist()), r"has shape \(4, 3\)"),
    ],
)
def test_invalid_calls_raise_with_an_explanation(call, message):
    with pytest.raises(life.LifeError, match=message):
        call()


@pytest.mark.parametrize("size", [(1, 1), (25, 25), (64, 48), (130, 7), (1200, 1000)])
@pytest.mark.parametrize("density", [0, 0.3, 0.5, 1])
def test_each_soup_of_a_stack_can_be_made_alone(size, density):
    grids = life.soups(3, *size, density, seed=7)
    assert (grids.dtype, grids.shape) == (np.uint8, (3, size[1], size[0]))
    for number, cells in enumerate(grids):
        alone = life.soup(*size, density, 7, index=number)
        assert np.array_equal(cells, alone)
        assert np.array_equal(cells, life.soup(*size, density, alone.seed))


def test_stacks_with_different_seeds_share_no_grid():
    seeds = [0, 1, 2, 42, 2**64 - 1]
    stacks = [life.soups(2000, 16, 16, seed=seed) for seed in seeds]
    single_soups = [life.soup(16, 16, seed=seed).to_array() for seed in seeds]
    distinct = {cells.tobytes() for stack in [*stacks, single_soups] for cells in stack}
    assert len(distinct) == 5 * 2000 + 5
    assert np.array_equal(life.soups(10, 16, 16, seed=42), stacks[3][:10])
