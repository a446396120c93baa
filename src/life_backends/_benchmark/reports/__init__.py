"""Turn benchmark results into rankings, tables, charts and pass-or-fail checks for CI.

A backend here is anything that was timed, which may be a user's own code. A workload is one
starting pattern, run for a fixed number of generations. It is timed in several rounds, and the
spread is the variation between those rounds, as a fraction of their median.
"""
