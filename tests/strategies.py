"""Hypothesis strategies for rules, boundaries, grids and positions on the plane."""

from hypothesis import strategies as st

import life_backends as life

_counts = st.sets(st.sampled_from("012345678")).map("".join)
rules = st.just(life.Rule("B3/S23")) | st.builds(
    lambda b, s: life.Rule(f"B{b}/S{s}"), _counts, _counts
)
boundaries = st.sampled_from(["dead", "torus"])


def grids(max_width, max_height):
    """Return a strategy for random arrays of cells, from empty to full, up to the given size."""
    densities = st.sampled_from([0.4, 0.02, 0.2, 0.7, 0, 1])
    soups = st.builds(
        life.soup,
        st.integers(1, max_width),
        st.integers(1, max_height),
        densities,
        st.integers(0, 999),
    )
    return soups.map(life.Start.to_array)


# Coordinates near the origin, and just past the limits of 32-bit and 64-bit integers.
places = st.integers(-70, 70) | st.sampled_from([-(2**31) - 3, 2**32 - 5, -(2**63) - 1, 10**25])
