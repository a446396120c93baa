"""Times backends and submissions on a set of workloads, and saves and reports the results."""
