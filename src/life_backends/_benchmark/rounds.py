"""Joins the rounds that backends took in turn into one entry of pytest-benchmark's JSON each."""

import statistics
from collections import defaultdict
from typing import Any

import numpy as np

Entry = dict[str, Any]


def join_rounds(rounds: list[Entry]) -> list[Entry]:
    groups: defaultdict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in rounds:
        if entry["extra_info"].get("verified"):
            groups[entry["extra_info"]["backend"], entry["extra_info"]["workload"]].append(entry)
    return [_joined(*names, group) for names, group in groups.items()]


def _joined(backend: str, workload: str, rounds: list[Entry]) -> Entry:
    load_seconds = statistics.median(entry["extra_info"]["load_seconds"] for entry in rounds)
    per_round = {
        key: [entry["extra_info"][key] for entry in rounds]
        for key in ("converting_seconds", "cores", "reference_seconds")
    }
    return rounds[0] | {
        "group": workload,
        "name": f"{backend} on {workload}",
        "fullname": f"{backend} on {workload}",
        "params": {"backend": backend, "workload": workload},
        "param": backend,
        "extra_info": rounds[0]["extra_info"] | {"load_seconds": load_seconds} | per_round,
        "stats": _statistics([_seconds_per_colony(entry) for entry in rounds]),
    }


def _seconds_per_colony(entry: Entry) -> float:
    idle, busy = entry["stats"]["data"]
    whole = max(busy - entry["extra_info"]["converting_seconds"], 0) or busy
    # If noise swamps the difference, the whole time is the only honest figure.
    return float(
        (whole - idle if whole > idle else whole) / entry["extra_info"]["colonies_per_round"]
    )


def _statistics(times: list[float]) -> dict[str, Any]:
    """The fields that `pytest-benchmark compare` reads, as its glossary defines them."""
    q1, median, q3 = np.quantile(times, [0.25, 0.5, 0.75], method="hazen").tolist()
    mean, stddev = statistics.mean(times), statistics.stdev(times) if len(times) > 1 else 0
    fenced = [time for time in times if q1 - 1.5 * (q3 - q1) <= time <= q3 + 1.5 * (q3 - q1)]
    iqr_outliers = len(times) - len(fenced)
    stddev_outliers = len([time for time in times if abs(time - mean) > stddev])
    return {
        "min": min(times), "max": max(times), "mean": mean, "stddev": stddev,
        "rounds": len(times), "median": median, "iqr": q3 - q1, "q1": q1, "q3": q3,
        "iqr_outliers": iqr_outliers, "stddev_outliers": stddev_outliers,
        "outliers": f"{stddev_outliers};{iqr_outliers}",
        "ld15iqr": min(fenced), "hd15iqr": max(fenced),
        "ops": 1 / mean, "total": sum(times), "data": times, "iterations": 1,
    }  # fmt: skip
