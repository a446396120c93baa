"""Timing: the workloads, the pytest-benchmark suite that plays them, and its results."""
