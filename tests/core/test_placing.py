"""Placing a pattern at the limits of a grid."""

import numpy as np
import pytest

import life_backends as life


def test_a_pattern_as_wide_as_a_torus_fits_and_a_wider_pattern_is_refused():
    simulation = life.Simulation(np.zeros((2, 3)), boundary="torus")
    with pytest.raises(life.LifeError, match="4x1 pattern would overlap itself on a 3x2 torus"):
        simulation.place([[1, 0, 0, 1]], at=(2, 0))
    simulation.place([[1, 0, 1]], at=(2, 0))
    assert simulation.to_array().tolist() == [[0, 1, 1], [0, 0, 0]]
