"""Timing: the workloads, the pytest-benchmark suite of `life bench`, and the results file."""
