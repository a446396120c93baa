"""Turn benchmark results into rankings, tables, charts and pass-or-fail checks for CI.

A backend here is anything that was timed, which may be a user's own code. A workload, or benchmark
case, is one kind of starting grid, run for a fixed number of generations. It is timed in several
rounds, or repetitions. The spread is the variation between the rounds, as a fraction of the median.
"""
