"""Experiments on patterns and soups: identification, censuses and density sweeps."""
