"""Many small grids, and records of a run, against what people would write in their place.

    python bench/stacks.py [--rounds N] [WORD ...]

It times the two sides of each comparison in turn, as ratios.py does, with arrays going in and out.
JAX uses every core, so hold this to one, as with `taskset -c 0`, except to compare threads.
"""

import argparse
import importlib.util
from functools import cache

import numpy as np
from ratios import compare, rate, timed

import life_backends as life

DIRECTIONS = [(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x]


def textbook_on_tori(grids, generations):
    for _ in range(generations):
        neighbours = sum(np.roll(grids, direction, (1, 2)) for direction in DIRECTIONS)
        grids = ((neighbours == 3) | ((grids == 1) & (neighbours == 2))).astype(np.uint8)
    return grids


@cache
def jax_on_packed_tori():
    """For a width of 64: a row is a word, and the rule is adders."""
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)

    def add(a, b, c):
        return a ^ b ^ c, (a & b) | (c & (a ^ b))

    def step(_, rows):
        ones, twos = add(rows << 1 | rows >> 63, rows, rows >> 1 | rows << 63)
        (one, carry), (odd, four) = (
            add(jnp.roll(bits, 1, 1), bits, jnp.roll(bits, -1, 1)) for bits in (ones, twos)
        )
        two, four = carry ^ odd, four ^ (carry & odd)
        return (one & two & ~four) | (rows & ~one & ~two & four)

    play = jax.jit(lambda rows, generations: jax.lax.fori_loop(0, generations, step, rows))

    def stepped(grids, generations):
        rows = np.packbits(grids, bitorder="little").view("<u8").reshape(len(grids), -1)
        after = np.asarray(play(rows, generations)).view(np.uint8)
        return np.unpackbits(after, bitorder="little").reshape(grids.shape)

    return stepped


def stepping(step, count, side, generations):
    def measure():
        grids = life.soups(count, side, side, seed=1)
        assert (step(grids[:3], generations) == textbook_on_tori(grids[:3], generations)).all()
        return grids.size * generations / timed(step, grids, generations)

    return measure


def ours(threads=1):
    return lambda grids, count: life.step(grids, count, boundary="torus", threads=threads)


def soups_in_a_stack(threads=1, count=4000):
    def run():
        soups = life.soups(count, 64, 64, seed=1)
        life.run(soups, 100_000, "cycle", boundary="torus", threads=threads)

    return lambda: count / timed(run)


def soups_in_a_loop(count=1000):
    def run():
        for seed in range(1, count + 1):
            life.Simulation(life.soup(64, 64, seed=seed), boundary="torus").run(100_000, "cycle")

    return lambda: count / timed(run)


def on_a_soup(side, work):
    return lambda: 1 / timed(work, life.Simulation(life.soup(side, side, seed=1), threads=1))


def comparisons():
    many = stepping(ours(), 4096, 64, 64)
    yield "4,096 of 64x64 / dense", many, rate()
    if importlib.util.find_spec("jax"):
        yield "4,096 of 64x64 / JAX", many, stepping(jax_on_packed_tori(), 4096, 64, 64)
    pair = (stepping(step, 50_000, 25, 5) for step in (ours(), textbook_on_tori))
    yield "50,000 of 25x25 / textbook", *pair
    yield "soups to a cycle / a loop", soups_in_a_stack(), soups_in_a_loop()
    yield "two threads / one, stepping", stepping(ours(2), 4096, 64, 64), many
    yield "two threads / one, to a cycle", soups_in_a_stack(2), soups_in_a_stack()
    for side, count in ((64, 1000), (512, 200), (2048, 48)):
        shape = count + 1, side, side
        yield (
            f"history / play and memory, {side}",
            on_a_soup(side, lambda soup, count=count: soup.history(count)),
            on_a_soup(
                side, lambda soup, shape=shape: (soup.advance(shape[0]), np.ones(shape, "B"))
            ),
        )
        yield (
            f"populations / play, {side}",
            on_a_soup(side, lambda soup, count=count: soup.populations(count)),
            on_a_soup(side, lambda soup, count=count: soup.advance(count)),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    compare(comparisons(), options.words, options.rounds)
