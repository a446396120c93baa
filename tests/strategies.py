from hypothesis import strategies as st

import life_backends as life

_half = st.sets(st.sampled_from("012345678")).map("".join)
rules = st.just(life.Rule("B3/S23")) | st.builds(lambda b, s: life.Rule(f"B{b}/S{s}"), _half, _half)
boundaries = st.sampled_from(["dead", "torus"])


def grids(widest, tallest):
    densities = st.sampled_from([0.4, 0.02, 0.2, 0.7, 0, 1])
    soups = st.builds(
        life.soup, st.integers(1, widest), st.integers(1, tallest), densities, st.integers(0, 999)
    )
    return soups.map(life.Start.to_array)


places = st.integers(-70, 70) | st.sampled_from([-(2**31) - 3, 2**32 - 5, -(2**63) - 1, 10**25])
