"""Density sweeps: run many random grids ("soups") at each starting density, to see how they end."""
